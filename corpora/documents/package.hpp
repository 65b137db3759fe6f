#pragma once

#include <map>
#include <string>
#include <string_view>

namespace lexatlas {

/// The parts of a document that is a zip archive, but for its pictures, fonts and the like.
class DocumentParts {
public:
    /// What is no archive has no parts. Throws an `Error` if they are past the limit together.
    explicit DocumentParts(std::string_view bytes);

    /// Each part is given once, however often it is listed. Empty if there is none of that name.
    std::string take(const std::string& name);

    /// The name of the part that a link in the part `from` leads to.
    static std::string resolve(const std::string& from, const std::string& link);

private:
    std::map<std::string, std::string> parts_;  ///< By their names in lower case.
};

}  // namespace lexatlas
