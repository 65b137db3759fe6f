#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// XML as libxml2 streams it, with no tree. No entity is expanded or fetched. Elements are named
// without their prefixes.

namespace lexatlas {

/// Where the words stand in one kind of XML. Each is a list of elements, parted by spaces.
struct XmlLayout {
    std::string_view shown;   ///< Only text inside these counts,
    std::string_view hidden;  ///< and none inside these.
    /// The elements that part words or, where that is empty, all but the `inside_words`.
    std::string_view parting{};
    std::string_view inside_words{};
    /// Whether HTML's entities are meant, though it never declares them.
    bool is_xhtml = false;
};

/// False if the XML is not sound.
[[nodiscard]] bool append_xml_text(std::string_view xml, const XmlLayout& layout,
                                   std::string& text);

/// By name. Any prefix is cut down to ":".
using XmlAttributes = std::map<std::string, std::string>;

/// Those of each element of this name, in order.
std::vector<XmlAttributes> xml_elements(std::string_view xml, std::string_view name);

}  // namespace lexatlas
