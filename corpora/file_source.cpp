#include <fmt/format.h>

#include <utility>

#include "core/error.hpp"
#include "corpora/line_formats.hpp"
#include "corpora/source.hpp"
#include "corpora/text_stream.hpp"

namespace lexatlas {
namespace {

/// From the file's name where that tells, else from its first record.
InputFormat detect_format(const Path& path, std::string_view start) {
    const std::string extension = content_extension(path);
    if (extension == ".jsonl" || extension == ".ndjson") return InputFormat::jsonl;
    if (extension == ".libsvm" || extension == ".svm") return InputFormat::libsvm;
    std::string_view first;
    for_each_line(start, [&](std::string_view line) {
        if (first.empty() && !trim(line).starts_with('#')) first = trim(line);
    });
    if (first.starts_with('{')) return InputFormat::jsonl;
    if (looks_like_libsvm(first)) return InputFormat::libsvm;
    return extension == ".txt" || first.empty() ? InputFormat::lines : InputFormat::automatic;
}

void parse_plain_line(std::string_view line, ParsedChunk& chunk) {
    chunk.documents.texts.push_back(line);
    chunk.end_document({}, {});
}

ParsedChunk parse_lines(std::string_view text, const LineParser& parser) {
    ParsedChunk chunk;
    std::string repaired;
    for_each_line(text, [&](std::string_view line) {
        ++chunk.lines;
        if (trim(line).empty()) return;
        if (!is_ascii(line)) {
            chunk.bad_bytes.add({.count = repair_utf8(repaired = line), .line = chunk.lines});
            line = repaired;
        }
        try {
            parser(line, chunk);
        } catch (const Error& error) {
            ++chunk.records;
            chunk.bad_records.add({.count = 1, .line = chunk.lines, .reason = error.what()});
        }
    });
    return chunk;
}

class FileSource final : public Source {
public:
    FileSource(const Path& path, const Input& input, LabelUse labels, Journal& journal)
        : text_(path, input.encoding),
          size_(content_size(path)),
          first_(text_.read_lines(chunk_bytes)),
          format_(input.format == InputFormat::automatic ? detect_format(path, first_)
                                                         : input.format),
          parser_(make_parser(input, labels, journal)) {}

    [[nodiscard]] std::string name() const override { return text_.name(); }
    [[nodiscard]] bool holds_vectors() const override { return format_ == InputFormat::libsvm; }
    [[nodiscard]] std::size_t expected_bytes() const override { return size_; }

    Chunk next() override {
        std::string lines =
            first_.empty() ? text_.read_lines(chunk_bytes) : std::exchange(first_, {});
        if (lines.empty()) return {};
        const std::size_t bytes = lines.size();
        return {.bytes = bytes,
                .parse = [lines = std::move(lines), parser = parser_, paused = text_.would_wait()] {
                    ParsedChunk chunk = parse_lines(lines, parser);
                    chunk.documents.paused = paused;
                    return chunk;
                }};
    }

private:
    LineParser make_parser(const Input& input, LabelUse labels, Journal& journal) const {
        if (format_ == InputFormat::automatic) {
            throw Error(
                fmt::format("{}: line 1 is neither JSON nor LIBSVM data; convert the file "
                            "to JSON Lines, or give --format lines for one document a line",
                            name()));
        }
        if (format_ == InputFormat::jsonl) {
            const std::vector<std::string> names = json_field_names(first_);
            // With no sound record to learn from, parsing will name the first broken one.
            if (names.empty()) return refuse_json_line;
            return json_line_parser(choose_fields(names, input, labels, name(), journal));
        }
        if (!input.keep_fields.empty()) {
            throw Error(fmt::format("{}: has no fields to keep; leave out --keep-fields", name()));
        }
        return format_ == InputFormat::libsvm ? libsvm_line_parser() : parse_plain_line;
    }

    TextStream text_;
    std::size_t size_;
    std::string first_;
    InputFormat format_;
    LineParser parser_;
};

}  // namespace

std::unique_ptr<Source> open_file(const Path& path, const Input& input, LabelUse labels,
                                  Journal& journal) {
    return std::make_unique<FileSource>(path, input, labels, journal);
}

}  // namespace lexatlas
