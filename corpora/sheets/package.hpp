#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "corpora/io/whole_file.hpp"

namespace lexatlas {

/// An element's attributes, as libxml2 hands them over.
class XmlAttributes {
public:
    explicit XmlAttributes(std::span<const unsigned char*> fields) : fields_(fields) {}
    /// The first of that name, in whichever namespace. Empty if there is none.
    std::string_view operator[](std::string_view name) const;

private:
    std::span<const unsigned char*> fields_;
};

/// Gets a part's elements by their local names, which Office's two dialects share.
class XmlVisitor {
public:
    virtual ~XmlVisitor() = default;
    virtual void open(std::string_view name, const XmlAttributes& attributes) = 0;
    virtual void close(std::string_view /*name*/) {}
    virtual void characters(std::string_view /*text*/) {}
};

/// A zip archive of XML parts. They are parsed as they unpack, so none is ever held whole.
class Package {
public:
    explicit Package(WholeFile file) : file_(std::move(file)) {}

    [[nodiscard]] bool has(std::string_view part) const;
    /// Throws if the part is missing or broken, or unpacks past the limits.
    void visit(std::string_view part, XmlVisitor& visitor);

private:
    void check_size(std::size_t unpacked) const;

    WholeFile file_;
    std::size_t unpacked_ = 0;
};

/// Appends to the text of a cell, which must stay within a limit.
void append_to_cell(std::string_view text, std::string& cell);

}  // namespace lexatlas
