#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/journal.hpp"
#include "corpora/documents.hpp"
#include "corpora/io/byte_stream.hpp"
#include "corpora/options.hpp"
#include "corpora/trouble.hpp"

namespace lexatlas {

/// A chunk does not know where in its file it starts, so lines and records count from its start.
struct ParsedChunk {
    /// A document with no id of its own has an empty one here.
    DocumentBatch documents{};
    std::vector<Index> record_numbers{};
    std::size_t records = 0;  ///< Bad ones included.
    std::size_t lines = 0;    ///< Before the record in hand.
    Trouble trouble{};
    /// Stands before a record's number where that is its id.
    std::string id_prefix{};

    /// Completes a document whose text or vector, and kept fields, have been added.
    void end_document(std::string_view id, std::string_view label) {
        documents.records.ids.push_back(id);
        documents.records.labels.push_back(label);
        record_numbers.push_back(++records);
    }
};

/// The id and label that a document takes from its file's place in a folder or archive.
struct Whereabouts {
    std::string id{};
    std::string label{};  ///< Empty for a file at the top.
};

/// A piece of the input that any thread can parse. It does not depend on its source.
using Chunk = std::function<ParsedChunk()>;

/// Documents of one kind from one place, cut into chunks by one thread.
class Source {
public:
    virtual ~Source() = default;

    [[nodiscard]] virtual std::string name() const = 0;
    [[nodiscard]] virtual bool holds_vectors() const { return false; }
    /// Of a matrix. LIBSVM data does not say how many rows it has, or how long they could be.
    [[nodiscard]] virtual std::optional<std::size_t> rows() const { return std::nullopt; }
    [[nodiscard]] virtual std::optional<std::size_t> columns() const { return std::nullopt; }
    /// Whether its records have fields of their own, besides an id and a label.
    [[nodiscard]] virtual bool has_fields() const { return false; }
    /// Null at the end.
    virtual Chunk next() = 0;
};

/// What a job does with labels.
enum class LabelUse : std::uint8_t { ignored, optional, required };

/// What all sources of a job share. It outlives them and their chunks.
struct Reading {
    Input input;
    LabelUse labels;
    Journal& journal;
    /// Of the files as they are stored, which measures progress.
    std::size_t stored_bytes_found = 0;
    std::size_t stored_bytes_read = 0;
    /// Of the source that is being read, or 0 unless that is delimited text.
    char delimiter = 0;
    /// The last choice of fields that was told, so that a folder of like files tells it once.
    std::string fields_told{};
    /// All fields of the table that was opened last.
    std::vector<std::string> field_names{};
};

/// Large enough to make handing it to a thread cheap, and small enough to stay in its cache.
inline constexpr std::size_t chunk_bytes = std::size_t{1} << 19;

/// Opens the sources in one input, one after another; null at the end. Each must be read to its
/// end before the next is asked for.
using Sources = std::function<std::unique_ptr<Source>()>;

/// A file, an archive or a folder.
Sources open_input(const Path& path, Reading& reading);
/// `Input::held`.
Sources open_held(Reading& reading);
inline constexpr const char* held_name = "the input";

}  // namespace lexatlas
