#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include "core/error.hpp"
#include "core/parallel.hpp"
#include "core/random.hpp"
#include "tests/support/workspace.hpp"
#include "tokenize/subwords/subword_tokenizer.hpp"

namespace lexatlas::test {
namespace {

using namespace std::string_literals;
using testing::AllOf;
using testing::HasSubstr;

/// The parts of a tokenizer.json, each in JSON.
struct Recipe {
    std::vector<std::string> tokens;
    std::string model{};
    std::string normalizer = "null";
    std::string pre_tokenizer = "null";
    std::string post_processor = "null";
    std::vector<std::string> added{};

    void add(const std::string& text, std::string_view flag = "") {
        Json::Object token{{"id", tokens.size()}, {"content", text}};
        for (const char* name : {"single_word", "lstrip", "rstrip", "normalized"}) {
            token.emplace_back(name, flag == name);
        }
        tokens.push_back(text);
        added.push_back(Json(token).dump());
    }

    [[nodiscard]] std::string json() const {
        return fmt::format(R"({{"model": {}, "normalizer": {}, "pre_tokenizer": {},
                               "post_processor": {}, "added_tokens": [{}]}})",
                           model, normalizer, pre_tokenizer, post_processor, fmt::join(added, ","));
    }

    [[nodiscard]] SubwordTokenizer load() const {
        return SubwordTokenizer(Workspace().write("tokenizer.json", json()));
    }

    [[nodiscard]] std::string cut(std::string_view text) const {
        std::vector<Index> ids;
        load().append_ids(text, ids);
        std::string pieces;
        for (const Index id : ids) pieces += (pieces.empty() ? "" : "|") + tokens.at(id);
        return pieces;
    }

    [[nodiscard]] std::string refusal() const {
        try {
            std::ignore = load();
        } catch (const Error& error) {
            return error.what();
        }
        return "accepted";
    }
};

Recipe word_pieces(std::string_view tokens) {
    Recipe recipe{.tokens = {"?"},
                  .normalizer = R"({"type": "BertNormalizer", "strip_accents": null})",
                  .pre_tokenizer = R"({"type": "BertPreTokenizer"})"};
    for (const std::string_view token : split(tokens, ' ')) recipe.tokens.emplace_back(token);
    Json::Object vocabulary;
    for (const std::string& token : recipe.tokens)
        vocabulary.emplace_back(token, vocabulary.size());
    recipe.model = fmt::format(R"({{"type": "WordPiece", "unk_token": "?", "vocab": {},
        "continuing_subword_prefix": "##", "max_input_chars_per_word": 30}})",
                               Json(vocabulary).dump());
    return recipe;
}

Recipe unigrams(const std::vector<std::pair<std::string, double>>& pieces) {
    Recipe recipe{.tokens = {"?"}, .pre_tokenizer = R"({"type": "Sequence", "pretokenizers": [
                      {"type": "WhitespaceSplit"}, {"type": "Metaspace", "replacement": "▁"}]})"};
    Json::Array vocabulary(1, Json::Array{"?", 0});
    for (const auto& [text, score] : pieces) {
        recipe.tokens.push_back(text);
        vocabulary.emplace_back(Json::Array{text, score});
    }
    recipe.model = fmt::format(R"({{"unk_id": 0, "vocab": {}}})", Json(vocabulary).dump());
    return recipe;
}

std::string to_base64(std::string_view bytes) {
    constexpr std::string_view digits =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    std::string text;
    for (std::size_t bit = 0; bit < 8 * bytes.size(); bit += 6) {
        const std::uint8_t high = bytes[bit / 8];
        const std::uint8_t low = bit / 8 + 1 < bytes.size() ? bytes[bit / 8 + 1] : 0;
        text += digits[(high << 8 | low) >> (10 - bit % 8) & 63];
    }
    text.resize(round_up(text.size(), 4), '=');
    return text;
}

/// A double-array trie in which each node has a block of 256 units to itself.
std::string character_map(const std::vector<std::pair<std::string, std::string>>& rules) {
    std::vector<std::uint32_t> units(512);
    units[0] = 256 << 10;
    std::string replacements;
    for (const auto& [from, to] : rules) {
        std::size_t node = 0;
        for (const std::uint8_t byte : from) {
            node ^= units[node] >> 10 ^ byte;
            if (units[node] != 0) continue;
            units[node] = (node ^ units.size()) << 10 | byte;
            units.resize(units.size() + 256);
        }
        units[node] |= 0x100;
        units[node ^ units[node] >> 10] = 1U << 31 | replacements.size();
        replacements += to + '\0';
    }
    units.insert(units.begin(), 4 * units.size());
    return std::string(reinterpret_cast<const char*>(units.data()), 4 * units.size()) +
           replacements;
}

std::string precompiled(std::string_view map) {
    return fmt::format(R"({{"type": "Precompiled", "precompiled_charsmap": "{}"}})",
                       to_base64(map));
}

TEST(WordPiece, TakesTheLongestPieceEachTime) {
    const Recipe recipe = word_pieces("un una ##a ##ble ##able ##b able é ##é");
    EXPECT_EQ(recipe.cut("unable able unab unable"), "una|##ble|able|una|##b|una|##ble");
    EXPECT_EQ(recipe.cut("able unablex ble able"), "able|?|?|able");
    EXPECT_EQ(recipe.cut(" \n "), "");
}

TEST(WordPiece, AWordOfTooManyCharactersIsUnknown) {
    const Recipe recipe = word_pieces("я ##я");
    std::string word;
    for (int i = 0; i < 30; ++i) word += "я";
    EXPECT_THAT(recipe.cut(word), HasSubstr("я|##я"));
    EXPECT_EQ(recipe.cut(word + "я"), "?");
}

TEST(WordPiece, NormalisesAsBertDoes) {
    Recipe recipe = word_pieces("cafe café Café ab a b 你 好 οδοσ i\u0307 $ — a€b ᄒ ##ᅡ");
    EXPECT_EQ(recipe.cut("CAFÉ Cafe\u0301 ΟΔΟΣ 하"), "cafe|cafe|οδοσ|ᄒ|##ᅡ");
    EXPECT_EQ(recipe.cut("a\0b a\u200Bb a\uFFFDb a\fb"s), "ab|ab|ab|ab");
    EXPECT_EQ(recipe.cut("a\u00A0b\ta\u3000b"), "a|b|a|b");
    EXPECT_EQ(recipe.cut("a你好b"), "a|你|好|b");
    EXPECT_EQ(recipe.cut("a$$b—a a€b"), "a|$|$|b|—|a|a€b");
    EXPECT_EQ(recipe.cut("a\u2E43b"), "?") << "punctuation only since Unicode 9";

    recipe.normalizer = R"({"type": "BertNormalizer", "lowercase": false})";
    EXPECT_EQ(recipe.cut("Café café"), "Café|café");
    recipe.normalizer = R"({"type": "BertNormalizer", "strip_accents": false})";
    EXPECT_EQ(recipe.cut("Café İ"), "café|i\u0307");
    recipe.normalizer = R"({"type": "Sequence", "normalizers": [
        {"type": "NFKD"}, {"type": "Lowercase"}, {"type": "StripAccents"}]})";
    EXPECT_EQ(recipe.cut("ＣAFÉ"), "cafe");
}

TEST(Unigram, TakesTheHighestSumOfScores) {
    const Recipe recipe = unigrams(
        {{"▁", -1}, {"▁a", -2}, {"▁ab", -3}, {"bc", -2}, {"c", -4}, {"x", -3}, {"xx", -4}});
    EXPECT_EQ(recipe.cut("abc  ab\n▁a"), "▁a|bc|▁ab|▁a");
    EXPECT_EQ(recipe.cut("xxx"), "▁|x|xx") << "of equal sums, the longest last piece";
    EXPECT_EQ(recipe.cut("a你好c 你 好"), "▁a|?|c|▁|?|▁|?");
    EXPECT_EQ(recipe.cut(std::string(100, 'z') + "bc"), "▁|?|bc");
}

TEST(Unigram, MarksSpacesAsTheFileSays) {
    Recipe recipe = unigrams({{"▁", -1}, {"a", -2}, {"▁a", -2}, {"a▁a", -1}});
    recipe.pre_tokenizer = R"({"type": "Metaspace", "replacement": "▁"})";
    EXPECT_EQ(recipe.cut(" a   a "), "▁a|▁|▁|▁a|▁");
    recipe.normalizer = R"({"type": "Sequence", "normalizers": [
        {"type": "Strip", "strip_left": false, "strip_right": true},
        {"type": "Replace", "pattern": {"String": "b"}, "content": "a"},
        {"type": "Replace", "pattern": {"Regex": " {2,}"}, "content": "▁"}]})";
    EXPECT_EQ(recipe.cut(" a   b "), "▁a|▁a");
    recipe.pre_tokenizer =
        R"({"type": "Metaspace", "replacement": "▁", "prepend_scheme": "never", "split": false})";
    EXPECT_EQ(recipe.cut("a a"), "a▁a");
}

TEST(Unigram, MapsShortGraphemesWholeAndOthersByCharacter) {
    Recipe recipe = unigrams(
        {{"▁", -1}, {"e", -1}, {"é", -1}, {"f", -1}, {"i", -1}, {"\u0301", -1}, {"\u0302", -1}});
    recipe.normalizer =
        precompiled(character_map({{"e\u0301", "é"}, {"ﬁ", "fi"}, {"\x01", ""}, {"_", " "}}));
    EXPECT_EQ(recipe.cut("fe\u0301ﬁ\x01i_e"), "▁|f|é|f|i|i|▁|e");
    EXPECT_EQ(recipe.cut("e\u0301\u0302"), "▁|é");
    EXPECT_EQ(recipe.cut("ﬁ\u0301\u0302"), "▁|f|i|\u0301|\u0302");
    EXPECT_EQ(recipe.cut("\x01\u0301"), "▁|\u0301");
}

TEST(Subwords, FindsAddedTokensBeforeWords) {
    Recipe recipe = word_pieces("a b ab < > m x ##x");
    recipe.add("<M>");
    recipe.add("<M>>");
    recipe.add("<N>", "normalized");
    recipe.add("xx", "single_word");
    EXPECT_EQ(recipe.cut("a<M>b<M>><m>"), "a|<M>|b|<M>>|<|m|>");
    EXPECT_EQ(recipe.cut("<n><N>"), "<N>|<N>");
    EXPECT_EQ(recipe.cut("xx xxx"), "xx|x|##x|##x");
    EXPECT_EQ(recipe.load().size(), recipe.tokens.size());

    recipe = unigrams({{"▁", -1}, {"▁a", -1}});
    recipe.pre_tokenizer = R"({"type": "Metaspace", "replacement": "▁"})";
    recipe.add("<l>", "lstrip");
    recipe.add("<r>", "rstrip");
    EXPECT_EQ(recipe.cut("a\u3000 <l>  a <r>  a"), "▁a|<l>|▁|▁a|▁|<r>|▁a");
}

TEST(Subwords, KnowsTheMarksAroundAText) {
    Recipe recipe = word_pieces("a b c");
    EXPECT_TRUE(recipe.load().opening().empty());
    for (
        const std::string_view part :
        {R"({"type": "BertProcessing", "cls": ["a", 1], "sep": ["c", 3]})",
         R"({"type": "RobertaProcessing", "cls": ["a", 1], "sep": ["c", 3]})",
         R"({"type": "TemplateProcessing", "special_tokens": {"a": {"ids": [1]}, "c": {"ids": [3]}},
                 "single": [{"SpecialToken": {"id": "a"}}, {"Sequence": {"id": "A"}},
                            {"SpecialToken": {"id": "c"}}]})"}) {
        recipe.post_processor = part;
        const SubwordTokenizer tokenizer = recipe.load();
        ASSERT_EQ(tokenizer.opening().size(), 1);
        ASSERT_EQ(tokenizer.closing().size(), 1);
        EXPECT_EQ(tokenizer.opening()[0], 1);
        EXPECT_EQ(tokenizer.closing()[0], 3);
    }
}

TEST(Subwords, AppendsNoMoreThanIsAsked) {
    Recipe recipe = word_pieces("a ##a");
    recipe.add("<M>");
    const SubwordTokenizer tokenizer = recipe.load();
    const std::vector<Index> all{9, 1, 2, 2, 3, 1, 3, 1};
    for (std::size_t most = 0; most < 10; ++most) {
        std::vector<Index> ids{9};
        tokenizer.append_ids("aaa<M>a <M> a", ids, most);
        EXPECT_THAT(ids, testing::ElementsAreArray(all.data(), std::min(most + 1, all.size())));
    }
}

TEST(Subwords, NeverTakesOneWordForAnother) {
    const SubwordTokenizer tokenizer = word_pieces("x ##aaa ##aab ##a ##b").load();
    const std::vector<std::string> pieces{"?", "x", "aaa", "aab", "a", "b"};
    parallel_for(100'000, [&](std::size_t i) {
        Random random(i);
        std::string word = 'x' + std::string(random.below(29), 'a');
        for (int n = 0; n < 3 && word.size() > 1; ++n)
            word[1 + random.below(word.size() - 1)] = 'b';
        std::vector<Index> ids;
        tokenizer.append_ids(word, ids);
        std::string spelt;
        for (const Index id : ids) spelt += pieces[id];
        ASSERT_EQ(spelt, word);
    });
}

TEST(Subwords, NamesWhatIsNotSupported) {
    const auto refusal = [](std::string Recipe::* part, const char* json) {
        Recipe recipe = word_pieces("a");
        recipe.*part = json;
        return recipe.refusal();
    };
    EXPECT_THAT(refusal(&Recipe::model, R"({"vocab": {}, "merges": []})"),
                AllOf(HasSubstr("tokenizer.json: the tokenizer \"BPE\" is not supported"),
                      HasSubstr("; choose")));
    EXPECT_THAT(refusal(&Recipe::model, R"({"type": "Unigram", "byte_fallback": true})"),
                HasSubstr("\"byte_fallback\" is not supported"));
    EXPECT_THAT(refusal(&Recipe::normalizer, R"({"type": "Nmt"})"), HasSubstr("\"Nmt\" is not"));
    EXPECT_THAT(refusal(&Recipe::normalizer, R"({"type": "Replace", "pattern": {"Regex": "a+"}})"),
                HasSubstr("\"a+\" is not"));
    EXPECT_THAT(refusal(&Recipe::pre_tokenizer, R"({"type": "Digits"})"), HasSubstr("\"Digits\""));
    EXPECT_THAT(refusal(&Recipe::post_processor, R"({"type": "ByteLevel"})"),
                HasSubstr("\"ByteLevel\""));

    for (const char* model : {"{", R"({"unk_id": 1, "vocab": [["a", 0]]})",
                              R"({"unk_id": 0, "vocab": [["a"]]})", R"({"unk_id": 0, "vocab": []})",
                              R"({"unk_token": "?", "continuing_subword_prefix": "",
                                  "max_input_chars_per_word": 9, "vocab": {"?": 4294967295}})"}) {
        EXPECT_THAT(refusal(&Recipe::model, model), HasSubstr("is damaged")) << model;
    }
    EXPECT_THAT(refusal(&Recipe::post_processor,
                        R"({"type": "BertProcessing", "cls": ["a", 1], "sep": ["b", 2]})"),
                HasSubstr("the id 2 is out of range"));
}

TEST(Subwords, ADamagedCharacterMapIsRefusedOrHarmless) {
    Recipe recipe = unigrams({{"▁", -1}, {"é", -1}});
    const std::string map = character_map({{"e\u0301", "é"}});
    for (const std::size_t size : {std::size_t{0}, std::size_t{100}, map.size() - 3}) {
        recipe.normalizer = precompiled(map.substr(0, size));
        EXPECT_THAT(recipe.refusal(), HasSubstr("the character map"));
    }
    Random random(1);
    for (std::size_t at = 0; at < map.size(); ++at) {
        if (map[at] == 0) continue;
        for (int trial = 0; trial < 8; ++trial) {
            std::string damaged = map;
            damaged[at] = static_cast<char>(random.below(256));
            recipe.normalizer = precompiled(damaged);
            if (recipe.refusal() != "accepted") continue;
            EXPECT_NO_THROW(std::ignore = recipe.cut("e\u0301 e"));
        }
    }
}

}  // namespace
}  // namespace lexatlas::test
