#include "compute/cpu/features.hpp"

#include <algorithm>
#include <bit>

#include "compute/arithmetic.hpp"
#include "core/parallel.hpp"

namespace lexatlas::cpu {
namespace {

/// Rows of (term, count) in order of first appearance.
SparseMatrix tally(const TermBatch& batch) {
    SparseMatrix counts;
    counts.columns.reserve(batch.terms.size());
    counts.values.reserve(batch.terms.size());
    std::vector<Index> places;  // Open addressing, sized for each document so it stays in cache.
    Index first = 0;
    for (const Index last : batch.ends) {
        places.assign(std::bit_ceil(2 * std::size_t{last - first} + 1), no_index);
        const std::size_t mask = places.size() - 1;
        for (; first < last; ++first) {
            const Index term = batch.terms[first];
            std::size_t slot = (term * 0x9e3779b97f4a7c15 >> 32) & mask;
            while (places[slot] != no_index && counts.columns[places[slot]] != term) {
                slot = (slot + 1) & mask;
            }
            if (places[slot] == no_index) {
                places[slot] = counts.nonzeros();
                counts.push(term, 0);
            }
            counts.values[places[slot]] += 1;
        }
        counts.end_row();
    }
    return counts;
}

/// Moves each term to `column_of(term)`, drops those that have none, and sorts the rows.
template <class ColumnOf>
SparseMatrix arrange(const SparseMatrix& tallies, std::size_t width, const ColumnOf& column_of) {
    SparseMatrix counts{.width = width};
    counts.columns.reserve(tallies.nonzeros());
    counts.values.reserve(tallies.nonzeros());
    std::vector<std::uint64_t> entries;
    for (std::size_t document = 0; document < tallies.rows(); ++document) {
        const SparseRow row = tallies.row(document);
        entries.clear();
        for (std::size_t i = 0; i < row.size(); ++i) {
            const std::uint64_t column = column_of(row.columns[i]);
            if (column != no_index) entries.push_back(column << 32 | bits_of(row.values[i]));
        }
        std::ranges::sort(entries);
        for (const std::uint64_t entry : entries) counts.push(entry >> 32, float_of(entry));
        counts.end_row();
    }
    return counts;
}

class CpuTermCounter final : public TermCounter {
public:
    void add(std::span<const TermBatch> batches, std::size_t terms) override {
        const std::size_t first = parts_.size();
        parts_.resize(first + batches.size());
        parallel_for(batches.size(), [&](std::size_t i) { parts_[first + i] = tally(batches[i]); });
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
            parts_[i] = arrange(parts_[i], width, [&](Index term) { return columns[term]; });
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
    return arrange(tally(batch), terms, [](Index term) { return term; });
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
