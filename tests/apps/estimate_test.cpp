#include <fmt/format.h>

#include <cmath>

#include "tests/support/devices.hpp"
#include "tests/support/samples.hpp"
#include "tests/support/workspace.hpp"

// A model is as good as `train` says, whatever its solver and however it is tested.

namespace lexatlas::test {
namespace {

using testing::HasSubstr;

/// Clouds of unit spread, each along its own axis.
struct CloudSource {
    std::size_t classes;
    double distance;
    /// The first class is three times as common as each of the others.
    bool uneven;

    [[nodiscard]] std::string draw(std::size_t count, Random& random) const {
        std::string lines;
        for (std::size_t row = 0; row < count; ++row) {
            const std::size_t c = row % (classes + (uneven ? 2 : 0));
            const std::size_t label = c < classes ? c : 0;
            lines += std::to_string(label);
            for (std::size_t axis = 0; axis < classes; ++axis) {
                const double noise =
                    2 * (random.uniform() + random.uniform() + random.uniform()) - 3;
                lines +=
                    fmt::format(" {}:{:.3f}", axis + 1, noise + (axis == label ? distance : 0));
            }
            lines += '\n';
        }
        return lines;
    }
};

class Estimates : public testing::Test {
protected:
    Json held_out(const std::string& arguments) {
        work.ok("lexatlas train -o model --device cpu " + arguments);
        return Json::parse(work.ok("lexatlas inspect model --json").out)["training"]["held_out"];
    }
    Json evaluate(const std::string& input) {
        return Json::parse(work.ok("lexatlas evaluate model --json --device cpu " + input).out);
    }

    void expect_it_to_hold(const CloudSource& source, std::size_t count) {
        work.write("train.svm", source.draw(count, random));
        work.write("fresh.svm", source.draw(1000, random));
        for (const std::string kind : {"", "--solver linear", "--solver smo --probability",
                                       "--solver smo --search", "--solver lssvm", "--solver lp"}) {
            SCOPED_TRACE(fmt::format("{} rows of {} {} classes, {} apart: {}", count,
                                     source.classes, source.uneven ? "uneven" : "even",
                                     source.distance, kind));
            const double promised = held_out("train.svm " + kind)["accuracy"].number();
            const Json fresh = evaluate("fresh.svm");
            const double found = fresh["accuracy"].number();
            const double chance = std::sqrt(found * (1 - found) / static_cast<double>(count));
            // A fold learns from less than the model does, so it may be a little too modest.
            EXPECT_THAT(promised - found, testing::AllOf(testing::Lt(0.02 + 3 * chance),
                                                         testing::Gt(-0.05 - 3 * chance)));
            if (!fresh["calibration_error"].is_null()) {
                EXPECT_LT(fresh["calibration_error"].number(), 0.08 + 3 * chance);
            }
        }
    }

    Workspace work;
    Random random{1};
};

TEST_F(Estimates, AreWhatPredictGetsOnFreshData) {
    for (const std::size_t classes : {2, 5}) {
        for (const double distance : {8.0, 1.5}) {
            for (const bool uneven : {false, true}) {
                // The odd one keeps the folds from being alike.
                for (const std::size_t count : {12 * classes + 1, std::size_t{200}})
                    expect_it_to_hold({.classes = classes, .distance = distance, .uneven = uneven},
                                      count);
            }
        }
    }
}

TEST_F(Estimates, CalibrationSpoilsNothingHoweverThinTheMargins) {
    work.write("in.svm",
               CloudSource{.classes = 3, .distance = 8, .uneven = false}.draw(60, random));
    EXPECT_EQ(
        held_out("in.svm --solver smo -C 0.1 --gamma 0.0001 --probability")["accuracy"].number(),
        1);
    EXPECT_EQ(evaluate("in.svm")["accuracy"].number(), 1);
}

TEST_F(Estimates, TiesInASearchGoToTheLeastBrierScore) {
    work.write("in.svm",
               CloudSource{.classes = 2, .distance = 8, .uneven = false}.draw(40, random));
    for (const std::string solver : {"linear", "smo", "lssvm"}) {
        held_out("in.svm --grid-C 0.001,10 --solver " + solver);
        const Json grid = work.json("model.search.json");
        EXPECT_EQ(grid["best"]["C"].number(), 10) << solver;
        EXPECT_LT(grid["best"]["brier"].number(), 0.02) << solver;
    }
}

TEST_F(Estimates, HoldForATruthTable) {
    work.ok(
        R"(for i in {1..15}; do printf '0 1:0 2:0\n1 1:0 2:1\n1 1:1 2:0\n0 1:1 2:1\n'; done >in)");
    EXPECT_EQ(held_out("in")["accuracy"].number(), 1);
    EXPECT_EQ(evaluate("in")["accuracy"].number(), 1);
}

TEST_F(Estimates, CountATextWithNoTermAsPredictAnswersIt) {
    std::string table = "text,label\n";
    for (int i = 0; i < 90; ++i)
        table += i % 3 == 0 ? "...,rare\n" : fmt::format("usual words w{},usual\n", i);
    work.write("in.csv", table);
    const double promised = held_out("in.csv --char-ngrams none")["accuracy"].number();
    EXPECT_NEAR(promised, evaluate("in.csv")["accuracy"].number(), 1e-6);
}

TEST_F(Estimates, EverySolverIsTestedAsAskedAndStaysTheSame) {
    // The label follows only from who wrote, and each writer is active for one year.
    std::string table = "id,text,label,writer,year\n";
    for (int d = 0; d < 240; ++d) {
        const int writer = d / 6;
        const bool wrong = d == 100;
        table +=
            fmt::format("d{0},a{1:x} b{1:x} c{1:x} w{0},{2},{3},{4}\n", d, scramble(writer + 1),
                        (scramble(writer + 99) + (wrong ? 1 : 0)) % 2, writer, 1980 + writer);
    }
    work.write("in.csv", table);
    for (const auto& [kind, solver] : {std::pair("--solver linear", "linear"),
                                       {"--kernel rbf -C 4", "smo"},
                                       {"--solver smo --svm-type nu_svc", "smo"},
                                       {"--solver lssvm", "lssvm"},
                                       {"--solver lp -C 4", "lp"}}) {
        SCOPED_TRACE(kind);
        const auto accuracy = [&, kind = kind, solver = solver](std::string_view test) {
            const Json figures = held_out(fmt::format("in.csv {} {}", kind, test));
            EXPECT_EQ(
                Json::parse(work.ok("lexatlas inspect model --json").out)["training"]["solver"]
                    .text(),
                solver);
            return figures["accuracy"].number();
        };
        EXPECT_GT(accuracy("--suspects suspects.csv"), 0.95);
        EXPECT_THAT(work.ok("sed -n 2p suspects.csv").out, testing::StartsWith("d100,"));
        EXPECT_LT(accuracy("--group-field writer"), 0.8);
        EXPECT_LT(accuracy("--time-field year"), 0.8);
    }
}

TEST_F(Estimates, StandBesideTheClassesAndTheBaseline) {
    work.write("few.svm",
               CloudSource{.classes = 2, .distance = 8, .uneven = true}.draw(40, random));
    work.write("many.svm",
               CloudSource{.classes = 12, .distance = 8, .uneven = false}.draw(36, random));
    for (const std::string kind : {"", "--solver lp -C 1"}) {
        EXPECT_THAT(work.ok("lexatlas train few.svm -o model " + kind).out,
                    testing::AllOf(HasSubstr("2 classes: \"0\" (30), \"1\" (10)\n"),
                                   HasSubstr("baseline: 75.0%, by always answering \"0\"")));
    }
    EXPECT_THAT(work.ok("lexatlas train many.svm -o model").out,
                HasSubstr("\"9\" (3) and 2 more\n"));
}

}  // namespace
}  // namespace lexatlas::test
