#include "corpora/sheets/package.hpp"

#include <fmt/format.h>
#include <libxml/parser.h>

#include <utility>

#include "core/strings.hpp"
#include "corpora/io/limits.hpp"

namespace lexatlas {
namespace {

const char* characters_of(const xmlChar* text) {
    return reinterpret_cast<const char*>(text);
}

bool move_to_part(ByteStream& archive, std::string_view part) {
    while (const std::optional<Path> member = archive.next_member()) {
        if (ascii_lower(member->string()) == ascii_lower(part)) return true;
    }
    return false;
}

/// libxml2's push parser. It is given no way to learn entities, so none is expanded or fetched.
class PushParser {
public:
    explicit PushParser(XmlVisitor& visitor) : visitor_(visitor) {
        xmlSAXHandler handler{};
        handler.initialized = XML_SAX2_MAGIC;
        handler.startElementNs = [](void* self, const xmlChar* name, const xmlChar*, const xmlChar*,
                                    int, const xmlChar**, int count, int, const xmlChar** fields) {
            guarded(self, [&](PushParser& parser) {
                if (++parser.depth_ > most_depth) throw Error("its XML is nested too deeply");
                parser.visitor_.open(characters_of(name),
                                     XmlAttributes({fields, 5 * static_cast<std::size_t>(count)}));
            });
        };
        handler.endElementNs = [](void* self, const xmlChar* name, const xmlChar*, const xmlChar*) {
            guarded(self, [&](PushParser& parser) {
                --parser.depth_;
                parser.visitor_.close(characters_of(name));
            });
        };
        handler.characters = [](void* self, const xmlChar* text, int length) {
            guarded(self, [&](PushParser& parser) {
                parser.visitor_.characters({characters_of(text), static_cast<std::size_t>(length)});
            });
        };
        handler.internalSubset = [](void* self, const xmlChar*, const xmlChar*, const xmlChar*) {
            guarded(self, [](PushParser&) { throw Error("its XML declares a document type"); });
        };
        handler.serror = [](void*, auto) {};
        context_.reset(xmlCreatePushParserCtxt(&handler, this, nullptr, 0, nullptr));
        xmlCtxtUseOptions(context_.get(), XML_PARSE_NONET | XML_PARSE_NOENT);
    }

    /// Empty `bytes` mark the end. False if the XML is broken.
    bool feed(std::string_view bytes) {
        xmlParseChunk(context_.get(), bytes.data(), static_cast<int>(bytes.size()),
                      bytes.empty() ? 1 : 0);
        if (failure_) std::rethrow_exception(failure_);
        return context_->wellFormed != 0 && context_->disableSAX == 0;
    }

private:
    static constexpr std::size_t most_depth = 128;

    /// No exception may pass through C.
    template <class Step>
    static void guarded(void* self, const Step& step) {
        auto& parser = *static_cast<PushParser*>(self);
        try {
            if (!parser.failure_) step(parser);
        } catch (...) {
            parser.failure_ = std::current_exception();
        }
    }

    XmlVisitor& visitor_;
    std::unique_ptr<xmlParserCtxt, void (*)(xmlParserCtxt*)> context_{nullptr, xmlFreeParserCtxt};
    std::exception_ptr failure_;
    std::size_t depth_ = 0;
};

}  // namespace

// Each has five fields: its name, prefix and namespace, and where its value starts and ends.
std::string_view XmlAttributes::operator[](std::string_view name) const {
    for (std::size_t at = 0; at < fields_.size(); at += 5) {
        if (characters_of(fields_[at]) == name)
            return {characters_of(fields_[at + 3]), characters_of(fields_[at + 4])};
    }
    return {};
}

bool Package::has(std::string_view part) const {
    ByteStream archive(file_.raw());
    return move_to_part(archive, part);
}

void Package::check_size(std::size_t unpacked) const {
    if (unpacked > max_workbook_bytes)
        throw Error("it unpacks to more than " + format_bytes(max_workbook_bytes));
    if (unpacked > std::max(max_record_bytes, max_workbook_expansion * file_.bytes.size()))
        throw Error(fmt::format("it expands more than {} times", max_workbook_expansion));
}

void Package::visit(std::string_view part, XmlVisitor& visitor) {
    constexpr std::size_t piece_bytes = std::size_t{1} << 16;
    ByteStream archive(file_.raw());
    if (!move_to_part(archive, part)) throw Error(fmt::format("it lacks {}", printable(part)));
    check_size(unpacked_ + archive.member_size());
    PushParser parser(visitor);
    bool sound = true;
    for (std::string_view bytes = archive.read(); sound && !bytes.empty(); bytes = archive.read()) {
        check_size(unpacked_ += bytes.size());
        for (std::size_t at = 0; sound && at < bytes.size(); at += piece_bytes)
            sound = parser.feed(bytes.substr(at, piece_bytes));
    }
    if (!sound || !parser.feed({})) throw Error(fmt::format("{} is broken XML", printable(part)));
}

void append_to_cell(std::string_view text, std::string& cell) {
    if (cell.size() + text.size() > max_cell_bytes)
        throw Error("a cell is longer than " + format_bytes(max_cell_bytes));
    cell += text;
}

}  // namespace lexatlas
