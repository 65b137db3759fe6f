#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "corpora/source.hpp"

// The text formats that hold many records in one file.

namespace lexatlas {

struct RecordFormat {
    /// The length of the first record in a text, with whatever ends it. `npos` if it may go on,
    /// which it cannot where the text is `complete`. Null: a record is a line.
    std::function<std::size_t(std::string_view text, bool complete)> measure{};
    /// Adds a record that is not blank to a chunk, or nothing if it is no document. If it throws an
    /// `Error`, it has added nothing. Each chunk has its own copy.
    std::function<void(std::string_view record, ParsedChunk& chunk)> parse{};
    /// The bytes before the first record: a title and a header.
    std::size_t preamble = 0;
    bool has_fields = false;
    /// The records are in a JSON list, so a file that does not end with "]" is cut short.
    bool in_list = false;
    /// The records are never decoded as a whole, since each names its own encoding.
    bool raw = false;
    bool keeps_blanks = false;  ///< `parse` gets blank records too.
};

/// Calls `visit(record)` for each whole record, and returns the length of them all.
std::size_t for_each_record(const RecordFormat& format, std::string_view text, bool complete,
                            const std::function<void(std::string_view)>& visit);

/// The length of the first line of a text, with its end; otherwise as `RecordFormat::measure`.
std::size_t measure_line(std::string_view text, bool complete);

/// The first text of a file, from which its fields and dialect are learnt.
struct FileStart {
    const std::string& name;
    std::string_view text;
    bool complete;
};

/// For objects that follow one another, in a list or not, however they lie on lines.
std::size_t measure_json_object(std::string_view text, bool complete);
/// `layout` has only its `measure`: that, or none for JSON Lines. `place` stands in for the id and
/// label that a record lacks.
RecordFormat json_format(const FileStart& start, RecordFormat layout, const Whereabouts& place,
                         Reading& reading);

/// `kind` is csv or tsv, or xlsx for the CSV that any sheet is turned into.
RecordFormat delimited_format(const FileStart& start, InputFormat kind, Reading& reading);
bool sheet_names_a_text(std::string_view start, const Input& input);
/// Whether a text starts as a table: one whose header names a text column, or of which `input`
/// speaks as of a table.
bool looks_like_table(std::string_view start, const Input& input);

RecordFormat plain_line_format();
RecordFormat fasttext_format();

/// `label index:value ...`. Index i is column i, so both zero- and one-based files keep theirs.
RecordFormat libsvm_format();
bool looks_like_libsvm(std::string_view line);

/// Reads a file of records. `path` is only looked at as a name. `place` is empty outside a folder
/// or archive.
std::unique_ptr<Source> open_records(std::shared_ptr<ByteStream> bytes, const Path& path,
                                     const Whereabouts& place, Reading& reading);
/// Reads the CSV that a sheet is turned into.
std::unique_ptr<Source> open_sheet_records(std::shared_ptr<ByteStream> bytes, Reading& reading);

}  // namespace lexatlas
