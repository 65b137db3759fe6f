#pragma once

#include <memory>
#include <utility>

#include "core/random.hpp"
#include "core/sparse_matrix.hpp"

namespace lexatlas {

/// A sparse matrix that stays on the device that made it. Any device takes any rows: it uses its
/// own in place, and copies the others from `host()`.
class DeviceRows {
public:
    struct Shape {
        std::size_t rows;
        std::size_t width;
        std::size_t nonzeros;
    };

    virtual ~DeviceRows() = default;
    [[nodiscard]] virtual Shape shape() const = 0;
    /// Fetched on first use.
    [[nodiscard]] virtual const SparseMatrix& host() const = 0;
};

using Rows = std::shared_ptr<const DeviceRows>;

class HostRows final : public DeviceRows {
public:
    explicit HostRows(SparseMatrix matrix) : matrix_(std::move(matrix)) {}

    [[nodiscard]] Shape shape() const override {
        return {.rows = matrix_.rows(), .width = matrix_.width, .nonzeros = matrix_.nonzeros()};
    }
    [[nodiscard]] const SparseMatrix& host() const override { return matrix_; }

private:
    SparseMatrix matrix_;
};

inline Rows host_rows(SparseMatrix matrix) {
    return std::make_shared<HostRows>(std::move(matrix));
}

/// Those from `first` up to `last`. All of them are `rows` itself, wherever that is.
inline Rows some_rows(const Rows& rows, std::size_t first, std::size_t last) {
    if (last - first == rows->shape().rows) return rows;
    return host_rows(select_rows(rows->host(), sequence(last - first, first)));
}

}  // namespace lexatlas
