#include "features/collection.hpp"

#include "features/tfidf/numberer.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/samples.hpp"
#include "tests/support/workspace.hpp"

namespace lexatlas::test {
namespace {

using testing::ElementsAre;

Collection collect(const Path& path, const FeatureOptions& options, Purpose purpose,
                   Context& context) {
    Reader reader({.paths = {path}}, LabelUse::ignored, context.journal, 1);
    return read_collection(reader, options, {.purpose = purpose}, context);
}

std::vector<std::string> vocabulary(std::string_view lines, const FeatureOptions& options,
                                    Purpose purpose) {
    Workspace work;
    Context context;
    const Collection collection = collect(work.write("in.txt", lines), options, purpose, context);
    const StringList& terms = collection.vectorizer.value().terms();
    std::vector<std::string> list(terms.size());
    for (std::size_t t = 0; t < terms.size(); ++t) list[t] = terms[t];
    return list;
}

TEST(Vocabulary, ClassifiersKeepStopWordsAndMapsKeepPhrasesWithThem) {
    EXPECT_THAT(vocabulary("not b\n", {}, Purpose::classify), ElementsAre("b", "not"));
    EXPECT_THAT(vocabulary("don’t top up\nit is not working\ndon't\nsystem\nwar\ndie\n",
                           {.terms = {.max_ngram = 2}, .stem = false}, Purpose::map),
                ElementsAre("die", "don't top", "not working", "system", "top", "top up", "war",
                            "working"));
}

TEST(Vocabulary, StemsAndTheUsersOwnStopWords) {
    Workspace work;
    const FeatureOptions options{.terms = {.stemmer = "de"},
                                 .stop_words = {"auto", work.write("own", "Katzen\n")},
                                 .languages = {"de"}};
    EXPECT_THAT(vocabulary("Die Häuser haben eine Katze\nein Haus\n", options, Purpose::classify),
                ElementsAre("haus"));
}

TEST(Vocabulary, RememberedRunsAreThoseThatTheTokenizerGives) {
    const TermOptions options{.max_ngram = 2, .min_characters = 2, .max_characters = 4};
    StringList texts;
    for (const char* text : {"the cat the hat", "", "héllo 東京大学 the 東京 cat", "東京大学"})
        texts.push_back(text);
    TermDictionary dictionary;
    const TermBatch batch = Numberer(options, &dictionary).number(texts);
    const std::vector<std::string_view> terms = dictionary.terms();
    for (std::size_t d = 0; d < texts.size(); ++d) {
        std::vector<std::string> found;
        for (const Index term : terms_of(batch, d)) found.emplace_back(terms[term]);
        EXPECT_EQ(found, Tokenizer(options).terms(texts[d]).items());
    }
}

TEST(Vocabulary, CharacterRunsCrossWordsOnlyInUnspacedScripts) {
    EXPECT_THAT(
        vocabulary("ab c\n我们喜欢\n", {.terms = {.min_characters = 2, .max_characters = 2}},
                   Purpose::classify),
        ElementsAre("#_a", "#_c", "#_我", "#ab", "#b_", "#c_", "#们喜", "#喜欢", "#我们", "#欢_",
                    "ab", "c", "喜欢", "我们"));
}

using Collections = OnEachDevice;

TEST_P(Collections, AllWordsOfAFiftyMegabyteDocumentAreCounted) {
    Workspace work;
    std::string text;
    for (int i = 0; i < 5'000'000; ++i) text += "some word ";
    Context context(options());
    const Path path =
        work.write("in.jsonl", R"({"text":")" + text + std::string(1'000'000, 'x') + R"( word"})");
    EXPECT_EQ(
        dense_of(collect(path, {.sublinear = false, .norm = Norm::none}, Purpose::classify, context)
                     .vectors->host()
                     .sparse()),
        (Dense{{5'000'000, 5'000'001}}));
}

TEST_P(Collections, AMatrixLargerThanTheDeviceGoesInShards) {
    Workspace work;
    const Path path = work.write("in.jsonl", topic_documents(60'000, 5, 1));
    constexpr std::size_t memory = std::size_t{6} << 20;
    Context small(options(memory));
    Context plain({.devices = {DeviceKind::cpu}});
    const Collection found = collect(path, {}, Purpose::classify, small);
    EXPECT_GT(8 * found.vectors->shape().nonzeros, memory);
    EXPECT_EQ(found.vectors->host(), collect(path, {}, Purpose::classify, plain).vectors->host());
}

LEXATLAS_ON_EACH_DEVICE(Collections);

}  // namespace
}  // namespace lexatlas::test
