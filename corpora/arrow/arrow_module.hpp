#pragma once

#include <functional>
#include <memory>
#include <span>

#include "corpora/tables/held_table.hpp"

// lib/lexatlas/arrow.so, which is loaded only by the jobs that need it.

namespace lexatlas {

/// Consecutive rows. Any thread may read them.
class ArrowRows {
public:
    virtual ~ArrowRows() = default;

    [[nodiscard]] virtual std::size_t size() const = 0;
    /// Adds a field's values in a row as text: none for null, and several for a list. Returns
    /// whether it is a list.
    virtual bool gather(std::size_t field, std::size_t row, StringList& values) const = 0;
};

/// A Parquet file, or Arrow's own file or stream. Fields are named as JSON's are: by their paths,
/// which the items of a list share.
class ArrowTable {
public:
    virtual ~ArrowTable() = default;

    [[nodiscard]] virtual const std::vector<std::string>& fields() const = 0;
    /// Only these fields can be gathered. Rows come in batches of about so many bytes.
    virtual void start(std::span<const std::size_t> fields, std::size_t batch_bytes) = 0;
    /// Null at the end.
    virtual std::shared_ptr<const ArrowRows> next() = 0;
    /// What the batches so far have unpacked to, and their share of the file.
    [[nodiscard]] virtual std::size_t bytes_read() const = 0;
    [[nodiscard]] virtual double share_read() const = 0;
};

/// Errors do not name the file.
struct ArrowModule {
    /// The bytes must outlive the table and its rows. It may allocate so much `memory`.
    std::shared_ptr<ArrowTable> (*open)(std::string_view bytes, std::size_t memory);
    /// As Parquet, or else as Arrow's own file.
    void (*write)(const HeldTable& table, bool parquet,
                  const std::function<void(std::string_view bytes)>& sink);
};

/// Throws an error about `file` that says how to get the module, if it is missing.
const ArrowModule& arrow_module(const std::string& file);

}  // namespace lexatlas
