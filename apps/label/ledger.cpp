#include "apps/label/ledger.hpp"

#include <fmt/format.h>

#include "core/names.hpp"

namespace lexatlas::label {
namespace {

using Statement = Database::Statement;

std::int64_t digest_of(std::string_view bytes) {
    return static_cast<std::int64_t>(hash_of(bytes));
}

}  // namespace

Ledger::Ledger(const Path& path, const Path& output, Corpus& corpus)
    : database_(path), corpus_(corpus), stored_as_(corpus.size()) {
    prepare();
    check_output(output);
    const auto documents = find_documents(corpus);
    read_steps(documents);
    recall_inputs(documents, corpus);
    store_labelled_documents();
}

void Ledger::require(bool sound) const {
    if (!sound) throw Error(database_.path().string() + ": is damaged; restore it from a copy");
}

void Ledger::prepare() {
    constexpr std::int64_t own_mark = 0x4C784C31;  // "LxL1"
    const auto ask = [&](const char* sql) {
        Statement query(database_, sql);
        return query.next() ? query.number(0) : 0;
    };
    database_.execute("PRAGMA locking_mode = EXCLUSIVE");
    if (ask("SELECT count(*) FROM sqlite_schema") > 0 && ask("PRAGMA application_id") != own_mark) {
        throw Error(database_.path().string() +
                    ": was not made by this version of `label`; choose another -o");
    }
    // With a write-ahead log, a copy of this file alone would lack the latest steps.
    database_.execute("PRAGMA journal_mode = DELETE; PRAGMA synchronous = FULL");
    database_.transact([&] {
        database_.execute(fmt::format("PRAGMA application_id = {}", own_mark).c_str());
        database_.execute(R"(
            CREATE TABLE IF NOT EXISTS documents (
                number INTEGER PRIMARY KEY, id TEXT NOT NULL, text TEXT NOT NULL);
            CREATE TABLE IF NOT EXISTS steps (
                number INTEGER PRIMARY KEY, time TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP,
                action TEXT NOT NULL, names TEXT NOT NULL);
            CREATE TABLE IF NOT EXISTS answers (
                step INTEGER REFERENCES steps, document INTEGER REFERENCES documents,
                PRIMARY KEY (step, document)) WITHOUT ROWID;
            CREATE TABLE IF NOT EXISTS inputs (
                document INTEGER PRIMARY KEY REFERENCES documents,
                labels TEXT NOT NULL, fields TEXT NOT NULL);
            CREATE TABLE IF NOT EXISTS outputs (digest INTEGER PRIMARY KEY))");
    });
}

// Any earlier output will do, since a kill may come between a step and its writing.
void Ledger::check_output(const Path& output) const {
    if (!exists(output) || file_size(output) == 0) return;
    const std::string sql =
        fmt::format("SELECT 1 FROM outputs WHERE digest = {}", digest_of(FileBytes(output).view()));
    if (Statement(database_, sql.c_str()).next()) return;
    throw Error(fmt::format(
        "{}: was edited, or is newer than {}, so replacing it could lose labels; rename it, and "
        "give it as a further input to keep them",
        output.string(), database_.path().filename().string()));
}

void Ledger::note_output(std::string_view bytes) {
    const std::int64_t digest = digest_of(bytes);
    const std::scoped_lock lock(mutex_);
    Statement(database_, "INSERT OR IGNORE INTO outputs VALUES (?)").run({digest});
}

// Ids may be mere row numbers, which change with the input, so they only choose among copies.
std::unordered_map<std::int64_t, Index> Ledger::find_documents(Corpus& corpus) {
    const auto key_of = [](std::string_view id, std::string_view text) {
        return hash_of(text) + (id.empty() ? 0 : hash_of(id));
    };
    std::unordered_map<std::int64_t, Index> found;
    for (const bool by_id : {true, false}) {
        std::unordered_multimap<std::uint64_t, Index> free;
        for (Index d = corpus.size(); d-- > 0;) {
            if (stored_as_[d] == 0)
                free.emplace(key_of(by_id ? corpus.id(d) : "", corpus.text(d)), d);
        }
        for (Statement row(database_, "SELECT number, id, text FROM documents"); row.next();) {
            if (found.contains(row.number(0))) continue;
            const auto match = free.find(key_of(by_id ? row.text(1) : "", row.text(2)));
            if (match != free.end()) {
                stored_as_[found[row.number(0)] = match->second] = row.number(0);
                free.erase(match);
            } else if (!by_id) {
                found[row.number(0)] = stored_as_.size();
                stored_as_.push_back(row.number(0));
                corpus.former_ids.push_back(row.text(1));
                corpus.former_texts.push_back(row.text(2));
            }
        }
    }
    return found;
}

void Ledger::read_steps(const std::unordered_map<std::int64_t, Index>& documents) {
    Statement row(database_, R"(SELECT number, action, names, document FROM steps
                                LEFT JOIN answers ON step = number ORDER BY number)");
    for (std::int64_t last = 0; row.next();) {
        if (std::exchange(last, row.number(0)) != row.number(0)) {
            Step step{.action = parse_name<Action>(row.text(1), database_.path().string())};
            const Json names = Json::parse(row.text(2));
            for (const Json& name : names.items()) step.names.push_back(name.text());
            require(step.action != Action::rename || step.names.size() == 2);
            steps_.push_back(std::move(step));
        }
        if (row.number(3) == 0) continue;
        require(!steps_.empty() && documents.contains(row.number(3)));
        steps_.back().documents.push_back(documents.at(row.number(3)));
    }
}

void Ledger::recall_inputs(const std::unordered_map<std::int64_t, Index>& documents,
                           Corpus& corpus) {
    for (Statement row(database_, "SELECT document, labels, fields FROM inputs"); row.next();) {
        require(documents.contains(row.number(0)));
        const Index d = documents.at(row.number(0));
        if (corpus.labels(d).empty() && !row.text(1).empty()) corpus.former_labels[d] = row.text(1);
        if (d >= corpus.size()) corpus.former_fields[d] = Json::parse(row.text(2));
    }
}

std::vector<std::int64_t> Ledger::store(std::span<const Index> documents) {
    Statement put_document(database_, R"(INSERT INTO documents VALUES (nullif(?, 0), ?, ?)
                                         ON CONFLICT (number) DO UPDATE SET id = excluded.id)");
    Statement put_input(database_, R"(INSERT INTO inputs VALUES (?1, ?2, ?3)
                                      ON CONFLICT (document) DO UPDATE SET labels = ?2, fields = ?3)");
    std::vector<std::int64_t> numbers;
    for (const Index d : documents) {
        put_document.run({stored_as_[d], corpus_.id(d), corpus_.text(d)});
        numbers.push_back(stored_as_[d] == 0 ? database_.last_inserted() : stored_as_[d]);
        put_input.run({numbers.back(), corpus_.labels(d), Json(corpus_.fields(d)).dump()});
    }
    return numbers;
}

void Ledger::store_labelled_documents() {
    std::vector<Index> documents = sequence(corpus_.size());
    std::erase_if(documents,
                  [&](Index d) { return stored_as_[d] == 0 && corpus_.labels(d).empty(); });
    database_.transact([&] {
        for (std::size_t i = 0; const std::int64_t number : store(documents))
            stored_as_[documents[i++]] = number;
    });
}

void Ledger::append(Step step) {
    const std::scoped_lock lock(mutex_);
    std::vector<std::int64_t> numbers;
    database_.transact([&] {
        Statement(database_, "INSERT INTO steps (action, names) VALUES (?, ?)")
            .run({name_of(step.action), Json(step.names).dump()});
        const std::int64_t own = database_.last_inserted();
        numbers = store(step.documents);
        Statement add_answer(database_, "INSERT INTO answers VALUES (?, ?)");
        for (const std::int64_t number : numbers) add_answer.run({own, number});
    });
    for (std::size_t i = 0; const Index d : step.documents) stored_as_[d] = numbers[i++];
    steps_.push_back(std::move(step));
}

Step Ledger::remove_last() {
    const std::scoped_lock lock(mutex_);
    database_.transact([&] {
        database_.execute(R"(DELETE FROM answers WHERE step = (SELECT max(number) FROM steps);
                             DELETE FROM steps WHERE number = (SELECT max(number) FROM steps))");
    });
    Step last = std::move(steps_.back());
    steps_.pop_back();
    return last;
}

}  // namespace lexatlas::label
