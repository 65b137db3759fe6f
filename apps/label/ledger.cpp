#include "apps/label/ledger.hpp"

#include <fmt/format.h>

#include "core/names.hpp"

namespace lexatlas::label {

using Statement = Database::Statement;

Ledger::Ledger(const Path& path, Corpus& corpus)
    : database_(path), corpus_(corpus), stored_as_(corpus.size()) {
    prepare();
    read_steps(find_documents(corpus));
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
    database_.execute("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL");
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
                PRIMARY KEY (step, document)) WITHOUT ROWID)");
    });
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
    const auto require = [&](bool sound) {
        if (!sound) throw Error(database_.path().string() + ": is damaged; restore it from a copy");
    };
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

void Ledger::append(Step step) {
    std::vector<std::int64_t> numbers;
    database_.transact([&] {
        Statement(database_, "INSERT INTO steps (action, names) VALUES (?, ?)")
            .run({name_of(step.action), Json(step.names).dump()});
        const std::int64_t own = database_.last_inserted();
        Statement add_document(database_, "INSERT INTO documents (id, text) VALUES (?, ?)");
        Statement add_answer(database_, "INSERT INTO answers VALUES (?, ?)");
        for (const Index d : step.documents) {
            if (stored_as_[d] == 0) add_document.run({corpus_.id(d), corpus_.text(d)});
            numbers.push_back(stored_as_[d] == 0 ? database_.last_inserted() : stored_as_[d]);
            add_answer.run({own, numbers.back()});
        }
    });
    for (std::size_t i = 0; const Index d : step.documents) stored_as_[d] = numbers[i++];
    steps_.push_back(std::move(step));
}

Step Ledger::remove_last() {
    database_.transact([&] {
        database_.execute(R"(DELETE FROM answers WHERE step = (SELECT max(number) FROM steps);
                             DELETE FROM steps WHERE number = (SELECT max(number) FROM steps))");
    });
    Step last = std::move(steps_.back());
    steps_.pop_back();
    return last;
}

}  // namespace lexatlas::label
