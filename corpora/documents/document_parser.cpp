#include "corpora/documents/document_parser.hpp"

#include <fmt/format.h>

#include "corpora/documents/mailbox.hpp"
#include "corpora/formats.hpp"
#include "corpora/io/limits.hpp"
#include "corpora/io/text.hpp"

namespace lexatlas {
namespace {

/// Without their compression. Nothing for an archive.
std::optional<std::string> bytes_of(const DocumentFile& file) {
    if (file.first_message > 0) return file.bytes;
    ByteStream bytes(file.bytes ? RawBytes::of_memory(file.name, *file.bytes)
                                : RawBytes::of_file(file.name));
    if (bytes.is_archive()) return std::nullopt;
    return bytes.read_all(max_record_bytes);
}

/// What is wrong with the document, and not with the job, makes it a bad record.
void attempt(const std::string& name, Trouble& trouble, const auto& step) {
    const auto refuse = [&](const char* reason) {
        trouble.bad_records.add({.count = 1, .file = name, .reason = reason});
    };
    try {
        step();
    } catch (const UsageError&) {
        throw;
    } catch (const DeviceError&) {
        throw;
    } catch (const FileError& error) {
        refuse(error.reason());
    } catch (const Error& error) {
        refuse(error.what());
    }
}

}  // namespace

InputFormat DocumentParser::format_of(const DocumentFile& file) const {
    return is_one_document(input_.format) ? input_.format : format_by_name(file.relative);
}

void DocumentParser::require_fields(std::span<const DocumentFile> files,
                                    const std::string& source) const {
    if (!fields_.names_headers()) return;
    std::vector<Headers> headers;
    Trouble told_later;
    for (const DocumentFile& file : files) {
        const InputFormat format = format_of(file);
        if (file.skipped || (format != InputFormat::mail && format != InputFormat::automatic))
            continue;
        attempt(file.name, told_later, [&] {
            const std::string text = decode(bytes_of(file).value_or(""), input_.encoding);
            if (format != InputFormat::mail && !is_mailbox(text)) return;
            for (const std::string_view message : messages_in(text, true))
                headers.push_back(headers_of(message));
        });
    }
    fields_.require_among(headers, source);
}

void DocumentParser::add(const DocumentFile& file, ParsedChunk& chunk) const {
    attempt(file.name, chunk.trouble, [&] {
        if (file.skipped || !add_documents(file, chunk))
            chunk.trouble.skipped_files.add({.count = 1, .file = file.name});
    });
}

/// False if it is no document.
bool DocumentParser::add_documents(const DocumentFile& file, ParsedChunk& chunk) const {
    const InputFormat format = format_of(file);
    std::optional<ExtractedText> found;
    if (is_package(format)) {
        found = file.bytes ? extract_text(*file.bytes, format, {})
                           : extract_text(FileBytes(file.name).view(), format, {});
    } else if (const std::optional<std::string> bytes = bytes_of(file)) {
        if (file.first_message > 0 || (format == InputFormat::automatic && is_mailbox(*bytes))) {
            add_messages(decode(*bytes, input_.encoding), file, chunk);
            return true;
        }
        found = extract_text(*bytes, format, input_.encoding);
    }
    if (!found) return false;
    Whereabouts place = whereabouts_of(file.relative);
    if (!file.labelled) place.label.clear();
    add_text(*found, file.name, place, chunk);
    return true;
}

/// A mailbox that is in no folder labels its messages itself.
void DocumentParser::add_messages(std::string_view text, const DocumentFile& file,
                                  ParsedChunk& chunk) const {
    const std::vector<std::string_view> messages = messages_in(text, true);
    const bool is_one = messages.size() == 1 && file.first_message == 0;
    Whereabouts box = whereabouts_of(file.relative);
    if (box.label.empty() && !is_one) append_labels(box.id, std::nullopt, box.label);
    for (std::size_t number = std::max<std::size_t>(file.first_message, 1);
         const std::string_view message : messages) {
        const std::string mark = is_one ? "" : fmt::format(":{}", number++);
        attempt(file.name + mark, chunk.trouble, [&] {
            add_text(text_of_mail(message, !input_.encoding.empty()), file.name + mark,
                     {.id = box.id + mark, .label = box.label}, chunk);
        });
    }
}

void DocumentParser::add_text(const ExtractedText& found, const std::string& name,
                              const Whereabouts& place, ParsedChunk& chunk) const {
    chunk.trouble.bad_bytes.add({.count = found.bad_bytes, .file = name});
    fields_.add(found, place, chunk);
}

}  // namespace lexatlas
