#pragma once

#include "core/model_file.hpp"

namespace lexatlas {

/// Keeps the directions in which some vectors differ most, the strongest first. Topics lie in
/// those, and comparing fewer columns is faster.
class Projection {
public:
    Projection() = default;
    /// To at most so many columns.
    Projection(const DenseMatrix& vectors, std::size_t columns, std::uint64_t seed);

    static Projection load(const ModelReader& file, std::size_t width);
    void save(ModelWriter& file) const;

    [[nodiscard]] std::size_t columns() const { return axes_.width; }
    /// With length 1, or all zeros. A row's bits depend on that row alone.
    [[nodiscard]] DenseMatrix apply(const DenseMatrix& vectors) const;

    void serialize(auto& archive) { archive(axes_); }

private:
    DenseMatrix axes_;  ///< The vectors' width x columns.
};

/// The first columns of each row, with length 1 again.
DenseMatrix leading_columns(const DenseMatrix& rows, std::size_t columns);

}  // namespace lexatlas
