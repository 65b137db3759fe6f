#include "corpora/documents/extraction.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <libxml/HTMLparser.h>
#include <libxml/parser.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "core/strings.hpp"
#include "corpora/formats.hpp"
#include "corpora/io/byte_stream.hpp"
#include "corpora/io/limits.hpp"
#include "corpora/io/text.hpp"

namespace lexatlas {
namespace {

/// Gathers the text of a document as libxml2 parses it, with no tree and so no limit on depth.
struct TextGatherer {
    using Names = std::span<const std::string_view>;

    Names hidden;    ///< Elements whose text is not shown.
    Names selected;  ///< Elements that part words, or with `selected_part` false, that do not.
    bool selected_part;
    std::string text{};
    int hidden_depth = 0;

    static xmlSAXHandler handler() {
        [[maybe_unused]] static const bool ready = (xmlInitParser(), true);
        xmlSAXHandler sax{};
        sax.startElement = [](void* self, const xmlChar* name, const xmlChar**) {
            static_cast<TextGatherer*>(self)->cross(name, 1);
        };
        sax.endElement = [](void* self, const xmlChar* name) {
            static_cast<TextGatherer*>(self)->cross(name, -1);
        };
        sax.characters =
            sax.ignorableWhitespace = [](void* data, const xmlChar* characters, int length) {
                auto& self = *static_cast<TextGatherer*>(data);
                if (self.hidden_depth == 0)
                    self.text.append(reinterpret_cast<const char*>(characters), length);
            };
        return sax;
    }

    void cross(const xmlChar* element, int step) {
        const std::string_view name = reinterpret_cast<const char*>(element);
        if (std::ranges::count(hidden, name) > 0) hidden_depth += step;
        if ((std::ranges::count(selected, name) > 0) == selected_part) text += '\n';
    }
};

std::string text_of_docx(std::string_view bytes) {
    constexpr auto hidden =
        std::to_array<std::string_view>({"w:del", "w:instrText", "mc:Fallback", "wp:positionH",
                                         "wp:positionV", "wp14:sizeRelH", "wp14:sizeRelV"});
    constexpr auto parting = std::to_array<std::string_view>({"w:p", "w:tab", "w:br", "w:cr"});
    ByteStream zip(RawBytes::of_memory("it", bytes));
    while (const auto member = zip.is_archive() ? zip.next_member() : std::nullopt) {
        if (*member != "word/document.xml") continue;
        const std::string xml = zip.read_all(max_record_bytes);
        TextGatherer gatherer{.hidden = hidden, .selected = parting, .selected_part = true};
        xmlSAXHandler sax = TextGatherer::handler();
        // The handler knows no entities, so none is expanded or fetched.
        const std::unique_ptr<xmlParserCtxt, void (*)(xmlParserCtxt*)> parser(
            xmlCreatePushParserCtxt(&sax, &gatherer, nullptr, 0, nullptr), xmlFreeParserCtxt);
        xmlCtxtUseOptions(parser.get(), XML_PARSE_NONET | XML_PARSE_HUGE | XML_PARSE_NOERROR |
                                            XML_PARSE_NOWARNING);
        xmlParseChunk(parser.get(), xml.data(), static_cast<int>(xml.size()), 1);
        if (parser->wellFormed != 0) return std::move(gatherer.text);
        break;
    }
    throw Error("not a sound Word document");
}

Path path_of(const Descriptor& file) {
    return fmt::format("/proc/self/fd/{}", file.get());
}

/// By Poppler's pdftotext, as a child process: the input and output are files in memory.
std::string text_of_pdf(std::string_view bytes) {
    const Descriptor pdf(memfd_create("pdf", MFD_CLOEXEC));
    const Descriptor text(memfd_create("text", MFD_CLOEXEC));
    while (!bytes.empty()) {
        const ssize_t written = write(pdf.get(), std::to_address(bytes.begin()), bytes.size());
        if (written < 0) throw_system_error("a copy in memory", "write");
        bytes.remove_prefix(written);
    }
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, pdf.get(), STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, text.get(), STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    std::array<std::string, 6> words{"pdftotext", "-q", "-enc", "UTF-8", "/dev/stdin", "-"};
    std::array<char*, words.size() + 1> arguments{};
    std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
    pid_t child = 0;
    const int failure =
        posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    if (failure != 0) throw Error("reading PDF needs pdftotext, from the package poppler-utils");
    int status = 0;
    if (waitpid(child, &status, 0) != child || status != 0)
        throw Error("pdftotext cannot read it; it may be damaged or locked");
    return std::string(FileBytes(path_of(text)).view());
}

}  // namespace

std::string text_of_html(std::string_view utf8) {
    if (utf8.empty()) return {};
    constexpr auto hidden =
        std::to_array<std::string_view>({"script", "style", "template", "noscript", "svg", "nav"});
    constexpr auto inside_words = std::to_array<std::string_view>(
        {"a", "b", "i", "u", "em", "strong", "span", "font", "mark", "small", "sub", "sup", "wbr"});
    TextGatherer gatherer{.hidden = hidden, .selected = inside_words, .selected_part = false};
    const xmlSAXHandler sax = TextGatherer::handler();
    const std::unique_ptr<htmlParserCtxt, void (*)(htmlParserCtxt*)> parser(htmlNewParserCtxt(),
                                                                            htmlFreeParserCtxt);
    *parser->sax = sax;
    parser->userData = &gatherer;
    htmlCtxtReadMemory(parser.get(), std::to_address(utf8.begin()), static_cast<int>(utf8.size()),
                       nullptr, "UTF-8",
                       HTML_PARSE_RECOVER | HTML_PARSE_NOERROR | HTML_PARSE_NOWARNING |
                           HTML_PARSE_NONET | HTML_PARSE_IGNORE_ENC | XML_PARSE_HUGE);
    return std::move(gatherer.text);
}

std::optional<ExtractedText> extract_text(std::string_view bytes, InputFormat format,
                                          const std::string& encoding) {
    std::string text;
    if (format == InputFormat::pdf) {
        text = text_of_pdf(bytes);
    } else if (format == InputFormat::docx) {
        text = text_of_docx(bytes);
    } else {
        text = decode(bytes, encoding);
        if (is_binary(text)) return std::nullopt;
    }
    if (format == InputFormat::mail) text = text_of_mail(text, !encoding.empty());
    const std::size_t bad_bytes = repair_utf8(text);
    return ExtractedText{.text = format == InputFormat::html ? text_of_html(text) : std::move(text),
                         .bad_bytes = bad_bytes};
}

}  // namespace lexatlas
