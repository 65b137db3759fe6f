#pragma once

#include <functional>
#include <memory>
#include <string>
#include <variant>

#include "core/file.hpp"

struct sqlite3;
struct sqlite3_stmt;

namespace lexatlas::label {

/// An SQLite file. A failure throws an `Error` that names it.
class Database {
public:
    using Value = std::variant<std::int64_t, std::string_view>;

    class Statement {
    public:
        Statement(const Database& database, const char* sql);

        /// For one that has no result. It may be run again.
        void run(std::initializer_list<Value> values);
        /// Moves to the result's next row, if there is one.
        bool next();
        [[nodiscard]] std::int64_t number(int column) const;
        /// Valid until `next`.
        [[nodiscard]] std::string_view text(int column) const;

    private:
        const Database& database_;
        std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement_;
    };

    explicit Database(Path path);

    [[nodiscard]] const Path& path() const { return path_; }
    void execute(const char* sql);
    /// All of its changes are on the disk when this returns, and none if it throws.
    void transact(const std::function<void()>& change);
    [[nodiscard]] std::int64_t last_inserted() const;

private:
    void check(int status) const;

    Path path_;
    std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_;
};

}  // namespace lexatlas::label
