#include "som/map/geometry.hpp"

#include <algorithm>
#include <cmath>

#include "core/names.hpp"
#include "core/parallel.hpp"
#include "core/random.hpp"

namespace lexatlas {
namespace {

bool has_dense_row_of_zeros(const Matrix& vectors) {
    const auto blank = [&](std::size_t r) { return is_zero(vectors.row(r).values); };
    return vectors.dense() != nullptr && std::ranges::any_of(sequence(vectors.rows()), blank);
}

/// A row of zeros has no direction, and becomes an empty one.
Matrix at_length_one(Matrix vectors) {
    parallel_for(vectors.rows(), [&](std::size_t r) { set_length_to_one(vectors.values_of(r)); });
    return has_dense_row_of_zeros(vectors) ? sparse_copy(vectors) : std::move(vectors);
}

/// The origin is a point like any other, but a device takes a dense row of zeros, or a sparse one
/// with no entries, for an empty document. So each row gets an entry in column 0.
SparseMatrix with_no_empty_row(const Matrix& vectors) {
    SparseMatrix filled{.width = vectors.width()};
    for (std::size_t r = 0; r < vectors.rows(); ++r) {
        const SparseRow row = vectors.row(r);
        if (row.empty() || row.columns[0] != 0) filled.push(0, 0);
        for (std::size_t i = 0; i < row.size(); ++i) filled.push(row.columns[i], row.values[i]);
        filled.end_row();
    }
    return filled;
}

}  // namespace

Geometry::Geometry(const Matrix& vectors, Distance distance) : distance_(distance) {
    if (distance == Distance::cosine) return;
    const auto rows = static_cast<double>(vectors.rows());
    if (4 * vectors.nonzeros() >= vectors.rows() * vectors.width()) centre_.resize(vectors.width());
    for (std::size_t r = 0; r < vectors.rows() && !centre_.empty(); ++r) {
        const SparseRow row = vectors.row(r);
        for (std::size_t i = 0; i < row.size(); ++i)
            centre_[row.columns[i]] += row.values[i] / rows;
    }
    double squares = 0;
    for (const Matrix centred = apply(vectors); const double value : centred.values())
        squares += value * value;
    if (squares > 0) radius_ = std::sqrt(squares / rows);
}

Matrix Geometry::apply(Matrix vectors) const {
    if (distance_ == Distance::cosine) return at_length_one(std::move(vectors));
    if (!vectors.dense() && !centre_.empty()) vectors = dense_copy(vectors, vectors.width());
    parallel_for(vectors.rows(), [&](std::size_t r) {
        for (std::size_t i = 0; float& value : vectors.values_of(r))
            value = static_cast<float>((value - (i < centre_.size() ? centre_[i++] : 0)) / radius_);
    });
    if (vectors.dense() && !has_dense_row_of_zeros(vectors)) return vectors;
    return with_no_empty_row(vectors);
}

Matrix Geometry::undo(Matrix points) const {
    if (!centre_.empty()) points = dense_copy(points, points.width());
    parallel_for(points.rows(), [&](std::size_t r) {
        for (std::size_t i = 0; float& value : points.values_of(r))
            value = static_cast<float>(value * radius_ + (i < centre_.size() ? centre_[i++] : 0));
    });
    return points;
}

Geometry Geometry::load(const ModelReader& model) {
    Geometry geometry;
    geometry.distance_ = parse_name<Distance>(model.settings()["distance"].text(), "distance");
    geometry.radius_ = model.settings()["radius"].number();
    geometry.centre_ = model.array<double>("centre");
    model.require(geometry.radius_ > 0 && geometry.centre_.size() <
                                              model.array<std::uint64_t>("codebook.offsets").size(),
                  "centre");
    return geometry;
}

void Geometry::save(ModelWriter& model) const {
    model.set("distance", name_of(distance_));
    model.set("radius", radius_);
    model.add("centre", centre_);
}

SparseMatrix unit_vectors(const SparseCodebook& codebook) {
    SparseMatrix weights = copy_of(codebook.weights);
    for (std::size_t at = 0; at < weights.nonzeros(); ++at)
        weights.values[at] *= codebook.scales[weights.columns[at]];
    return transpose(weights);
}

std::vector<float> unit_offsets(const SparseCodebook& codebook, Distance distance) {
    std::vector<float> offsets(codebook.scales.size());
    if (distance == Distance::cosine) return offsets;
    for (std::size_t at = 0; at < codebook.weights.nonzeros(); ++at) {
        const Index unit = codebook.weights.columns[at];
        const float weight = codebook.weights.values[at] * codebook.scales[unit];
        offsets[unit] -= weight * weight / 2;
    }
    for (std::size_t unit = 0; unit < offsets.size(); ++unit) {
        if (codebook.scales[unit] == 0) offsets[unit] = unused_unit;
    }
    return offsets;
}

void add_offsets(std::span<const float> offsets, std::vector<float>& bonus) {
    if (bonus.empty()) bonus.resize(offsets.size());
    for (std::size_t at = 0; at < bonus.size(); ++at) bonus[at] += offsets[at % offsets.size()];
}

std::shared_ptr<const SparseCodebook> load_codebook(const ModelReader& model,
                                                    const std::string& name) {
    auto codebook = std::make_shared<SparseCodebook>(SparseCodebook{
        .weights = model.matrix(name), .scales = model.array<float>(name + ".scales")});
    model.require(!codebook->scales.empty() && codebook->weights.width == codebook->scales.size(),
                  name);
    return codebook;
}

void save_codebook(ModelWriter& model, const std::string& name, const SparseCodebook& codebook) {
    model.add(name, codebook.weights);
    model.add(name + ".scales", codebook.scales);
}

}  // namespace lexatlas
