#include <fmt/format.h>

#include <cmath>

#include "tests/support/devices.hpp"
#include "tests/support/samples.hpp"
#include "tests/support/workspace.hpp"

// LS-SVM and LP-SVM.

namespace lexatlas::test {
namespace {

using testing::HasSubstr;

class OtherSolvers : public OnEachDevice {
protected:
    /// Returns the objectives, and leaves "model".
    std::vector<double> train(const std::string& arguments) {
        EXPECT_EQ(work.ok(fmt::format(
                              "lexatlas train {} -o model --report report.json --quiet --device {}",
                              arguments, device_name()))
                      .err,
                  "");
        std::vector<double> objectives;
        const Json report = work.json("report.json");
        for (const Json& objective : report["objectives"].items())
            objectives.push_back(objective.number());
        return objectives;
    }
    Json json(const std::string& command) {
        return Json::parse(work.ok("lexatlas " + command + " --json").out);
    }
    double bias() { return json("inspect model")["machine"]["biases"].items().at(0).number(); }
    /// Unpacks the reference sets. False if they are not there.
    bool unpack() {
        const auto corpora = corpora_folder();
        if (corpora)
            work.ok(fmt::format(
                "for f in heart_scale housing_scale a9a; do xzcat '{}'/libsvm/$f.xz > $f; done",
                corpora->string()));
        return corpora.has_value();
    }

    Workspace work;
    Random random{1};
};

TEST_P(OtherSolvers, MatchTheReferenceValues) {
    if (!unpack()) GTEST_SKIP() << "no corpora";
    for (const std::string method : {"cholesky", "cg", "jacobi"}) {
        train("heart_scale --solver lssvm --gamma 0.1 -C 10 --method " + method);
        EXPECT_NEAR(bias(), -0.365288, 2e-5) << method;
        EXPECT_NEAR(work.ok("lexatlas predict model heart_scale").records().at(1)["score"].number(),
                    0.760916, 2e-5);
        EXPECT_NEAR(json("evaluate model heart_scale")["accuracy"].number(), 259.0 / 270, 1e-9);
        train("housing_scale --solver lssvm --task regression --gamma 0.5 -C 100 --method " +
              method);
        EXPECT_NEAR(bias(), 26.405128, 1e-4) << method;
        EXPECT_NEAR(json("evaluate model housing_scale")["mse"].number(), 1.626264, 1e-4);
    }
    EXPECT_NEAR(train("heart_scale --solver lp -C 1").at(0), 96.707793, 1e-4);
    EXPECT_NEAR(train("a9a --solver lp -C 1").at(0), 11458.414369, 0.1);
}

TEST_P(OtherSolvers, KernelLpAgreesWithHighsInAnyMemory) {
    if (!unpack() || work.run("/usr/bin/python3 -c 'import sklearn'").status != 0)
        GTEST_SKIP() << "no corpora or SciPy";
    work.write("highs.py", R"(
import numpy as np
from scipy.optimize import linprog
from sklearn.datasets import load_svmlight_file
from sklearn.metrics.pairwise import rbf_kernel
x, y = load_svmlight_file('heart_scale')
a = y[:, None] * rbf_kernel(x, gamma=0.1)
n = len(y)
print('least', linprog(np.r_[np.ones(3 * n), 0], -np.c_[a, -a, np.eye(n), y], -np.ones(n), bounds=[(0, None)] * 3 * n + [(None, None)]).fun)
)");
    const double least = number_after(work.ok("/usr/bin/python3 highs.py").out, "least ");
    // The kernel matrix takes 285 KiB in single precision.
    for (const std::string memory : {"", " --memory 256K"})
        EXPECT_NEAR(train("heart_scale --solver lp --kernel rbf --gamma 0.1 -C 1" + memory).at(0),
                    least, 1e-4 * least)
            << memory;
}

TEST_P(OtherSolvers, TheLeastSquaresMethodsAgreeAndSayWhenTheyStopShort) {
    work.write("in.svm", random_clouds(1300, 12, 3, random).libsvm());
    const std::string common = "in.svm --solver lssvm --gamma 1 -C 0.5 --class-weight 2=3 ";
    const std::vector<double> exact = train(common + "--method cholesky");
    ASSERT_EQ(exact.size(), 3);
    for (const char* method : {"--method cg", "--method jacobi", "--memory 4M"})
        EXPECT_THAT(train(common + method), testing::Pointwise(testing::DoubleNear(1e-3), exact))
            << method;
    EXPECT_THAT(work.refused("lexatlas train " + common + "-o x --method cholesky --memory 4M"),
                HasSubstr("use --method cg"));
    work.write("hard.svm", random_clouds(60, 2, 2, random).libsvm());
    EXPECT_THAT(work.ok("lexatlas train hard.svm -o x --solver lssvm -C 1e5 --method jacobi "
                        "--memory 16K --device cpu")
                    .err,
                HasSubstr("with a relative residual of"));
    train("hard.svm --solver lssvm --kernel sigmoid --gamma 2 -C 50");
}

TEST_P(OtherSolvers, SearchUsesExactLeaveOneOutErrors) {
    const LabelledRows data = random_clouds(7, 2, 1, random);
    work.write("in.svm", data.libsvm(true));
    const std::string options = " --solver lssvm --task regression --gamma 0.7 -C 20";
    train("in.svm --search" + options);
    double squares = 0;
    for (std::size_t out = 0; out < 7; ++out) {
        const Outcome outcome =
            work.ok(fmt::format("sed {0}d in.svm | lexatlas train - -o part --quiet --device cpu "
                                "{1} && sed -n {0}p in.svm | lexatlas predict part -",
                                out + 1, options));
        squares += std::pow(outcome.records().at(0)["value"].number() - data.values[out], 2);
    }
    EXPECT_NEAR(work.json("model.search.json")["best"]["mse"].number(), squares / 7, 1e-5);
}

TEST_P(OtherSolvers, FoldsScoreAlikeSideBySideAndOneByOne) {
    work.write("in.svm", random_clouds(200, 4, 3, random).libsvm());
    for (const std::string solver : {"lssvm", "lp --kernel rbf"}) {
        const std::string search =
            "in.svm --gamma 1 --grid-C 0.01,1,4 --folds 4 --solver " + solver;
        train(search + " --threads 1");
        const std::string one_by_one = work.read("model.search.json");
        train(search);
        EXPECT_EQ(work.read("model.search.json"), one_by_one) << solver;
    }
}

TEST_P(OtherSolvers, LpKeepsAFewTerms) {
    work.write("in.jsonl", topic_documents(300, 3, 1));
    train("in.jsonl --solver lp -C 0.5");
    const Json model = json("inspect model");
    EXPECT_LT(10 * model["machine"]["weights"].count(), model["features"]["terms"].count());
    EXPECT_EQ(model["strongest_terms"]["B"].items().at(0)["term"].text(), "topicbaa");
    EXPECT_LE(model["training"]["gap"].number(), 1e-5);
}

LEXATLAS_ON_EACH_DEVICE(OtherSolvers);

}  // namespace
}  // namespace lexatlas::test
