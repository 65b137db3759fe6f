#include <fmt/format.h>

#include <cstring>

#include "tests/support/devices.hpp"
#include "tests/support/samples.hpp"
#include "tests/support/tiny_encoder.hpp"
#include "tests/support/workspace.hpp"

// With a small random encoder. tests/python/test_meaning.py has the real ones.

namespace lexatlas::test {
namespace {

using testing::HasSubstr;
using testing::Not;

/// Each class is spelled with letters of its own, and no word comes twice. So only an encoder of
/// letters can tell them apart. The first `labelled` have their label.
std::string spelled_documents(std::size_t count, std::size_t labelled, std::uint64_t seed) {
    constexpr std::array<std::string_view, 3> alphabets{"abcdefgh", "ijklmnop", "qrstuvwx"};
    Random random(seed);
    std::string lines;
    for (std::size_t d = 0; d < count; ++d) {
        const std::string_view letters = alphabets.at(d % 3);
        std::string text = "z";
        for (int i = 0; i < 24; ++i) (text += i % 12 == 0 ? " " : "") += letters[random.below(8)];
        lines += fmt::format(R"({{"id":"d{}","text":"{}","label":"{}"}})"
                             "\n",
                             d, text, d < labelled ? letters : "");
    }
    return lines;
}

class MeaningVerbs : public OnEachDevice {
protected:
    void SetUp() override {
        OnEachDevice::SetUp();
        write_tiny_encoder(work / "tiny");
        work.write("in.jsonl", spelled_documents(150, 150, 1));
        work.write("test.jsonl", spelled_documents(60, 60, 2));
    }

    Outcome run(std::string_view arguments) {
        return work.ok(fmt::format("lexatlas {} --device {}", arguments, device_name()));
    }
    double accuracy(std::string_view arguments) {
        return Json::parse(run(fmt::format("evaluate --json {}", arguments)).out)["accuracy"]
            .number();
    }
    std::vector<float> floats_in(const Path& name) {
        const std::string bytes = work.read(name).substr(128);
        std::vector<float> values(bytes.size() / sizeof(float));
        std::memcpy(values.data(), bytes.data(), bytes.size());
        return values;
    }

    Workspace work;
};

TEST_P(MeaningVerbs, EmbedGivesEachTextItsOwnVectorWhateverStandsAroundIt) {
    work.write("a.txt", "one text\nanother\none text\n" + std::string(90, 'a') + " b c d\n");
    work.write("b.txt", "another\n");
    work.ok(
        fmt::format("export LEXATLAS_CACHE_SIZE=0; for name in a b; do lexatlas embed $name.txt "
                    "--format lines --encoder tiny -o $name.npy --device {}; done",
                    device_name()));
    EXPECT_THAT(work.read("a.npy"), HasSubstr("'<f4', 'fortran_order': False, 'shape': (4, 64)"));
    EXPECT_EQ(work.read("a.npy.ids"), "1\n2\n3\n4\n");
    const std::vector<float> all = floats_in("a.npy");
    const auto row = [&](std::size_t r) { return std::vector(&all[64 * r], &all[64 * r] + 64); };
    EXPECT_EQ(row(0), row(2));
    EXPECT_NE(row(0), row(1));
    EXPECT_THAT(floats_in("b.npy"), testing::Pointwise(testing::FloatNear(2e-3), row(1)));
    EXPECT_NEAR(std::inner_product(all.begin(), all.end(), all.begin(), 0.0), 4, 1e-3);
}

TEST_P(MeaningVerbs, ALongTextIsReadPastItsFirstWindow) {
    const std::string start =
        "a b c d e f g h i j k l m n o p q r s t u v w x y z 1 2 3 4 5 6 7 8 ";
    work.write("a.txt", start + "a a a a\n" + start + "z z z z\n");
    run("embed a.txt --format lines --encoder tiny -o a.npy");
    const std::vector<float> all = floats_in("a.npy");
    EXPECT_FALSE(std::ranges::equal(std::span(all).first(64), std::span(all).last(64)));
}

TEST_P(MeaningVerbs, ASecondRunEncodesNothingUnlessThePrefixDiffers) {
    const auto encodes = [&](std::string_view arguments) {
        run(fmt::format("{} --encoder tiny --report r.json", arguments));
        return work.read("r.json").find(R"("name": "encode")") != std::string::npos;
    };
    EXPECT_TRUE(encodes("embed in.jsonl -o first.npy"));
    EXPECT_FALSE(encodes("embed in.jsonl -o second.npy"));
    EXPECT_EQ(work.read("first.npy"), work.read("second.npy"));
    EXPECT_FALSE(encodes("cluster in.jsonl -o map"));
    EXPECT_FALSE(encodes("train in.jsonl -o model"));
    EXPECT_TRUE(encodes("embed in.jsonl -o third.npy --prefix 'q: '"));
    EXPECT_NE(work.read("first.npy"), work.read("third.npy"));
}

TEST_P(MeaningVerbs, AClassifierLearnsWhatNoWordTellsAndNeedsNoFlagLater) {
    run("train in.jsonl -o words.model --char-ngrams none");
    EXPECT_LT(accuracy("words.model test.jsonl"), 0.5);
    for (const char* solver : {"linear", "smo", "lssvm", "lp"}) {
        run(fmt::format("train in.jsonl -o model --char-ngrams none --encoder tiny --solver {}",
                        solver));
        EXPECT_GT(accuracy("model test.jsonl"), 0.9) << solver;
    }
}

TEST_P(MeaningVerbs, TheUsersVectorsGoTheSameRoad) {
    run("embed in.jsonl --encoder tiny -o in.npy");
    run("embed test.jsonl --encoder tiny -o test.npy");
    run("train in.jsonl -o model --char-ngrams none --vectors in.npy");
    EXPECT_GT(accuracy("model test.jsonl --vectors test.npy"), 0.9);
    EXPECT_THAT(work.refused("lexatlas predict model test.jsonl"),
                HasSubstr("made with --vectors"));
    EXPECT_THAT(work.refused("lexatlas predict model in.jsonl --vectors test.npy"),
                HasSubstr("has 60 vectors for 150 documents"));
    EXPECT_THAT(work.refused("lexatlas predict model test.jsonl --vectors in.npy -o out"),
                HasSubstr("has 150 vectors for 60 documents"));

    EXPECT_GT(
        number_after(run("cluster in.jsonl --vectors in.npy -o map --clusters 3 --min-df 1").out,
                     "NMI "),
        0.9);
    const std::vector<Json> with_texts = run("place map test.jsonl --vectors test.npy").records();
    const std::vector<Json> alone = run("place map test.npy").records();
    for (std::size_t d = 0; d < 60; ++d)
        EXPECT_EQ(with_texts.at(d)["cluster"].count(), alone.at(d)["cluster"].count());
    EXPECT_THAT(run("train in.npy --labels-from map -o model").out, HasSubstr("3 classes"));
}

TEST_P(MeaningVerbs, AMapPlacesItsOwnDocumentsWhereItPublishedThem) {
    work.ok(R"(echo '{"id":"blank","text":" "}' >> in.jsonl; head -2 test.jsonl >> in.jsonl)");
    EXPECT_GT(number_after(run("cluster in.jsonl --encoder tiny -o map --clusters 3").out, "NMI "),
              0.9);
    const std::vector<Json> placed = run("place map in.jsonl").records();
    const Json map = work.json("map/map.json");
    ASSERT_EQ(placed.size(), 153);
    for (std::size_t d = 0; const Json& published : map["documents"].items()) {
        for (const char* member : {"cluster", "unit"})
            EXPECT_EQ(placed[d][member].dump(), published[member].dump());
        ++d;
    }
    EXPECT_TRUE(placed[150]["cluster"].is_null());
    EXPECT_THAT(run("train in.jsonl --labels-from map -o model").out, HasSubstr("3 classes"));
}

TEST_P(MeaningVerbs, AMapOfAFewDocumentsIsMade) {
    for (const int count : {1, 2, 5}) {
        work.ok(fmt::format("head -{} in.jsonl > few.jsonl", count));
        run("cluster few.jsonl --encoder tiny -o map");
        EXPECT_FALSE(run("place map test.jsonl").records().at(0)["cluster"].is_null());
    }
}

TEST_P(MeaningVerbs, ExplanationsListWordsAndTheNearestExamples) {
    run("train in.jsonl -o model --encoder tiny");
    const Json first = run("predict model in.jsonl --explain").records().at(0);
    EXPECT_FALSE(first["words"].items().empty());
    ASSERT_EQ(first["examples"].items().size(), 3);
    const Json& nearest = first["examples"].items().front();
    EXPECT_EQ(nearest["id"].text(), "d0");
    EXPECT_EQ(nearest["label"].text(), "abcdefgh");
    EXPECT_NEAR(nearest["similarity"].number(), 1, 0.01);
    EXPECT_THAT(work.read("in.jsonl"), HasSubstr(nearest["text"].text()));
    run("predict model in.jsonl --explain -o out.csv");
    EXPECT_THAT(work.read("out.csv"), HasSubstr("\"d0 (abcdefgh), d"));

    run("train in.jsonl -o model --encoder tiny --no-text");
    EXPECT_THAT(run("predict model in.jsonl --explain").out, Not(HasSubstr(R"("text")")));
}

TEST_P(MeaningVerbs, ClassesNeedNoLabelAndGetNoEstimate) {
    work.write("none.jsonl", spelled_documents(150, 0, 1));
    work.write("classes.csv", "label\nabcdefgh\nijklmnop\nqrstuvwx\n");
    const std::string summary =
        run("train none.jsonl --classes classes.csv --encoder tiny -o model").out;
    EXPECT_THAT(summary, HasSubstr("Too few labels for an honest estimate"));
    EXPECT_THAT(summary, Not(HasSubstr("%")));
    EXPECT_GT(accuracy("model test.jsonl"), 0.9);
    EXPECT_THAT(run("predict model test.jsonl --explain").out, HasSubstr(R"("guessed":true)"));

    work.write("classes.csv",
               "\xEF\xBB\xBFLabel;Description\r\n1;abc def gh\r\n2;ijk lmn op\r\n3;qrs tuv wx\r\n");
    run("train none.jsonl --classes classes.csv --encoder tiny -o model");
    const std::vector<Json> answers = run("predict model test.jsonl").records();
    for (std::size_t d = 0; d < 3; ++d)
        EXPECT_EQ(answers[d]["label"].text(), std::to_string(d + 1));
}

TEST_P(MeaningVerbs, SimilarAndDuplicatesFindWhatSharesNoWord) {
    const std::string query = "similar in.jsonl --to 'hgfedcba hgfe' --top 5";
    EXPECT_TRUE(run(query).records().empty());
    const std::vector<Json> found = run(query + " --encoder tiny").records();
    ASSERT_EQ(found.size(), 5);
    for (const Json& one : found) EXPECT_EQ(std::stoi(one["id"].text().substr(1)) % 3, 0);
    for (const Json& one : run("similar in.jsonl --to-id d1 --encoder tiny").records()) {
        EXPECT_NE(one["id"].text(), "d1");
        EXPECT_EQ(std::stoi(one["id"].text().substr(1)) % 3, 1);
    }

    work.ok(
        R"(for end in 1 2; do echo '{"id":"'$end'","text":"12345678901234567890123456'$end'"}'; done >> in.jsonl)");
    EXPECT_EQ(run("duplicates in.jsonl").out, "");
    EXPECT_THAT(run("duplicates in.jsonl --encoder tiny").out, HasSubstr(R"({"ids":["1","2"]})"));
}

LEXATLAS_ON_EACH_DEVICE(MeaningVerbs);

TEST(StoredEncoder, IsRefusedIfItHasGoneOrChangedAndFoundWhereItMoved) {
    Workspace work;
    write_tiny_encoder(work / "tiny");
    write_tiny_encoder(work / "other", 2);
    work.write("in.jsonl", spelled_documents(60, 60, 1));
    work.ok(
        "lexatlas train in.jsonl --encoder tiny -o model; lexatlas cluster in.jsonl --encoder tiny "
        "-o map");
    const std::string answers = work.ok("lexatlas predict model in.jsonl").out;
    work.ok("mv tiny moved; lexatlas inspect model");
    EXPECT_EQ(work.ok("lexatlas predict model in.jsonl --encoder moved").out, answers);
    for (const std::string use : {"predict model", "evaluate model", "place map"}) {
        const std::string command = "lexatlas " + use + " in.jsonl";
        EXPECT_THAT(work.refused(command),
                    HasSubstr("is not there; name its folder with --encoder"));
        EXPECT_THAT(work.refused(command + " --encoder other"), HasSubstr("its weights differ"));
    }
    work.ok("cp -r moved tiny; echo >> tiny/tokenizer.json");
    EXPECT_THAT(work.refused("lexatlas predict model in.jsonl"),
                HasSubstr("tokenizer or settings differ"));
}

TEST(MeaningOptions, AreRefusedWhereTheyContradict) {
    Workspace work;
    write_tiny_encoder(work / "tiny");
    work.write("in.jsonl", spelled_documents(30, 30, 1));
    work.write("in.svm", "1 1:1\n2 1:2\n");
    work.write("names.csv", "name\na\nb\n");
    work.write("empty.csv", "label\n");
    work.write("classes.csv", "label\n1\n2\n");
    work.ok("lexatlas train in.jsonl -o words.model");
    const std::vector<std::pair<std::string, std::string>> cases{
        {"train in.svm --encoder tiny -o x", "text is needed"},
        {"embed in.svm --encoder tiny -o x", "text is needed"},
        {"cluster in.jsonl --encoder tiny --vectors in.svm -o x", "not both"},
        {"cluster in.jsonl --prefix a -o x", "add --meaning"},
        {"predict words.model in.jsonl --encoder tiny", "made without it"},
        {"train in.jsonl --classes names.csv --encoder tiny -o x", "header is label"},
        {"train in.jsonl --classes empty.csv --encoder tiny -o x", "lists no class"},
        {"train in.jsonl --classes classes.csv --vectors in.svm -o x", "needs an encoder"},
        {"train in.jsonl --unlabelled in.svm -o x", "must hold texts"},
        {"train in.svm --unlabelled in.svm --task regression -o x", "for classifiers"},
        {"train in.jsonl --classes classes.csv --encoder tiny -o classes.csv", "also an input"},
        {"similar in.jsonl --to a --encoder ./nowhere", "nowhere"}};
    for (const auto& [arguments, message] : cases)
        EXPECT_THAT(work.refused("lexatlas " + arguments), HasSubstr(message)) << arguments;
}

TEST(WordsAlone, SuggestMeaningOnceAndOpenNoSocket) {
    Workspace work;
    work.write("in.jsonl", topic_documents(60, 3, 1));
    for (const std::string job : {"train in.jsonl -o model", "cluster in.jsonl -o map"}) {
        const std::string notes = work.ok("lexatlas " + job).err;
        EXPECT_THAT(notes, HasSubstr("--meaning"));
        EXPECT_EQ(notes.find("--meaning"), notes.rfind("--meaning"));
        if (work.run("strace true").status != 0) GTEST_SKIP() << "strace is missing or forbidden";
        work.ok("strace -f -o calls -e trace=socket,openat lexatlas " + job + " --device cpu");
        EXPECT_THAT(work.read("calls"), Not(testing::ContainsRegex("socket\\(|libcurl|dnnl")));
    }
}

TEST(MeaningOnRanks, GivesTheAnswersOfOneProcess) {
    Workspace work;
    if (work.run("command -v mpirun && test -e $BIN/../lib/lexatlas/mpi.so").status != 0)
        GTEST_SKIP() << "Open MPI is not installed";
    write_tiny_encoder(work / "tiny");
    work.write("in.jsonl", spelled_documents(200, 90, 1));
    work.write("more.jsonl", spelled_documents(50, 0, 2));
    work.ok(R"(export LEXATLAS_CACHE_SIZE=0
        for ranks in 1 3; do
            run="timeout 120 mpirun --allow-run-as-root --oversubscribe -n $ranks lexatlas"
            $run train in.jsonl --unlabelled more.jsonl --encoder tiny --device cpu -o model$ranks
            $run cluster in.jsonl --clusters 3 --encoder tiny --device cpu -o map$ranks --checkpoint kept$ranks
            lexatlas predict model$ranks in.jsonl | cut -d, -f2 > labels$ranks
            cut -d, -f2 map$ranks/documents.csv > clusters$ranks
        done
        cmp labels1 labels3; cmp clusters1 clusters3)");
}

}  // namespace
}  // namespace lexatlas::test
