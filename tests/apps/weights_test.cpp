#include <fmt/format.h>

#include "tests/support/devices.hpp"
#include "tests/support/samples.hpp"
#include "tests/support/workspace.hpp"

namespace lexatlas::test {
namespace {

using testing::HasSubstr;

using ExampleWeights = OnEachDevice;

TEST_P(ExampleWeights, EqualRepeatingARowOrLeavingItOut) {
    Workspace work;
    Random random(1);
    const LabelledRows data = random_clouds(90, 3, 3, random);
    work.ok("for i in {0..89}; do echo $((i % 4)); done > weights");
    for (const std::string kind :
         {"linear -C 1", "linear -C 1 --loss hinge", "smo --gamma 1 --class-weight balanced",
          "smo --gamma 1 --svm-type nu_svc --nu 0.4", "smo --gamma 1 --svm-type one_class",
          "smo --gamma 1 --svm-type epsilon_svr", "smo --gamma 1 --svm-type nu_svr",
          "lssvm --gamma 1 -C 1", "lssvm --gamma 1 -C 1 --task regression", "lp -C 1"}) {
        SCOPED_TRACE(kind);
        const bool regression = kind.ends_with("svr") || kind.ends_with("regression");
        work.write("once.svm", data.libsvm(regression));
        work.ok("awk '{for (i = 0; i < (NR - 1) % 4; ++i) print}' once.svm > repeated.svm");
        const auto scores = [&](std::string_view input) {
            std::vector<double> found;
            for (const Json& result :
                 work.ok(fmt::format(
                             "lexatlas train {} -o model --quiet --tolerance 1e-6 --device {} "
                             "--solver {} && lexatlas predict model once.svm",
                             input, device_name(), kind))
                     .records())
                found.push_back(result[regression ? "value" : "score"].number());
            return found;
        };
        EXPECT_THAT(scores("once.svm --weights weights"),
                    testing::Pointwise(testing::DoubleNear(0.01), scores("repeated.svm")));
    }
}

LEXATLAS_ON_EACH_DEVICE(ExampleWeights);

TEST(WeightField, CountsInTheAnswersTheEstimateAndTheProbabilities) {
    // Three in four say no to "maybe", but those who say yes weigh nine times as much. A text with
    // no label needs no weight, and gives a term that nothing is learnt of.
    Workspace work;
    std::string table = "text,label,weight\nfresh,,\n";
    for (int i = 0; i < 160; ++i) {
        table += fmt::format("maybe w{},{}\n", i, i % 4 == 0 ? "yes,9" : "no,1");
        table += fmt::format("never v{},no,1\n", i);
    }
    work.write("in.csv", table);
    for (const std::string solver : {"linear", "smo -C 0.1", "lssvm -C 0.1", "lp -C 0.1"}) {
        SCOPED_TRACE(solver);
        const Outcome training = work.ok(
            "lexatlas train in.csv -o model --weight-field weight --ngrams 1 --char-ngrams none "
            "--min-df 1 "
            "--probability --solver " +
            solver);
        EXPECT_THAT(training.out, HasSubstr("baseline: 56.2%, by always answering \"yes\""));
        EXPECT_NEAR(number_after(training.out, "accuracy "), 100 * (360.0 + 160) / 640, 0.1);
        const Json answer =
            work.ok("echo maybe fresh | lexatlas predict model - --format lines").records().at(0);
        EXPECT_EQ(answer["label"].text(), "yes");
        EXPECT_NEAR(answer["score"].number(), 0.75, 0.15);
    }
}

TEST(WeightField, ZeroLeavesNoTraceOfAText) {
    Workspace work;
    std::string table = "text,label,weight\n";
    for (int i = 0; i < 30; ++i)
        table += fmt::format("side{0} w{1},{0},{2}\n", i % 2, i, 1 + i % 3);
    work.write("without.csv", table);
    work.write("with.csv", table + "side0 other words,third,0\n");
    const std::string train = "lexatlas train --weight-field weight ";
    work.ok(train + "with.csv -o a && " + train + "without.csv -o b");
    EXPECT_TRUE(work.read("a") == work.read("b"));
}

TEST(WeightField, RefusesWhatIsNoWeightAndNamesTheRecord) {
    Workspace work;
    for (const auto& [weight, message] : {std::pair("-1", R"("b" has the weight "-1")"),
                                          {"heavy", R"("b" has the weight "heavy")"},
                                          {"inf", R"("b" has the weight "inf")"},
                                          {"", R"("b" has no weight)"},
                                          {"0", "have the weight 0"}}) {
        work.write("in.csv", fmt::format("id,text,label,w\na,red,x,0\nb,blue,y,{}\n", weight));
        EXPECT_THAT(work.refused("lexatlas train in.csv -o model --weight-field w"),
                    HasSubstr(message));
    }
    work.write("in.svm", "1 1:1\n2 1:-1\n");
    for (const auto& [weights, message] : {std::pair("1\nx\n", "weights, line 2"),
                                           {"1\n", "holds 2 documents, but has 1 weight"},
                                           {"0\n0\n", "every example has the weight 0"}}) {
        work.write("weights", weights);
        EXPECT_THAT(work.refused("lexatlas train in.svm -o model --weights weights"),
                    HasSubstr(message));
    }
    EXPECT_THAT(work.refused("lexatlas train in.svm -o model --weight-field id"),
                HasSubstr("give --weights"));
}

TEST(WeightField, IsPartOfACheckpointsJob) {
    Workspace work;
    work.write("in.svm", "1 1:1\n2 1:-1\n");
    const std::string train = "lexatlas train in.svm -o model --checkpoint kept --weights ";
    work.ok(train + "<(echo 1; echo 2)");
    EXPECT_THAT(work.refused(train + "<(echo 2; echo 1)"), HasSubstr("made with other data"));
}

}  // namespace
}  // namespace lexatlas::test
