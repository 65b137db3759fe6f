#include "corpora/documents/xml.hpp"

#include <libxml/HTMLparser.h>
#include <libxml/parser.h>
#include <libxml/parserInternals.h>

#include <algorithm>
#include <exception>
#include <functional>
#include <memory>

#include "core/error.hpp"
#include "core/strings.hpp"

namespace lexatlas {
namespace {

std::string_view view_of(const xmlChar* text) {
    return text ? reinterpret_cast<const char*>(text) : "";
}

std::string_view local_name(const xmlChar* name) {
    return view_of(name).substr(view_of(name).find(':') + 1);
}

struct XmlWalk {
    /// `step` is 1 at an element's start, which may have attributes, and -1 at its end.
    std::function<void(std::string_view name, int step, const xmlChar** attributes)> cross{};
    std::function<void(std::string_view)> read = [](std::string_view) {};
    bool is_xhtml = false;

    xmlParserCtxt* parser = nullptr;
    int depth = 0;
    std::exception_ptr failure{};
    xmlEntity entity{};  // NOLINT(*-enum-default-initialization): `html_entity` sets them.
    std::string entity_text{};

    /// Whether the XML was sound.
    bool run(std::string_view xml) {
        [[maybe_unused]] static const bool ready = (xmlInitParser(), true);
        xmlSAXHandler sax = handler();
        const std::unique_ptr<xmlParserCtxt, void (*)(xmlParserCtxt*)> owner(
            xmlCreatePushParserCtxt(&sax, this, nullptr, 0, nullptr), [](xmlParserCtxt* done) {
                xmlFreeDoc(done->myDoc);  // It holds the entities that were declared.
                xmlFreeParserCtxt(done);
            });
        parser = owner.get();
        xmlCtxtUseOptions(
            parser, XML_PARSE_NONET | XML_PARSE_HUGE | XML_PARSE_NOERROR | XML_PARSE_NOWARNING);
        constexpr std::size_t piece = std::size_t{1} << 20;
        for (std::size_t at = 0; at < xml.size() && parser->wellFormed != 0 && !failure;
             at += piece) {
            const std::size_t size = std::min(piece, xml.size() - at);
            xmlParseChunk(parser, &xml[at], static_cast<int>(size),
                          at + size == xml.size() ? 1 : 0);
        }
        if (failure) std::rethrow_exception(failure);
        return !xml.empty() && parser->wellFormed != 0;
    }

    /// No exception may pass through libxml2.
    static void guarded(void* data, const auto& step) {
        auto& self = *static_cast<XmlWalk*>(data);
        try {
            step(self);
        } catch (...) {
            self.failure = std::current_exception();
            xmlStopParser(self.parser);
        }
    }

    /// As one of XML's own, which libxml2 hands on as text.
    xmlEntity* html_entity(const xmlChar* name) {
        const htmlEntityDesc* known = is_xhtml ? htmlEntityLookup(name) : nullptr;
        if (!known) return nullptr;
        entity_text.assign(4, 0);
        entity.type = XML_ENTITY_DECL;
        entity.etype = XML_INTERNAL_PREDEFINED_ENTITY;
        entity.name = name;
        entity.content = reinterpret_cast<xmlChar*>(entity_text.data());
        xmlCopyCharMultiByte(entity.content, static_cast<int>(known->value));
        return &entity;
    }

    static xmlSAXHandler handler() {
        xmlSAXHandler sax{};
        sax.startElement = [](void* data, const xmlChar* name, const xmlChar** attributes) {
            guarded(data, [&](XmlWalk& self) {
                if (++self.depth > 1000) throw Error("its XML is nested more than 1,000 deep");
                self.cross(local_name(name), 1, attributes);
            });
        };
        sax.endElement = [](void* data, const xmlChar* name) {
            guarded(data, [&](XmlWalk& self) {
                --self.depth;
                self.cross(local_name(name), -1, nullptr);
            });
        };
        sax.characters = sax.ignorableWhitespace = [](void* data, const xmlChar* text, int size) {
            guarded(data, [&](XmlWalk& self) {
                self.read({reinterpret_cast<const char*>(text), static_cast<std::size_t>(size)});
            });
        };
        sax.getEntity = [](void* data, const xmlChar* name) {
            return static_cast<XmlWalk*>(data)->html_entity(name);
        };
        return sax;
    }
};

}  // namespace

bool append_xml_text(std::string_view xml, const XmlLayout& layout, std::string& text) {
    const auto among = [](std::string_view names) {
        return [list = split(names, ' ')](std::string_view name) {
            return std::ranges::find(list, name) != list.end();
        };
    };
    const auto is_shown = among(layout.shown);
    const auto is_hidden = among(layout.hidden);
    const auto is_parting = among(layout.parting);
    const auto is_inside_words = among(layout.inside_words);
    int shown_depth = 0;
    int hidden_depth = 0;
    const auto cross = [&](std::string_view name, int step, const xmlChar**) {
        if (is_shown(name)) shown_depth += step;
        if (is_hidden(name)) hidden_depth += step;
        const bool parts = layout.parting.empty() ? !is_inside_words(name) : is_parting(name);
        if (!parts || hidden_depth > 0) return;
        // A tab or a run of spaces is an element too, but ends no line.
        text += name == "s" || name == "tab" ? ' ' : '\n';
    };
    const auto read = [&](std::string_view characters) {
        if (shown_depth > 0 && hidden_depth == 0) text += characters;
    };
    return XmlWalk{.cross = cross, .read = read, .is_xhtml = layout.is_xhtml}.run(xml);
}

std::vector<XmlAttributes> xml_elements(std::string_view xml, std::string_view name) {
    constexpr std::size_t most_elements = 100'000;
    std::vector<XmlAttributes> elements;
    const auto cross = [&](std::string_view element, int step, const xmlChar** attributes) {
        if (step < 0 || element != name) return;
        if (elements.size() == most_elements) throw Error("it lists more than 100,000 parts");
        XmlAttributes& found = elements.emplace_back();
        for (; attributes && attributes[0]; attributes += 2) {
            const std::string_view key = view_of(attributes[0]);
            const std::size_t colon = key.find(':');
            found.emplace(key.substr(colon == npos ? 0 : colon), view_of(attributes[1]));
        }
    };
    XmlWalk{.cross = cross}.run(xml);
    return elements;
}

}  // namespace lexatlas
