#pragma once

#include <string_view>
#include <vector>

#include "corpora/documents/document_files.hpp"
#include "corpora/tables/record_formats.hpp"

// Mailboxes are cut into messages here, so that all threads can parse them.

namespace lexatlas {

/// Whether a text opens with a "From " line and a message's headers.
bool is_mailbox(std::string_view start);

/// The whole messages that a text starts with. All of it is whole if it is `complete`.
std::vector<std::string_view> messages_in(std::string_view text, bool complete);

RecordFormat mbox_format(const FileStart& start, const Reading& reading);

/// Reads a large mailbox of a folder or archive a chunk at a time.
class MailboxPieces {
public:
    /// Null, and `file` stays whole, unless it is a mailbox.
    static std::unique_ptr<MailboxPieces> open(DocumentFile& file);
    explicit MailboxPieces(DocumentFile file);

    std::optional<DocumentFile> next();

private:
    DocumentFile file_;
    RawBytes raw_;
    std::string_view unread_;
    std::string pending_;
    std::size_t messages_before_ = 0;
    bool ended_ = false;
};

}  // namespace lexatlas
