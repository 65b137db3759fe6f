#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "core/strings.hpp"

namespace lexatlas {

/// How a table is written.
struct Dialect {
    char delimiter = ',';
    std::optional<char> quote = '"';
    std::size_t columns = 0;  ///< 0 while that is unknown.
    bool escapes = false;     ///< A backslash escapes the next character, and `\N` is null.

    enum class Quoting : std::uint8_t { none, sound, broken };
    struct Extent {
        std::size_t length;  ///< With its line end; `npos` if it may go on.
        Quoting quoting;
    };

    /// Finds where the first record ends, without taking it apart: one thread does this for all.
    /// A record whose quotes are broken ends with its line. With tabs that is no fault, since most
    /// such files are not quoted at all: their quotes are then taken as text.
    [[nodiscard]] Extent measure(std::string_view text, bool complete) const;
};

/// Takes records apart, with libcsv. A copy has a parser of its own.
class CellSplitter {
public:
    explicit CellSplitter(const Dialect& dialect) : dialect_(dialect) {}

    /// Valid until the next call. Throws if the record's quotes are broken.
    const StringList& split(std::string_view record);

private:
    void split_escaped(std::string_view record);

    Dialect dialect_;
    struct Parser;
    std::shared_ptr<Parser> parser_;  ///< Made on first use, which is after any copying.
    StringList cells_;
};

}  // namespace lexatlas
