#include <fmt/format.h>
#include <gmock/gmock.h>

#include <set>

#include "core/parallel.hpp"
#include "core/random.hpp"
#include "som/atlas.hpp"
#include "tokenize/tokenizer.hpp"
#include "tokenize/words/stop_words.hpp"
#include "views/map_views.hpp"
#include "views/text_table.hpp"

// The summaries of given topics, and the tree that the terminal shows of them.

namespace lexatlas::test {
namespace {

using testing::AnyOf;
using testing::ContainsRegex;
using testing::ElementsAre;

class TopicNames : public testing::Test {
protected:
    /// Adds texts to a leaf, from each pattern in turn. Each "{}" becomes one of many rare words.
    void add(Index leaf, std::size_t count, const std::vector<std::string>& patterns) {
        for (std::size_t i = 0; i < count; ++i) {
            std::string text = patterns[i % patterns.size()];
            for (std::size_t at = 0; (at = text.find("{}")) != npos;)
                text.replace(at, 2, fmt::format("rare{}word", random_.below(5000)));
            texts_.push_back(text);
            atlas.placements.push_back({.leaf = leaf, .unit = 0});
            atlas.documents.ids.push_back(std::to_string(texts_.size()));
        }
    }

    void summarise(const TopicTree& tree) {
        const Vectorizer vectorizer({}, vocabulary(), std::vector<float>(vocabulary().size(), 1));
        atlas.tree = tree;
        atlas.texts = {};
        atlas.texts.offer(texts_, 0);
        const Wording wording(vectorizer, atlas.texts, atlas.texts.documents());
        atlas.levels = summarise_levels(atlas.placements, tree,
                                        {.documents = atlas.texts.documents(),
                                         .vectors = vectorizer.transform(texts_),
                                         .wording = &wording});
    }

    [[nodiscard]] std::vector<std::string> labels(std::size_t level = 0) const {
        std::vector<std::string> all;
        for (const ClusterSummary& topic : atlas.levels.at(level)) all.push_back(topic.label);
        return all;
    }

    /// Two broad topics, of which the second is not divided, and an empty leaf.
    void summarise_a_bank() {
        add(0, 60, {"please freeze my account, {}", "{}, can you freeze my account"});
        add(1, 40, {"what is my account balance, {}", "{}: the account balance"});
        add(2, 30, {"what is the exchange rate, {}", "{}, the exchange rate"});
        summarise(TopicTree({{no_index, no_index}, {0, 0, 1}, {0, 1, 2, 2}}, 1));
    }

    Atlas atlas;

private:
    [[nodiscard]] StringList vocabulary() const {
        Tokenizer tokenizer;
        std::set<std::string> words;
        for (std::size_t t = 0; t < texts_.size(); ++t) {
            for (const std::string& word : tokenizer.words(texts_[t]).items()) words.insert(word);
        }
        for (const char* language : {"en", "de", "zh"}) {
            for (const std::string& word : stop_words_of(language).items()) words.erase(word);
        }
        StringList terms;
        for (const std::string& word : words) terms.push_back(word);
        return terms;
    }

    Random random_{1};
    StringList texts_;
};

TEST_F(TopicNames, ArePhrasesAsTheTextsSpellThem) {
    add(0, 40, {"please freeze my account, {}", "{}, can you freeze my account"});
    add(1, 40, {"{} in the Middle East.", "The Middle East is {}."});
    add(2, 40, {"the printer is not working, {}", "{}, my printer is not working"});
    add(3, 40, {"{} 股票市场", "股票市场，{}"});
    summarise(TopicTree(4));
    EXPECT_THAT(labels(), ElementsAre("freeze my account", "Middle East", "printer is not working",
                                      "股票市场"));
    EXPECT_THAT(atlas.levels[0][1].terms, testing::Contains("Middle East"));
}

TEST_F(TopicNames, JoinTwoHalvesInTheTextsLanguage) {
    add(0, 60,
        {"{} und das Wetter", "das Wetter, {}", "{} und das Wetter", "der Verkehr, {}",
         "{} und der Verkehr"});
    add(1, 40, {"{} und die Rechnung"});
    summarise(TopicTree(2));
    EXPECT_THAT(labels(), ElementsAre("Wetter und Verkehr", "Rechnung"));
}

TEST_F(TopicNames, LeaveOutHeadersSendersAndSignatures) {
    const std::string header =
        "From: ann@example.org (Ann Lee)\nSubject: Re: hello\nOrganization: Acme Works\n\n";
    const std::string signature =
        "\n--\nNever trust a smiling crocodile, as my wise old aunt from over the hills said";
    add(0, 40,
        {header + "bob@example.org (Bob Stone) writes: {} for the garden hose, {}" + signature});
    add(1, 40, {"{} for the tax return, {}"});
    summarise(TopicTree(2));
    EXPECT_THAT(labels(), ElementsAre("garden hose", "tax return"));
}

TEST_F(TopicNames, QuoteNoSingleText) {
    add(0, 2, {"secret merger plan, {}"});
    add(1, 40, {"{} for the tax return"});
    summarise(TopicTree(2));
    EXPECT_THAT(labels()[0], AnyOf("secret", "merger", "plan"));
}

TEST_F(TopicNames, AreDistinctEvenWhereTheTopicsAreNot) {
    for (Index leaf = 0; leaf < 3; ++leaf) add(leaf, 10, {"invoice"});
    summarise(TopicTree(3));
    EXPECT_THAT(labels(), ElementsAre("invoice", "invoice (cluster 1)", "invoice (cluster 2)"));
}

TEST_F(TopicNames, CoverTheChildrenAndAreSharedWithAnOnlyChild) {
    summarise_a_bank();
    EXPECT_THAT(labels(0), ElementsAre("account", "exchange rate"));
    EXPECT_THAT(labels(1), ElementsAre("freeze my account", "account balance", "exchange rate"));
    EXPECT_THAT(labels(2),
                ElementsAre("freeze my account", "account balance", "exchange rate", "topic 2.3"));
    EXPECT_EQ(atlas.levels[0][0].size, 100);
    EXPECT_EQ(atlas.levels[2][3].size, 0);
}

TEST_F(TopicNames, ComeWithExamplesFromEachChild) {
    add(0, 60, {"freeze the account, {} {} {}"});
    add(1, 40, {"the balance of the account, {} {} {}"});
    add(2, 50, {"the exchange rate, {}"});
    summarise(TopicTree({{no_index, no_index}, {0, 0, 1}}, 0));
    std::multiset<Index> leaves;
    for (const Index d : atlas.levels[0][0].examples) leaves.insert(atlas.placements[d].leaf);
    EXPECT_THAT(leaves, ElementsAre(0, 0, 0, 1, 1));
}

TEST_F(TopicNames, MarkALeftoverAndARandomTopicAsMixed) {
    const std::vector<std::string> matters{"a garden hose, {}", "the tax return, {}",
                                           "my flight, {}"};
    for (Index leaf = 0; leaf < 3; ++leaf) add(leaf, 300, {matters[leaf]});
    add(3, 60, matters);
    add(4, 100, {"{}"});
    summarise(TopicTree(5));
    std::vector<bool> mixed;
    for (const ClusterSummary& topic : atlas.levels[0]) mixed.push_back(topic.mixed);
    EXPECT_THAT(mixed, ElementsAre(false, false, false, true, true));
    EXPECT_THAT(cluster_table(atlas), ContainsRegex("\n +4 +100 [^\n]* \\(mixed\\) "));
}

TEST_F(TopicNames, DoNotDependOnTheThreads) {
    summarise_a_bank();
    const std::string table = cluster_table(atlas);
    run_on_threads(1, {}, [&] { summarise(TopicTree(atlas.tree)); });
    EXPECT_EQ(cluster_table(atlas), table);
}

TEST_F(TopicNames, ArePrintedAsATreeInWhichNoTopicStandsTwice) {
    summarise_a_bank();
    atlas.levels.back().pop_back();
    EXPECT_THAT(
        cluster_table(atlas),
        testing::MatchesRegex("cluster  size  share  label +terms +for example\n"
                              "          100  76.9%  account +freeze my account\n"
                              "      0    60  46.2%    freeze my account [^\n]*freeze[^\n]*\n"
                              "      1    40  30.8%    account balance [^\n]*\n"
                              "      2    30  23.1%  exchange rate [^\n]*\n\n"
                              "Levels, from broad to fine: 2 topics, 3 clusters, 3 topics\n"));
}

TEST_F(TopicNames, ArePrintedDownToTheLevelThatStaysReadable) {
    const auto lines_for = [&](Index leaves) {
        atlas.placements.clear();
        std::vector<Index> parents = sequence(leaves);
        for (Index& parent : parents) parent %= 2;
        for (Index d = 0; d < 140; ++d) atlas.placements.push_back({.leaf = d % leaves, .unit = 0});
        summarise(TopicTree({{no_index, no_index}, parents}, 0));
        const std::string table = cluster_table(atlas);
        for (const std::string_view line : split(table, '\n')) EXPECT_LE(width_of(line), 120);
        return std::ranges::count(table.substr(0, table.find("\n\n")), '\n');
    };
    add(0, 140, {"{} {} {} {} {} {} {} {} {} {} {} {}"});
    EXPECT_EQ(lines_for(10), 12);
    EXPECT_EQ(lines_for(70), 2);
}

}  // namespace
}  // namespace lexatlas::test
