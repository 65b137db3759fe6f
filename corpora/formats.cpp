#include "corpora/formats.hpp"

#include <algorithm>
#include <array>

#include "corpora/io/text.hpp"
#include "corpora/tables/record_formats.hpp"

namespace lexatlas {
namespace {

bool is_among(std::string_view word, std::string_view words) {
    return !word.empty() && std::ranges::count(split(words, ' '), word) > 0;
}

}  // namespace

InputFormat format_by_name(const Path& path) {
    using enum InputFormat;
    constexpr auto extensions =
        std::to_array<std::pair<InputFormat, std::string_view>>({{jsonl, ".jsonl .ndjson"},
                                                                 {json, ".json"},
                                                                 {csv, ".csv"},
                                                                 {tsv, ".tsv .tab"},
                                                                 {mbox, ".mbox .mbx"},
                                                                 {libsvm, ".libsvm .svm"},
                                                                 {npy, ".npy"},
                                                                 {npz, ".npz"},
                                                                 {xlsx, ".xlsx .xlsm"},
                                                                 {xls, ".xls"},
                                                                 {ods, ".ods"},
                                                                 {parquet, ".parquet .pq"},
                                                                 {arrow, ".arrow .feather .ipc"},
                                                                 {text, ".md .markdown .rst"},
                                                                 {html, ".html .htm .xhtml"},
                                                                 {pdf, ".pdf"},
                                                                 {docx, ".docx .docm .dotx"},
                                                                 {pptx, ".pptx .pptm .ppsx"},
                                                                 {odt, ".odt .ott .odp"},
                                                                 {epub, ".epub"},
                                                                 {subtitles, ".srt .vtt"},
                                                                 {mail, ".eml .mht .mhtml"}});
    const std::string extension = content_extension(path);
    for (const auto& [format, names] : extensions) {
        if (is_among(extension, names)) return format;
    }
    // A Maildir names its messages TIME.PROCESS.HOST, in the folders cur and new.
    const std::string name = path.filename();
    const bool in_maildir = is_among(path.parent_path().filename().string(), "cur new") &&
                            std::ranges::count(name, '.') >= 2 &&
                            parse_count(name.substr(0, name.find('.')));
    return in_maildir ? mail : automatic;
}

InputFormat format_of_records(const Path& path, std::string_view start, const Input& input) {
    using enum InputFormat;
    std::string_view first;
    bool has_subject = false;
    for_each_line(start, [&](std::string_view line) {
        if (first.empty() && !trim(line).starts_with('#')) first = trim(line);
        if (line.starts_with("Subject:")) has_subject = true;
    });
    const InputFormat named = format_by_name(path);
    const bool array = first == "[" ||
                       (first.starts_with('[') && trim(first.substr(1)).starts_with('{')) ||
                       (first.starts_with("[\"") && first == trim(start));
    if (named == jsonl && (array || first == "{")) return json;
    if (named != automatic) return named;
    if (array || first == "{") return json;
    if (first.starts_with('{')) return jsonl;
    if (first.find("__label__") != std::string_view::npos) return fasttext;
    if (looks_like_libsvm(first)) return libsvm;
    if (first.starts_with("From ") && has_subject) return mbox;
    return looks_like_table(start, input) ? csv : lines;
}

bool is_never_a_document(const Path& relative) {
    const auto hidden = [](const Path& part) {
        return part.native().starts_with('.') || part == "__MACOSX" ||
               part.native().starts_with("~$") ||
               is_among(part.native(),
                        "_SUCCESS _metadata _common_metadata _delta_log dataset_info.json");
    };
    const bool stray = !relative.has_parent_path() &&
                       is_among(ascii_lower(relative.stem().string()), "readme license");
    return stray || std::ranges::any_of(relative, hidden) ||
           is_among(content_extension(relative),
                    ".svg .ps .eps .rtf .model .png .jpg .jpeg .gif .zip .tar .tgz .doc "
                    ".ppt .msg .msf .ini .css .js");
}

bool is_binary(std::string_view text) {
    const std::string_view start = text.substr(0, 4096);
    const std::size_t controls = std::ranges::count_if(
        start, [](unsigned char c) { return c < '\b' || (c > '\r' && c < 0x1B); });
    return controls >= 4 && controls * 25 >= start.size();
}

}  // namespace lexatlas
