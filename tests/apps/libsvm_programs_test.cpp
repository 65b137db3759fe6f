#include <fmt/format.h>

#include "tests/support/devices.hpp"
#include "tests/support/samples.hpp"
#include "tests/support/workspace.hpp"

namespace lexatlas::test {
namespace {

using testing::HasSubstr;

/// Ours are called through their links, as $BIN/svm-train; LIBSVM's are on PATH.
class BesideLibsvm : public testing::Test {
protected:
    void SetUp() override {
        if (work.run("svm-train | grep -q cachesize; [ ${PIPESTATUS[1]} = 0 ]").status != 0)
            GTEST_SKIP() << "LIBSVM's programs are not on PATH";
        Random random(1);
        const LabelledRows data = random_clouds(150, 4, 3, random);
        work.write("classes", data.libsvm());
        work.write("values", data.libsvm(true));
    }

    Workspace work;
};

/// The text with each number replaced by #, and without the progress marks.
std::string shape_of(Workspace& work, const std::string& command) {
    return work
        .ok(command +
            R"( | grep -v -e '^[.*]*$' -e 'may be faster' | sed -E 's/-?[0-9][0-9.]*(e[-+]?[0-9]+)?/#/g')")
        .out;
}

TEST_F(BesideLibsvm, EachReadsTheOthersModelsAndPrintsTheSameLines) {
    for (const std::string flags : {"-s 0 -w2 3 -m 50 -h 0", "-s 1 -t 1 -d 2 -r 1 -n 0.6",
                                    "-s 2 -t 3", "-s 3 -t 0 -p 0.2", "-s 4 -g 0.7 -e 0.0001"}) {
        SCOPED_TRACE(flags);
        const std::string data = flags[3] < '3' ? "classes" : "values";
        EXPECT_EQ(shape_of(work, fmt::format("$BIN/svm-train {} {} ours", flags, data)),
                  shape_of(work, fmt::format("svm-train {} {} theirs", flags, data)));
        EXPECT_EQ(shape_of(work, "sed /^SV/q ours"), shape_of(work, "sed /^SV/q theirs"));
        for (const char* model : {"ours", "theirs"}) {
            const std::string ours =
                work.ok(fmt::format("$BIN/svm-predict {} {} a", data, model)).out;
            const std::string theirs = work.ok(fmt::format("svm-predict {} {} b", data, model)).out;
            // One-class support vectors lie on the boundary, and may fall either way.
            EXPECT_NEAR(number_after(ours, "= "), number_after(theirs, "= "),
                        flags[3] == '2' ? 2 : 1e-5);
            if (flags[3] < '2') {
                EXPECT_EQ(ours + work.read("a"), theirs + work.read("b"));
            }
        }
    }
}

TEST_F(BesideLibsvm, CrossValidationDrawsTheSameFolds) {
    for (const std::string flags : {"-v 5", "-v 3 -b 1", "-v 150 -c 4", "-v 4 -s 1 -n 0.6"}) {
        const Outcome ours = work.ok(fmt::format("$BIN/svm-train -q {} classes", flags));
        EXPECT_EQ(ours.out, work.ok(fmt::format("svm-train -q {} classes", flags)).out) << flags;
        EXPECT_EQ(ours.err, "");
    }
    EXPECT_NEAR(number_after(work.ok("$BIN/svm-train -s 3 -v 5 values").out, "error = "),
                number_after(work.ok("svm-train -s 3 -v 5 values").out, "error = "), 1e-4);
}

TEST_F(BesideLibsvm, ProbabilityFilesAgree) {
    work.ok(
        "$BIN/svm-train -b 1 classes ours && svm-train -b 1 classes theirs && svm-predict -b 1 "
        "classes ours a && $BIN/svm-predict -b 1 classes theirs b");
    EXPECT_EQ(work.ok("head -1 a").out, work.ok("head -1 b").out);
    EXPECT_EQ(
        work.ok("paste a b | awk 'NR > 1 && ($2 - $6)^2 < 1e-5 && ($4 - $8)^2 < 1e-5' | wc -l").out,
        "150\n");
}

TEST_F(BesideLibsvm, ScalingIsTheSameToTheByte) {
    work.write("sparse", "3 1:2 4:0.123456789\n-1 2:5 3:1 4:7\n0.5 3:1\n7\n");
    for (const char* flags : {"", "-l 0", "-l 1 -u 9 -y -2 2"}) {
        EXPECT_EQ(
            work.ok(fmt::format(
                        "$BIN/svm-scale {} -s ours sparse; cat ours; $BIN/svm-scale -r ours values",
                        flags))
                .out,
            work
                .ok(fmt::format(
                    "svm-scale {} -s theirs sparse; cat theirs; svm-scale -r theirs values", flags))
                .out);
    }
}

TEST_F(BesideLibsvm, GridPrintsWhatGridPyPrintsWithOurProgram) {
    if (work.run("command -v svm-grid").status != 0)
        GTEST_SKIP() << "grid.py is not on PATH as svm-grid";
    for (const char* flags : {"-log2c -1,2,1.5 -log2g 1,-3,-2 -v 3", "-log2g null"}) {
        // grid.py's worker takes the cells in an order that depends on timing.
        const char* cells = "cut -d'(' -f1 | sort";
        EXPECT_EQ(
            work.ok(fmt::format("$BIN/svm-grid {} -out ours classes | {}; sort ours", flags, cells))
                .out,
            work.ok(fmt::format("svm-grid {} -gnuplot null -svmtrain $BIN/svm-train -out theirs "
                                "classes | {}; sort theirs",
                                flags, cells))
                .out);
    }
    EXPECT_THAT(
        work.ok("$BIN/svm-grid -log2g null -log2c 15,17,2 -resume ours classes | tail -3").out,
        testing::ContainsRegex(R"(\[resumed\].*\[local\] 17.0 )"));
    EXPECT_THAT(work.read("classes.svg"), HasSubstr("</svg>"));
}

TEST(LibsvmFiles, AreReadAsPeopleSaveThem) {
    Workspace work;
    work.write("clean", "-1 0:1 2:3\n1\n1 1:0.5\n");
    work.write("saved",
               "\xEF\xBB\xBF# a comment\r\n-1 qid:4 0:1\t2:3 # why\r\n\r\n+1\r\n1.0 1:+.5");
    work.ok("lexatlas svm-train clean && lexatlas svm-train saved && cmp clean.model saved.model");
    EXPECT_THAT(work.read("clean.model"), HasSubstr("\nlabel 1 -1\n"));
}

TEST(LibsvmFiles, ClassesKeepTheirOrderAndTiesGoToTheFirst) {
    Workspace work;
    work.write("data", "7 1:1\n3 1:2\n5 1:3\n");
    work.ok("lexatlas svm-train data");
    EXPECT_THAT(work.read("data.model"), HasSubstr("\nlabel 7 3 5\n"));
    // Each class beats one other.
    work.write("tied",
               "svm_type c_svc\nkernel_type linear\nnr_class 3\ntotal_sv 0\nrho -1 1 -1\nlabel 7 3 "
               "5\nnr_sv 0 0 0\nSV\n");
    EXPECT_EQ(work.ok("lexatlas svm-predict -q data tied /dev/stdout").out, "7\n7\n7\n");
}

struct Reference {
    const char* data;
    const char* flags;
    double objective;
    double rho;
    double result;  ///< Rows right, or the mean squared error; 0 where none is recorded.
};

// NOLINTBEGIN(modernize-use-designated-initializers): a table, from LIBSVM 3.37.
constexpr auto references = std::to_array<Reference>({
    {"heart_scale", "", -100.877288, 0.424462, 234},
    {"heart_scale", "-t 0", -92.473356, -1.050690, 229},
    {"heart_scale", "-t 1", -131.800243, -0.165688, 232},
    {"heart_scale", "-t 3", -110.099362, -0.333939, 230},
    {"heart_scale", "-s 1", 9.563391, 0.226612, 229},
    {"heart_scale", "-s 2", 3366.935440, 54.425690, 0},
    {"heart_scale", "-w1 3", -162.029977, -0.424954, 226},
    {"housing_scale", "-s 3 -c 10", -14035.931058, -28.131705, 16.675},
    {"housing_scale", "-s 4 -c 10", -12812.006725, -29.674469, 16.8842},
    {"satimage.scale", "-c 8 -g 1", -39.231613, 0.468162, 1833},
    {"svmguide1", "", -1061.528918, -0.495266, 2677},
    {"a9a", "", -11596.354818, 0.389158, 13809},
    {"a9a", "-c 100 -g 0.5", -294310.709170, 0.510208, 0},
});
// NOLINTEND(modernize-use-designated-initializers)

using LibsvmReferences = OnEachDevice;

TEST_P(LibsvmReferences, AreMatched) {
    const auto corpora = corpora_folder();
    if (!corpora) GTEST_SKIP() << "no corpora";
    Workspace work;
    const auto path_of = [&](const std::string& name) {
        return (*corpora / "libsvm" / (name + ".xz")).string();
    };
    for (const auto& [data, flags, objective, rho, result] : references) {
        SCOPED_TRACE(fmt::format("{} {}", data, flags));
        const std::string log = work.ok(fmt::format("$BIN/svm-train --device {} {} '{}' model",
                                                    device_name(), flags, path_of(data)))
                                    .out;
        EXPECT_NEAR(number_after(log, "obj = "), objective, 1e-4 * std::abs(objective));
        EXPECT_NEAR(number_after(log, "rho = "), rho, 5e-3);
        if (result == 0) continue;
        const std::string test = path_of(data + std::string(".t"));
        const std::string scores =
            work.ok(fmt::format("$BIN/svm-predict --device {} '{}' model out", device_name(),
                                std::filesystem::exists(test) ? test : path_of(data)))
                .out;
        EXPECT_NEAR(number_after(scores, scores.starts_with("Mean") ? "= " : "% ("), result,
                    1e-3 * result);
    }
    EXPECT_EQ(work.ok(fmt::format("$BIN/svm-train --device {} -v 5 '{}'", device_name(),
                                  path_of("heart_scale")))
                  .out,
              "Cross Validation Accuracy = 82.963%\n");
}

LEXATLAS_ON_EACH_DEVICE(LibsvmReferences);

}  // namespace
}  // namespace lexatlas::test
