#include "pipeline/fields.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/error.hpp"

namespace lexatlas {

void keep_field(const std::string& name, Input& input) {
    if (!name.empty() && std::ranges::count(input.keep_fields, name) == 0)
        input.keep_fields.push_back(name);
}

StringList field_values(const Records& records, const Input& input, const std::string& name) {
    const std::size_t place =
        std::ranges::find(input.keep_fields, name) - input.keep_fields.begin();
    StringList values;
    for (std::size_t d = 0; d < records.size(); ++d)
        values.push_back(records.kept[d * input.keep_fields.size() + place]);
    return values;
}

std::vector<std::optional<Time>> field_times(const Records& records, const Input& input,
                                             const std::string& name, Journal& journal) {
    return read_times(field_values(records, input, name), records.ids, name, journal);
}

std::vector<std::optional<Time>> read_times(const StringList& values, const StringList& ids,
                                            const std::string& name, Journal& journal) {
    std::vector<std::optional<Time>> times = parse_times(values);
    if (times != parse_times(values, {.day_first = true})) {
        journal.warn(
            fmt::format("the dates in \"{}\" are read with the month first, though the day could "
                        "be; if it is, write them as 2024-03-09",
                        printable(name)));
    }
    const std::size_t unread = std::ranges::count(times, std::optional<Time>());
    if (unread == 0) return times;
    const std::size_t first = std::ranges::find(times, std::optional<Time>()) - times.begin();
    const std::string example =
        fmt::format(R"("{}" in document "{}")", printable(values[first]), printable(ids[first]));
    if (unread == times.size()) {
        throw Error(fmt::format(
            "--time-field: no value of \"{}\" is a date, such as {}; write them as 2024-03-09",
            printable(name), example));
    }
    journal.warn(
        fmt::format("there is no date for {}, such as {}", counted(unread, "document"), example));
    return times;
}

}  // namespace lexatlas
