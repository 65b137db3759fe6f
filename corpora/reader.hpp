#pragma once

#include <atomic>
#include <cmath>
#include <functional>
#include <memory>

#include "core/team.hpp"
#include "corpora/source.hpp"
#include "corpora/tables/feature_cells.hpp"
#include "corpora/tables/selection.hpp"

namespace lexatlas {

struct InputSize {
    double bytes = 0;  ///< Of text, or of vectors' entries.
    double documents = 0;
};

/// Streams the documents of several inputs through all threads, in bounded memory.
class Reader {
public:
    /// What is left to do with a batch once its turn has come.
    using Finish = std::function<void()>;
    using Step = std::function<Finish(DocumentBatch)>;

    /// `seed` draws `Input::sample`.
    Reader(Input input, LabelUse labels, Journal& journal, std::uint64_t seed);

    /// "a.jsonl", or "a.jsonl and 2 more", for messages.
    [[nodiscard]] const std::string& name() const { return name_; }
    [[nodiscard]] bool holds_vectors() const { return holds_vectors_; }
    /// Not so for vectors, or for a table of which only feature fields are read.
    [[nodiscard]] bool has_text() const {
        return !holds_vectors_ && reading_.input.text_use != TextUse::ignored;
    }
    /// As the first input spells them.
    [[nodiscard]] const std::vector<std::string>& feature_fields() const {
        return reading_.input.feature_fields;
    }
    /// Makes another input read the same features, and a text only if this has one.
    void pass_fields_on(Input& other) const {
        other.feature_fields = feature_fields();
        other.text_use = reading_.input.text_use;
    }
    /// Where the first input is a matrix.
    [[nodiscard]] std::optional<std::size_t> rows() const { return rows_; }
    [[nodiscard]] std::optional<std::size_t> columns() const { return columns_; }
    /// A guess from the files' sizes and the batches finished so far, for those who finish them.
    [[nodiscard]] InputSize expected_size() const;

    /// Reads ahead, and returns the texts in about the first `bytes`, which are the same for any
    /// threads and last until `stream`. `on_batch` is called as each batch arrives.
    std::vector<std::string_view> preview(std::size_t bytes, const std::function<void()>& on_batch);

    /// From here on, this rank gets only its share of the batches, each with its `first` set. All
    /// ranks pass over all the bytes, but parse only their own.
    void deal(Team& team);

    /// Calls `work` on each batch, on any thread, and then what it returns: one at a time, in the
    /// order of the input. Ends with warnings about what was skipped or repaired.
    void stream(const Step& work);

private:
    struct Extent;
    struct Ticket;

    /// Stops soon after `bytes` have been finished, or when `chunks` have been cut in all.
    void stream_sources(const Step& work, double bytes = INFINITY, std::size_t chunks = SIZE_MAX);
    void draw_sample();
    bool open_next_source();
    bool cut_chunk(Ticket& ticket);
    bool cut_round(Ticket& ticket);
    /// Returns the records before the chunk in its source.
    std::size_t locate(const Extent& extent);
    void locate_round(Ticket& ticket);
    DocumentBatch& selection_of(Ticket& ticket) const;
    void note_finished(const Ticket& ticket);

    Reading reading_;
    RowFilter filter_;
    std::uint64_t seed_;
    std::size_t next_path_ = 0;
    Sources sources_;
    std::unique_ptr<Source> source_;
    std::size_t source_number_ = 0;
    std::shared_ptr<FeatureCells> cells_;  ///< Of `source_`, where feature fields are read.
    std::size_t chunks_cut_ = 0;
    Team* team_ = nullptr;  ///< Null unless the chunks are dealt.
    std::string name_;
    bool holds_vectors_ = false;
    std::optional<std::size_t> rows_;
    std::optional<std::size_t> columns_;

    std::vector<DocumentBatch> held_;  ///< Read, and not yet streamed.

    // How far `locate` has come.
    std::size_t located_source_ = 0;
    std::size_t lines_before_ = 0;
    std::size_t records_before_ = 0;
    std::size_t documents_before_ = 0;
    Trouble trouble_;

    // How far the finishing has come.
    InputSize finished_;
    double finished_share_ = 0;  ///< 0 where the size of the input is unknown.
    StringSet first_ids_;
    Incidents repeated_ids_;
};

}  // namespace lexatlas
