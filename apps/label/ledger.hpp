#pragma once

#include "apps/label/corpus.hpp"
#include "apps/label/database.hpp"
#include "apps/label/step.hpp"

namespace lexatlas::label {

/// Every step so far, in SQLite. The labels are what comes of taking them in turn, so undoing one
/// is forgetting it. A document is stored with its text, and found again by that.
class Ledger {
public:
    /// Holds the file against other programs, and adds to `corpus` the documents that it lacks.
    Ledger(const Path& path, Corpus& corpus);

    [[nodiscard]] const std::vector<Step>& steps() const { return steps_; }
    /// Each is on the disk when it returns, or else throws and changes nothing.
    void append(Step step);
    Step remove_last();

private:
    void prepare();
    /// From the file's numbers to the corpus's.
    std::unordered_map<std::int64_t, Index> find_documents(Corpus& corpus);
    void read_steps(const std::unordered_map<std::int64_t, Index>& documents);

    Database database_;
    const Corpus& corpus_;
    std::vector<std::int64_t> stored_as_;  ///< Per document: its number in the file, or 0.
    std::vector<Step> steps_;
};

}  // namespace lexatlas::label
