#pragma once

#include <mutex>

#include "apps/label/corpus.hpp"
#include "apps/label/database.hpp"
#include "apps/label/step.hpp"

namespace lexatlas::label {

/// Every step so far, in SQLite. The labels are what comes of taking them in turn, so undoing one
/// is forgetting it. A document is stored with its text, and found again by that.
class Ledger {
public:
    /// Holds the file against other programs, and adds to `corpus` the documents and labels that it
    /// has lost. Throws if `output` holds anything but what was noted here.
    Ledger(const Path& path, const Path& output, Corpus& corpus);

    [[nodiscard]] const std::vector<Step>& steps() const { return steps_; }
    /// Each is on the disk when it returns, or else throws and changes nothing.
    void append(Step step);
    Step remove_last();
    /// Notes what the output is about to hold. For any thread.
    void note_output(std::string_view bytes);

private:
    void prepare();
    void check_output(const Path& output) const;
    /// From the file's numbers to the corpus's.
    std::unordered_map<std::int64_t, Index> find_documents(Corpus& corpus);
    void read_steps(const std::unordered_map<std::int64_t, Index>& documents);
    void recall_inputs(const std::unordered_map<std::int64_t, Index>& documents, Corpus& corpus);
    void require(bool sound) const;
    /// Within a transaction: stores them as the input has them now, and returns their numbers.
    std::vector<std::int64_t> store(std::span<const Index> documents);
    /// So that they can stay in the output, should they leave the input.
    void store_labelled_documents();

    std::mutex mutex_;  ///< One transaction at a time.
    Database database_;
    const Corpus& corpus_;
    std::vector<std::int64_t> stored_as_;  ///< Per document: its number in the file, or 0.
    std::vector<Step> steps_;
};

}  // namespace lexatlas::label
