#pragma once

#include <string>
#include <string_view>

namespace lexatlas {

struct Message {
    std::string_view subject{};
    std::string_view body{};
};

/// Splits off a mail's header. Any other text is all body.
Message split_message(std::string_view text);

/// A message without the earlier ones that it quotes: lines marked with ">", the line that
/// introduces them ("Ann wrote:"), and all that follows "Original Message" or a forwarded header.
std::string strip_quotes(std::string_view text);

}  // namespace lexatlas
