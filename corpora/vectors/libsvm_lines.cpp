#include "corpora/vectors/libsvm_lines.hpp"

#include <fast_float/fast_float.h>
#include <fmt/compile.h>
#include <fmt/format.h>

#include <charconv>
#include <cmath>
#include <limits>

#include "core/error.hpp"
#include "corpora/tables/record_formats.hpp"

namespace lexatlas {
namespace {

bool is_blank(char c) {
    return c == ' ' || c == '\t';
}

[[noreturn]] void refuse_entry(std::string_view word) {
    const std::size_t colon = word.find(':');
    const std::string_view index = word.substr(0, colon);
    const bool digits =
        !index.empty() && index.find_first_not_of("0123456789") == std::string_view::npos;
    const char* reason = "is not index:value";
    if (digits && colon != std::string_view::npos) {
        reason = parse_count(index).value_or(UINT64_MAX) > INT32_MAX
                     ? "has an index past 2147483647"
                     : "has no finite single-precision value";
    }
    throw Error(fmt::format("\"{}\" {}", printable(word), reason));
}

}  // namespace

std::string_view next_word(std::string_view& line) {
    while (!line.empty() && is_blank(line.front())) line.remove_prefix(1);
    std::size_t length = 0;
    while (length < line.size() && !is_blank(line[length])) ++length;
    const std::string_view word = line.substr(0, length);
    line.remove_prefix(length);
    return word;
}

void parse_libsvm_entries(std::string_view line, std::vector<LibsvmEntry>& entries) {
    entries.clear();
    const char* const end = std::to_address(line.end());
    for (const char* at = std::to_address(line.begin());;) {
        while (at != end && is_blank(*at)) ++at;
        if (at == end || *at == '#') return;
        LibsvmEntry entry{};
        const auto index = std::from_chars(at, end, entry.index);
        if (index.ec == std::errc{} && end - index.ptr > 1 && *index.ptr == ':') {
            const auto value =
                fast_float::from_chars(index.ptr + (index.ptr[1] == '+' ? 2 : 1), end, entry.value);
            if (value.ec == std::errc{} && entry.index <= INT32_MAX &&
                (value.ptr == end || is_blank(*value.ptr) || *value.ptr == '#') &&
                std::abs(entry.value) <= std::numeric_limits<float>::max()) {
                if (!entries.empty() && entry.index <= entries.back().index) {
                    throw Error(fmt::format("index {} follows {}, but indices must ascend",
                                            entry.index, entries.back().index));
                }
                entries.push_back(entry);
                at = value.ptr;
                continue;
            }
        }
        std::string_view rest(at, end);
        if (const std::string_view word = next_word(rest); !word.starts_with("qid:"))
            refuse_entry(word);
        at = std::to_address(rest.begin());
    }
}

double parse_libsvm_record(std::string_view line, std::vector<LibsvmEntry>& entries) {
    const std::string_view word = next_word(line);
    const std::optional<double> label = parse_number(word);
    if (!label)
        throw Error(fmt::format("the label \"{}\" is not a finite number", printable(word)));
    parse_libsvm_entries(line, entries);
    return *label;
}

void append_row(std::span<const LibsvmEntry> entries, SparseMatrix& matrix) {
    for (const auto [index, value] : entries) {
        if (value != 0) matrix.push(index, static_cast<float>(value));
    }
    matrix.end_row();
    if (!entries.empty())
        matrix.width = std::max<std::size_t>(matrix.width, entries.back().index + 1);
}

void append_libsvm_entries(const SparseRow& row, Index shift, std::string& text) {
    constexpr std::size_t longest_entry = 32;
    const std::size_t start = text.size();
    text.resize(start + longest_entry * row.size());
    char* end = &text[start];
    for (std::size_t i = 0; i < row.size(); ++i)
        end = fmt::format_to(end, FMT_COMPILE(" {}:{}"), row.columns[i] + shift, row.values[i]);
    text.resize(end - text.data());
}

bool looks_like_libsvm(std::string_view line) {
    if (!parse_number(next_word(line))) return false;
    const std::string_view word = next_word(line);
    const std::size_t colon = word.find(':');
    return word.empty() || word.starts_with("qid:") ||
           (colon != std::string_view::npos && parse_count(word.substr(0, colon)));
}

RecordFormat libsvm_format() {
    return {.parse = [entries = std::vector<LibsvmEntry>()](std::string_view line,
                                                            ParsedChunk& chunk) mutable {
        if (trim(line).starts_with('#')) return;
        const double label = parse_libsvm_record(line, entries);
        append_row(entries, chunk.documents.vectors.sparse());
        chunk.end_document({}, fmt::format("{}", label + 0.0));
    }};
}

}  // namespace lexatlas
