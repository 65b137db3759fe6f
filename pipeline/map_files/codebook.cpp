#include "pipeline/map_files/codebook.hpp"

#include <fmt/format.h>

#include "core/parallel.hpp"
#include "corpora/vectors/npy_file.hpp"
#include "corpora/vectors/npz_file.hpp"

namespace lexatlas {
namespace {

double distance_between(const SparseRow& a, const SparseRow& b) {
    double sum = 0;
    for (std::size_t i = 0, j = 0; i < a.size() || j < b.size();) {
        const Index left = i < a.size() ? a.columns[i] : no_index;
        const Index right = j < b.size() ? b.columns[j] : no_index;
        const double difference =
            (left <= right ? a.values[i++] : 0.0) - (right <= left ? b.values[j++] : 0.0);
        sum += difference * difference;
    }
    return std::sqrt(sum);
}

void write_floats(std::span<const float> values, std::string_view shape, OutputFile& file) {
    file.write(npy_header("<f4", shape));
    file.write({reinterpret_cast<const char*>(values.data()), values.size_bytes()});
}

}  // namespace

UnitVectors UnitVectors::of(const TopicMap& map) {
    if (map.featurizer().words())
        throw Error("this is a map of texts; only one of vectors has a codebook to give");
    const Matrix units = map.geometry().undo(unit_vectors(map.codebook()));
    if (const auto& fields = map.featurizer().fields())
        return {.grid = map.grid(), .weights = sparse_copy(fields->undo(units))};
    SparseMatrix weights = map.featurizer().scaling().undo(units);
    const Index first = std::ranges::count(weights.columns, 0) > 0 ? 0 : 1;
    for (Index& column : weights.columns) column -= first;
    weights.width = map.featurizer().columns() + 1 - first;
    return {.grid = map.grid(), .weights = std::move(weights), .first_feature = first};
}

bool UnitVectors::stay_sparse() const {
    return weights.rows() * weights.width > std::max<std::size_t>(1 << 24, 2 * weights.nonzeros());
}

std::vector<float> UnitVectors::umatrix() const {
    std::vector<float> heights(grid.units());
    parallel_for(heights.size(), [&](std::size_t unit) {
        const std::vector<Index> neighbours = grid.neighbours(unit);
        for (const Index other : neighbours) {
            heights[unit] += static_cast<float>(
                distance_between(weights.row(unit), weights.row(other)) / std::ssize(neighbours));
        }
    });
    return heights;
}

std::vector<Plane> component_planes(const TopicMap& map) {
    constexpr std::size_t most_features = 64;
    if (map.featurizer().words() || map.featurizer().columns() > most_features) return {};
    const UnitVectors units = UnitVectors::of(map);
    const DenseMatrix features = dense_copy(transpose(units.weights), units.grid.units());
    std::vector<Plane> planes(features.rows());
    for (std::size_t j = 0; j < features.rows(); ++j) {
        planes[j] = {.name = fmt::format("feature {}", units.first_feature + j),
                     .values = {features.row(j).begin(), features.row(j).end()}};
        if (const auto& fields = map.featurizer().fields())
            planes[j].name = fields->column_names()[j];
    }
    return planes;
}

void write_codebook(const UnitVectors& units, OutputFile& file) {
    const auto& [grid, weights, first_feature] = units;
    if (units.stay_sparse()) {
        write_npz(weights, {}, file);
        return;
    }
    write_floats(dense_copy(copy_of(weights), weights.width).values,
                 fmt::format("({}, {}, {})", grid.rows, grid.columns, weights.width), file);
}

void write_umatrix(const UnitVectors& units, OutputFile& file) {
    write_floats(units.umatrix(), fmt::format("({}, {})", units.grid.rows, units.grid.columns),
                 file);
}

}  // namespace lexatlas
