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

void for_each_large_batch(Reader& reader,
                          const std::function<SparseMatrix(DocumentBatch&)>& to_rows,
                          const std::function<void(const Records&, SparseMatrix)>& consume) {
    constexpr std::size_t batch_size = std::size_t{1} << 22;  // In rows and entries together.
    Records records;
    std::vector<SparseMatrix> parts;
    std::size_t size = 0;
    const auto flush = [&] {
        if (records.size() > 0) consume(std::exchange(records, {}), stack(parts));
        parts.clear();
        size = 0;
    };
    reader.stream([&](DocumentBatch batch) {
        SparseMatrix rows = to_rows(batch);
        return [&, rows = std::move(rows), more = std::move(batch.records),
                paused = batch.paused]() mutable {
            size += rows.rows() + rows.nonzeros();
            records.append(more);
            parts.push_back(std::move(rows));
            if (paused || size >= batch_size) flush();
        };
    });
    flush();
}

}  // namespace lexatlas
