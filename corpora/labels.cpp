#include "corpora/labels.hpp"

#include <fmt/format.h>
#include <unicode/normalizer2.h>

#include <algorithm>
#include <array>

#include "corpora/tables/escapes.hpp"

namespace lexatlas {
namespace {

std::optional<bool> flag_of(std::string_view cell) {
    const std::string word = ascii_lower(canonical_label(cell));
    for (const std::string_view yes : {"1", "true", "yes", "y", "x", "checked"}) {
        if (word == yes) return true;
    }
    for (const std::string_view no : {"", "0", "false", "no", "n", "unchecked"}) {
        if (word == no) return false;
    }
    return std::nullopt;
}

/// Takes a quoted string, or a bare word, from the start of a list's text.
std::string take_item(std::string_view& text) {
    const char quote = text.front();
    if (quote != '"' && quote != '\'') {
        const std::string_view word = text.substr(0, text.find_first_of(",[]{}()\"':", 1));
        text.remove_prefix(word.size());
        return std::string(trim(word));
    }
    std::size_t end = 1;
    while (end < text.size() && text[end] != quote) end += text[end] == '\\' ? 2 : 1;
    std::string item = unescape(text.substr(1, end - 1));
    text.remove_prefix(std::min(end + 1, text.size()));
    return item;
}

/// The items of ['a', 'b'], ["a"], [1 0 1], ('a',) or {a,b}, and the names in [{"name": "a"}].
/// Nothing for a label that merely has brackets, such as "[deleted]" or "(none)".
std::optional<StringList> items_of(std::string_view text) {
    constexpr std::string_view openers = "[{(";
    const std::size_t kind = text.size() < 2 ? npos : openers.find(text.front());
    if (kind == npos || text.back() != "]})"[kind]) return std::nullopt;
    const std::string_view inside = trim(text.substr(1, text.size() - 2));
    StringList items;
    if (kind == 0 && inside.find_first_not_of("0123456789.-, ") == npos) {
        std::string numbers(inside);
        std::ranges::replace(numbers, ',', ' ');
        for (const std::string_view number : split(numbers, ' ')) {
            if (!number.empty()) items.push_back(number);
        }
        return items;
    }
    const bool quoted = inside.find_first_of("\"'{[") == 0;
    if (!quoted && (kind == 2 || (kind == 0 && inside.find(',') == npos))) return std::nullopt;
    // Of an object's members, only those under the likeliest key count.
    const auto keys = label_keys();
    std::size_t rank = 0;
    std::size_t best_rank = keys.size() - 1;
    for (text = inside; !text.empty();) {
        if (std::string_view(" ,:[]{}()\n\r\t").find(text.front()) != npos) {
            text.remove_prefix(1);
            continue;
        }
        const bool bare = text.find_first_of("\"'") != 0;
        const std::string item = take_item(text);
        if (trim(text).starts_with(':')) {
            rank = std::ranges::find(keys, item) - keys.begin();
        } else if (rank <= best_rank &&
                   !(bare && (item == "None" || item == "null" || item == "nan"))) {
            if (std::exchange(best_rank, rank) > rank) items.clear();
            items.push_back(item);
        }
    }
    if (items.empty() && rank > 0) return std::nullopt;
    return items;
}

}  // namespace

std::span<const std::string_view> label_keys() {
    static constexpr auto keys = std::to_array<std::string_view>(
        {"name", "choices", "taxonomy", "labels", "label", "title", "value", "text"});
    return keys;
}

LabelReader::LabelReader(std::vector<std::string> flag_names, const Reading& reading)
    : separator_(reading.input.label_separator),
      flag_names_(std::move(flag_names)),
      tells_none_(reading.labels == LabelUse::required) {}

void LabelReader::add_plain(std::string_view value) {
    while (!value.empty()) {
        const std::size_t end =
            std::min(separator_ ? value.find(*separator_) : value.size(), value.size());
        const std::string_view label = canonical_label(value.substr(0, end));
        if (!labels_.empty() && !label.empty()) labels_ += label_separator;
        // numpy.savetxt writes 1 as 1.000000000000000000e+00.
        const bool scientific =
            label.find('.') != npos && (label.find("e+") != npos || label.find("e-") != npos);
        if (const auto number = scientific ? parse_number(label) : std::nullopt) {
            labels_ += fmt::format("{}", *number + 0.0);
        } else if (is_ascii(label)) {
            labels_ += label;
        } else {
            UErrorCode status = U_ZERO_ERROR;
            icu::Normalizer2::getNFCInstance(status)
                ->normalize(icu::UnicodeString::fromUTF8(label), status)
                .toUTF8String(labels_);
        }
        value.remove_prefix(std::min(end + 1, value.size()));
    }
}

/// A list of three or more that has only 0 and 1 must repeat one, so it marks classes by position.
void LabelReader::add_items(const StringList& items) {
    listed_ = true;
    std::size_t ones = 0;
    std::size_t zeros = 0;
    for (std::size_t i = 0; i < items.size(); ++i) {
        const std::string_view item = canonical_label(items[i]);
        ones += item == "1" || item == "true" ? 1 : 0;
        zeros += item == "0" || item == "false" ? 1 : 0;
    }
    const bool flags = ones + zeros == items.size();
    if (flags && items.size() == 2 && ones != 1) ambiguous_ = true;
    for (std::size_t i = 0; i < items.size(); ++i) {
        if (!flags || items.size() < 3) {
            add_plain(items[i]);
        } else if (flag_of(items[i]) == true) {
            add_plain(std::to_string(i));
        }
    }
}

void LabelReader::add(const StringList& values, bool is_list) {
    if (flag_names_.empty() && (is_list || values.size() > 1)) {
        add_items(values);
    } else {
        add(values.empty() ? "" : values[0]);
    }
}

void LabelReader::add(std::string_view value) {
    if (!flag_names_.empty()) {
        flags_.push_back(value);
    } else if (const std::optional<StringList> items = items_of(trim(value))) {
        add_items(*items);
    } else {
        add_plain(value);
    }
}

/// Several fields are flags if all of them read so, and else each holds a label.
void LabelReader::take_flags() {
    const std::vector<std::string> cells = std::exchange(flags_, {}).items();
    const bool flags =
        std::ranges::all_of(cells, [](const auto& cell) { return flag_of(cell).has_value(); });
    for (std::size_t c = 0; c < cells.size(); ++c) {
        listed_ = listed_ || !cells[c].empty();
        if (!flags && parse_number(cells[c]) && !flag_of(cells[c])) {
            labels_.clear();
            listed_ = false;
            throw Error(fmt::format(R"(several label fields hold 0/1 or names, but "{}" has {})",
                                    printable(flag_names_[c]), printable(cells[c])));
        }
        if (flag_of(cells[c]) == true) add_plain(flags ? flag_names_[c] : cells[c]);
        if (!flags && !flag_of(cells[c]).has_value()) add_plain(cells[c]);
    }
}

std::string_view LabelReader::take() {
    if (!flags_.empty()) take_flags();
    taken_.clear();
    std::swap(taken_, labels_);
    const bool listed = std::exchange(listed_, false);
    if (std::exchange(ambiguous_, false) && tells_none_)
        throw Error(
            "the labels look like 0/1 indicators of two classes, which need names or a column "
            "each");
    return taken_.empty() && listed && tells_none_ ? none_of_the_labels : taken_;
}

void append_labels(std::string_view field, std::optional<char> separator, std::string& labels) {
    LabelReader reader(separator);
    reader.add(field);
    const std::string_view more = reader.take();
    if (!labels.empty() && !more.empty()) labels += label_separator;
    labels += more;
}

}  // namespace lexatlas
