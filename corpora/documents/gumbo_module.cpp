#include "corpora/documents/gumbo_module.hpp"

#include <gumbo.h>
#include <strings.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <ctime>
#include <memory_resource>
#include <span>
#include <vector>

#include "core/error.hpp"

namespace lexatlas {
namespace {

/// Gumbo's memory. It has no limits of its own, so they are kept here and thrown through it. All is
/// freed at once, without the recursion that would overflow on a deep tree.
class Arena {
public:
    GumboOptions options() {
        GumboOptions options = kGumboDefaultOptions;
        options.allocator = [](void* self, std::size_t bytes) {
            return static_cast<Arena*>(self)->allocate(bytes);
        };
        options.deallocator = [](void* self, void* block) {
            if (block) static_cast<Arena*>(self)->free(block);
        };
        options.userdata = this;
        options.max_errors = 0;
        return options;
    }

private:
    static constexpr std::size_t most_bytes = std::size_t{512} << 20;

    static double thread_seconds() {
        timespec time{};
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
        return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
    }

    /// A block follows its size.
    void* allocate(std::size_t bytes) {
        bytes = std::max<std::size_t>(bytes + sizeof bytes, 32);
        held_ += bytes;
        if (held_ > most_bytes) throw Error("the page takes more than 512 MiB to parse");
        // Each tag looks through all that are open, so deep nesting takes much time for little
        // work.
        allowed_seconds_ += 5e-8 * static_cast<double>(bytes);
        if (++blocks_ % 4096 == 0 && thread_seconds() > allowed_seconds_)
            throw Error("the page's elements are nested too deep to parse");
        auto* const size = static_cast<std::size_t*>(pool_.allocate(bytes, alignof(std::size_t)));
        *size = bytes;
        return size + 1;
    }

    void free(void* block) {
        auto* const size = static_cast<std::size_t*>(block) - 1;
        held_ -= *size;
        pool_.deallocate(size, *size, alignof(std::size_t));
    }

    std::pmr::unsynchronized_pool_resource pool_;
    std::size_t held_ = 0;
    std::size_t blocks_ = 0;
    double allowed_seconds_ = thread_seconds() + 3;
};

bool is_hidden(const GumboElement& element) {
    constexpr std::array hidden{GUMBO_TAG_SCRIPT,   GUMBO_TAG_STYLE,  GUMBO_TAG_SVG,
                                GUMBO_TAG_NOSCRIPT, GUMBO_TAG_IFRAME, GUMBO_TAG_RT};
    // A menu that is never closed holds the rest of the page.
    const GumboStringPiece end = element.original_end_tag;
    if (element.tag == GUMBO_TAG_NAV)
        return end.length > 5 && strncasecmp(end.data, "</nav", 5) == 0;
    return std::ranges::count(hidden, element.tag) > 0;
}

bool parts_words(const GumboElement& element) {
    constexpr std::array inside_words{
        GUMBO_TAG_A,     GUMBO_TAG_B,      GUMBO_TAG_I,    GUMBO_TAG_U,    GUMBO_TAG_EM,
        GUMBO_TAG_SPAN,  GUMBO_TAG_STRONG, GUMBO_TAG_FONT, GUMBO_TAG_MARK, GUMBO_TAG_SUB,
        GUMBO_TAG_SMALL, GUMBO_TAG_SUP,    GUMBO_TAG_WBR,  GUMBO_TAG_RUBY};
    return std::ranges::count(inside_words, element.tag) == 0;
}

/// The name after `key` in a declaration, such as "text/html; charset=koi8-r". May be empty.
std::string value_after(std::string text, std::string_view key) {
    for (char& c : text) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
    const std::size_t at = text.find(key);
    if (at == std::string::npos) return {};
    text.erase(0, text.find_first_not_of("= '\"", at + key.size()));
    return text.substr(0, text.find_first_of("; '\""));
}

std::string charset_of(const GumboNode& node) {
    // To HTML, XHTML's first line is a comment.
    if (node.type == GUMBO_NODE_COMMENT && std::string_view(node.v.text.text).starts_with("?xml"))
        return value_after(node.v.text.text, "encoding");
    if (node.type != GUMBO_NODE_ELEMENT || node.v.element.tag != GUMBO_TAG_META) return {};
    const GumboVector* attributes = &node.v.element.attributes;
    if (const GumboAttribute* charset = gumbo_get_attribute(attributes, "charset"))
        return charset->value;
    const GumboAttribute* content = gumbo_get_attribute(attributes, "content");
    return content && gumbo_get_attribute(attributes, "http-equiv")
               ? value_after(content->value, "charset")
               : "";
}

void gather(const GumboNode& document, Page& page) {
    std::vector<const GumboNode*> waiting;  // Null stands for an element's end.
    const auto add = [&](const GumboVector& children) {
        for (std::size_t i = children.length; i-- > 0;)
            waiting.push_back(static_cast<const GumboNode*>(children.data[i]));
    };
    for (add(document.v.document.children); !waiting.empty();) {
        const GumboNode* node = waiting.back();
        waiting.pop_back();
        if (!node) {
            page.text += '\n';
            continue;
        }
        if (page.charset.empty()) page.charset = charset_of(*node);
        if (node->type == GUMBO_NODE_ELEMENT && !is_hidden(node->v.element)) {
            if (parts_words(node->v.element)) {
                page.text += '\n';
                waiting.push_back(nullptr);
            }
            add(node->v.element.children);
        } else if (node->type == GUMBO_NODE_TEXT || node->type == GUMBO_NODE_WHITESPACE) {
            page.text += node->v.text.text;
        } else if (node->type == GUMBO_NODE_ELEMENT && node->v.element.tag != GUMBO_TAG_RT) {
            page.text += '\n';
        }
    }
}

}  // namespace
}  // namespace lexatlas

/// Some tangled pages fail Gumbo's assertions, which would end the process. The linker sends them
/// here.
// NOLINTNEXTLINE(*-reserved-identifier,readability-identifier-naming): the linker's name.
extern "C" [[noreturn]] void __wrap___assert_fail() {
    throw lexatlas::Error("the page's tags are too tangled to parse");
}

extern "C" [[gnu::visibility("default")]] lexatlas::ParsePage lexatlas_parse_page;

void lexatlas_parse_page(std::string_view html, lexatlas::Page& page) {
    lexatlas::Arena arena;
    const GumboOptions options = arena.options();
    lexatlas::gather(
        *gumbo_parse_with_options(&options, std::to_address(html.begin()), html.size())->document,
        page);
}
