#include "pipeline/batches.hpp"

#include <fmt/format.h>

#include <utility>

#include "core/error.hpp"

namespace lexatlas {

void require_kind(const Reader& reader, bool texts) {
    if (reader.holds_vectors() != texts) return;
    if (!texts)
        throw Error(
            reader.name() +
            ": holds no vectors, which the model was made from; give it LIBSVM data, .npy or .npz");
    throw Error(fmt::format(
        "{}: holds vectors, but text is needed here; if it is text, give --format lines",
        reader.name()));
}

void require_columns(const Reader& reader, std::size_t columns) {
    if (reader.columns().value_or(columns) == columns) return;
    throw Error(
        fmt::format("{}: has {}, but the model was made from {}; give it vectors like those",
                    reader.name(), counted(reader.columns().value_or(0), "column"), columns));
}

void for_each_large_batch(Reader& reader,
                          const std::function<SparseMatrix(DocumentBatch&)>& to_rows,
                          const std::function<void(DocumentBatch)>& consume) {
    constexpr std::size_t batch_size = std::size_t{1} << 22;  // In rows and entries together.
    DocumentBatch large;
    std::vector<SparseMatrix> parts;
    std::size_t size = 0;
    const auto flush = [&] {
        large.vectors = stack(parts);
        if (large.records.size() > 0) consume(std::exchange(large, {}));
        parts.clear();
        size = 0;
    };
    reader.stream([&](DocumentBatch batch) {
        batch.vectors = to_rows(batch);
        return [&, batch = std::move(batch)]() mutable {
            size += batch.vectors.rows() + batch.vectors.nonzeros() + batch.texts.bytes.size() / 8;
            large.records.append(batch.records);
            large.texts.append(batch.texts);
            parts.push_back(std::move(batch.vectors));
            if (batch.paused || size >= batch_size) flush();
        };
    });
    flush();
}

}  // namespace lexatlas
