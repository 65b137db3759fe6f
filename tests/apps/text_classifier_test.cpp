#include <fmt/format.h>

#include "tests/support/devices.hpp"
#include "tests/support/samples.hpp"
#include "tests/support/workspace.hpp"

namespace lexatlas::test {
namespace {

using testing::HasSubstr;

class TextClassifier : public testing::Test {
protected:
    /// Writes one document for each call of `record`.
    void write(const Path& name, std::size_t count,
               const std::function<Json::Object(std::size_t)>& record) {
        std::string lines;
        for (std::size_t d = 0; d < count; ++d) lines += Json(record(d)).dump() + '\n';
        work.write(name, lines);
    }
    Json json(const std::string& command) {
        return Json::parse(work.ok("lexatlas " + command + " --json").out);
    }
    double estimate(const std::string& options) {
        work.ok("lexatlas train in.jsonl -o model " + options);
        return json("inspect model")["training"]["held_out"]["accuracy"].number();
    }
    std::string noise() {
        return fmt::format("w{} w{} w{}", random.below(300), random.below(300), random.below(300));
    }

    Workspace work;
    Random random{1};
};

TEST_F(TextClassifier, ItsEstimateIsNotFooledByCopiesGroupsOrTime) {
    // The label follows only from who wrote, and each writer is active for one month.
    std::vector<Index> sides(120);
    for (Index& side : sides) side = random.below(2);
    write("in.jsonl", 1200, [&](std::size_t d) {
        return Json::Object{{"text", fmt::format("{:x} {}", scramble(d / 10 + 1), noise())},
                            {"label", sides[d / 10]},
                            {"writer", d / 10},
                            {"month", fmt::format("{}-{}", 2000 + d / 120, 1 + d / 10 % 12)}};
    });
    EXPECT_GT(estimate(""), 0.95);
    EXPECT_LT(estimate("--group-field writer"), 0.7);
    EXPECT_LT(estimate("--time-field month"), 0.75);
    EXPECT_THAT(work.ok("lexatlas train in.jsonl -o model --time-field month").out,
                HasSubstr("240 examples: the latest, from 2008-01-01 on"));

    write("once.jsonl", 300,
          [&](std::size_t) { return Json::Object{{"text", noise()}, {"label", random.below(2)}}; });
    work.ok("cat once.jsonl once.jsonl once.jsonl > in.jsonl");
    EXPECT_LT(estimate(""), 0.65);
}

TEST_F(TextClassifier, ScoresAreProbabilitiesThatWeightsShift) {
    // "maybe" means yes three times in ten.
    const auto record = [&](std::size_t d) {
        const std::array words{"surely", "never", "maybe"};
        const bool yes = d % 3 == 0 || (d % 3 == 2 && random.below(10) < 3);
        return Json::Object{{"text", fmt::format("{} {}", words.at(d % 3), noise())},
                            {"label", yes ? "yes" : "no"}};
    };
    write("in.jsonl", 6000, record);
    write("test.jsonl", 3000, record);
    const auto chance_of_maybe = [&](const std::string& options) {
        const auto results =
            work.ok("lexatlas train in.jsonl -o model --quiet --ngrams 1 " + options +
                    " && lexatlas predict model test.jsonl --top 5 --min-score 0.95")
                .records();
        EXPECT_EQ(results[0]["label"].text() + results[2]["label"].text(), "yesunsure");
        double sum = 0;
        for (std::size_t d = 2; d < results.size(); d += 3) {
            const Json::Array& top = results[d]["top"].items();
            EXPECT_NEAR(top.at(0)["score"].number() + top.at(1)["score"].number(), 1, 1e-6);
            sum += top.at(top[0]["label"].text() == "yes" ? 0 : 1)["score"].number();
        }
        return sum / 1000;
    };
    EXPECT_NEAR(chance_of_maybe("--class-weight yes=7"), 0.7, 0.08);
    EXPECT_NEAR(chance_of_maybe(""), 0.33, 0.06);
    const Json result = json("evaluate model test.jsonl");
    EXPECT_LT(result["calibration_error"].number(), 0.04);
    const Json& sure = result["coverage"].items().at(7);
    EXPECT_NEAR(sure["coverage"].number(), 2.0 / 3, 0.05);
    EXPECT_GT(sure["precision"].number(), 0.99);
}

TEST_F(TextClassifier, GivesSeveralLabels) {
    const auto record = [&](std::size_t d) {
        std::vector<std::string> labels{d % 2 == 0 ? "fruit" : "cars"};
        if (d % 7 == 0) labels.emplace_back("urgent");
        return Json::Object{{"text", fmt::format("{} {} {}", d % 2 == 0 ? "apple" : "engine",
                                                 noise(), d % 7 == 0 ? "hurry" : "")},
                            {"labels", labels}};
    };
    write("in.jsonl", 500, record);
    write("test.jsonl", 70, record);
    const auto results =
        work.ok("lexatlas train in.jsonl -o model --quiet && lexatlas predict model test.jsonl")
            .records();
    EXPECT_THAT(results[7]["labels"].dump(),
                testing::AnyOf(R"(["cars","urgent"])", R"(["urgent","cars"])"));
    EXPECT_EQ(results[2]["labels"].dump(), R"(["fruit"])");
    EXPECT_EQ(json("evaluate model test.jsonl")["micro_f1"].number(), 1);
    work.write("odd.jsonl", R"({"text":"apple hurry","labels":["cars","urgent"]})");
    EXPECT_EQ(json("evaluate model odd.jsonl")["micro_f1"].number(), 0.5);
    work.ok("lexatlas train in.jsonl -o model --solver smo --grid-C 1,8 --probability");
    EXPECT_EQ(json("evaluate model test.jsonl")["micro_f1"].number(), 1);
    EXPECT_EQ(json("inspect model")["training"]["held_out"]["micro_f1"].number(), 1);
}

TEST_F(TextClassifier, ExplainsItselfAndFindsWrongLabels) {
    for (const std::size_t classes : {2, 3}) {
        const std::array words{"refund", "密码", "delivery"};
        write("in.jsonl", 300, [&](std::size_t d) {
            return Json::Object{{"id", fmt::format("d{}", d)},
                                {"text", fmt::format("the {} {}", words.at(d % classes), noise())},
                                {"label", d == 42 ? 1 : d % classes}};
        });
        work.ok("lexatlas train in.jsonl -o model --suspects suspects.csv");
        EXPECT_THAT(work.ok("sed 1d suspects.csv").out,
                    testing::MatchesRegex("d42,1,[^,]*,0,0.9[^\n]*the refund [^\n]*\n"));
        const auto results = work.ok("lexatlas predict model in.jsonl --explain").records();
        const Json terms = json("inspect model --top 2")["strongest_terms"];
        for (std::size_t c = 0; c < classes; ++c) {
            EXPECT_EQ(results[c]["words"].items().at(0)["word"].text(), words.at(c));
            EXPECT_EQ(terms[std::to_string(c)].items().at(0)["term"].text(), words.at(c));
        }
    }
    EXPECT_THAT(
        work.refused("lexatlas train in.jsonl -o model --solver smo && lexatlas predict model "
                     "in.jsonl --explain"),
        HasSubstr("needs a linear model"));
}

TEST_F(TextClassifier, SearchesOverCAndAnswersAPipeLineByLine) {
    work.write("in.jsonl", topic_documents(90, 3, 1));
    work.ok("lexatlas train in.jsonl -o model --solver linear --grid-C 0.5,2,8");
    EXPECT_EQ(work.json("model.search.json")["cells"].items().size(), 3);
    EXPECT_EQ(json("inspect model")["training"]["C"].number(),
              work.json("model.search.json")["best"]["C"].number());
    const Outcome answer = work.ok(R"(coproc lexatlas predict model - --format lines
        for word in topicBaa topicCaa; do echo $word >&"${COPROC[1]}"; read -r -t 20 line <&"${COPROC[0]}"; echo "$line"; done)");
    EXPECT_EQ(answer.records().at(0)["label"].text() + answer.records().at(1)["label"].text(),
              "BC");
}

TEST_F(TextClassifier, APlainFitIsLiblinears) {
    if (work.run("command -v liblinear-train").status != 0) GTEST_SKIP() << "no LIBLINEAR";
    work.write("in.svm", random_clouds(300, 6, 2, random).libsvm());
    for (const auto& [loss, type] : {std::pair("squared-hinge", 1), {"hinge", 3}}) {
        const double dual = number_after(
            work.ok(fmt::format("liblinear-train -s {} -B 1 -c 0.5 -e 0.0001 in.svm", type)).out,
            "Objective value = ");
        work.ok(fmt::format(
            "lexatlas train in.svm -o model --solver linear -C 0.5 --loss {} --report report.json",
            loss));
        EXPECT_NEAR(work.json("report.json")["objectives"].items().at(0).number(), -dual,
                    1e-3 * -dual);
    }
}

using ReferenceTexts = OnEachDevice;

TEST_P(ReferenceTexts, AreClassifiedWellWithNoOptions) {
    const auto corpora = corpora_folder();
    if (!corpora) GTEST_SKIP() << "no corpora";
    Workspace work;
    for (const auto& [set, train, least] : {std::tuple("agnews", "train_sample", 0.882),
                                            {"thucnews", "train", 0.871},
                                            {"reuters", "train", 0.875}}) {
        const Json result = Json::parse(
            work.ok(fmt::format("lexatlas train '{0}/{1}.jsonl.xz' -o model --quiet --device {2} "
                                "&& lexatlas evaluate model '{0}/test.jsonl.xz' --json",
                                (*corpora / set).string(), train, device_name()))
                .out);
        EXPECT_GE(result["micro_f1"].number(), least) << set;
        EXPECT_GE(result["macro_f1"].number(), 0.5) << set;
    }
}

LEXATLAS_ON_EACH_DEVICE(ReferenceTexts);

}  // namespace
}  // namespace lexatlas::test
