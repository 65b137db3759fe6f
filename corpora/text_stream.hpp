#pragma once

#include <algorithm>
#include <memory>
#include <string>
#include <string_view>

#include "corpora/byte_stream.hpp"

struct UConverter;

namespace lexatlas {

/// A file's text as UTF-8. It is decoded from `encoding`, else from the byte-order mark's, else
/// passed on as it is: `repair_utf8` then checks it, on any thread.
class TextStream {
public:
    static constexpr std::size_t max_line_bytes = std::size_t{1} << 30;

    TextStream(const Path& path, const std::string& encoding);

    /// About `bytes` of whole lines, or fewer where a pipe pauses. Empty at the end.
    std::string read_lines(std::size_t bytes);
    std::string read_all();

    [[nodiscard]] bool would_wait() const { return bytes_.would_wait(); }
    [[nodiscard]] const std::string& name() const { return bytes_.name(); }

private:
    using Converter = std::unique_ptr<UConverter, void (*)(UConverter*)>;

    /// Adds text to `pending_`. False at the end.
    bool read_more();
    void decode(std::string_view bytes);

    ByteStream bytes_;
    Converter decoder_{nullptr, nullptr};
    std::string pending_;
};

/// Calls `visit(line)` for each line. LF, CRLF and CR all end one, and nothing else does.
template <class Visit>
void for_each_line(std::string_view text, const Visit& visit) {
    for (std::size_t feed = text.find('\n'); !text.empty();) {
        const std::size_t end = std::min({text.substr(0, feed).find('\r'), feed, text.size()});
        visit(text.substr(0, end));
        const std::size_t next = std::min(end + 1 == feed ? feed + 1 : end + 1, text.size());
        text.remove_prefix(next);
        if (feed != std::string_view::npos) feed = feed < next ? text.find('\n') : feed - next;
    }
}

/// Replaces each sequence that is not UTF-8 by U+FFFD, and returns how many there were.
std::size_t repair_utf8(std::string& text);

}  // namespace lexatlas
