// Decides what a path is, and opens the sources in it.
#include <algorithm>
#include <utility>

#include "core/host.hpp"
#include "corpora/documents/document_files.hpp"
#include "corpora/documents/extraction.hpp"
#include "corpora/documents/foreign.hpp"
#include "corpora/formats.hpp"
#include "corpora/io/limits.hpp"
#include "corpora/io/text.hpp"
#include "corpora/tables/binary_tables.hpp"
#include "corpora/tables/record_formats.hpp"
#include "corpora/vectors/numpy_source.hpp"

namespace lexatlas {
namespace {

using OpenBytes = std::function<RawBytes()>;
using OpenWhole = std::function<WholeFile()>;

Sources only(std::unique_ptr<Source> source) {
    return [held = std::make_shared<std::unique_ptr<Source>>(std::move(source))] {
        return std::move(*held);
    };
}

InputFormat format_of(const Path& path, const Input& input) {
    return input.format == InputFormat::automatic ? format_by_name(path) : input.format;
}

bool holds_records(const Path& path, const Input& input) {
    const InputFormat format = format_of(path, input);
    return format != InputFormat::automatic && !is_one_document(format);
}

RawBytes with_progress(RawBytes raw, Reading& reading) {
    raw.read = [read = std::move(raw.read), &reading] {
        const std::string_view bytes = read();
        reading.stored_bytes_read += bytes.size();
        return bytes;
    };
    return raw;
}

std::unique_ptr<Source> open_table(std::shared_ptr<ByteStream> bytes, const Path& path,
                                   Reading& reading, const Whereabouts& place = {}) {
    const InputFormat format = format_of(path, reading.input);
    if (format == InputFormat::npy || format == InputFormat::npz)
        return open_numpy(*bytes, reading);
    return open_records(std::move(bytes), path, place, reading);
}

/// One of several tables in a tree. Its records' numbers would repeat those of the others.
class MemberTable final : public Source {
public:
    MemberTable(std::unique_ptr<Source> table, std::string prefix)
        : table_(std::move(table)), prefix_(std::move(prefix)) {}

    [[nodiscard]] std::string name() const override { return table_->name(); }
    [[nodiscard]] bool has_fields() const override { return table_->has_fields(); }
    Chunk next() override {
        Chunk chunk = table_->next();
        if (!chunk) return {};
        return [chunk = std::move(chunk), prefix = prefix_] {
            ParsedChunk parsed = chunk();
            parsed.id_prefix = prefix;
            return parsed;
        };
    }

private:
    std::unique_ptr<Source> table_;
    std::string prefix_;
};

/// An export from Slack, or a data set from Hugging Face, has JSON files at its top that describe
/// the rest.
void skip_descriptions(std::vector<DocumentFile>& files) {
    const auto has = [&](const char* name) {
        return std::ranges::count(files, Path(name), &DocumentFile::relative) > 0;
    };
    if (!(has("channels.json") && has("users.json")) &&
        !(has("dataset_info.json") && has("state.json")))
        return;
    for (DocumentFile& file : files) {
        if (!file.relative.has_parent_path() && file.relative.extension() == ".json")
            file.skipped = true;
    }
}

/// A tree is read as documents, in which files of records are skipped, unless those are most of
/// its files: then it is they that are read. Returns whether they are.
bool choose_files(std::vector<DocumentFile>& files, const Input& input) {
    skip_descriptions(files);
    const auto count = [&](bool records) {
        return std::ranges::count_if(files, [&](const auto& file) {
            return !file.skipped && holds_records(file.relative, input) == records;
        });
    };
    const bool records = count(true) > 0 && count(true) >= count(false);
    for (DocumentFile& file : files)
        file.skipped = file.skipped || holds_records(file.relative, input) != records;
    return records;
}

/// Counts the files that are skipped, and then opens each of the others.
Sources tables_among(const std::string& name, std::vector<DocumentFile> files,
                     std::function<RawBytes(const DocumentFile&)> open,
                     std::function<WholeFile(const DocumentFile&)> open_whole, Reading& reading) {
    const auto skipped =
        std::ranges::stable_partition(files, std::logical_not{}, &DocumentFile::skipped);
    if (!skipped.empty()) {
        reading.journal.note(name + ": reading its files of records, and skipping " +
                             counted(skipped.size(), "other") + " such as " + skipped.front().name);
    }
    files.resize(files.size() - skipped.size());
    return [files = std::move(files), next = std::size_t{0}, open = std::move(open),
            open_whole = std::move(open_whole), &reading]() mutable -> std::unique_ptr<Source> {
        if (next == files.size()) return nullptr;
        const DocumentFile& file = files[next++];
        const Whereabouts place = whereabouts_of(file.relative);
        auto table = is_binary_table(format_of(file.relative, reading.input))
                         ? open_binary_table(open_whole(file), reading)
                         : open_table(std::make_shared<ByteStream>(open(file)), file.relative,
                                      reading, place);
        if (files.size() == 1 || table->holds_vectors()) return table;
        return std::make_unique<MemberTable>(std::move(table), place.id + ':');
    };
}

Sources documents_among(std::string name, std::vector<DocumentFile> files,
                        std::function<void(DocumentFile&)> load, const Reading& reading) {
    auto next_file = [files = std::move(files), next = std::size_t{0},
                      load = std::move(load)]() mutable -> std::optional<DocumentFile> {
        if (next == files.size()) return std::nullopt;
        if (!files[next].skipped) load(files[next]);
        return std::move(files[next++]);
    };
    return only(open_document_files(std::move(name), std::move(next_file), reading));
}

Sources open_folder(const Path& root, Reading& reading) {
    std::vector<DocumentFile> files = list_folder(root, reading.input);
    const bool records = choose_files(files, reading.input);
    for (const DocumentFile& file : files)
        reading.stored_bytes_found += file.skipped ? 0 : file.size;
    if (records) {
        return tables_among(
            root, std::move(files),
            [&](const DocumentFile& file) {
                return with_progress(RawBytes::of_file(file.name), reading);
            },
            [&](const DocumentFile& file) {
                reading.stored_bytes_read += file.size;
                return WholeFile::of_file(file.name);
            },
            reading);
    }
    return documents_among(
        root, std::move(files), [&](DocumentFile& file) { reading.stored_bytes_read += file.size; },
        reading);
}

/// A zip archive from Windows has its names in a code page, which it does not name.
Path decoded_name(const Path& member, const Input& input) {
    std::string name = member;
    if (repair_utf8(name) == 0) return member;
    return decode(member.native(), input.encoding.empty() ? "ibm-437" : input.encoding);
}

/// An archive's members, with paths relative to the one folder that holds them all, if any does.
std::vector<DocumentFile> list_archive(ByteStream& archive, Reading& reading) {
    std::vector<DocumentFile> files;
    std::optional<Path> top;
    bool garbled = false;
    while (const std::optional<Path> member = archive.next_member()) {
        if (files.size() == max_members) {
            throw FileError(archive.name(), "holds more than " + counted(max_members, "file"),
                            "unpack it, or split it");
        }
        const Path relative = decoded_name(*member, reading.input);
        garbled = garbled || (relative != *member && reading.input.encoding.empty());
        files.push_back({.name = archive.name() + "/" + member->string(),
                         .relative = relative,
                         .skipped = archive.member_is_link() || is_never_a_document(relative)});
        if (files.back().skipped) continue;
        const Path folder = relative.has_parent_path() ? *relative.begin() : "";
        top = top.value_or(folder) == folder ? folder : "";
    }
    if (garbled) {
        reading.journal.warn(archive.name() +
                             ": its names are not UTF-8, and are read as code page 437; if they "
                             "have another, name it with --encoding");
    }
    for (DocumentFile& file : files) {
        if (!file.skipped && top && !top->empty())
            file.relative = file.relative.lexically_relative(*top);
        file.skipped = file.skipped || is_never_a_document(file.relative);
    }
    return files;
}

/// It is read twice: what a member is depends on the names of all the others.
Sources open_archive(const OpenBytes& open, const OpenWhole& whole, Reading& reading) {
    ByteStream first_pass(open());
    std::vector<DocumentFile> files = list_archive(first_pass, reading);
    if (std::ranges::count(files, first_pass.name() + "/xl/workbook.xml", &DocumentFile::name) > 0)
        return only(open_binary_table(whole(), reading));
    const auto archive = std::make_shared<ByteStream>(with_progress(open(), reading));
    const auto seek = [archive](const DocumentFile& file) {
        while (const std::optional<Path> member = archive->next_member()) {
            if (archive->name() + "/" + member->string() == file.name) return;
        }
        throw FileError(archive->name(), "changed while it was read", "try again");
    };
    if (choose_files(files, reading.input)) {
        const auto open_member = [archive, seek](const DocumentFile& file) {
            seek(file);
            return RawBytes{.name = file.name, .read = [archive] { return archive->read(); }};
        };
        const auto whole_member = [archive, seek](const DocumentFile& file) {
            seek(file);
            return WholeFile::of_memory(file.name, archive->read_all(max_record_bytes));
        };
        return tables_among(archive->name(), std::move(files), open_member, whole_member, reading);
    }
    const auto load = [archive, seek](DocumentFile& file) {
        seek(file);
        file.size = file.bytes.emplace(archive->read_all(max_record_bytes)).size();
    };
    // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): it loses track of std::function.
    return documents_among(archive->name(), std::move(files), load, reading);
}

/// A pipe can be read only once, so what it has given is kept until it is known to be no archive.
struct Spool {
    RawBytes pipe;
    std::string kept{};
    bool keeping = true;

    std::string_view read() {
        const std::string_view bytes = pipe.read();
        if (keeping) kept += bytes;
        return bytes;
    }
};

}  // namespace

Sources open_input(const Path& path, Reading& reading) {
    std::error_code ignored;
    if (std::filesystem::is_directory(path, ignored)) return open_folder(path, reading);
    const InputFormat format = format_of(path, reading.input);
    if (format == InputFormat::automatic) refuse_foreign_document(path);
    const auto spool =
        std::make_shared<Spool>(Spool{.pipe = with_progress(RawBytes::of_file(path), reading)});
    const std::string& name = spool->pipe.name;
    const auto bytes =
        std::make_shared<ByteStream>(RawBytes{.name = name,
                                              .read = [spool] { return spool->read(); },
                                              .would_wait = spool->pipe.would_wait});

    const bool is_file = path != "-" && std::filesystem::is_regular_file(path, ignored);
    const auto drain = [spool](std::size_t limit, const char* remedy) {
        while (!spool->read().empty()) {
            if (spool->kept.size() > limit)
                throw FileError(spool->pipe.name, "is too large to hold in memory", remedy);
        }
    };
    const auto whole = [&] {
        if (!is_file) drain(available_memory() / 2, "give it as a file");
        if (!is_file) return WholeFile::of_memory(name, std::move(spool->kept));
        WholeFile file = WholeFile::of_file(path);
        reading.stored_bytes_read +=
            file.bytes.size() - std::min(spool->kept.size(), file.bytes.size());
        return file;
    };
    if (is_binary_table(format) ||
        (!is_one_document(format) && starts_as_binary_table(spool->kept)))
        return only(open_binary_table(whole(), reading));

    const bool is_tree = bytes->is_archive() && format != InputFormat::npz && !is_package(format);
    if (!is_tree && !is_one_document(format)) {
        spool->keeping = false;
        return only(open_table(bytes, path, reading));
    }
    if (is_tree && is_file)
        return open_archive([path] { return RawBytes::of_file(path); }, whole, reading);
    if (is_tree) {
        const WholeFile held = whole();
        return open_archive([&] { return held.raw(); }, [&] { return WholeFile(held); }, reading);
    }
    drain(max_record_bytes, "split it");
    DocumentFile file{
        .name = name, .relative = path, .labelled = false, .bytes = std::move(spool->kept)};
    return documents_among(name, {std::move(file)}, [](DocumentFile&) {}, reading);
}

}  // namespace lexatlas
