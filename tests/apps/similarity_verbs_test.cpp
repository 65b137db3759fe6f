#include <fmt/format.h>
#include <fmt/ranges.h>

#include "lexatlas/lexatlas.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/samples.hpp"
#include "tests/support/workspace.hpp"

namespace lexatlas::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class SimilarityVerbs : public OnEachDevice {
protected:
    using Words = std::vector<std::string>;

    /// Drawn as in a language: the word of rank r about 1 / r of the time.
    Words words(std::size_t count) {
        Words drawn(count);
        for (std::string& word : drawn)
            word = fmt::format("w{:.0f}", std::pow(20'000, random.uniform()));
        return drawn;
    }
    /// With one word in twenty changed to one that stands nowhere else.
    Words changed(Words text) {
        for (std::size_t i = 0; i < text.size() / 20; ++i)
            text[random.below(text.size())] = fmt::format("x{}", random.next());
        return text;
    }
    void add(const Words& text, const Words& end = {}) {
        lines +=
            Json(Json::Object{
                     {"id", std::to_string(documents++)},
                     {"text", fmt::format("{} {}", fmt::join(text, " "), fmt::join(end, " "))}})
                .dump() +
            '\n';
    }

    Outcome lexatlas(const std::string& arguments) {
        return work.ok("lexatlas " + arguments + " --device " + device_name());
    }
    std::vector<std::vector<Index>> groups(const std::string& options = "") {
        work.write("in.jsonl", lines);
        std::vector<std::vector<Index>> found;
        for (const Json& group : lexatlas("duplicates in.jsonl " + options).records()) {
            found.emplace_back();
            for (const Json& id : group["ids"].items())
                found.back().push_back(std::stoi(id.text()));
        }
        return found;
    }

    Workspace work;
    Random random{1};
    std::string lines;
    std::size_t documents = 0;
};

auto is_hit(const std::string& id, double score) {
    return testing::Truly([=](const Json& hit) {
        return hit["id"].text() == id && std::abs(hit["score"].number() - score) < 1e-5;
    });
}

constexpr std::string_view pets =
    "id,text,owner\na,red fish,Ann\nb,,Bo\nc,blue fish,Cy\nd,Red fish!,Di\ne,old cat,Ed\nf,?,Flo\n";

TEST_P(SimilarityVerbs, SimilarListsThoseThatShareATermBestFirst) {
    work.write("pets.csv", pets);
    // ln(7 / 3) + 1 for red, ln(7 / 4) + 1 for fish and ln(7 / 2) + 1 for blue.
    EXPECT_THAT(lexatlas("similar pets.csv --to 'fish, red and rare'").records(),
                ElementsAre(is_hit("a", 1), is_hit("d", 1), is_hit("c", 0.3672)));
    EXPECT_EQ(lexatlas("similar pets.csv --to-id d --top 1 --keep-fields owner").out,
              "{\"id\":\"a\",\"score\":1,\"fields\":{\"owner\":\"Ann\"}}\n");
    lexatlas("similar pets.csv --to cats --stem --language en --keep-fields owner -o out.csv");
    EXPECT_EQ(work.read("out.csv").substr(3), "id,score,owner\ne,0.707107,Ed\n");
    for (const std::string query : {"--to zebra", "--to ''", "--to-id b"}) {
        const Outcome outcome = lexatlas("similar pets.csv " + query);
        EXPECT_EQ(outcome.out, "");
        EXPECT_THAT(outcome.err, HasSubstr("no word of the query"));
    }
}

TEST_P(SimilarityVerbs, VectorsAreComparedByTheirDirections) {
    work.write("in.svm", "0 1:3 2:4\n0 1:-1\n0 1:6 2:8.1\n0\n0\n");
    const std::vector<Json> found = lexatlas("similar in.svm --to-id 1").records();
    ASSERT_EQ(found.size(), 4);
    EXPECT_EQ(found.front()["id"].text(), "3");
    EXPECT_NEAR(found.back()["score"].number(), -0.6, 1e-6);
    EXPECT_EQ(lexatlas("duplicates in.svm").out, "{\"ids\":[\"1\",\"3\"]}\n");
    EXPECT_THAT(work.refused("lexatlas similar in.svm --to fish"), HasSubstr("--to-id"));
    EXPECT_THAT(work.refused("lexatlas similar in.svm --to-id 9"), HasSubstr("no document has"));
    EXPECT_EQ(work.run("lexatlas similar in.svm").status, 2);
    EXPECT_EQ(work.run("lexatlas duplicates in.svm --min-similarity 80").status, 2);
}

TEST_P(SimilarityVerbs, DuplicatesKeepsFieldsAndLeavesOutEmptyDocuments) {
    work.write("pets.csv", pets);
    const Outcome outcome = lexatlas("duplicates pets.csv --keep-fields owner --min-similarity 1");
    EXPECT_EQ(outcome.out, R"({"ids":["a","d"],"fields":[{"owner":"Ann"},{"owner":"Di"}]})"
                           "\n");
    EXPECT_THAT(outcome.err, HasSubstr("left out 2 documents"));
    EXPECT_THAT(outcome.err, HasSubstr("1 group among 6 documents"));
    lexatlas("duplicates pets.csv --max-features 1 -o out.csv");
    EXPECT_EQ(work.read("out.csv").substr(3), "group,id\n0,a\n0,c\n0,d\n");
}

TEST_P(SimilarityVerbs, PlantedCopiesAreFoundAndSharedHalvesAreNot) {
    for (const Index originals : {1, 30, 4000}) {
        lines.clear();
        documents = 0;
        for (Index d = 0; d < originals; ++d) {
            Words text = words(d % 50 == 1 ? 2000 : 20 + d % 60);
            add(text);
            add(changed(text));
            text.resize(text.size() / 2);
            add(text, words(text.size()));
        }
        const auto found = groups();
        EXPECT_GE(found.size(), 0.995 * originals);
        for (const std::vector<Index>& group : found)
            ASSERT_THAT(group, ElementsAre(group[0] / 3 * 3, group[0] / 3 * 3 + 1));
        EXPECT_EQ(groups("--threads 1"), found);
    }
}

TEST_P(SimilarityVerbs, ALongFooterNeitherJoinsTextsNorHidesCopies) {
    const Words footer = words(150);
    for (int d = 0; d < 300; ++d) add(words(12), footer);
    const Words text = words(20);
    add(text, footer);
    add(changed(text), changed(footer));
    EXPECT_THAT(groups(), ElementsAre(ElementsAre(300, 301)));
}

TEST_P(SimilarityVerbs, ThousandsOfCopiesAreOneGroup) {
    const Words text = words(40);
    for (int d = 0; d < 1000; ++d) add(text);
    for (int d = 0; d < 1000; ++d) add(changed(text));
    for (const int others : {200, 10'000}) {
        for (int d = 0; d < others; ++d) add(words(20));
        const std::vector<Index> first = groups().at(0);
        ASSERT_GE(first.size(), 1990);
        EXPECT_EQ(first[999], 999);
        EXPECT_LT(first.back(), 2000);
    }
}

TEST_P(SimilarityVerbs, AChainOfSmallChangesDoesNotJoinItsEnds) {
    // Each text has 90 of its 100 words from the one before.
    const Words story = words(600);
    for (auto first = story.begin(); first + 100 != story.end(); first += 10)
        add({first, first + 100});
    const auto found = groups();
    EXPECT_GE(found.size(), 10);
    for (const std::vector<Index>& group : found) EXPECT_LE(group.back() - group.front(), 4);
    EXPECT_THAT(groups("--min-similarity 0.97"), IsEmpty());
}

TEST_P(SimilarityVerbs, TheLibraryNamesDocumentsByTheirPlaces) {
    const Documents held{.texts = {"red fish", "", "blue fish", "Red fish!"}};
    const RunSettings run{.device = device_name()};
    const Ranking found = similar(held, {.texts = {"blue", "cat", "fish"}}, {.top = 2}, run);
    EXPECT_THAT(found.offsets, ElementsAre(0, 1, 1, 3));
    EXPECT_THAT(found.documents, ElementsAre(2, 0, 3));
    EXPECT_THAT(neighbours(held, {.top = 1}, run).documents, ElementsAre(3, 0, 0));
    EXPECT_THAT(duplicates(held, {}, run), ElementsAre(ElementsAre(0, 3)));
}

LEXATLAS_ON_EACH_DEVICE(SimilarityVerbs);

}  // namespace
}  // namespace lexatlas::test
