#pragma once

#include <functional>
#include <memory>

#include "corpora/source.hpp"

namespace lexatlas {

struct InputSize {
    double bytes = 0;
    double documents = 0;
};

/// Streams the documents of several inputs through all threads, in bounded memory.
class Reader {
public:
    /// What is left to do with a batch once its turn has come.
    using Finish = std::function<void()>;

    Reader(Input input, LabelUse labels, Journal& journal);

    [[nodiscard]] const Input& input() const { return input_; }
    /// "a.jsonl", or "a.jsonl and 2 more", for messages.
    [[nodiscard]] const std::string& name() const { return name_; }
    [[nodiscard]] bool holds_vectors() const { return holds_vectors_; }
    /// A guess from the files' sizes and the batches finished so far, for those who finish them.
    [[nodiscard]] InputSize expected_size() const;

    /// Calls `work` on each batch, on any thread, and then what it returns: one at a time, in the
    /// order of the input. Ends with warnings about what was skipped or repaired.
    void stream(const std::function<Finish(DocumentBatch)>& work);

private:
    struct Ticket;

    std::unique_ptr<Source> open(std::size_t number);
    bool cut_chunk(Ticket& ticket);
    void locate(Ticket& ticket);
    void report() const;

    Input input_;
    LabelUse labels_;
    Journal& journal_;
    std::unique_ptr<Source> source_;
    std::size_t source_number_ = 0;
    std::string name_;
    bool holds_vectors_;
    std::size_t expected_bytes_;
    InputSize finished_;

    // How far `locate` has come.
    std::size_t located_source_ = 0;
    std::size_t lines_before_ = 0;
    std::size_t records_before_ = 0;
    Incidents bad_records_;
    Incidents bad_bytes_;
    Incidents skipped_files_;
};

}  // namespace lexatlas
