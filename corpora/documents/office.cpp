// Which parts of Word, PowerPoint, OpenDocument and EPUB files hold the words, and in what order.
#include "core/error.hpp"
#include "core/file.hpp"
#include "corpora/documents/extraction.hpp"
#include "corpora/documents/package.hpp"
#include "corpora/documents/xml.hpp"

namespace lexatlas {
namespace {

/// Word's and PowerPoint's. A `fld` is a slide's number or date, and a `Fallback` says it all
/// again.
constexpr XmlLayout open_xml{
    .shown = "t", .hidden = "del moveFrom Fallback rt fld", .parting = "p tab br cr noBreakHyphen"};
constexpr XmlLayout open_document{
    .shown = "body",
    .hidden = "tracked-changes annotation note-citation binary-data ruby-text page-number",
    .parting = "p h s tab line-break"};
constexpr XmlLayout xhtml{
    .shown = "body",
    .hidden = "script style svg nav rt",
    .inside_words = "a b i u em strong span font mark small sub sup wbr ruby rt",
    .is_xhtml = true};

struct Relation {
    std::string type;  ///< The last word of its address.
    std::string part;
};

/// By their ids. The package's own are those of "".
std::map<std::string, Relation> relations_of(const std::string& part, DocumentParts& package) {
    const Path path = part;
    const std::string list = path.parent_path() / "_rels" / (path.filename().string() + ".rels");
    std::map<std::string, Relation> relations;
    for (XmlAttributes& element : xml_elements(package.take(list), "Relationship")) {
        relations[element["Id"]] = {.type = Path(element["Type"]).filename(),
                                    .part = DocumentParts::resolve(part, element["Target"])};
    }
    return relations;
}

std::string main_part(DocumentParts& package, std::string usual) {
    for (const auto& [id, relation] : relations_of("", package)) {
        if (relation.type == "officeDocument") return relation.part;
    }
    return usual;
}

/// A part of Word's or PowerPoint's, and then its notes.
bool append_with_notes(const std::string& part, DocumentParts& package, std::string& text) {
    if (!append_xml_text(package.take(part), open_xml, text)) return false;
    for (const auto& [id, relation] : relations_of(part, package)) {
        const auto& [type, target] = relation;
        if (type != "footnotes" && type != "endnotes" && type != "notesSlide") continue;
        const std::string notes = package.take(target);
        if (!notes.empty() && !append_xml_text(notes, open_xml, text)) return false;
    }
    return true;
}

bool append_slides(DocumentParts& package, std::string& text) {
    const std::string deck = main_part(package, "ppt/presentation.xml");
    const std::string xml = package.take(deck);
    std::map<std::string, Relation> relations = relations_of(deck, package);
    for (XmlAttributes& slide : xml_elements(xml, "sldId")) {
        // A section lists its slides again, with no link.
        if (slide.contains(":id") &&
            !append_with_notes(relations[slide[":id"]].part, package, text))
            return false;
    }
    return !xml_elements(xml, "presentation").empty();
}

bool append_chapters(DocumentParts& package, std::string& text) {
    auto books = xml_elements(package.take("META-INF/container.xml"), "rootfile");
    if (books.empty()) return false;
    const std::string& book = books.front()["full-path"];
    const std::string xml = package.take(book);
    std::map<std::string, std::string> chapters;
    for (XmlAttributes& item : xml_elements(xml, "item")) {
        if (item["media-type"].ends_with("html") || item["media-type"].ends_with("html+xml"))
            chapters[item["id"]] = DocumentParts::resolve(book, item["href"]);
    }
    for (XmlAttributes& entry : xml_elements(xml, "itemref")) {
        const auto chapter = chapters.extract(entry["idref"]);
        if (chapter && !append_xml_text(package.take(chapter.mapped()), xhtml, text)) return false;
    }
    return !xml.empty();
}

}  // namespace

std::string text_of_package(std::string_view bytes, InputFormat format) {
    DocumentParts package(bytes);
    std::string text;
    const auto require = [](bool sound, const std::string& kind) {
        if (!sound) throw Error("not a sound " + kind + "; it may be damaged or locked");
    };
    if (format == InputFormat::docx) {
        require(append_with_notes(main_part(package, "word/document.xml"), package, text),
                "Word document");
    } else if (format == InputFormat::pptx) {
        require(append_slides(package, text), "PowerPoint deck");
    } else if (format == InputFormat::odt) {
        require(append_xml_text(package.take("content.xml"), open_document, text),
                "OpenDocument file");
    } else {
        require(append_chapters(package, text), "EPUB book");
    }
    return text;
}

}  // namespace lexatlas
