#pragma once

#include <string>

#include "core/journal.hpp"

namespace lexatlas {

/// How often something went wrong in a chunk, and where it first did.
struct Incidents {
    std::size_t count = 0;
    std::size_t line = 0;  ///< From 1, within the chunk. 0 where `file` says it all.
    std::string file{};    ///< Empty: the source itself.
    std::string reason{};

    void add(const Incidents& more) {
        if (count == 0) {
            *this = more;
        } else {
            count += more.count;
        }
    }
    /// "a.csv, line 7"
    [[nodiscard]] std::string place() const;
    void serialize(auto& archive) { archive(count, line, file, reason); }
};

struct Trouble {
    Incidents bad_records{};
    Incidents bad_bytes{};
    Incidents skipped_files{};
    Incidents spilled_rows{};
    Incidents short_rows{};
    Incidents textless_records{};
    Incidents passed_rows{};  ///< Totals, and others that are no data.
    Incidents escaped_texts{};
    Incidents placeholders{};

    /// Adds that of a chunk which starts after so many lines of `source`.
    void add(Trouble chunk, const std::string& source, std::size_t lines_before);
    void report(Journal& journal) const;
    void serialize(auto& archive) {
        archive(bad_records, bad_bytes, skipped_files, spilled_rows, short_rows, textless_records,
                passed_rows, escaped_texts, placeholders);
    }
};

}  // namespace lexatlas
