#include "compute/cpu/features.hpp"

#include <algorithm>
#include <utility>

#include "compute/ops/arithmetic.hpp"
#include "core/parallel.hpp"

namespace lexatlas::cpu {
namespace {

/// Per term: one past the place of its latest entry, counted over all the batches that one thread
/// has seen. An entry from before the present document is stale, so nothing is ever cleared.
struct LatestEntries {
    std::vector<std::uint64_t> places;
    std::uint64_t count = 0;
};

/// Rows of (term, count) in order of first appearance.
SparseMatrix tally(const TermBatch& batch, std::size_t terms) {
    thread_local LatestEntries latest;
    SparseMatrix counts;
    counts.columns.resize(batch.terms.size());
    counts.values.assign(batch.terms.size(), 0.0F);
    latest.places.resize(std::max(latest.places.size(), terms));
    std::uint64_t end = latest.count;
    Index at = 0;
    for (const Index last : batch.ends) {
        for (const std::uint64_t first = end; at < last; ++at) {
            std::uint64_t& place = latest.places[batch.terms[at]];
            const bool fresh = place <= first;
            end += fresh ? 1 : 0;
            place = fresh ? end : place;
            counts.columns[place - 1 - latest.count] = batch.terms[at];
            counts.values[place - 1 - latest.count] += 1;
        }
        counts.offsets.push_back(end - latest.count);
    }
    counts.columns.resize(counts.offsets.back());
    counts.values.resize(counts.offsets.back());
    latest.count = end;
    return counts;
}

/// Writes a row's entries in the order of their columns, which are distinct.
void write_sorted(std::span<const std::int32_t> columns, std::span<const float> values,
                  Index* new_columns, float* new_values) {
    constexpr std::size_t short_row = 128;
    if (columns.size() > short_row) {
        std::vector<std::uint64_t> entries(columns.size());
        for (std::size_t i = 0; i < columns.size(); ++i)
            entries[i] = static_cast<std::uint64_t>(columns[i]) << 32 | bits_of(values[i]);
        std::ranges::sort(entries);
        for (std::size_t i = 0; i < entries.size(); ++i) {
            new_columns[i] = entries[i] >> 32;
            new_values[i] = float_of(entries[i]);
        }
        return;
    }
    // Counting the smaller columns is quadratic, but it is SIMD and has no branch to mispredict.
    for (std::size_t i = 0; i < columns.size(); ++i) {
        std::int32_t rank = 0;
        for (const std::int32_t other : columns) rank += other < columns[i] ? 1 : 0;
        new_columns[rank] = columns[i];
        new_values[rank] = values[i];
    }
}

/// Moves each term to `column_of(term)`, drops those that have none, and sorts the rows.
template <class ColumnOf>
SparseMatrix arrange(SparseMatrix counts, std::size_t width, const ColumnOf& column_of) {
    counts.width = width;
    for (Index& term : counts.columns) term = column_of(term);
    std::vector<std::int32_t> columns;
    std::vector<float> values;
    for (std::size_t row = 0, at = 0; row < counts.rows(); ++row) {
        columns.resize(counts.offsets[row + 1] - at);
        values.resize(columns.size());
        std::size_t kept = 0;
        for (; at < counts.offsets[row + 1]; ++at) {
            columns[kept] = static_cast<std::int32_t>(counts.columns[at]);
            values[kept] = counts.values[at];
            kept += counts.columns[at] != no_index ? 1 : 0;
        }
        const std::size_t first = counts.offsets[row];
        write_sorted(std::span(columns).first(kept), values, counts.columns.data() + first,
                     counts.values.data() + first);
        counts.offsets[row + 1] = first + kept;
    }
    counts.columns.resize(counts.offsets.back());
    counts.values.resize(counts.offsets.back());
    return counts;
}

class CpuTermCounter final : public TermCounter {
public:
    void add(std::span<const TermBatch> batches, std::size_t terms) override {
        const std::size_t first = parts_.size();
        parts_.resize(first + batches.size());
        parallel_for(batches.size(),
                     [&](std::size_t i) { parts_[first + i] = tally(batches[i], terms); });
        terms_ = terms;
    }

    std::vector<Index> document_frequencies() override {
        const std::size_t shares = std::min<std::size_t>(thread_count(), 8);
        std::vector<std::vector<Index>> partial(shares);
        parallel_for(shares, [&](std::size_t share) {
            partial[share].resize(terms_);
            for (std::size_t part = share; part < parts_.size(); part += shares) {
                for (const Index term : parts_[part].columns) ++partial[share][term];
            }
        });
        parallel_for(terms_, [&](std::size_t term) {
            for (std::size_t share = 1; share < shares; ++share) {
                partial[0][term] += partial[share][term];
            }
        });
        return std::move(partial[0]);
    }

    Rows finish(std::span<const Index> columns, std::size_t width) override {
        parallel_for(parts_.size(), [&](std::size_t i) {
            parts_[i] =
                arrange(std::move(parts_[i]), width, [&](Index term) { return columns[term]; });
        });
        SparseMatrix counts = stack(std::exchange(parts_, {}));
        counts.width = width;
        return host_rows(std::move(counts));
    }

private:
    std::vector<SparseMatrix> parts_;
    std::size_t terms_ = 0;
};

}  // namespace

std::unique_ptr<TermCounter> make_counter() {
    return std::make_unique<CpuTermCounter>();
}

SparseMatrix count_terms(const TermBatch& batch, std::size_t terms) {
    return arrange(tally(batch, terms), terms, [](Index term) { return term; });
}

SparseMatrix weigh(SparseMatrix counts, const Weighting& weighting) {
    parallel_for(counts.rows(), [&](std::size_t row) {
        const auto first = counts.offsets[row];
        const auto last = counts.offsets[row + 1];
        double length = 0;
        for (auto at = first; at < last; ++at) {
            float& value = counts.values[at];
            value = term_frequency(value, weighting.sublinear);
            if (!weighting.idf.empty()) value *= weighting.idf[counts.columns[at]];
            length += weighting.norm == Norm::l2 ? double{value} * value : std::abs(value);
        }
        if (weighting.norm == Norm::none || length == 0) return;
        const double scale = 1 / (weighting.norm == Norm::l2 ? std::sqrt(length) : length);
        for (auto at = first; at < last; ++at) {
            counts.values[at] = static_cast<float>(counts.values[at] * scale);
        }
    });
    return counts;
}

}  // namespace lexatlas::cpu
