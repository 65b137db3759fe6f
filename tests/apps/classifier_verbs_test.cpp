#include <fmt/format.h>

#include "tests/support/devices.hpp"
#include "tests/support/samples.hpp"
#include "tests/support/workspace.hpp"

namespace lexatlas::test {
namespace {

using testing::HasSubstr;

class ClassifierVerbs : public OnEachDevice {
protected:
    Outcome run(const std::string& arguments) {
        return work.ok(fmt::format("lexatlas {} --device {}", arguments, device_name()));
    }
    Json evaluate(const std::string& arguments) {
        return Json::parse(run("evaluate --json " + arguments).out);
    }

    Workspace work;
};

TEST_P(ClassifierVerbs, ReportEachPairAndKeepFieldsInCsv) {
    work.write("in.jsonl", topic_documents(90, 4, 1));
    run("train in.jsonl -o model --solver smo -C 4 --report report.json");
    EXPECT_EQ(work.json("report.json")["objectives"].items().size(), 6);
    run("predict model in.jsonl -o out.csv --keep-fields label");
    EXPECT_THAT(work.read("out.csv"),
                testing::StartsWith("\xEF\xBB\xBFid,label,score,label\nd0,A,"));
}

TEST_P(ClassifierVerbs, ProbabilitiesAreNamedSumToOneAndAgreeWithTheLabel) {
    Random random(1);
    work.write("in.svm", random_clouds(120, 3, 4, random).libsvm());
    run("train in.svm -o model --probability --class-weight balanced,2=3");
    const std::vector<Json> results = run("predict model in.svm --top 9").records();
    ASSERT_EQ(results.size(), 120);
    for (const Json& result : results) {
        double sum = 0;
        for (const Json& entry : result["top"].items()) {
            sum += entry["score"].number();
            EXPECT_LE(entry["score"].number(), result["score"].number());
        }
        EXPECT_NEAR(sum, 1, 1e-6);
        EXPECT_EQ(result["top"].items().at(0)["label"].text(), result["label"].text());
    }
}

TEST_P(ClassifierVerbs, SearchRegressionWithScalingKeptInTheModel) {
    Random random(2);
    for (const char* name : {"train.svm", "test.svm"}) {
        LabelledRows data = random_clouds(200, 2, 1, random);
        for (std::size_t at = 0; at < data.rows.nonzeros(); at += 2) data.rows.values[at] *= 1e4;
        work.write(name, data.libsvm(true));
    }
    EXPECT_THAT(run("train train.svm -o model --task regression --scale standard -C 8 --grid-gamma "
                    "0.0001,0.3 --folds 3")
                    .out,
                HasSubstr("Mean squared error in 3-fold"));
    const Json grid = work.json("model.search.json");
    EXPECT_EQ(grid["cells"].items().size(), 2);
    EXPECT_EQ(std::pair(grid["best"]["C"].number(), grid["best"]["gamma"].number()),
              std::pair(8.0, 0.3));
    EXPECT_THAT(work.read("model.search.svg"), HasSubstr("at C = 8, γ = 0.3"));
    EXPECT_LT(evaluate("model test.svm")["mse"].number(), 0.03);
}

TEST_P(ClassifierVerbs, ASearchRefinesAroundTheBestCoarseCell) {
    Random random(2);
    LabelledRows rings = random_clouds(200, 2, 1, random);
    for (std::size_t r = 0; r < 200; ++r)
        rings.classes[r] = squared_norm(rings.rows.row(r)) > 0.7 ? 1 : 0;
    work.write("in.svm", rings.libsvm());
    run("train in.svm -o model --solver smo --search");
    const Json grid = work.json("model.search.json");
    EXPECT_EQ(grid["cells"].items().size(), 6 * 6 + 8);
    EXPECT_GT(grid["best"]["accuracy"].number(), 0.95);
    EXPECT_LT(grid["cells"].items().back()["accuracy"].number(), 0.8);
}

TEST_P(ClassifierVerbs, ASearchWorksWithAClassOfOneExampleAndWarns) {
    Random random(3);
    LabelledRows data = random_clouds(40, 3, 2, random);
    data.classes.back() = 2;
    work.write("in.svm", data.libsvm());
    EXPECT_THAT(run("train in.svm -o model --solver smo --grid-C 1 --gamma 0.5").err,
                HasSubstr("only one example of \"3\""));
    EXPECT_GT(work.json("model.search.json")["best"]["accuracy"].number(), 0.6);
}

TEST_P(ClassifierVerbs, ALinearSearchShowsNoGamma) {
    Random random(2);
    work.write("in.svm", random_clouds(60, 2, 2, random).libsvm());
    for (const std::string solver : {"linear", "smo --kernel linear"}) {
        EXPECT_THAT(run("train in.svm -o model --grid-C 1,4 --solver " + solver).out,
                    testing::AllOf(HasSubstr("C = "), testing::Not(HasSubstr("gamma"))));
        EXPECT_THAT(work.read("model.search.svg"),
                    testing::AllOf(HasSubstr("at C = "), testing::Not(HasSubstr("γ"))));
    }
}

TEST_P(ClassifierVerbs, ClassifyTwentyNewsgroups) {
    const auto corpora = corpora_folder();
    if (!corpora) GTEST_SKIP() << "no corpora";
    run(fmt::format(
        "train '{}/20news/train.jsonl.xz' -o model --solver smo --kernel rbf -C 4 --gamma 0.5",
        corpora->string()));
    EXPECT_GE(
        evaluate(fmt::format("model '{}/20news/test.jsonl.xz'", corpora->string()))["accuracy"]
            .number(),
        0.84);
}

LEXATLAS_ON_EACH_DEVICE(ClassifierVerbs);

TEST(Evaluate, CountsEachKindOfError) {
    Workspace work;
    work.write("train.svm", "1.5 1:1\n1.7 1:-1\n");
    work.write("test.svm", "1.5 1:1\n1.5 1:1\n1.5 1:-1\n1.7 1:-1\n3 1:1\n");
    const Outcome outcome =
        work.ok("lexatlas train train.svm -o model >&2 && lexatlas evaluate model test.svm --json");
    const Json result = Json::parse(outcome.out);
    EXPECT_EQ(result["confusion"].dump(),
              R"({"labels":["1.5","1.7","3"],"matrix":[[2,1,0],[0,1,0],[1,0,0]]})");
    EXPECT_EQ(result["accuracy"].number(), 0.6);
    EXPECT_NEAR(result["macro_f1"].number(), 4.0 / 9, 1e-12);
    EXPECT_THAT(outcome.err, HasSubstr("does not know \"3\""));
}

TEST(Train, GroupsSpellingsOfALabelAndWarnsOfTheRest) {
    Workspace work;
    std::string lines;
    for (const char* label :
         {"1", "1.0", "\"1\"", "\" sport \"", "\"sport\"", "\"Sport\"", "null", "\"\""}) {
        lines += fmt::format("{{\"text\":\"some words\",\"label\":{}}}\n", label);
    }
    work.write("in.jsonl", lines);
    const Outcome outcome =
        work.ok("lexatlas train in.jsonl -o model >&2 && lexatlas inspect model --json");
    EXPECT_EQ(Json::parse(outcome.out)["classes"].dump(), R"(["1","Sport","sport"])");
    EXPECT_THAT(outcome.err, testing::AllOf(HasSubstr("left out 2 documents with no label"),
                                            HasSubstr("differ only in case")));
}

TEST(Train, SaysWhenItDoesNotConverge) {
    Workspace work;
    Random random(5);
    LabelledRows data = random_clouds(24, 2, 2, random);
    random.shuffle(data.classes);
    work.write("in.svm", data.libsvm());
    EXPECT_THAT(
        work.ok("lexatlas train in.svm -o model --solver smo --kernel linear -C 1e12 --device cpu")
            .err,
        HasSubstr("limit on iterations"));
}

TEST(Train, ClassWeightsCountInTheSearchAndTheProbabilities) {
    Workspace work;
    Random random(6);
    // One in twenty is rare, and lies among the others.
    for (const auto& [name, rare] : {std::pair("train.svm", 20), std::pair("test.svm", 2)}) {
        std::string lines;
        for (int i = 0; i < 400; ++i)
            lines += fmt::format("{:d} 1:{}\n", i % rare == 0,
                                 random.uniform() + random.uniform() + (i % rare == 0 ? 0.5 : 0));
        work.write(name, lines);
    }
    EXPECT_THAT(work.ok("lexatlas train train.svm -o model --class-weight balanced").out,
                HasSubstr("weighted accuracy"));
    const Json result = Json::parse(work.ok("lexatlas evaluate model test.svm --json").out);
    ASSERT_EQ(result["classes"].items().size(), 2);
    for (const Json& entry : result["classes"].items()) EXPECT_GT(entry["recall"].number(), 0.5);
}

TEST(Train, NamesTheOptionsThatItDoesNotUse) {
    Workspace work;
    work.write("in.svm", "1 1:1\n2 1:-1\n");
    const std::string train = "lexatlas train in.svm -o model --solver smo ";
    for (const std::string option : {"--nu", "--epsilon", "--degree", "--coef0"})
        EXPECT_THAT(work.ok(train + option + " 1").err, HasSubstr(option + " has no effect"));
    EXPECT_EQ(work.ok(train + "--kernel poly --degree 2 --coef0 1 --gamma 1").err, "");
    EXPECT_THAT(work.refused(train + "-C 1 --grid-C 1,2"), HasSubstr("either -C or --grid-C"));
}

TEST(Train, HoldsOutTheLatestForRegression) {
    Workspace work;
    std::string table = "text,label,day\n";
    for (int i = 0; i < 40; ++i)
        table += fmt::format("{} film,{},{}\n", i % 2 == 0 ? "good" : "bad", i % 2, 1980 + i);
    work.write("in.csv", table);
    EXPECT_THAT(work.ok("lexatlas train in.csv -o model --task regression --time-field day").out,
                testing::AllOf(testing::StartsWith("SVM with rbf"), HasSubstr("latest")));
}

TEST(Predict, RanksAnUnknownTextBelowAMargin) {
    Workspace work;
    work.write("in.csv", "text,label\nred,a\nred rose,a\nblue,b\nblue sky,b\n");
    const Outcome outcome = work.ok(
        "lexatlas train in.csv -o model --solver linear -C 0.01 >&2 && "
        "printf 'red\\nzebra\\n' | lexatlas predict model - --format lines");
    EXPECT_GT(outcome.records().at(0)["score"].number(), 0);
    EXPECT_EQ(outcome.records().at(1)["score"].number(), -0.5);
}

}  // namespace
}  // namespace lexatlas::test
