// The cells of an Office Open XML workbook (ECMA-376, part 1, clause 18).
#include <unicode/unistr.h>

#include <charconv>
#include <map>

#include "core/strings.hpp"
#include "corpora/sheets/number_format.hpp"
#include "corpora/sheets/package.hpp"
#include "corpora/sheets/sheet.hpp"

namespace lexatlas {
namespace {

using OnElement = std::function<void(std::string_view name, const XmlAttributes& attributes)>;

/// For parts that say all in attributes. Whatever is kept of them counts against the store.
void for_each_element(Package& package, std::string_view part, const OnElement& on_element) {
    struct Visitor final : XmlVisitor {
        explicit Visitor(const OnElement& given) : on_element(given) {}
        void open(std::string_view name, const XmlAttributes& attributes) override {
            on_element(name, attributes);
        }
        const OnElement& on_element;
    } visitor(on_element);
    package.visit(part, visitor);
}

/// The parts that one part refers to: by their ids, and by the last word of their types.
std::map<std::string, std::string> related_parts(Package& package, const Path& part,
                                                 CellStore& store) {
    std::map<std::string, std::string> parts;
    const Path folder = part.parent_path();
    for_each_element(
        package, (folder / "_rels" / part.filename()).string() + ".rels",
        [&](std::string_view, const XmlAttributes& attributes) {
            const std::string target =
                (folder / attributes["Target"]).lexically_normal().relative_path();
            const std::string_view type = attributes["Type"];
            store.spend(256 + 2 * target.size() + type.size() + attributes["Id"].size());
            parts.emplace(attributes["Id"], target);
            parts.emplace(type.substr(type.rfind('/') + 1), target);
        });
    return parts;
}

/// Per cell style.
std::vector<NumberFormat> read_formats(Package& package, std::string_view part, CellStore& store) {
    std::map<std::size_t, NumberFormat> custom;
    std::vector<NumberFormat> formats;
    bool of_cells = false;
    for_each_element(package, part, [&](std::string_view name, const XmlAttributes& attributes) {
        const std::size_t id = parse_count(attributes["numFmtId"]).value_or(0);
        if (name.ends_with("Xfs")) of_cells = name == "cellXfs";
        if (name == "numFmt" || name == "xf") store.spend(128);
        if (name == "numFmt") custom.emplace(id, NumberFormat(id, attributes["formatCode"]));
        if (name == "xf" && of_cells)
            formats.push_back(custom.contains(id) ? custom[id] : NumberFormat(id, {}));
    });
    return formats;
}

/// "_x000D_" stands for a character that XML cannot hold.
std::string unescaped(std::string_view text) {
    std::string plain;
    for (std::size_t at = text.find("_x"); at != npos && at + 7 <= text.size();
         at = text.find("_x")) {
        std::uint16_t unit = 0;
        const bool escape =
            std::from_chars(&text[at + 2], &text[at + 6], unit, 16).ptr == &text[at + 6] &&
            text[at + 6] == '_';
        plain += text.substr(0, escape ? at : at + 1);
        if (escape) icu::UnicodeString(static_cast<char16_t>(unit)).toUTF8String(plain);
        text.remove_prefix(at + (escape ? 7 : 1));
    }
    return plain += text;
}

/// Gathers a cell's value or its runs of text, but not the readings that Japanese has beside them.
class ValueVisitor : public XmlVisitor {
public:
    void open(std::string_view name, const XmlAttributes& /*attributes*/) override {
        if (name == "rPh") phonetic_ = true;
        wanted_ = (name == "t" || name == "v") && !phonetic_;
    }
    void close(std::string_view name) override {
        if (name == "rPh") phonetic_ = false;
        wanted_ = false;
    }
    void characters(std::string_view text) override {
        if (wanted_) append_to_cell(text, value_);
    }

protected:
    std::string take_value() { return std::exchange(value_, {}); }

private:
    std::string value_;
    bool wanted_ = false;
    bool phonetic_ = false;
};

/// What all sheets share.
struct Workbook {
    CellStore& store;
    std::deque<std::string_view> strings{};
    std::vector<NumberFormat> formats{};
    bool from_1904 = false;
};

class StringsVisitor final : public ValueVisitor {
public:
    explicit StringsVisitor(Workbook& book) : book_(book) {}

    void close(std::string_view name) override {
        ValueVisitor::close(name);
        if (name != "si") return;
        book_.store.spend(sizeof(std::string_view));
        book_.strings.push_back(book_.store.keep(unescaped(take_value())));
    }

private:
    Workbook& book_;
};

class CellsVisitor final : public ValueVisitor {
public:
    CellsVisitor(const Workbook& book, Sheet& sheet) : book_(book), sheet_(sheet) {}

    void open(std::string_view name, const XmlAttributes& attributes) override {
        ValueVisitor::open(name, attributes);
        if (name == "c") {
            std::size_t column = 0;
            for (const char letter : attributes["r"].substr(0, 4)) {
                if (letter >= 'A' && letter <= 'Z') column = 26 * column + (letter - 'A' + 1);
            }
            column_ = column > 0 ? column : column_ + 1;
            type_ = attributes["t"];
            style_ = parse_count(attributes["s"]).value_or(0);
            formula_ = false;
        } else if (name == "row") {
            row_ = parse_count(attributes["r"]).value_or(row_ + 1);
            column_ = 0;
        } else if (name == "f") {
            formula_ = true;
        }
    }

    void close(std::string_view name) override {
        ValueVisitor::close(name);
        if (name != "c") return;
        const std::string value = take_value();
        if (!value.empty()) sheet_.add(row_ - 1, column_ - 1, text_of(value));
        if (value.empty() && formula_ && type_ != "str") sheet_.note_formula();
    }

private:
    /// An error, such as #N/A, is a missing value.
    [[nodiscard]] std::string_view text_of(std::string_view value) const {
        if (type_ == "s") {
            const std::size_t number = parse_count(trim(value)).value_or(SIZE_MAX);
            if (number >= book_.strings.size()) throw Error("a cell's text is missing");
            return book_.strings[number];
        }
        if (type_ == "e") return {};
        if (type_ == "b") return value == "0" ? "FALSE" : "TRUE";
        if (!type_.empty() && type_ != "n") return book_.store.keep(unescaped(value));
        const NumberFormat format =
            style_ < book_.formats.size() ? book_.formats[style_] : NumberFormat();
        return book_.store.keep(format.show(value, book_.from_1904));
    }

    const Workbook& book_;
    Sheet& sheet_;
    std::size_t row_ = 0;  // From 1, as is the column.
    std::size_t column_ = 0;
    std::string type_;
    std::size_t style_ = 0;
    bool formula_ = false;
};

}  // namespace

void read_xlsx(const WholeFile& file, SheetChoice& choice) {
    Package package(file);
    Workbook book{.store = choice.store()};
    const std::string main = related_parts(package, "", book.store)["officeDocument"];
    if (main.ends_with(".bin")) throw Error("binary workbooks (.xlsb) are not read");
    auto parts = related_parts(package, main, book.store);

    struct Listed {
        std::string name;
        std::string part;
        bool hidden;
    };
    std::deque<Listed> sheets;
    for_each_element(package, main, [&](std::string_view name, const XmlAttributes& attributes) {
        if (attributes["date1904"] == "1" || attributes["date1904"] == "true")
            book.from_1904 = true;
        if (name != "sheet") return;
        const Listed& listed =
            sheets.emplace_back(Listed{.name = unescaped(attributes["name"]),
                                       .part = parts[std::string(attributes["id"])],
                                       .hidden = attributes["state"].ends_with("idden")});
        book.store.spend(256 + listed.name.size() + listed.part.size() + attributes["id"].size());
    });
    if (parts.contains("styles")) book.formats = read_formats(package, parts["styles"], book.store);
    if (parts.contains("sharedStrings") && package.has(parts["sharedStrings"])) {
        StringsVisitor strings(book);
        package.visit(parts["sharedStrings"], strings);
    }
    for (const auto& [name, part, hidden] : sheets) {
        if (const std::shared_ptr<Sheet> sheet = choice.begin(name, hidden)) {
            CellsVisitor cells(book, *sheet);
            package.visit(part, cells);
            choice.end(sheet);
        }
    }
}

}  // namespace lexatlas
