#pragma once

#include <array>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "compute/ops/rows.hpp"

namespace lexatlas {

/// The terms of consecutive documents, by number, repeats included.
struct TermBatch {
    std::vector<Index> terms{};
    std::vector<Index> ends{};  ///< Per document: one past its last term.
};

enum class Norm : std::uint8_t { none, l1, l2 };

constexpr auto names_of(Norm /*norm*/) {
    return std::to_array<std::string_view>({"none", "l1", "l2"});
}

/// value = tf * idf, then each row is scaled to length 1.
struct Weighting {
    bool sublinear = true;         ///< tf = 1 + ln(count), else the count.
    std::span<const float> idf{};  ///< Empty: all ones.
    Norm norm = Norm::l2;
};

/// Counts the terms of a collection as its batches arrive.
class TermCounter {
public:
    virtual ~TermCounter() = default;

    /// Appends documents. Every term number so far is below `terms`.
    virtual void add(std::span<const TermBatch> batches, std::size_t terms) = 0;
    /// Per term: the documents that hold it.
    virtual std::vector<Index> document_frequencies() = 0;
    /// The counts, with term t in column `columns[t]`, or dropped where that is `no_index`.
    /// The counter is spent afterwards.
    virtual Rows finish(std::span<const Index> columns, std::size_t width) = 0;
};

/// Every device gives the same bits here, so that a model sees a document the same way on all.
class FeatureOps {
public:
    virtual ~FeatureOps() = default;

    virtual std::unique_ptr<TermCounter> make_counter() = 0;
    /// The same rows on this device, for several stages to use.
    virtual Rows hold(const Rows& rows) = 0;
    virtual Rows weigh(const Rows& counts, const Weighting& weighting) = 0;
};

}  // namespace lexatlas
