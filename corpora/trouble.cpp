#include "corpora/trouble.hpp"

#include <fmt/format.h>

#include "core/strings.hpp"

namespace lexatlas {

std::string Incidents::place() const {
    return line > 0 ? fmt::format("{}, line {}", file, line) : file;
}

void Trouble::add(Trouble chunk, const std::string& source, std::size_t lines_before) {
    for (const auto kind :
         {&Trouble::bad_records, &Trouble::bad_bytes, &Trouble::skipped_files,
          &Trouble::spilled_rows, &Trouble::short_rows, &Trouble::textless_records,
          &Trouble::passed_rows, &Trouble::escaped_texts, &Trouble::placeholders}) {
        Incidents& incidents = chunk.*kind;
        if (incidents.file.empty()) incidents.file = source;
        if (incidents.line > 0) incidents.line += lines_before;
        (this->*kind).add(incidents);
    }
}

void Trouble::report(Journal& journal) const {
    if (bad_records.count > 0) {
        journal.warn(fmt::format("skipped {}; the first is {}: {}",
                                 counted(bad_records.count, "bad record"), bad_records.place(),
                                 bad_records.reason));
    }
    if (bad_bytes.count > 0) {
        journal.warn(fmt::format(
            "replaced {} that the encoding does not allow, first in {}; if the text has "
            "another, name it with --encoding",
            counted(bad_bytes.count, "byte sequence"), bad_bytes.place()));
    }
    if (spilled_rows.count > 0) {
        journal.warn(
            fmt::format("text spills into unnamed columns in {}, first in {}; it is joined to the "
                        "text where that is the last named column",
                        counted(spilled_rows.count, "row"), spilled_rows.place()));
    }
    if (short_rows.count > 0) {
        journal.warn(fmt::format("took the missing cells of {} as empty, first in {}",
                                 counted(short_rows.count, "short row"), short_rows.place()));
    }
    if (textless_records.count > 0) {
        journal.warn(fmt::format("the text field is missing from {}, first in {}",
                                 counted(textless_records.count, "record"),
                                 textless_records.place()));
    }
    if (passed_rows.count > 0) {
        journal.warn(fmt::format("passed over {} of totals or headings, first in {}: \"{}\"",
                                 counted(passed_rows.count, "row"), passed_rows.place(),
                                 passed_rows.reason));
    }
    if (escaped_texts.count > 0) {
        journal.warn(
            fmt::format("found backslash escapes such as \\n in {}, first in {}; if they stand for "
                        "line ends, give --escapes",
                        counted(escaped_texts.count, "text"), escaped_texts.place()));
    }
    if (placeholders.count > 0) {
        journal.note(fmt::format("took {} such as \"{}\" as empty",
                                 counted(placeholders.count, "placeholder"), placeholders.reason));
    }
    if (skipped_files.count > 0) {
        journal.note(fmt::format("skipped {} that cannot be taken for documents, such as {}",
                                 counted(skipped_files.count, "file"), skipped_files.place()));
    }
}

}  // namespace lexatlas
