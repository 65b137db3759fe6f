#include <fmt/format.h>

#include <algorithm>

#include "pipeline/clustering.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/samples.hpp"
#include "tests/support/workspace.hpp"

// What must not distort a map, and how its clusters are named.

namespace lexatlas::test {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::Not;

class Labels : public testing::Test {
protected:
    Atlas map(const std::string& lines, const ClusterOptions& options) {
        messages.clear();
        Context context({.devices = {DeviceKind::cpu}},
                        [&](std::string_view line) { (messages += line) += '\n'; });
        return cluster({.paths = {work.write("in.jsonl", lines)}}, options, context).atlas;
    }
    double nmi(const std::string& lines, const ClusterOptions& options) {
        return map(lines, options).quality.agreement.value().nmi;
    }

    Workspace work;
    std::string messages;
};

/// Each text of `topic_documents` gets one of eight long endings, at random.
std::string with_endings(const std::string& lines, std::string_view before) {
    Random random(7);
    std::string changed;
    for (const std::string_view line : split(trim(lines), '\n')) {
        const std::size_t end = line.find(R"(", "label")");
        changed.append(line.substr(0, end)).append(before);
        const char kind = static_cast<char>('a' + random.below(8));
        for (int word = 0; word < 60; ++word) changed += fmt::format(" legal{}{}x", kind, word);
        changed.append(line.substr(end)).append("\n");
    }
    return changed;
}

TEST_F(Labels, FootersAreFoundPrintedAndIgnored) {
    const std::string lines = with_endings(topic_documents(800, 4, 1), "");
    EXPECT_GT(nmi(lines, {.map = {.clusters = 4}}), 0.99);
    EXPECT_THAT(messages,
                testing::AllOf(HasSubstr("ignoring 8 footers"), HasSubstr("legalc0x legalc1x")));
    EXPECT_LT(nmi(lines, {.features = {.keep_footers = true}, .map = {.clusters = 4}}), 0.5);
    map(lines, {.presentation = {.with_text = false}});
    EXPECT_THAT(messages, testing::AllOf(HasSubstr("8 footers"), Not(HasSubstr("legal"))));
}

TEST_F(Labels, ATemplateIsContent) {
    std::string lines;
    for (int d = 0; d < 200; ++d) {
        std::string text = fmt::format("host{}", d);
        for (int word = 0; word < 20; ++word) text += fmt::format(" alert{}w{}", d % 2, word);
        lines += fmt::format("{{\"text\":\"{}\",\"label\":{}}}\n", text, d % 2);
    }
    EXPECT_EQ(nmi(lines, {.map = {.clusters = 2}}), 1);
}

TEST_F(Labels, QuotedRepliesCanBeDropped) {
    const std::string lines =
        with_endings(topic_documents(400, 4, 1), R"(\nOn Monday, Ann wrote:\n>)");
    EXPECT_GT(nmi(lines, {.features = {.terms = {.strip_quotes = true}, .keep_footers = true},
                          .map = {.clusters = 4}}),
              0.99);
}

TEST_F(Labels, AThousandCopiesCountAsOne) {
    const std::string lines = topic_documents(300, 3, 1);
    std::string flooded = lines;
    for (int copy = 0; copy < 1000; ++copy)
        flooded += fmt::format("{{\"text\":\"topicAaa topicAba aafiller, order {}\"}}\n", copy);
    const Atlas atlas = map(flooded, {.map = {.clusters = 3}});
    EXPECT_EQ(atlas.quality.agreement.value().nmi, 1);
    EXPECT_EQ(atlas.clusters()[0].size, 1100);
    EXPECT_EQ(atlas.grid, map(lines, {.map = {.clusters = 3}}).grid);
    EXPECT_LE(std::ranges::count_if(atlas.clusters()[0].examples, [](Index d) { return d >= 300; }),
              1);
    EXPECT_LT(2 * std::ranges::count(atlas.units, 0, &UnitSummary::cluster), atlas.units.size());
}

TEST_F(Labels, AreVariedPhrasesAsPeopleWriteThem) {
    const std::array<std::array<const char*, 3>, 3> topics{
        {{"my credit cards", "the PIN is not working", "I want to top up"},
         {"flights to New York", "Zürich &amp; <b>luggage</b>", "delays of 45"},
         {"the fighter", "fighting the fight", "boxing"}}};
    Random random(1);
    std::string lines;
    for (int d = 0; d < 300; ++d) {
        std::string text = fmt::format("ref{}z", d);
        for (const char* phrase : topics.at(d % 3)) {
            if (random.below(10) > 0) (text += ". ") += phrase;
        }
        lines += Json(Json::Object{{"text", text}}).dump() + '\n';
    }
    std::vector<std::string> terms;
    const Atlas atlas = map(lines, {.map = {.clusters = 3}});
    for (const ClusterSummary& summary : atlas.clusters())
        terms.insert(terms.end(), summary.terms.begin(), summary.terms.end());
    EXPECT_THAT(terms,
                testing::IsSupersetOf({"credit cards", "Zürich", "luggage", "delays", "boxing"}));
    for (const char* phrase : {"New York", "not working", "top up"})
        EXPECT_THAT(terms, Contains(HasSubstr(phrase)));
    EXPECT_THAT(terms, Contains(HasSubstr("fight")).Times(1));
    EXPECT_THAT(terms, testing::Each(Not(testing::AnyOf("the", "45", "amp", "b"))));
}

}  // namespace
}  // namespace lexatlas::test
