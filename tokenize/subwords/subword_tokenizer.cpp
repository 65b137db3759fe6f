#include "tokenize/subwords/subword_tokenizer.hpp"

#include <tbb/enumerable_thread_specific.h>

#include <algorithm>
#include <variant>

#include "tokenize/subwords/added_tokens.hpp"
#include "tokenize/subwords/normaliser.hpp"
#include "tokenize/subwords/parts.hpp"
#include "tokenize/subwords/unigram.hpp"
#include "tokenize/subwords/word_cache.hpp"
#include "tokenize/subwords/word_cutter.hpp"
#include "tokenize/subwords/word_piece.hpp"

namespace lexatlas {
namespace subwords {
namespace {

using PieceModel = std::variant<WordPiece, Unigram>;

/// Old files do not name the type.
std::string model_type(const Json& model) {
    if (const Json* type = model.find("type")) return type->text();
    if (model.find("merges")) return "BPE";
    if (model.find("max_input_chars_per_word")) return "WordPiece";
    return model.find("unk_id") ? "Unigram" : "WordLevel";
}

PieceModel read_piece_model(const Json& model) {
    const std::string type = model_type(model);
    if (type == "WordPiece") return WordPiece(model);
    if (type == "Unigram") return Unigram(model);
    throw UnsupportedPart("tokenizer", type);
}

struct Marks {
    std::vector<Index> opening;
    std::vector<Index> closing;
};

Marks template_marks(const Json& part, std::size_t size) {
    Marks marks;
    std::size_t texts = 0;
    for (const Json& item : part["single"].items()) {
        if (item.find("Sequence")) {
            ++texts;
            continue;
        }
        const Json& mark = part["special_tokens"][item["SpecialToken"]["id"].text()];
        for (const Json& id : mark["ids"].items()) {
            (texts == 0 ? marks.opening : marks.closing).push_back(id_below(id, size));
        }
    }
    if (texts != 1) throw Error("the template does not hold the text once");
    return marks;
}

Marks read_marks(const Json& part, std::size_t size) {
    const std::string& type = part["type"].text();
    if (type == "TemplateProcessing") return template_marks(part, size);
    if (type != "BertProcessing" && type != "RobertaProcessing") {
        throw UnsupportedPart("post-processor", type);
    }
    const auto id_of = [&](std::string_view name) {
        const Json::Array& pair = part[name].items();
        if (pair.size() != 2) throw Error("a mark is not a text and an id");
        return id_below(pair[1], size);
    };
    return {.opening = {id_of("cls")}, .closing = {id_of("sep")}};
}

/// Appends the added tokens of `text`, and leaves what lies between them to `append_plain`.
template <class AppendPlain>
void append_around(const AddedTokens& tokens, std::string_view text, std::vector<Index>& ids,
                   std::size_t limit, const AppendPlain& append_plain) {
    while (!text.empty() && ids.size() < limit) {
        const auto [before, id, after] = tokens.cut(text);
        if (!before.empty()) append_plain(before);
        if (id != no_index) ids.push_back(id);
        text = after;
    }
}

}  // namespace
}  // namespace subwords

/// Raw tokens are cut out, the rest is normalised, normal tokens are cut out of that, and the model
/// gets the words that remain.
struct SubwordTokenizer::Parts {
    subwords::PieceModel model;
    subwords::AddedTokens raw_tokens;
    subwords::Normaliser normalise;
    subwords::AddedTokens normal_tokens;
    subwords::WordCutter cutter;
    subwords::Marks marks;
    std::size_t size;
    mutable tbb::enumerable_thread_specific<subwords::WordCache> caches;

    explicit Parts(const Json& file)
        : model(subwords::read_piece_model(file["model"])),
          normalise(subwords::member_of(file, "normalizer")),
          cutter(subwords::member_of(file, "pre_tokenizer")),
          size(std::visit([](const auto& pieces) { return pieces.size(); }, model)) {
        if (const Json* added = subwords::member_of(file, "added_tokens")) add(added->items());
        if (const Json* part = subwords::member_of(file, "post_processor")) {
            marks = subwords::read_marks(*part, size);
        }
    }

    void add(const Json::Array& tokens) {
        const std::size_t limit = size + tokens.size();
        for (const Json& token : tokens) {
            const bool is_normal = token["normalized"].flag();
            const std::string& text = token["content"].text();
            const Index id = subwords::id_below(token["id"], limit);
            size = std::max<std::size_t>(size, id + 1);
            (is_normal ? normal_tokens : raw_tokens)
                .add({.text = is_normal ? normalise(text) : text,
                      .id = id,
                      .whole_word = token["single_word"].flag(),
                      .takes_space_before = token["lstrip"].flag(),
                      .takes_space_after = token["rstrip"].flag()});
        }
    }

    void append_words(std::string_view text, std::vector<Index>& ids, std::size_t limit) const {
        subwords::WordCache& cache = caches.local();
        std::visit(
            [&](const auto& pieces) {
                cutter.for_each_word(text, [&](std::string_view word) {
                    cache.append_ids(pieces, word, ids);
                    return ids.size() < limit;
                });
            },
            model);
    }
};

SubwordTokenizer::SubwordTokenizer(const Path& file) {
    const FileBytes bytes(file);
    try {
        parts_ = std::make_shared<const Parts>(Json::parse(bytes.view()));
    } catch (const subwords::UnsupportedPart& error) {
        throw Error(fmt::format(
            "{}: {}; choose an encoder with the tokenizer of BERT (WordPiece) or XLM-R (Unigram)",
            file.string(), error.what()));
    } catch (const Error& error) {
        throw Error(fmt::format("{}: the tokenizer is damaged ({}); delete it and fetch it again",
                                file.string(), error.what()));
    }
}

void SubwordTokenizer::append_ids(std::string_view text, std::vector<Index>& ids,
                                  std::size_t most) const {
    const Parts& parts = *parts_;
    const std::size_t limit = ids.size() + std::min(most, npos - ids.size());
    subwords::append_around(parts.raw_tokens, text, ids, limit, [&](std::string_view raw) {
        subwords::append_around(
            parts.normal_tokens, parts.normalise(raw), ids, limit,
            [&](std::string_view normal) { parts.append_words(normal, ids, limit); });
    });
    if (ids.size() > limit) ids.resize(limit);
}

std::span<const Index> SubwordTokenizer::opening() const {
    return parts_->marks.opening;
}

std::span<const Index> SubwordTokenizer::closing() const {
    return parts_->marks.closing;
}

std::size_t SubwordTokenizer::size() const {
    return parts_->size;
}

}  // namespace lexatlas
