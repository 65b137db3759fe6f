#include <gmock/gmock.h>

#include "lexatlas/lexatlas.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/samples.hpp"
#include "tests/support/workspace.hpp"

namespace lexatlas::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Library : public OnEachDevice {
protected:
    static RunSettings run() { return {.device = device_name()}; }

    /// More than one chunk's worth, both in memory and as in.jsonl.
    Documents texts() {
        work.write("in.jsonl", topic_documents(5000, 3, 1));
        Documents documents;
        for (const Json& record : work.ok("cat in.jsonl").records()) {
            documents.texts.push_back(record["text"].text());
            documents.labels.push_back({record["label"].text()});
        }
        return documents;
    }

    Workspace work;
};

TEST_P(Library, ReadsEvaluatesAndTellsOfItsProgress) {
    const Documents documents = texts();
    const FileContents read = read_documents({.files = {work / "in.jsonl"}}, run());
    EXPECT_EQ(read.documents.labels, documents.labels);

    RunSettings watched = run();
    double most = 0;
    watched.on_progress = [&](const TaskProgress& progress) {
        if (progress.unit == "documents") most = std::max(most, progress.done);
    };
    const Documents views{.labels = documents.labels,
                          .text_views = {documents.texts.begin(), documents.texts.end()}};
    const Model model = Model::train(views, {.costs = {1, 2}}, watched);
    EXPECT_EQ(most, 5000);
    EXPECT_THAT(model.report().search, HasSubstr("cells"));
    model.save(work / "model");
    EXPECT_EQ(model.evaluate(read.documents, {}, run()).text(),
              work.ok("lexatlas evaluate model in.jsonl").out);
}

TEST_P(Library, MakesTheCommandsFilesFromTextsInMemory) {
    const Documents documents = texts();
    Model::train(documents, {}, run()).save(work / "ours");
    const auto map = DocumentMap::build(documents, {.clusters = 3}, run());
    map.write_folder(work / "our_map");
    // A map knows its documents' ids, and texts in memory have record numbers.
    work.ok(R"(sed -i 's/"id": "[^"]*", //' in.jsonl)");
    const std::string rest = " in.jsonl --device " + device_name();
    work.ok("lexatlas train -o theirs" + rest + " && cmp ours theirs");
    work.ok("lexatlas cluster --clusters 3 -o map" + rest + " && cmp {our_,}map/map.model");
    ASSERT_EQ(map.places().units.size(), 5000);
    const Documents file{.files = {work / "in.jsonl"}};
    EXPECT_EQ(DocumentMap::load(work / "map").place(file, run()).units, map.places().units);
}

TEST_P(Library, SuggestsAndRejectsAsTheCommandDoes) {
    Documents documents = texts();
    const Model model = Model::train(documents, {}, run());
    model.save(work / "model");
    const CheckedAnswers checked = model.predict_or_reject(documents, 0.5, run());
    EXPECT_EQ(checked.answers.classes, model.predict(documents, run()).classes);
    std::vector<bool> rejected;
    for (const Json& row : work.ok("lexatlas predict model in.jsonl --reject-rate 0.5").records())
        rejected.push_back(row["label"].is_null());
    EXPECT_EQ(checked.rejected, rejected);
    EXPECT_THAT(rejected, testing::IsSupersetOf({true, false}));

    documents.labels.clear();
    std::vector<std::size_t> topics;
    for (const std::size_t d : suggest(documents, {.count = 9}, run())) topics.push_back(d % 3);
    EXPECT_THAT(topics, testing::AllOf(testing::SizeIs(9), testing::IsSupersetOf({0, 1, 2})));
}

TEST_P(Library, AColumnIsTheNextFeatureOfAFile) {
    const Documents documents{
        .vectors = {.width = 2, .offsets = {0, 1, 2}, .columns = {0, 1}, .values = {1, 1}},
        .labels = {{"left"}, {"right"}}};
    const auto model = Model::train(documents, {.solver = "smo"}, run());
    const Answers answers =
        model.predict({.files = {work.write("in.svm", "0 2:1\n0 1:1\n")}}, run());
    EXPECT_THAT(model.classes(), ElementsAre("left", "right"));
    EXPECT_THAT(answers.classes, ElementsAre(ElementsAre(1), ElementsAre(0)));
    EXPECT_GT(answers.scores[1], answers.scores[0]);
}

TEST_P(Library, VectorsOfTextsRepeatFromAStoredVocabulary) {
    const Documents documents{.texts = {"red fish", "", "blue \xFF fish"}};
    const auto [tfidf, vectors] = Tfidf::fit(documents, {}, run());
    EXPECT_THAT(tfidf.terms(), ElementsAre("blue", "fish", "red"));
    EXPECT_THAT(vectors.offsets, ElementsAre(0, 2, 2, 4));
    ASSERT_EQ(vectors.values.size(), 4);
    tfidf.save(work / "terms");
    EXPECT_EQ(Tfidf::load(work / "terms").transform(documents, run()).values, vectors.values);
    EXPECT_THAT(work.ok("lexatlas inspect terms").out, HasSubstr("tfidf"));
}

LEXATLAS_ON_EACH_DEVICE(Library);

TEST(LibraryCalls, AreRefusedWithTheirCause) {
    const auto refusal = [](const Documents& documents, const ModelSettings& settings = {}) {
        return error_of<std::runtime_error>([&] { Model::train(documents, settings); });
    };
    const Documents sound{.texts = {"a", "b"}, .labels = {{"x"}, {"y"}}};
    EXPECT_THAT(refusal({}), HasSubstr("no documents"));
    EXPECT_THAT(refusal({.texts = {"a"}, .files = {"b"}}), HasSubstr("only one of"));
    EXPECT_THAT(refusal({.texts = {"a", "b"}, .labels = {{"x"}}}), HasSubstr("labels for 1"));
    EXPECT_THAT(refusal({.vectors = {.width = 1, .offsets = {0, 2}}}), HasSubstr("offsets"));
    EXPECT_THAT(
        refusal({.vectors = {.width = 1, .offsets = {0, 1}, .columns = {1}, .values = {1}}}),
        HasSubstr("less than the width"));
    EXPECT_THAT(refusal(sound, {.cost = NAN}), HasSubstr("C: nan"));
    EXPECT_THAT(refusal(sound, {.terms = {.ngrams = {{2, 1}}}}), HasSubstr("ngrams: 1 is not"));
}

TEST(LibraryCalls, StopWhenAsked) {
    std::stop_source stop;  // NOLINT(misc-const-correctness): only libstdc++'s request is const.
    // The lonely class draws a warning between reading and training.
    const Documents documents{.texts = {"a", "a b", "c"}, .labels = {{"x"}, {"x"}, {"y"}}};
    const RunSettings run{.on_message = [&](std::string_view) { stop.request_stop(); },
                          .stop = stop.get_token()};
    EXPECT_EQ(error_of<std::runtime_error>([&] { Model::train(documents, {}, run); }), "stopped");
    EXPECT_EQ(Model::train(documents).classes().size(), 2);
}

}  // namespace
}  // namespace lexatlas::test
