#include "features/neighbours/passages.hpp"

#include <algorithm>

#include "compute/cpu/features.hpp"
#include "compute/ops/arithmetic.hpp"
#include "core/parallel.hpp"
#include "features/tfidf/numberer.hpp"

namespace lexatlas {
namespace {

/// A passage is so many terms to either side: four words, with their pairs.
constexpr std::size_t passage_reach = 8;

/// One thread's working space.
class PassageWeigher {
public:
    PassageWeigher(std::span<const float> log_idf, bool sublinear)
        : log_idf_(log_idf), sublinear_(sublinear) {}

    void weigh(std::span<const Index> terms, std::span<const Index> columns,
               std::span<float> values) {
        sums_before_.assign(1, 0);
        for (const Index term : terms) sums_before_.push_back(sums_before_.back() + log_idf_[term]);
        counts_.assign(columns.size(), 0);
        std::ranges::fill(values, 0.0F);
        for (std::size_t at = 0; at < terms.size(); ++at) {
            const std::size_t first = at - std::min(at, passage_reach);
            const std::size_t last = std::min(at + passage_reach + 1, terms.size());
            const std::size_t i = std::ranges::lower_bound(columns, terms[at]) - columns.begin();
            values[i] += static_cast<float>(sums_before_[last] - sums_before_[first]) /
                         static_cast<float>(last - first);
            ++counts_[i];
        }
        for (std::size_t i = 0; i < values.size(); ++i)
            values[i] = term_frequency(counts_[i], sublinear_) * std::exp(values[i] / counts_[i]);
    }

private:
    std::span<const float> log_idf_;
    bool sublinear_;
    std::vector<double> sums_before_;
    std::vector<float> counts_;
};

}  // namespace

SparseMatrix weigh_by_passages(SparseMatrix rows, std::span<const TermBatch> sequences,
                               const Weighting& weighting) {
    std::vector<float> log_idf(weighting.idf.size());
    parallel_for(log_idf.size(), [&](std::size_t t) { log_idf[t] = std::log(weighting.idf[t]); });
    std::vector<std::size_t> first_rows{0};
    for (const TermBatch& batch : sequences)
        first_rows.push_back(first_rows.back() + batch.ends.size());
    parallel_for(sequences.size(), [&](std::size_t b) {
        PassageWeigher weigher(log_idf, weighting.sublinear);
        for (std::size_t row = first_rows[b]; row < first_rows[b + 1]; ++row) {
            weigher.weigh(terms_of(sequences[b], row - first_rows[b]), rows.row(row).columns,
                          std::span(rows.values).subspan(rows.offsets[row], rows.row(row).size()));
        }
    });
    return cpu::weigh(std::move(rows), {.sublinear = false});
}

}  // namespace lexatlas
