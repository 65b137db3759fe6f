#pragma once

#include <memory>
#include <utility>

#include "core/matrix.hpp"
#include "core/random.hpp"

namespace lexatlas {

/// A matrix that stays on the device that made it. Any device takes any rows, sparse or dense: it
/// uses its own in place, and copies the others from `host()` in the form that they have.
class DeviceRows {
public:
    struct Shape {
        std::size_t rows;
        std::size_t width;
        std::size_t nonzeros;  ///< Of dense rows, all entries.
        bool dense = false;
    };

    virtual ~DeviceRows() = default;
    [[nodiscard]] virtual Shape shape() const = 0;
    /// Fetched on first use.
    [[nodiscard]] virtual const Matrix& host() const = 0;
};

using Rows = std::shared_ptr<const DeviceRows>;

class HostRows final : public DeviceRows {
public:
    explicit HostRows(Matrix matrix) : matrix_(std::move(matrix)) {}

    [[nodiscard]] Shape shape() const override {
        return {.rows = matrix_.rows(),
                .width = matrix_.width(),
                .nonzeros = matrix_.nonzeros(),
                .dense = matrix_.dense() != nullptr};
    }
    [[nodiscard]] const Matrix& host() const override { return matrix_; }

private:
    Matrix matrix_;
};

inline Rows host_rows(Matrix matrix) {
    return std::make_shared<HostRows>(std::move(matrix));
}
inline Rows host_rows(const SparseMatrix& matrix) {
    return host_rows(Matrix(copy_of(matrix)));
}
inline Rows host_rows(SparseMatrix&& matrix) {
    return host_rows(Matrix(std::move(matrix)));
}

inline Rows select_rows(const Rows& rows, std::span<const Index> chosen) {
    return host_rows(select_rows(rows->host(), chosen));
}

/// Those from `first` up to `last`. All of them are `rows` itself, wherever that is.
inline Rows some_rows(const Rows& rows, std::size_t first, std::size_t last) {
    if (last - first == rows->shape().rows) return rows;
    return select_rows(rows, sequence(last - first, first));
}

/// What a model sees of some documents: sparse columns, such as terms, and after them dense ones,
/// such as measurements. Either block may be null, but not both.
struct Features {
    Rows sparse{};
    Rows dense{};

    /// In the block of their form.
    static Features of(Rows rows);

    [[nodiscard]] std::size_t rows() const { return (sparse ? sparse : dense)->shape().rows; }
    /// Of both blocks together. It is dense if there is no sparse one.
    [[nodiscard]] DeviceRows::Shape shape() const;
    /// Whether a row has no sparse entry, and no dense one but 0.
    [[nodiscard]] bool is_blank(std::size_t row) const;
    [[nodiscard]] Features select(std::span<const Index> chosen) const;
    /// As one matrix, for a method that treats all columns alike. A lone block is not copied.
    [[nodiscard]] Rows joined() const;
};

}  // namespace lexatlas
