#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "corpora/documents/mailbox.hpp"
#include "corpora/formats.hpp"
#include "corpora/io/limits.hpp"
#include "corpora/io/text.hpp"
#include "corpora/tables/binary_tables.hpp"
#include "corpora/tables/json_shapes.hpp"
#include "corpora/tables/record_formats.hpp"

namespace lexatlas {
namespace {

std::size_t count_lines(std::string_view text) {
    std::size_t count = 0;
    for_each_line(text, [&](std::string_view line) { count += line.end() != text.end() ? 1 : 0; });
    return count;
}

ParsedChunk parse_records(std::string_view text, RecordFormat format, std::size_t lines_before) {
    ParsedChunk chunk{.lines = lines_before};
    std::string repaired;
    const auto take = [&](std::string_view record) {
        if (trim(record).empty() && !format.keeps_blanks) return;
        if (!format.raw && !is_ascii(record)) {
            chunk.trouble.bad_bytes.add(
                {.count = repair_utf8(repaired = record), .line = chunk.lines + 1});
            record = repaired;
        }
        try {
            format.parse(record, chunk);
        } catch (const Error& error) {
            ++chunk.records;
            chunk.trouble.bad_records.add(
                {.count = 1, .line = chunk.lines + 1, .reason = error.what()});
        }
    };
    for_each_record(format, text, true, [&](std::string_view record) {
        take(record);
        chunk.lines += format.measure ? count_lines(record) : 1;
    });
    return chunk;
}

class RecordSource final : public Source {
public:
    RecordSource(std::shared_ptr<ByteStream> bytes, const Path& path, const Whereabouts& place,
                 InputFormat kind, Reading& reading)
        : bytes_(std::move(bytes)),
          decoder_(kind == InputFormat::xlsx ? "" : reading.input.encoding),
          kind_(kind) {
        // Whoever sent one line down a pipe may be waiting for its answer.
        const auto paused = [&] { return pending_.ends_with('\n') && bytes_->would_wait(); };
        while (pending_.size() < chunk_bytes && !paused() && read_more()) {
        }
        if (kind_ == InputFormat::automatic) {
            if (is_binary(pending_)) {
                throw FileError(bytes_->name(), "is not text",
                                "if it is UTF-16 or the like, name that with --encoding");
            }
            kind_ = format_of_records(path, pending_, reading.input);
            if (kind_ == InputFormat::lines && !pending_.empty()) {
                reading.journal.note(bytes_->name() +
                                     ": one document a line (--format chooses otherwise)");
            }
        }
        // One line of JSON under no name may be a whole table.
        if (kind_ == InputFormat::jsonl && kind == InputFormat::automatic &&
            format_by_name(path) == kind && ended_ && count_lines(trim(pending_)) == 0)
            kind_ = InputFormat::json;
        format_ = make_format(place, reading);
        format_.keeps_blanks =
            kind_ == InputFormat::lines && path == "-" && reading.input.answer_every_line;
        header_lines_ = count_lines(std::string_view(pending_).substr(0, format_.preamble));
        pending_.erase(0, format_.preamble);
    }

    [[nodiscard]] std::string name() const override { return bytes_->name(); }
    [[nodiscard]] bool holds_vectors() const override { return kind_ == InputFormat::libsvm; }
    [[nodiscard]] bool has_fields() const override { return format_.has_fields; }

    Chunk next() override {
        std::size_t length = 0;
        for (std::size_t wanted = chunk_bytes; length == 0 && !(ended_ && pending_.empty());) {
            const bool line_ended = pending_.ends_with('\n') || pending_.size() < chunk_bytes;
            if (ended_ || pending_.size() >= wanted || (line_ended && bytes_->would_wait())) {
                length = whole_records();
                wanted = std::max(wanted, 2 * pending_.size());
            }
            if (length == 0) read_more();
        }
        if (length == 0 && format_.in_list && std::exchange(last_mark_, ']') != ']') {
            return [] {
                return ParsedChunk{
                    .trouble = {.bad_records = {
                                    .count = 1, .line = 1, .reason = "the list is never closed"}}};
            };
        }
        if (length == 0) return {};
        std::string text = std::exchange(pending_, pending_.substr(length));
        text.resize(length);
        if (!trim(text).empty()) last_mark_ = trim(text).back();
        pending_.reserve(chunk_bytes + chunk_bytes / 4);
        return [text = std::move(text), format = format_, lines = std::exchange(header_lines_, 0),
                paused = bytes_->would_wait()] {
            ParsedChunk chunk = parse_records(text, format, lines);
            chunk.documents.paused = paused;
            return chunk;
        };
    }

private:
    bool read_more() {
        if (handed_ < reshaped_.size()) {
            pending_.append(reshaped_, std::exchange(handed_, handed_ + chunk_bytes), chunk_bytes);
            ended_ = handed_ >= reshaped_.size();
            return !ended_;
        }
        const std::string_view bytes = bytes_->read();
        decoder_.append(bytes, pending_);
        if (pending_.size() > max_record_bytes + chunk_bytes) {
            throw FileError(bytes_->name(),
                            fmt::format("the record that starts \"{}\" is longer than {}",
                                        printable(pending_, 30), format_bytes(max_record_bytes)),
                            "split it, close its quote, or check --format");
        }
        ended_ = bytes.empty();
        return !ended_;
    }

    [[nodiscard]] std::size_t whole_records() const {
        if (ended_) return pending_.size();
        if (format_.measure)
            return for_each_record(format_, pending_, false, [](std::string_view) {});
        // A CR at the very end may be half of a CRLF.
        const std::string_view text(pending_.data(),
                                    pending_.size() - (pending_.ends_with('\r') ? 1 : 0));
        const std::size_t last = text.find_last_of("\r\n");
        return last == npos ? 0 : last + 1;
    }

    /// Whether the first record, which has been read, is an object and the last.
    bool is_one_object() {
        if (kind_ != InputFormat::json || !trim(pending_).starts_with('{')) return false;
        const std::size_t start = pending_.find('{');
        const std::size_t end =
            start + measure_json_object(std::string_view(pending_).substr(start), true);
        while (trim(std::string_view(pending_).substr(end)).empty()) {
            if (ended_ || !read_more()) return true;
        }
        return false;
    }

    /// The fields are learnt from whole records, and the first may be long.
    void read_first_record(const RecordFormat& layout) {
        for (bool found = false; !ended_;) {
            for_each_record(layout, pending_, false, [&](std::string_view record) {
                found = found || record.find('}') != npos;
            });
            if (found) break;
            for (const std::size_t size = pending_.size();
                 read_more() && pending_.size() < 2 * size && !bytes_->would_wait();) {
            }
        }
    }

    /// Makes a list of objects of any other shape of JSON. That takes the whole file.
    bool reshape(bool in_folder, Reading& reading) {
        const std::string_view text = trim(pending_);
        const bool odd_list = text.starts_with('[') && !trim(text.substr(1)).starts_with('{');
        if (kind_ != InputFormat::json || (!odd_list && !is_one_object())) return false;
        while (!ended_) read_more();
        std::optional<ReshapedJson> table;
        try {
            table = reshape_json(pending_, reading.input, in_folder);
        } catch (const Error& error) {
            throw FileError(bytes_->name(), error.what(), "write it as JSON Lines");
        }
        if (!table) return false;
        if (!in_folder)
            reading.journal.note(fmt::format("{}: reading {}", bytes_->name(), table->shape));
        // The list keeps its lines, for messages.
        const std::size_t at = pending_.find(table->records);
        const std::size_t lines =
            at == npos ? 0 : count_lines(std::string_view(pending_).substr(0, at));
        reshaped_ = std::move(table->records);
        pending_ = std::string(lines, '\n');
        read_more();
        return true;
    }

    RecordFormat make_format(const Whereabouts& place, Reading& reading) {
        const auto start = [&] {
            return FileStart{.name = bytes_->name(), .text = pending_, .complete = ended_};
        };
        if (kind_ == InputFormat::jsonl || kind_ == InputFormat::json) {
            const RecordFormat layout{.measure = kind_ == InputFormat::json ? measure_json_object
                                                                            : nullptr};
            read_first_record(layout);
            const bool reshaped = reshape(!place.id.empty(), reading);
            if (reshaped) read_first_record(layout);
            const bool is_document = !reshaped && !place.id.empty() && is_one_object();
            return json_format(start(), layout, is_document ? place : Whereabouts{}, reading);
        }
        if (kind_ == InputFormat::csv || kind_ == InputFormat::tsv || kind_ == InputFormat::xlsx)
            return delimited_format(start(), kind_, reading);
        if (kind_ == InputFormat::fasttext) return fasttext_format();
        if (kind_ == InputFormat::mbox) return mbox_format(start(), reading);
        return kind_ == InputFormat::libsvm ? libsvm_format() : plain_line_format();
    }

    std::shared_ptr<ByteStream> bytes_;
    Decoder decoder_;
    InputFormat kind_;
    RecordFormat format_;
    std::string pending_;
    std::string reshaped_;  ///< Read in place of the file, of which `handed_` bytes have been.
    std::size_t handed_ = 0;
    std::size_t header_lines_ = 0;
    char last_mark_ = 0;  ///< The last character so far that is not blank.
    bool ended_ = false;
};

}  // namespace

std::size_t measure_line(std::string_view text, bool complete) {
    const std::size_t end =
        std::ranges::find_if(text, [](char c) { return c == '\n' || c == '\r'; }) - text.begin();
    if (end == text.size() || text.substr(end) == "\r") return complete ? text.size() : npos;
    return end + (text.substr(end).starts_with("\r\n") ? 2 : 1);
}

std::size_t for_each_record(const RecordFormat& format, std::string_view text, bool complete,
                            const std::function<void(std::string_view)>& visit) {
    if (!format.measure) {
        if (!complete) text = text.substr(0, text.find_last_of("\r\n") + 1);
        for_each_line(text, visit);
        return text.size();
    }
    std::size_t done = 0;
    while (done < text.size()) {
        const std::size_t length = format.measure(text.substr(done), complete);
        if (length == npos) break;
        visit(text.substr(done, length));
        done += length;
    }
    return done;
}

std::unique_ptr<Source> open_records(std::shared_ptr<ByteStream> bytes, const Path& path,
                                     const Whereabouts& place, Reading& reading) {
    const InputFormat given = reading.input.format;
    return std::make_unique<RecordSource>(std::move(bytes), path, place,
                                          is_binary_table(given) ? InputFormat::automatic : given,
                                          reading);
}

std::unique_ptr<Source> open_sheet_records(std::shared_ptr<ByteStream> bytes, Reading& reading) {
    return std::make_unique<RecordSource>(std::move(bytes), Path(), Whereabouts(),
                                          InputFormat::xlsx, reading);
}

}  // namespace lexatlas
