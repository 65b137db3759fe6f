#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

// What lib/lexatlas/gmime.so offers.

namespace lexatlas {

/// Names and values, decoded, in the order of the message.
using Headers = std::vector<std::pair<std::string, std::string>>;

struct MailPart {
    std::string bytes{};  ///< With the transfer encoding undone.
    std::string charset{};
    bool was_encoded = false;
    bool is_html = false;
    bool breaks_words = false;  ///< Whether it has DelSp=Yes (RFC 3676).
};

struct ParsedMail {
    Headers headers{};
    /// The parts that are prose and no attachment; of alternatives, the first with any text.
    std::vector<MailPart> parts{};
};

/// Throws an `Error` for what is no message.
using ParseMail = void(std::string_view message, ParsedMail& mail);

}  // namespace lexatlas
