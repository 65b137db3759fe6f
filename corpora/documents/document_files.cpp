#include "corpora/documents/document_files.hpp"

#include <algorithm>
#include <set>

#include "corpora/documents/document_parser.hpp"
#include "corpora/documents/mailbox.hpp"
#include "corpora/formats.hpp"
#include "corpora/io/text.hpp"

namespace lexatlas {
namespace {

namespace fs = std::filesystem;

class DocumentSource final : public Source {
public:
    DocumentSource(std::string name, std::function<std::optional<DocumentFile>()> next_file,
                   const Reading& reading)
        : name_(std::move(name)), next_file_(std::move(next_file)), parser_(reading) {}

    [[nodiscard]] std::string name() const override { return name_; }
    [[nodiscard]] bool has_fields() const override { return parser_.has_fields(); }

    Chunk next() override {
        constexpr std::size_t most_files = 256;
        std::vector<DocumentFile> files;
        for (std::size_t bytes = 0; !ended_ && bytes < chunk_bytes && files.size() < most_files;) {
            std::optional<DocumentFile> file = next_piece();
            ended_ = !file;
            if (file) bytes += files.emplace_back(std::move(*file)).size;
        }
        if (files.empty()) return {};
        if (!std::exchange(checked_, true)) parser_.require_fields(files, name_);
        return [files = std::move(files), parser = parser_] {
            ParsedChunk chunk;
            for (const DocumentFile& file : files) parser.add(file, chunk);
            return chunk;
        };
    }

private:
    /// A file, or some messages of a mailbox that is larger than a chunk.
    std::optional<DocumentFile> next_piece() {
        if (mailbox_) {
            if (std::optional<DocumentFile> piece = mailbox_->next()) return piece;
            mailbox_.reset();
        }
        std::optional<DocumentFile> file = next_file_();
        if (file && !file->skipped && file->size > chunk_bytes &&
            parser_.format_of(*file) == InputFormat::automatic)
            mailbox_ = MailboxPieces::open(*file);
        if (mailbox_) return mailbox_->next();
        return file;
    }

    std::string name_;
    std::function<std::optional<DocumentFile>()> next_file_;
    DocumentParser parser_;
    std::unique_ptr<MailboxPieces> mailbox_;
    bool checked_ = false;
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
                                            const Reading& reading) {
    return std::make_unique<DocumentSource>(std::move(name), std::move(next_file), reading);
}

std::vector<DocumentFile> list_folder(const Path& root, const Input& input) {
    std::set<Path> seen{fs::canonical(root)};
    for (const Path& path : input.excluded) seen.insert(fs::weakly_canonical(fs::absolute(path)));
    std::vector<DocumentFile> files;
    list_below(root, {}, seen, files);
    return files;
}

}  // namespace lexatlas
