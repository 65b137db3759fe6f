#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "core/journal.hpp"
#include "corpora/documents.hpp"
#include "corpora/options.hpp"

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
};

/// A chunk does not know where in its file it starts, so lines and records count from its start.
struct ParsedChunk {
    /// A document with no id of its own has an empty one here.
    DocumentBatch documents{};
    std::vector<Index> record_numbers{};
    std::size_t records = 0;  ///< Bad ones included.
    std::size_t lines = 0;
    Incidents bad_records{};
    Incidents bad_bytes{};
    Incidents skipped_files{};

    /// Completes a document whose text or vector, and kept fields, have been added.
    void end_document(std::string_view id, std::string_view label) {
        documents.records.ids.push_back(id);
        documents.records.labels.push_back(label);
        record_numbers.push_back(++records);
    }
};

/// A piece of the input that any thread can parse. It does not depend on its source.
struct Chunk {
    std::size_t bytes = 0;
    std::function<ParsedChunk()> parse{};
};

/// One input, cut into chunks by one thread.
class Source {
public:
    virtual ~Source() = default;

    [[nodiscard]] virtual std::string name() const = 0;
    [[nodiscard]] virtual bool holds_vectors() const { return false; }
    [[nodiscard]] virtual std::size_t expected_bytes() const = 0;
    /// A chunk with no `parse` marks the end.
    virtual Chunk next() = 0;
};

/// What a job does with labels.
enum class LabelUse : std::uint8_t { ignored, optional, required };

/// Large enough to make handing it to a thread cheap, and small enough to stay in its cache.
inline constexpr std::size_t chunk_bytes = std::size_t{1} << 19;

std::unique_ptr<Source> open_file(const std::filesystem::path& path, const Input& input,
                                  LabelUse labels, Journal& journal);
std::unique_ptr<Source> open_folder(const std::filesystem::path& path, const Input& input);

}  // namespace lexatlas
