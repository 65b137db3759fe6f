#pragma once

#include <arrow/result.h>

#include "core/error.hpp"
#include "corpora/arrow/arrow_module.hpp"

namespace lexatlas {

inline void check(const arrow::Status& status) {
    if (status.IsOutOfMemory()) throw Error("a part of it unpacks past the limit on memory");
    if (!status.ok()) throw Error(printable(status.message(), 200));
}

template <class T>
T checked(arrow::Result<T> result) {
    check(result.status());
    return result.MoveValueUnsafe();
}

std::shared_ptr<ArrowTable> open_arrow_table(std::string_view bytes, std::size_t memory);
void write_arrow_table(const HeldTable& table, bool parquet,
                       const std::function<void(std::string_view)>& sink);

}  // namespace lexatlas
