#include "corpora/documents/foreign.hpp"

#include <algorithm>
#include <array>

#include "core/strings.hpp"
#include "corpora/io/byte_stream.hpp"

namespace lexatlas {

void refuse_foreign_document(const Path& path) {
    struct Foreign {
        std::string_view extensions;
        const char* name;
        const char* remedy;
    };
    constexpr const char* to_word = "convert it: libreoffice --headless --convert-to docx FILE";
    constexpr const char* to_table = "export the references as CSV, as Zotero and JabRef do";
    // NOLINTBEGIN(modernize-use-designated-initializers): a table.
    constexpr auto formats = std::to_array<Foreign>({
        {".rtf", "Rich Text (RTF)", to_word},
        {".doc .dot", "the format of Word 97 (.doc)", to_word},
        {".pages", "the format of Pages", to_word},
        {".ppt .pps", "the format of PowerPoint 97 (.ppt)",
         "convert it: libreoffice --headless --convert-to pptx FILE"},
        {".mobi .azw .azw3", "Kindle's format", "convert it: ebook-convert FILE book.epub"},
        {".msg", "Outlook's format (.msg)", "convert it: msgconvert FILE"},
        {".pst .ost", "Outlook's mailbox (.pst)", "convert it: readpst FILE"},
        {".ris", "RIS", to_table},
        {".nbib", "PubMed's format (.nbib)", to_table},
        {".enw", "EndNote's format (.enw)", to_table},
        {".bib", "BibTeX", to_table},
        {".xml .rss .atom", "XML",
         "convert its records to CSV, as pandas.read_xml(FILE).to_csv(OUT) does, or read it as one "
         "document with --format html"},
    });
    // NOLINTEND(modernize-use-designated-initializers)
    const std::string extension = content_extension(path);
    for (const auto& [extensions, name, remedy] : formats) {
        if (std::ranges::count(split(extensions, ' '), extension) > 0)
            throw FileError(path, std::string(name) + " is not read", remedy);
    }
}

}  // namespace lexatlas
