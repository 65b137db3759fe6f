#include <fmt/format.h>

#include "core/strings.hpp"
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
                HasSubstr("topicA"));
    cluster("- -o b --clusters 4 --threads 2 < in.jsonl");
    work.ok("diff -r -x map.html a b");

    const Json map = work.json("a/map.json");
    const Json::Array& documents = map["documents"].items();
    ASSERT_EQ(documents.size(), 2502);
    EXPECT_EQ(documents.back().dump(),
              R"({"id":"stop","unit":null,"cluster":null,"subcluster":null,"fit":0,"leaf":null})");
    EXPECT_GT(map["quality"]["nmi"].number(), 0.99);
    for (const std::string& device : {device_name(), std::string("cpu")}) {
        EXPECT_EQ(Json(work.ok("lexatlas place a/map.model in.jsonl --device " + device).records())
                      .dump(),
                  map["documents"].dump());
    }
    EXPECT_THAT(
        work.read("a/documents.csv"),
        testing::AllOf(testing::StartsWith("\xEF\xBB\xBFid,cluster,cluster_label,subcluster,unit,x,"
                                           "y,fit,outlier,label,leaf\nd0,"),
                       HasSubstr("\n'=empty,,,,,,,0.0000,,A,\n")));

    std::vector<std::string> stages;
    const Json report = work.json("report.json");
    for (const Json& stage : report["stages"].items())
        stages.push_back(stage["name"].text() + " " + stage["device"].text());
    const std::string on = " " + device_name();
    EXPECT_THAT(stages, testing::IsSupersetOf(std::vector<std::string>{
                            "read cpu", "tfidf" + on, "map" + on, "refine" + on, "write cpu"}));
}

TEST_P(MapVerbs, ManySmallClustersStayApart) {
    work.write("in.jsonl", topic_documents(300, 5, 1));
    cluster("in.jsonl -o map --clusters 60");
    const Json map = work.json("map/map.json");
    EXPECT_GT(map["clusters"].items().size(), 55);
    EXPECT_GT(map["quality"]["purity"].number(), 0.85);
}

TEST_P(MapVerbs, LogsOfFewKindsHaveLabelsAndNoOutliers) {
    work.ok(R"(awk 'BEGIN {split("disk full,login failed,cache warm,queue slow", m, ","); )"
            R"(for (i = 0; i < 450000; ++i) print m[1 + i % 4]}' > log.txt)");
    cluster("log.txt -o map --clusters 4 --map 2x2");
    for (const char* word : {"disk", "login", "cache", "queue"})
        EXPECT_THAT(work.read("map/clusters.csv"), HasSubstr(word));
    EXPECT_EQ(work.ok("awk '/,yes/ {++n} END {print NR, n + 0}' map/documents.csv").out,
              "450001 0\n");
}

TEST_P(MapVerbs, APlaceholderDateIsLeftOutOfTheTimeline) {
    work.ok(
        "(echo text,day; echo old,1970-01-01; seq -f 'word%g,2024-03-0' 60 | sed 's/$/1/; "
        "30,$s/1$/2/') > in.csv");
    EXPECT_THAT(cluster("in.csv -o map --time-field day").err, HasSubstr("leaves out 1 document"));
    EXPECT_THAT(work.read("map/timeline.csv"),
                testing::AllOf(HasSubstr("2024-03-02"), testing::Not(HasSubstr("1970"))));
}

TEST_P(MapVerbs, TinyCollectionsGiveAMapOrAClearError) {
    work.ok(
        R"(echo '{"text":"lonely words"}' > one.jsonl; for i in 1 2 3 4 5; do cat one.jsonl; done > same.jsonl)");
    cluster("one.jsonl -o one");
    EXPECT_EQ(work.json("one/map.json")["clusters"].items().at(0)["label"].text(), "lonely");
    EXPECT_THAT(cluster("same.jsonl -o same --clusters 3").err, HasSubstr("only 1 cluster"));
    EXPECT_THAT(work.ok("cat {one,same}/*.{csv,json}").out,
                testing::Not(testing::ContainsRegex("nan|NaN")));
    EXPECT_THAT(work.refused("lexatlas cluster same.jsonl -o x --clusters 6"),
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
    EXPECT_GE(work.json("map/map.json")["quality"]["nmi"].number(), 0.7);
}

TEST_P(MapVerbs, TakeTheirShapeFromEmbeddingsAndTheirWordsFromTexts) {
    work.write("in.jsonl", topic_documents(400, 4, 1));
    // The vectors join topics A and C, and B and D, which the words keep apart.
    Random random(1);
    std::string vectors;
    for (int d = 0; d < 400; ++d)
        vectors +=
            fmt::format("0 1:{} 2:{} 3:{}\n", 2 * (d % 2) - 1, random.uniform(), random.uniform());
    work.write("in.svm", vectors);
    cluster("in.jsonl --vectors in.svm -o map --clusters 2");
    const Json map = work.json("map/map.json");
    EXPECT_NEAR(map["quality"]["nmi"].number(), 2.0 / 3, 1e-9);
    const Json& first = map["clusters"].items().at(map["documents"].items()[0]["cluster"].count());
    EXPECT_THAT(first["terms"].dump(), testing::AllOf(HasSubstr("topicA"), HasSubstr("topicC")));
    EXPECT_THAT(map["units"].dump(), HasSubstr("topicD"));
    EXPECT_EQ(
        work.ok("lexatlas place map in.jsonl --vectors in.svm").records().at(7)["unit"].count(),
        map["documents"].items()[7]["unit"].count());
    EXPECT_THAT(work.refused("head -9 in.jsonl | lexatlas cluster - --vectors in.svm -o x"),
                HasSubstr("has 400 vectors for 9 documents"));
}

LEXATLAS_ON_EACH_DEVICE(MapVerbs);

TEST(MapVerbsOnAnyDevice, FlagWhatFitsBadlyAndWarnOfDrift) {
    Workspace work;
    const std::string odd = R"({"id":"odd","text":"zofiller"})";
    work.write("in.jsonl", topic_documents(2000, 4, 1) + odd);
    work.write("like.jsonl", topic_documents(100, 4, 2));
    work.write("unlike.jsonl", topic_documents(800, 8, 2));
    work.ok("lexatlas cluster in.jsonl -o map; grep '\"[E-H]\"' unlike.jsonl > other.jsonl");
    EXPECT_THAT(work.ok("grep ,yes, map/documents.csv").out, testing::MatchesRegex("odd,[^\n]*\n"));
    EXPECT_THAT(work.ok("lexatlas place map like.jsonl").err,
                testing::Not(HasSubstr("unlike those")));
    EXPECT_THAT(work.ok("lexatlas place map other.jsonl").err, HasSubstr("unlike those"));
}

TEST(MapVerbsOnAnyDevice, CountEachClusterOverTime) {
    Workspace work;
    work.write("in.csv",
               "text,opened\nred apples,13/01/2023\nred apples too,02/01/2023\nblue "
               "cars,05/03/2025\nblue cars,soon\n");
    EXPECT_THAT(work.ok("lexatlas cluster in.csv --time-field opened --clusters 2 -o map").err,
                HasSubstr(R"(no date for 1 document, such as "soon")"));
    EXPECT_EQ(work.ok("sed 1d map/timeline.csv | wc -l").out, "54\n");
    EXPECT_THAT(work.ok("sed 1d map/timeline.csv | cut -d, -f1-4 | grep -v ,0$").out,
                testing::MatchesRegex("2023-01,.,apples,2\n2025-03,.,blue,1\n"));
    work.ok("lexatlas cluster in.csv -o map && test ! -e map/timeline.csv");
}

TEST(MapVerbsOnAnyDevice, NoTextKeepsTheDocumentsOutOfEverything) {
    Workspace work;
    work.write("in.jsonl", topic_documents(30, 2, 1));
    const std::string text =
        Json::parse(split(work.read("in.jsonl"), '\n').front())["text"].text().substr(0, 40);
    EXPECT_THAT(work.ok("lexatlas cluster in.jsonl -o a; cat a/*").out,
                testing::AllOf(HasSubstr(text), HasSubstr("The topicB")));
    EXPECT_THAT(work.ok("lexatlas cluster in.jsonl -o b --no-text 2>&1; cat b/*").out,
                testing::Not(testing::AnyOf(HasSubstr(text), HasSubstr("The topicB"))));
    EXPECT_EQ(work.ok("ls b").out, work.ok("ls a").out);
}

TEST(MapVerbsOnAnyDevice, NamesServePlaceAndTrain) {
    Workspace work;
    work.write("in.jsonl", topic_documents(300, 3, 1));
    work.ok("lexatlas cluster in.jsonl -o map --clusters 3");
    const Json map = work.json("map/map.json");
    std::string names = "cluster;label;name\r\n";
    for (const Json& each : map["clusters"].items()) {
        const std::string& label = each["label"].text();
        names += fmt::format("{};{};{}\r\n", each["id"].count(), label,
                             label.starts_with("topicA") ? "'=first" : "rest");
    }
    work.write("names.csv", names);
    const auto placed = work.ok("lexatlas place map in.jsonl --names names.csv").records();
    const auto predicted = work.ok("lexatlas train in.jsonl --labels-from map --names names.csv -o "
                                   "model >&2; lexatlas predict model in.jsonl")
                               .records();
    for (std::size_t d = 0; d < 300; ++d) {
        EXPECT_EQ(placed.at(d)["name"].text(), d % 3 == 0 ? "=first" : "rest");
        EXPECT_EQ(predicted.at(d)["label"].text(), placed[d]["name"].text());
    }
    work.write("other.csv", "cluster,label,name\n0,apples,fruit\n");
    EXPECT_THAT(work.refused("lexatlas place map in.jsonl --names other.csv"),
                HasSubstr("no cluster 0 labelled \"apples\""));
}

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
    EXPECT_THAT(work.ok("lexatlas inspect map").out, HasSubstr("topicB"));
}

}  // namespace
}  // namespace lexatlas::test
