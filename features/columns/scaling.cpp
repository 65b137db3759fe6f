#include "features/columns/scaling.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "core/error.hpp"
#include "core/host.hpp"
#include "core/names.hpp"
#include "core/parallel.hpp"

namespace lexatlas {
namespace {

/// Welford's running mean and variance, with the extremes.
struct Moments {
    double count = 0;
    double mean = 0;
    double squares = 0;
    double least = INFINITY;
    double most = -INFINITY;

    void add(double value, double times = 1) {
        if (times == 0) return;
        const double step = value - mean;
        count += times;
        mean += step * times / count;
        squares += times * step * (value - mean);
        least = std::min(least, value);
        most = std::max(most, value);
    }
};

}  // namespace

Scaling::Scaling(const Matrix& rows, ScaleKind kind) : kind_(kind) {
    if (kind == ScaleKind::none) return;
    std::map<Index, Moments> features;
    for (std::size_t r = 0; r < rows.rows(); ++r) {
        const SparseRow row = rows.row(r);
        for (std::size_t i = 0; i < row.size(); ++i) {
            if (row.values[i] != 0) features[row.columns[i]].add(row.values[i]);
        }
    }
    for (auto& [feature, moments] : features) {
        moments.add(0, static_cast<double>(rows.rows()) - moments.count);
        if (moments.least == moments.most) {
            constant_features_.push_back(feature);
            constants_.push_back(moments.least);
            continue;
        }
        features_.push_back(feature);
        const bool range = kind == ScaleKind::range;
        centres_.push_back(range ? std::midpoint(moments.least, moments.most) : moments.mean);
        spreads_.push_back(range ? (moments.most - moments.least) / 2
                                 : std::sqrt(moments.squares / moments.count));
    }
}

Matrix Scaling::apply(const Matrix& rows) const {
    const std::size_t count = features_.size();
    if (count == 0) return SparseMatrix{.offsets = Buffer<std::uint64_t>(rows.rows() + 1, 0)};
    if (const std::size_t bytes = 4 * rows.rows() * count; bytes > available_memory() / 2) {
        throw Error(fmt::format("scaling would make the data dense, at {}; use --scale none",
                                format_bytes(bytes)));
    }
    DenseMatrix scaled{.width = count, .values = Buffer<float>(rows.rows() * count)};
    parallel_for(rows.rows(), [&](std::size_t r) {
        const SparseRow row = rows.row(r);
        for (std::size_t k = 0, at = 0; k < count; ++k) {
            while (at < row.size() && row.columns[at] < features_[k]) ++at;
            const double value =
                at < row.size() && row.columns[at] == features_[k] ? row.values[at] : 0;
            scaled.row(r)[k] = static_cast<float>((value - centres_[k]) / spreads_[k]);
        }
    });
    return scaled;
}

SparseMatrix Scaling::undo(const Matrix& rows) const {
    if (kind_ == ScaleKind::none) return sparse_copy(rows);
    const DenseMatrix scaled = dense_copy(rows, features_.size());
    std::map<Index, double> row;
    for (std::size_t k = 0; k < constants_.size(); ++k) row[constant_features_[k]] = constants_[k];
    SparseMatrix given;
    for (std::size_t r = 0; r < scaled.rows(); ++r) {
        for (std::size_t k = 0; k < features_.size(); ++k)
            row[features_[k]] = centres_[k] + spreads_[k] * scaled.row(r)[k];
        for (const auto& [feature, value] : row) given.push(feature, static_cast<float>(value));
        given.end_row();
        given.width = given.columns.back() + 1;
    }
    return given;
}

Scaling Scaling::load(const ModelReader& model) {
    Scaling scaling;
    scaling.kind_ = parse_name<ScaleKind>(model.settings()["scale"].text(), "scale");
    scaling.features_ = model.array<Index>("scale.features");
    scaling.centres_ = model.array<double>("scale.centres");
    scaling.spreads_ = model.array<double>("scale.spreads");
    if (model.settings().find("scale.constants")) {
        scaling.constant_features_ = model.array<Index>("scale.constant_features");
        scaling.constants_ = model.array<double>("scale.constants");
    }
    model.require(scaling.constants_.size() == scaling.constant_features_.size() &&
                      scaling.centres_.size() == scaling.features_.size() &&
                      scaling.spreads_.size() == scaling.features_.size(),
                  "scaling");
    return scaling;
}

void Scaling::save(ModelWriter& model) const {
    model.set("scale", name_of(kind_));
    model.add("scale.features", features_);
    model.add("scale.centres", centres_);
    model.add("scale.spreads", spreads_);
    if (constants_.empty()) return;
    model.set("scale.constants", constants_.size());
    model.add("scale.constant_features", constant_features_);
    model.add("scale.constants", constants_);
}

double scale_gamma(const Matrix& rows) {
    bool from_zero = false;
    for (std::size_t r = 0; r < rows.rows() && !from_zero; ++r) {
        const SparseRow row = rows.row(r);
        from_zero = !row.empty() && row.columns[0] == 0 && row.values[0] != 0;
    }
    const double features = static_cast<double>(rows.width()) - (from_zero ? 0 : 1);
    const double entries = features * static_cast<double>(rows.rows());
    const double mean = std::accumulate(rows.values().begin(), rows.values().end(), 0.0) / entries;
    double squares = (entries - static_cast<double>(rows.nonzeros())) * mean * mean;
    for (const double value : rows.values()) squares += (value - mean) * (value - mean);
    return squares > 0 ? entries / (features * squares) : 1;
}

}  // namespace lexatlas
