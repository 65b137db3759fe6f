#include "views/pages.hpp"

#include "core/strings.hpp"

namespace lexatlas {

void write_page(std::string_view page, OutputFile& file, const std::function<void()>& write_data) {
    constexpr std::string_view mark = "@data";
    const std::size_t at = page.find(mark);
    file.write(page.substr(0, at));
    write_data();
    file.write(page.substr(at + mark.size()));
}

std::string page_json(const Json& value) {
    const std::string json = value.dump();
    std::string safe;
    for (const std::string_view piece : split(json, '<')) (safe += piece) += "\\u003c";
    safe.resize(safe.size() - 6);
    return safe;
}

std::string escape_markup(std::string_view text) {
    std::string escaped;
    for (const char c : printable(text, text.size())) {
        switch (c) {
            case '<': escaped += "&lt;"; break;
            case '>': escaped += "&gt;"; break;
            case '&': escaped += "&amp;"; break;
            case '"': escaped += "&quot;"; break;
            default: escaped += c;
        }
    }
    return escaped;
}

}  // namespace lexatlas
