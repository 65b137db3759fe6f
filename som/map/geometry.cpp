#include "som/map/geometry.hpp"

#include <cmath>

#include "compute/cpu/features.hpp"
#include "core/names.hpp"

namespace lexatlas {

Geometry::Geometry(const SparseMatrix& vectors, Distance distance) : distance_(distance) {
    if (distance == Distance::cosine) return;
    const auto rows = static_cast<double>(vectors.rows());
    if (4 * vectors.nonzeros() >= vectors.rows() * vectors.width) {
        centre_.resize(vectors.width);
        for (std::size_t at = 0; at < vectors.nonzeros(); ++at)
            centre_[vectors.columns[at]] += vectors.values[at] / rows;
    }
    double squares = 0;
    for (const double value : apply(vectors).values) squares += value * value;
    if (squares > 0) radius_ = std::sqrt(squares / rows);
}

SparseMatrix Geometry::apply(SparseMatrix vectors) const {
    if (distance_ == Distance::cosine) return cpu::weigh(std::move(vectors), {.sublinear = false});
    SparseMatrix moved{.width = vectors.width};
    for (std::size_t r = 0; r < vectors.rows(); ++r) {
        const SparseRow row = vectors.row(r);
        std::size_t at = 0;
        // The origin is a point like any other, so its row must not be empty.
        for (Index column = 0; column < std::max<std::size_t>(centre_.size(), 1); ++column) {
            const double value =
                at < row.size() && row.columns[at] == column ? row.values[at++] : 0;
            moved.push(column, static_cast<float>(
                                   (value - (centre_.empty() ? 0 : centre_[column])) / radius_));
        }
        for (; at < row.size(); ++at)
            moved.push(row.columns[at], static_cast<float>(row.values[at] / radius_));
        moved.end_row();
    }
    return moved;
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
