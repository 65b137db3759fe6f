#include <fmt/format.h>

#include "tests/support/devices.hpp"
#include "tests/support/samples.hpp"
#include "tests/support/workspace.hpp"

namespace lexatlas::test {
namespace {

using testing::HasSubstr;

class MapVerbs : public OnEachDevice {
protected:
    Outcome cluster(const std::string& rest) {
        return work.ok(fmt::format("lexatlas cluster --device {} {}", device_name(), rest));
    }

    Workspace work;
};

TEST_P(MapVerbs, WriteTheSameBytesOnAnyThreadsAndPlaceAsTheyMapped) {
    work.write("in.jsonl", topic_documents(2500, 4, 1) +
                               R"({"id":"=empty","text":null,"label":"A"})"
                               "\n"
                               R"({"id":"stop","text":"the and of"})");
    EXPECT_THAT(cluster("in.jsonl -o a --clusters 4 --threads 1 --report report.json").out,
                HasSubstr("topica"));
    cluster("- -o b --clusters 4 --threads 2 < in.jsonl");
    work.ok("diff -r a b");

    const Json map = work.json("a/map.json");
    const Json::Array& documents = map["documents"].items();
    ASSERT_EQ(documents.size(), 2502);
    EXPECT_EQ(documents.back().dump(), R"({"id":"stop","unit":null,"cluster":null,"fit":0})");
    EXPECT_GT(map["quality"]["nmi"].number(), 0.99);
    for (const std::string& device : {device_name(), std::string("cpu")}) {
        EXPECT_EQ(Json(work.ok("lexatlas place a/map.model in.jsonl --device " + device).records())
                      .dump(),
                  map["documents"].dump());
    }
    EXPECT_THAT(work.read("a/documents.csv"),
                testing::AllOf(testing::StartsWith(
                                   "\xEF\xBB\xBFid,cluster,cluster_label,unit,x,y,fit,label\nd0,"),
                               HasSubstr("\n'=empty,,,,,,0.0000,A\n")));

    std::vector<std::string> stages;
    const Json report = work.json("report.json");
    for (const Json& stage : report["stages"].items())
        stages.push_back(stage["name"].text() + " " + stage["device"].text());
    const std::string on = " " + device_name();
    EXPECT_THAT(stages, testing::IsSupersetOf(std::vector<std::string>{
                            "read cpu", "tfidf" + on, "map" + on, "refine" + on, "write cpu"}));
}

TEST_P(MapVerbs, TinyCollectionsGiveAMapOrAClearError) {
    work.ok(
        R"(echo '{"text":"lonely words"}' > one.jsonl; for i in 1 2 3 4 5; do cat one.jsonl; done > same.jsonl)");
    cluster("one.jsonl -o one");
    EXPECT_EQ(work.json("one/map.json")["clusters"].items().at(0)["label"].text(), "lonely, words");
    EXPECT_THAT(cluster("same.jsonl -o same --clusters 3").err, HasSubstr("only 1 cluster"));
    work.ok("! grep -i nan one/*.csv one/*.json same/*.csv same/*.json");
    EXPECT_THAT(work.run("lexatlas cluster same.jsonl -o x --clusters 6").err,
                HasSubstr("5 documents cannot form 6 clusters"));
}

TEST_P(MapVerbs, MapVectorsOfAnySign) {
    Random random(1);
    work.write("in.svm", random_clouds(600, 64, 3, random).libsvm());
    cluster("in.svm -o map --clusters 3");
    const Json map = work.json("map/map.json");
    EXPECT_GT(map["quality"]["nmi"].number(), 0.95);
    EXPECT_EQ(Json(work.ok("lexatlas place map in.svm --device " + device_name()).records()).dump(),
              map["documents"].dump());
}

TEST_P(MapVerbs, ClusterTwentyNewsgroups) {
    const auto corpora = corpora_folder();
    if (!corpora) GTEST_SKIP() << "no corpora";
    cluster(
        fmt::format("'{0}/20news/train.jsonl.xz' '{0}/20news/test.jsonl.xz' -o map --clusters 20",
                    corpora->string()));
    EXPECT_GE(work.json("map/map.json")["quality"]["nmi"].number(), 0.62);
}

LEXATLAS_ON_EACH_DEVICE(MapVerbs);

TEST(MapVerbsOnAnyDevice, LabelsNeverChangeTheClusters) {
    Workspace work;
    work.write("in.jsonl", topic_documents(200, 3, 1));
    work.ok(
        R"(sed 's/, "label.*/}/' in.jsonl > bare.jsonl; lexatlas cluster in.jsonl -o a; lexatlas cluster bare.jsonl -o b; cmp a/map.model b/map.model)");
    EXPECT_EQ(work.json("b/map.json")["quality"].find("nmi"), nullptr);
}

TEST(MapVerbsOnAnyDevice, ATerminalGetsAProgressBar) {
    Workspace work;
    if (work.run("command -v script").status != 0) GTEST_SKIP() << "no script(1)";
    work.write(
        "slow",
        R"(for i in 1 2 3; do echo '{"text":"word"}'; sleep 0.5; done | "$1" tokenize - -o out)");
    EXPECT_THAT(work.ok(R"(script -qec "bash slow $BIN/lexatlas" /dev/null)").out,
                testing::ContainsRegex("reading [23] documents, [0-9]+/s"));
    EXPECT_THAT(work.ok("bash slow $BIN/lexatlas").err, testing::Not(HasSubstr("reading")));
}

TEST(MapVerbsOnAnyDevice, MapJsonFollowsItsSchema) {
    Workspace work;
    const Path schema = std::filesystem::absolute("docs/map.schema.json");
    if (!exists(schema) || work.run("/usr/bin/python3 -c 'import jsonschema'").status != 0)
        GTEST_SKIP() << "no schema or validator";
    work.write("in.jsonl", topic_documents(50, 3, 1) + "{\"text\": \"\"}\n");
    work.ok(fmt::format(
        "lexatlas cluster in.jsonl -o map && /usr/bin/python3 -m jsonschema -i map/map.json '{}'",
        schema.string()));
}

TEST(MapVerbsOnAnyDevice, PlaceAnswersAPipeLineByLineAndKeepsFields) {
    Workspace work;
    work.write("in.jsonl", topic_documents(100, 2, 1));
    work.ok("lexatlas cluster in.jsonl -o map --clusters 2");
    const Outcome answer = work.ok(R"(coproc lexatlas place map - --keep-fields label
        head -1 in.jsonl >&"${COPROC[1]}"; read -r -t 20 line <&"${COPROC[0]}"; echo "$line")");
    EXPECT_EQ(answer.records().at(0)["fields"].dump(), R"({"label":"A"})");
    EXPECT_THAT(work.ok("lexatlas inspect map").out, HasSubstr("topicb"));
}

}  // namespace
}  // namespace lexatlas::test
