#pragma once

#include "corpora/source.hpp"
#include "corpora/tables/local_numbers.hpp"

namespace lexatlas {

/// Follows one table, whose parser gives its feature fields as the last of the kept ones.
class FeatureCells {
public:
    FeatureCells(const Input& input, std::string source, char delimiter);

    /// Moves them to `Records::cells`, for each batch in turn. A number that needs the table's
    /// decimal mark to be understood is spelled again, so that it needs none.
    void take(Records& records, Journal& journal);

private:
    std::vector<std::string> names_;
    std::string source_;
    DecimalMarks marks_;
    bool warned_ = false;
};

}  // namespace lexatlas
