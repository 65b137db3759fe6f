#include "corpora/documents/mailbox.hpp"

#include <unistd.h>

#include "core/csv_row.hpp"
#include "corpora/documents/mail_fields.hpp"
#include "corpora/io/limits.hpp"

namespace lexatlas {
namespace {

/// Not every program escapes "From " in a body, so it starts a message only if a header follows.
bool opens_a_message(std::string_view text) {
    if (!text.starts_with("From ")) return false;
    text.remove_prefix(measure_line(text, true));
    const std::size_t name_end = text.find_first_of(": \t\r\n");
    return name_end != npos && name_end > 0 && text[name_end] == ':';
}

std::size_t measure_message(std::string_view text, bool complete) {
    for (std::size_t at = text.find("From ", 1); at != npos; at = text.find("From ", at + 1)) {
        if ((text[at - 1] == '\n' || text[at - 1] == '\r') && opens_a_message(text.substr(at)))
            return at;
    }
    return complete ? text.size() : npos;
}

}  // namespace

bool is_mailbox(std::string_view start) {
    start = start.substr(start.starts_with(byte_order_mark) ? byte_order_mark.size() : 0, 1 << 16);
    return opens_a_message(start) &&
           (start.find("Subject:") != npos || start.find("From:") != npos);
}

std::vector<std::string_view> messages_in(std::string_view text, bool complete) {
    std::vector<std::string_view> messages;
    for_each_record({.measure = measure_message}, text, complete,
                    [&](std::string_view message) { messages.push_back(message); });
    return messages;
}

RecordFormat mbox_format(const FileStart& start, const Reading& reading) {
    const MailFields fields(reading);
    const bool decoded = !reading.input.encoding.empty();
    if (fields.names_headers()) {
        std::vector<Headers> first;
        for (const std::string_view message : messages_in(start.text, true))
            first.push_back(headers_of(message));
        fields.require_among(first, start.name);
    }
    const auto parse = [fields, decoded](std::string_view message, ParsedChunk& chunk) {
        const ExtractedText mail = text_of_mail(message, decoded);
        chunk.trouble.bad_bytes.add({.count = mail.bad_bytes, .line = chunk.lines + 1});
        fields.add(mail, {}, chunk);
    };
    return {.measure = measure_message,
            .parse = parse,
            .has_fields = fields.keeps_headers(),
            .raw = true};
}

std::unique_ptr<MailboxPieces> MailboxPieces::open(DocumentFile& file) {
    // A file that cannot be read is a bad record when its turn comes.
    const bool found = file.bytes ? is_mailbox(*file.bytes)
                                  : access(file.name.c_str(), R_OK) == 0 &&
                                        is_mailbox(RawBytes::of_file(file.name).read());
    return found ? std::make_unique<MailboxPieces>(std::move(file)) : nullptr;
}

MailboxPieces::MailboxPieces(DocumentFile file)
    : file_(std::move(file)),
      raw_(file_.bytes ? RawBytes::of_memory(file_.name, *file_.bytes)
                       : RawBytes::of_file(file_.name)) {}

std::optional<DocumentFile> MailboxPieces::next() {
    std::vector<std::string_view> messages;
    for (std::size_t wanted = chunk_bytes; messages.empty(); wanted *= 2) {
        if (pending_.size() >= max_record_bytes)
            throw FileError(file_.name,
                            "a message is larger than " + format_bytes(max_record_bytes),
                            "move it out of the mailbox");
        while (!ended_ && pending_.size() < wanted) {
            if (unread_.empty()) unread_ = raw_.read();
            ended_ = unread_.empty();
            const std::size_t taken = std::min(unread_.size(), wanted - pending_.size());
            pending_ += unread_.substr(0, taken);
            unread_.remove_prefix(taken);
        }
        if (pending_.empty()) return std::nullopt;
        messages = messages_in(pending_, ended_);
    }
    const std::size_t size = messages.back().data() + messages.back().size() - pending_.data();
    DocumentFile piece{.name = file_.name,
                       .relative = file_.relative,
                       .bytes = pending_.substr(0, size),
                       .size = size,
                       .first_message = messages_before_ + 1};
    messages_before_ += messages.size();
    pending_.erase(0, size);
    return piece;
}

}  // namespace lexatlas
