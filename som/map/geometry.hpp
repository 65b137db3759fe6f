#pragma once

#include "compute/ops/map_ops.hpp"
#include "core/model_file.hpp"
#include "som/options.hpp"

namespace lexatlas {

/// Brings given vectors to where a map's arithmetic is exact enough. Under cosine distance each
/// gets length 1. Under Euclidean distance all are centred, unless that would fill in sparse data,
/// and shrunk alike to a mean squared length of 1.
class Geometry {
public:
    Geometry() = default;
    Geometry(const Matrix& vectors, Distance distance);

    static Geometry load(const ModelReader& model);
    void save(ModelWriter& model) const;

    [[nodiscard]] Distance distance() const { return distance_; }
    [[nodiscard]] Matrix apply(Matrix vectors) const;
    /// Under the cosine, lengths are lost for good.
    [[nodiscard]] Matrix undo(Matrix points) const;

private:
    Distance distance_ = Distance::cosine;
    std::vector<double> centre_;
    double radius_ = 1;
};

/// A row for each unit, with its scale applied.
SparseMatrix unit_vectors(const SparseCodebook& codebook);

/// The nearest unit w is the one with the largest x . w + offset. The offset is -|w|^2 / 2 under
/// Euclidean distance, and else 0.
std::vector<float> unit_offsets(const SparseCodebook& codebook, Distance distance);

/// The offset of a unit that no document has shaped, which then never wins.
inline constexpr float unused_unit = -1e30F;

/// bonus[g][u] += offsets[u], for one group if there is none yet.
void add_offsets(std::span<const float> offsets, std::vector<float>& bonus);

std::shared_ptr<const SparseCodebook> load_codebook(const ModelReader& model,
                                                    const std::string& name);
void save_codebook(ModelWriter& model, const std::string& name, const SparseCodebook& codebook);

}  // namespace lexatlas
