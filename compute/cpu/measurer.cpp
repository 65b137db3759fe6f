#include "compute/cpu/measurer.hpp"

#include <algorithm>

#include "compute/cpu/simd.hpp"
#include "core/parallel.hpp"

namespace lexatlas::cpu {
namespace {

void scatter(const SparseRow& row, float* dense, std::size_t stride = 1) {
    for (std::size_t i = 0; i < row.size(); ++i) dense[row.columns[i] * stride] = row.values[i];
}

float length_of(const SparseRow& row) {
    return static_cast<float>(std::sqrt(squared_norm(row)));
}

SparseMatrix postings_of(const Matrix& rows) {
    return rows.dense() ? transpose(sparse_copy(rows)) : transpose(rows.sparse());
}

class GivenMeasurer final : public Measurer {
public:
    explicit GivenMeasurer(Rows rows) : owner_(std::move(rows)), rows_(owner_->host()) {}

    void measure(std::span<const Index> rows, std::span<float* const> lines) const override {
        for (std::size_t i = 0; i < rows.size(); ++i) {
            std::fill_n(lines[i], round_up(rows_.width(), simd::padding), 0.0F);
            scatter(rows_.row(rows[i]), lines[i]);
        }
    }

private:
    Rows owner_;
    const Matrix& rows_;
};

class DenseMeasurer final : public Measurer {
public:
    explicit DenseMeasurer(const TableSpec& spec)
        : spec_(spec),
          rows_(spec.rows->host()),
          stride_(round_up(spec.width(), simd::padding)),
          dense_(rows_.width() * stride_, 0.0F) {
        const Matrix& columns = spec.columns->host();
        parallel_for(columns.rows(), [&](std::size_t c) {
            scatter(columns.row(c), &dense_[c / band * band * rows_.width() + c % band],
                    width_at(c));
        });
    }

    void measure(std::span<const Index> rows, std::span<float* const> lines) const override {
        const std::size_t features = rows_.width();
        for (std::size_t first = 0; first < rows.size(); first += together) {
            const std::size_t count = std::min(together, rows.size() - first);
            std::vector<float> values(count * features);
            for (std::size_t i = 0; i < count; ++i) {
                scatter(rows_.row(rows[first + i]), values.data() + i * features);
            }
            for (std::size_t c = 0; c < stride_; c += band) {
                for (std::size_t i = 0; i < count; ++i) {
                    simd::dense_measures({values.data() + i * features, features},
                                         dense_.data() + c * features, width_at(c), spec_.measure,
                                         lines[first + i] + c);
                }
            }
        }
    }

private:
    /// The columns are stored in bands of features x `band`, and each band serves `together` rows
    /// while it is in the cache.
    static constexpr std::size_t band = 128;
    static constexpr std::size_t together = 16;

    [[nodiscard]] std::size_t width_at(std::size_t column) const {
        return std::min(band, stride_ - column / band * band);
    }

    TableSpec spec_;
    const Matrix& rows_;
    std::size_t stride_;
    Buffer<float> dense_;
};

class PostingsMeasurer final : public Measurer {
public:
    explicit PostingsMeasurer(const TableSpec& spec)
        : spec_(spec),
          rows_(spec.rows->host()),
          postings_(postings_of(spec.columns->host())),
          lengths_(round_up(spec.width(), simd::padding)) {
        const Matrix& columns = spec.columns->host();
        parallel_for(columns.rows(),
                     [&](std::size_t c) { lengths_[c] = length_of(columns.row(c)); });
        parallel_for(postings_.nonzeros(), [&](std::size_t at) {
            float& value = postings_.values[at];
            value = root_scaled(value, lengths_[postings_.columns[at]]);
        });
        Index count = 0;
        for (std::size_t term = 0; term < postings_.rows(); ++term) {
            const bool common = postings_.row(term).size() * common_share >= lengths_.size();
            dense_rows_.push_back(common ? count++ : no_index);
        }
        dense_.assign(count * lengths_.size(), 0.0F);
        parallel_for(postings_.rows(), [&](std::size_t term) {
            if (dense_rows_[term] == no_index) return;
            scatter(postings_.row(term), &dense_[dense_rows_[term] * lengths_.size()]);
        });
    }

    void measure(std::span<const Index> rows, std::span<float* const> lines) const override {
        Buffer<std::int32_t> cosines(lengths_.size());
        std::vector<simd::ScaledRow> common;
        for (std::size_t i = 0; i < rows.size(); ++i) {
            const SparseRow row = rows_.row(rows[i]);
            const float length = length_of(row);
            common.clear();
            for (std::size_t k = 0; k < row.size(); ++k) {
                if (const Index dense_row = dense_rows_[row.columns[k]]; dense_row != no_index) {
                    common.push_back({.factor = root_scaled(row.values[k], length),
                                      .values = &dense_[dense_row * lengths_.size()]});
                }
            }
            simd::fixed_products(common, cosines.size(), cosines.data());
            add_rare_terms(row, length, cosines.data());
            simd::measures_from_cosines(cosines.data(), length, lengths_.data(), lengths_.size(),
                                        spec_.measure, lines[i]);
        }
    }

private:
    /// A term in one column out of this many, or more, is faster as a dense row than scattered.
    static constexpr std::size_t common_share = 8;

    void add_rare_terms(const SparseRow& row, float length, std::int32_t* cosines) const {
        for (std::size_t k = 0; k < row.size(); ++k) {
            if (dense_rows_[row.columns[k]] != no_index) continue;
            const float factor = root_scaled(row.values[k], length);
            const SparseRow others = postings_.row(row.columns[k]);
            for (std::size_t at = 0; at < others.size(); ++at) {
                cosines[others.columns[at]] += nearest_integer(factor * others.values[at]);
            }
        }
    }

    TableSpec spec_;
    const Matrix& rows_;
    SparseMatrix postings_;
    std::vector<float> lengths_;
    std::vector<Index> dense_rows_;  ///< Per term: its row in `dense_`, or `no_index`.
    Buffer<float> dense_;
};

}  // namespace

std::unique_ptr<Measurer> make_measurer(const TableSpec& spec) {
    if (!spec.columns) return std::make_unique<GivenMeasurer>(spec.rows);
    if (spec.layout != TableLayout::postings) return std::make_unique<DenseMeasurer>(spec);
    return std::make_unique<PostingsMeasurer>(spec);
}

}  // namespace lexatlas::cpu
