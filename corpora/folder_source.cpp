#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "core/error.hpp"
#include "corpora/source.hpp"
#include "corpora/text_stream.hpp"

namespace lexatlas {
namespace {

namespace fs = std::filesystem;

/// Formats that are not plain text, although their first bytes may look it.
bool has_foreign_extension(const Path& path) {
    constexpr auto foreign = std::to_array<std::string_view>(
        {".pdf",  ".svg",   ".ps",    ".eps",  ".rtf", ".csv",  ".tsv",
         ".json", ".jsonl", ".model", ".png",  ".jpg", ".jpeg", ".gif",
         ".zip",  ".tar",   ".doc",   ".docx", ".xls", ".xlsx", ".ini"});
    return std::ranges::find(foreign, content_extension(path)) != foreign.end();
}

/// Text has few control characters; compressed and binary data is a tenth or more of them.
bool is_binary(std::string_view text) {
    const std::string_view start = text.substr(0, 4096);
    const std::size_t controls = std::ranges::count_if(
        start, [](unsigned char c) { return c < '\b' || (c > '\r' && c < 0x1B); });
    return controls >= 4 && controls * 25 >= start.size();
}

struct Entry {
    Path relative;
    std::size_t size;
};

void read_file(const Path& root, const Path& relative, const std::string& encoding,
               ParsedChunk& chunk) {
    const std::string file = (root / relative).string();
    std::string text;
    try {
        text = TextStream(file, encoding).read_all();
    } catch (const UsageError&) {
        throw;
    } catch (const Error& error) {
        const std::string reason = std::string(error.what()).substr(file.size() + 2);
        chunk.bad_records.add({.count = 1, .file = file, .reason = reason});
        return;
    }
    if (is_binary(text)) {
        chunk.skipped_files.add({.count = 1, .file = file});
        return;
    }
    chunk.bad_bytes.add({.count = repair_utf8(text), .file = file});
    chunk.documents.texts.push_back(text);
    std::string id = relative.string();
    repair_utf8(id);
    const std::size_t slash = id.find('/');
    chunk.end_document(id, slash == std::string::npos ? "" : canonical_label({id.data(), slash}));
}

/// Each file is a document, and the sub-folder of the root that it is in is its label.
class FolderSource final : public Source {
public:
    FolderSource(Path root, const Input& input)
        : root_(std::move(root)), encoding_(input.encoding) {
        if (!input.keep_fields.empty()) {
            throw Error(fmt::format("{}: has no fields to keep; leave out --keep-fields", name()));
        }
        for (const Path& path : input.excluded)
            seen_.insert(fs::weakly_canonical(fs::absolute(path)));
        seen_.insert(fs::canonical(root_));
        list({});
    }

    [[nodiscard]] std::string name() const override { return root_.string(); }
    [[nodiscard]] std::size_t expected_bytes() const override { return size_; }

    Chunk next() override {
        if (next_ == entries_.size() && skipped_.count == 0) return {};
        std::vector<Path> files;
        std::size_t bytes = 0;
        for (; next_ < entries_.size() && bytes < chunk_bytes && files.size() < 256; ++next_) {
            files.push_back(std::move(entries_[next_].relative));
            bytes += entries_[next_].size;
        }
        return {.bytes = bytes,
                .parse = [files = std::move(files), root = root_, encoding = encoding_,
                          skipped = std::exchange(skipped_, {})] {
                    ParsedChunk chunk{.skipped_files = skipped};
                    for (const Path& file : files) read_file(root, file, encoding, chunk);
                    return chunk;
                }};
    }

private:
    /// In sorted order. A folder is entered once, however many links lead to it.
    void list(const Path& folder) {
        std::error_code error;
        const fs::directory_iterator listing(root_ / folder, error);
        if (error) {
            throw Error(
                fmt::format("{}: cannot list it: {}", (root_ / folder).string(), error.message()));
        }
        std::vector<fs::directory_entry> children(begin(listing), end(listing));
        // Links come last, so that a folder is known by its own name.
        std::ranges::sort(children, {}, [](const auto& child) {
            return std::pair<bool, const Path&>(child.is_symlink(), child.path());
        });
        const Path real_folder = fs::canonical(root_ / folder);
        for (const fs::directory_entry& child : children) {
            const Path name = child.path().filename();
            const bool hidden = name.string().starts_with('.') || name == "__MACOSX";
            const bool stray = folder.empty() && ascii_lower(name.stem().string()) == "readme";
            if (!hidden && child.is_directory(error)) {
                if (seen_.insert(fs::canonical(child)).second) list(folder / name);
            } else if (seen_.contains(real_folder / name)) {
                continue;
            } else if (hidden || stray || !child.is_regular_file(error) ||
                       has_foreign_extension(name)) {
                skipped_.add({.count = 1, .file = child.path().string()});
            } else {
                entries_.push_back({.relative = folder / name, .size = content_size(child)});
                size_ += entries_.back().size;
            }
        }
    }

    Path root_;
    std::string encoding_;
    std::set<Path> seen_;
    std::vector<Entry> entries_;
    std::size_t size_ = 0;
    std::size_t next_ = 0;
    Incidents skipped_;
};

}  // namespace

std::unique_ptr<Source> open_folder(const Path& path, const Input& input) {
    return std::make_unique<FolderSource>(path, input);
}

}  // namespace lexatlas
