#include "tokenize/tokenizer.hpp"

#include <fmt/format.h>

#include "core/random.hpp"
#include "tests/support/devices.hpp"
#include "tokenize/words/languages.hpp"
#include "tokenize/words/stop_words.hpp"

namespace lexatlas::test {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;

std::string joined(const StringList& list) {
    std::string text;
    for (std::size_t i = 0; i < list.size(); ++i)
        text += fmt::format("{}{}", i > 0 ? "|" : "", list[i]);
    return text;
}

std::string words(std::string_view text) {
    return joined(Tokenizer().words(text));
}

TEST(Tokenizer, FindsWordsInEveryScript) {
    EXPECT_EQ(words("भारत की राजधानी"), "भारत|की|राजधानी");
    EXPECT_EQ(words("我们喜欢音乐"), "我们|喜欢|音乐");
    EXPECT_EQ(words("東京に行きます"), "東京|に|行き|ます");
    EXPECT_EQ(words("ฉันรักภาษาไทย"), "ฉัน|รัก|ภาษา|ไทย");
    EXPECT_EQ(words("plan B, vitamin c; 3.14 and 1,000 abc123"),
              "plan|b|vitamin|c|3.14|and|1,000|abc123");
}

TEST(Tokenizer, FoldsEachSpellingToOneTerm) {
    EXPECT_EQ(words("año an\u0303o STRASSE Straße ＧＰＵ gpu"), "año|año|strasse|strasse|gpu|gpu");
    EXPECT_EQ(words("Brand™ don't don’t"), "brand|don't|don't");
}

TEST(Tokenizer, KeepsTheMarksOfNames) {
    EXPECT_EQ(words("C, C++, C# and F#; g++-12 (C++17) Disney+."),
              "c|c++|c#|and|f#|g++|12|c++|17|disney+");
    EXPECT_EQ(words("a+b x+=1 issue#12 page#top a#b 1++ wow+++ é#"),
              "a|b|x|1|issue|12|page|top|a|b|1|wow|é");
    EXPECT_EQ(words("会写C++和C#的人"), "会|写|c++|和|c#|的|人");
    EXPECT_EQ(words("1 " + std::string(200, 'a') + "++"), "1");
}

TEST(Tokenizer, EmojiAreWordsInAnySkinTone) {
    EXPECT_EQ(words("fine😍😍 👍🏽👍 ❤️ ❤ 🇫🇷🇩🇪 © → ™"), "fine|😍|😍|👍|👍|❤|❤|🇫🇷|🇩🇪");
    EXPECT_EQ(words("👩‍💻"), "👩💻");
}

TEST(Tokenizer, PartsAnElidedWordFromTheNext) {
    EXPECT_EQ(words("L'avion d’été qu'il jusqu’à «l'œuf» dell'albergo"),
              "l'|avion|d'|été|qu'|il|jusqu'|à|l'|œuf|dell'|albergo");
    EXPECT_EQ(words("O'Brien's aujourd'hui y'all c'mon Dell's Gönül'e l'"),
              "o'brien's|aujourd'hui|y'all|c'mon|dell's|gönül'e|l");
}

TEST(Tokenizer, DropsOptionalVowelMarks) {
    EXPECT_EQ(words("الكِتَابُ الكـــتاب ـــ إِلَى שָׁלוֹם"), "الكتاب|الكتاب|إلى|שלום");
}

TEST(Tokenizer, TurkishHasTwoLettersI) {
    EXPECT_EQ(words("İade KAPI"), "iade|kapi");
    Tokenizer turkish({.rules = {.turkish = true}});
    const std::string text = "İade İADE I\u0307ade KAPI Işık";
    EXPECT_EQ(joined(turkish.words(text)), "iade|iade|iade|kapı|ışık");
    Spellings spellings;
    EXPECT_EQ(joined(turkish.words(text, spellings)), "iade|iade|iade|kapı|ışık");
    EXPECT_EQ(spellings.words[3], "KAPI");
}

TEST(Tokenizer, SpellsWordsWithTheirEndings) {
    for (const auto& [text, spelled] :
         {std::pair("In C++, d'Or", "In|C++|d'|Or"), std::pair("Él C++, d’Or", "Él|C++|d’|Or")}) {
        Spellings spellings;
        Tokenizer().words(text, spellings);
        EXPECT_EQ(joined(spellings.words), spelled);
        EXPECT_EQ(joined(spellings.gaps), "| |, |");
    }
}

TEST(Tokenizer, TheFirstRulesStayAsTheyWere) {
    EXPECT_EQ(joined(Tokenizer({.rules = {.edition = 1}}).words("C++ 😍 l’avion İade فِي")),
              "c|l'avion|i\u0307ade|فِي");
}

TEST(Tokenizer, StoredStemsGoBeforeTheStemmer) {
    const auto stems = std::make_shared<StringList>();
    for (const char* pair : {"run ran", "running sprint"}) stems->push_back(pair);
    EXPECT_EQ(joined(Tokenizer({.stemmer = "en", .stems = stems}).terms("running run runs ru")),
              "sprint|ran|run|ru");
}

TEST(Tokenizer, OddSpacesSeparate) {
    EXPECT_EQ(words("a\u00A0b\u200Bc\td\u2028e\0f\u202Fg é@x:y"s), "a|b|c|d|e|f|g|é|x|y");
}

TEST(Tokenizer, DropsOnlyWordsPastTheLimit) {
    const std::string longest(Segmenter::max_word_bytes, 'a');
    EXPECT_EQ(words(longest + " " + longest + "a " + std::string(1'000'000, 'b') + " end"),
              longest + "|end");
}

TEST(Tokenizer, DecodesOrDropsMarkup) {
    EXPECT_EQ(words("<p class=\"x\">caf&eacute;<br/>caf&#xE9;</p> &lt;b&gt;bold&lt;/b&gt; "
                    "&amp;lt;i&amp;gt;"),
              "café|café|bold");
    EXPECT_EQ(
        words(
            "<!DOCTYPE html><style>p {top: 0}</style>a<!-- no -->b&lt;script&gt;c&lt;/script&gt;"),
        "a|b|c");
    EXPECT_EQ(words("if a<b and c=d then x>y"), "if|a|b|and|c|d|then|x|y");
    EXPECT_EQ(words("don #39;t  quot;go quot; AT&amp;T"), "don't|go|at|t");
    EXPECT_EQ(words("\x1B[1;32mgreen\x1B[0m"), "green");
    EXPECT_EQ(words("see https://example.org/a?b=c, (www.example.org/x) now"), "see|now");
    EXPECT_EQ(words("key iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJk9Pz8x== end"), "key|end");
}

TEST(Tokenizer, KeepsWhatOnlyLooksLikeMarkup) {
    EXPECT_EQ(words("vector<int> a < b and c > d <me@host>"), "vector|int|a|b|and|c|d|me|host");
    EXPECT_EQ(words("see issue #12; and #123; too"), "see|issue|12|and|123|too");
    EXPECT_EQ(words("drivers/network/ethernet/intel/common/module"),
              "drivers|network|ethernet|intel|common|module");
}

TEST(Tokenizer, MakesNgrams) {
    EXPECT_EQ(joined(Tokenizer({.min_ngram = 1, .max_ngram = 2}).terms("Card not working")),
              "card|card not|not|not working|working");
    EXPECT_EQ(joined(Tokenizer({.min_ngram = 3, .max_ngram = 3}).terms("a b")), "");
}

TEST(Segmenter, FastPathEqualsIcuOnRandomText) {
    const std::vector<std::string> pieces{"l", "A",      "7",      "+",  "#",  "_",      ".", "'",
                                          ",", ";",      "\"",     " ",  "é",  "\u0301", "’", "中",
                                          "א", "\u00AD", "\u200D", "カ", "😀", "ก"};
    Random random(1);
    Segmenter segmenter;
    for (int trial = 0; trial < 100'000; ++trial) {
        std::string text;
        const std::size_t kinds = trial % 4 == 0 ? pieces.size() : 12;
        for (std::size_t left = random.below(trial % 50 == 0 ? 300 : 12); left > 0; --left) {
            text += random.below(8) == 0 ? std::string(1, static_cast<char>(random.below(128)))
                                         : pieces[random.below(kinds)];
        }
        StringList fast;
        StringList slow;
        segmenter.append_words(text, fast);
        segmenter.append_words_by_icu(text, slow);
        ASSERT_EQ(joined(fast), joined(slow)) << text;
    }
}

TEST(StopWords, ListsAreWrittenAsTheyFold) {
    ASSERT_GE(stop_lists().size(), 17);
    for (const StopList& list : stop_lists()) {
        // The dictionaries cut a word by its context, so theirs cannot be checked alone.
        if (list.code == "zh" || list.code == "ja" || list.code == "th") continue;
        // Words that elision parts are whole to the first rules, which stored maps go on with.
        const StringSet listed(stop_words_of(list.code));
        for (const std::string& word : listed.strings().items()) {
            if (word.ends_with('\'')) continue;
            EXPECT_EQ(joined(folded_words(word, {.edition = 1})), word);
            for (const std::string& piece : folded_words(word).items())
                EXPECT_NE(listed.find(piece), no_index) << word;
        }
    }
    EXPECT_EQ(StringSet(stop_words_of("en")).find("system"), no_index);
}

TEST(StopWords, EachLanguageIsFoundFromASentenceAndLeavesOnlyItsContent) {
    const std::vector<std::array<std::string, 3>> samples{
        {"fr", "Il y a dans la maison un chat qui est sur le lit et ne dort pas avec nous.",
         "maison|chat|lit|dort"},
        {"es", "El gato de la casa no está en su cama porque hay un perro con ella.",
         "gato|casa|cama|perro"},
        {"it", "Il gatto della casa non è sul letto perché ci sono anche gli uccelli con lui.",
         "gatto|casa|letto|uccelli"},
        {"pt", "O gato da casa não está na cama porque há um cão com ele e também com ela.",
         "gato|casa|cama|cão"},
        {"nl", "De kat van het huis is niet op zijn bed omdat er ook een hond bij hem was.",
         "kat|huis|bed|hond"},
        {"sv", "Det är en katt som inte har varit på bordet och den ska till huset.",
         "katt|bordet|huset"},
        {"pl", "To jest kot, który nie był na stole, ale już się tam dla nas myje.",
         "kot|stole|myje"},
        {"tr", "Bu kedi ve köpek için çok daha büyük bir ev var ama ben de böyle değil.",
         "kedi|köpek|büyük|ev"},
        {"ru", "Это кот, который не был на столе, но он уже там для нас поёт.", "кот|столе|поёт"},
        {"hi", "यह एक बिल्ली है जो घर में नहीं थी और वह भी कुत्ते के साथ है", "बिल्ली|घर|कुत्ते"},
        {"ar", "هذا هو القط الذي كان في البيت مع كل من لم يكون على السرير", "القط|البيت|السرير"}};
    for (const auto& [language, sentence, content] : samples) {
        const StringList found = folded_words(sentence);
        EXPECT_THAT(languages_present(std::array{std::string_view(sentence)}),
                    ElementsAre(language));
        const StringSet stop_words(stop_words_of(language));
        StringList left;
        for (std::size_t i = 0; i < found.size(); ++i) {
            if (stop_words.find(found[i]) == no_index) left.push_back(found[i]);
        }
        EXPECT_EQ(joined(left), content);
    }
}

}  // namespace
}  // namespace lexatlas::test
