#include "apps/label/database.hpp"

#include <fmt/format.h>
#include <sqlite3.h>

#include "core/error.hpp"

namespace lexatlas::label {

Database::Database(Path path) : path_(std::move(path)), handle_(nullptr, sqlite3_close) {
    // SQLite would take a relative name that starts with "file:" for an address.
    const Path whole = absolute(path_);
    create_directories(whole.parent_path());
    sqlite3* opened = nullptr;
    const int status = sqlite3_open(whole.c_str(), &opened);
    handle_.reset(opened);
    check(status);
}

void Database::check(int status) const {
    if (status == SQLITE_OK || status == SQLITE_ROW || status == SQLITE_DONE) return;
    throw Error(fmt::format("{}: {}", path_.string(),
                            status == SQLITE_BUSY
                                ? "another program has it open; stop that, or choose another -o"
                                : sqlite3_errmsg(handle_.get())));
}

void Database::execute(const char* sql) {
    check(sqlite3_exec(handle_.get(), sql, nullptr, nullptr, nullptr));
}

void Database::transact(const std::function<void()>& change) {
    execute("BEGIN IMMEDIATE");
    try {
        change();
        execute("COMMIT");
    } catch (...) {
        // It fails where SQLite has rolled back by itself.
        sqlite3_exec(handle_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
        throw;
    }
}

std::int64_t Database::last_inserted() const {
    return sqlite3_last_insert_rowid(handle_.get());
}

Database::Statement::Statement(const Database& database, const char* sql)
    : database_(database), statement_(nullptr, sqlite3_finalize) {
    sqlite3_stmt* prepared = nullptr;
    database.check(sqlite3_prepare_v2(database.handle_.get(), sql, -1, &prepared, nullptr));
    statement_.reset(prepared);
}

void Database::Statement::run(std::initializer_list<Value> values) {
    sqlite3_reset(statement_.get());
    for (int place = 1; const Value& value : values) {
        const auto* text = std::get_if<std::string_view>(&value);
        database_.check(text ? sqlite3_bind_text64(statement_.get(), place, text->data(),
                                                   text->size(), SQLITE_STATIC, SQLITE_UTF8)
                             : sqlite3_bind_int64(statement_.get(), place, std::get<0>(value)));
        ++place;
    }
    next();
}

bool Database::Statement::next() {
    const int status = sqlite3_step(statement_.get());
    database_.check(status);
    return status == SQLITE_ROW;
}

std::int64_t Database::Statement::number(int column) const {
    return sqlite3_column_int64(statement_.get(), column);
}

std::string_view Database::Statement::text(int column) const {
    const auto* bytes = static_cast<const char*>(sqlite3_column_blob(statement_.get(), column));
    return {bytes, static_cast<std::size_t>(sqlite3_column_bytes(statement_.get(), column))};
}

}  // namespace lexatlas::label
