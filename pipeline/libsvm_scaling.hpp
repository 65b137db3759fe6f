#pragma once

#include <map>
#include <optional>

#include "core/journal.hpp"
#include "core/output_file.hpp"
#include "corpora/vectors/libsvm_lines.hpp"

// svm-scale. It works in double precision, so that its output is LIBSVM's to the byte.

namespace lexatlas {

struct Interval {
    double lower = 0;
    double upper = 0;
};

/// A file of LIBSVM data, as written.
class LibsvmRecords {
public:
    explicit LibsvmRecords(const Path& path);

    struct Record {
        double label;
        std::vector<LibsvmEntry> entries;
    };
    [[nodiscard]] const std::vector<Record>& all() const { return records_; }

private:
    std::vector<Record> records_;
};

/// Linear maps from the ranges seen in some data to the ranges wanted.
struct RangeScaling {
    Interval wanted{.lower = -1, .upper = 1};
    std::map<Index, Interval> seen{};  ///< Per feature that varies.
    std::optional<Interval> wanted_labels{};
    Interval seen_labels{};

    /// Sets the ranges seen.
    void measure(const LibsvmRecords& records);
    /// Replaces them by those of a file that `save` wrote, and warns of features that it lacks.
    void restore(const Path& path, Journal& journal);
    void save(OutputFile& file) const;
    void apply(const LibsvmRecords& records, OutputFile& file, Journal& journal) const;
};

}  // namespace lexatlas
