#include "corpora/documents/document_files.hpp"

#include <algorithm>
#include <set>

#include "corpora/documents/extraction.hpp"
#include "corpora/formats.hpp"
#include "corpora/io/limits.hpp"
#include "corpora/io/text.hpp"

namespace lexatlas {
namespace {

namespace fs = std::filesystem;

std::optional<ExtractedText> text_of(const DocumentFile& file, const Input& input) {
    const InputFormat format =
        is_one_document(input.format) ? input.format : format_by_name(file.relative);
    // A Word document is itself an archive.
    if (format == InputFormat::docx && file.bytes) return extract_text(*file.bytes, format, {});
    if (format == InputFormat::docx) return extract_text(FileBytes(file.name).view(), format, {});
    ByteStream bytes(file.bytes ? RawBytes::of_memory(file.name, *file.bytes)
                                : RawBytes::of_file(file.name));
    if (bytes.is_archive()) return std::nullopt;
    return extract_text(bytes.read_all(max_record_bytes), format, input.encoding);
}

void add_document(const DocumentFile& file, const Input& input, ParsedChunk& chunk) {
    const auto refuse = [&](const char* reason) {
        chunk.trouble.bad_records.add({.count = 1, .file = file.name, .reason = reason});
    };
    try {
        const std::optional<ExtractedText> found =
            file.skipped ? std::nullopt : text_of(file, input);
        if (!found) {
            chunk.trouble.skipped_files.add({.count = 1, .file = file.name});
            return;
        }
        chunk.trouble.bad_bytes.add({.count = found->bad_bytes, .file = file.name});
        chunk.documents.texts.push_back(found->text);
        const Whereabouts place = whereabouts_of(file.relative);
        chunk.end_document(place.id, file.labelled ? place.label : "");
    } catch (const UsageError&) {
        throw;
    } catch (const FileError& error) {
        refuse(error.reason());
    } catch (const Error& error) {
        refuse(error.what());
    }
}

class DocumentSource final : public Source {
public:
    DocumentSource(std::string name, std::function<std::optional<DocumentFile>()> next_file,
                   const Input& input)
        : name_(std::move(name)), next_file_(std::move(next_file)), input_(input) {}

    [[nodiscard]] std::string name() const override { return name_; }

    Chunk next() override {
        constexpr std::size_t most_files = 256;
        std::vector<DocumentFile> files;
        for (std::size_t bytes = 0; !ended_ && bytes < chunk_bytes && files.size() < most_files;) {
            std::optional<DocumentFile> file = next_file_();
            ended_ = !file;
            if (file) bytes += files.emplace_back(std::move(*file)).size;
        }
        if (files.empty()) return {};
        return [files = std::move(files), &input = input_] {
            ParsedChunk chunk;
            for (const DocumentFile& file : files) add_document(file, input, chunk);
            return chunk;
        };
    }

private:
    std::string name_;
    std::function<std::optional<DocumentFile>()> next_file_;
    const Input& input_;
    bool ended_ = false;
};

void list_below(const Path& root, const Path& folder, std::set<Path>& seen,
                std::vector<DocumentFile>& files) {
    std::error_code error;
    const fs::directory_iterator listing(root / folder, error);
    if (error)
        throw FileError((root / folder).string(), "cannot list it: " + error.message(),
                        "check its permissions");
    std::vector<fs::directory_entry> children(begin(listing), end(listing));
    // Links come last, so that a folder is known by its own name.
    std::ranges::sort(children, {}, [](const auto& child) {
        return std::pair<bool, const Path&>(child.is_symlink(), child.path());
    });
    const Path real_folder = fs::canonical(root / folder);
    for (const fs::directory_entry& child : children) {
        const Path relative = folder / child.path().filename();
        if (child.is_directory(error) && !relative.filename().native().starts_with('.')) {
            if (seen.insert(fs::canonical(child)).second) list_below(root, relative, seen, files);
        } else if (!seen.contains(real_folder / relative.filename())) {
            const bool skipped = !child.is_regular_file(error) || is_never_a_document(relative);
            files.push_back({.name = child.path(),
                             .relative = relative,
                             .size = skipped ? 0 : child.file_size(),
                             .skipped = skipped});
        }
    }
}

}  // namespace

Whereabouts whereabouts_of(const Path& relative) {
    Whereabouts place{.id = relative.string()};
    repair_utf8(place.id);
    if (const std::size_t slash = place.id.find('/'); slash != std::string::npos)
        append_labels({place.id.data(), slash}, std::nullopt, place.label);
    return place;
}

std::unique_ptr<Source> open_document_files(std::string name,
                                            std::function<std::optional<DocumentFile>()> next_file,
                                            const Input& input) {
    return std::make_unique<DocumentSource>(std::move(name), std::move(next_file), input);
}

std::vector<DocumentFile> list_folder(const Path& root, const Input& input) {
    std::set<Path> seen{fs::canonical(root)};
    for (const Path& path : input.excluded) seen.insert(fs::weakly_canonical(fs::absolute(path)));
    std::vector<DocumentFile> files;
    list_below(root, {}, seen, files);
    return files;
}

}  // namespace lexatlas
