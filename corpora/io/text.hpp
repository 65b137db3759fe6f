#pragma once

#include <algorithm>
#include <memory>
#include <string>
#include <string_view>

#include "core/file.hpp"

struct UConverter;

namespace lexatlas {

/// Turns a file's bytes into UTF-8, piece by piece. They are decoded from `encoding`, else from the
/// byte-order mark's, else passed on as they are: `repair_utf8` then checks them, on any thread.
class Decoder {
public:
    explicit Decoder(std::string encoding) : encoding_(std::move(encoding)) {}

    /// Empty `bytes` mark the end.
    void append(std::string_view bytes, std::string& text);

private:
    std::string encoding_;
    bool started_ = false;
    std::unique_ptr<UConverter, void (*)(UConverter*)> converter_{nullptr, nullptr};
};

std::string decode(std::string_view bytes, const std::string& encoding);

/// All of a small text file, which may be compressed.
std::string read_text(const Path& path);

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
