#include <fmt/format.h>

#include "tests/support/devices.hpp"
#include "tests/support/samples.hpp"
#include "tests/support/workspace.hpp"

namespace lexatlas::test {
namespace {

using testing::HasSubstr;
using testing::Not;

/// A document has five of its topic's sixty words, so a few examples know few of them. Labels are
/// those of the topics, or else drawn at random.
std::string sparse_topics(std::size_t count, bool true_labels, std::uint64_t seed) {
    Random random(seed);
    std::string lines = "text,label\n";
    for (std::size_t d = 0; d < count; ++d) {
        for (int i = 0; i < 5; ++i) lines += fmt::format("t{}w{} ", d % 3, random.below(60));
        lines += fmt::format(",c{}\n", true_labels ? d % 3 : random.below(3));
    }
    return lines;
}

class Unlabelled : public OnEachDevice {
protected:
    std::string train(std::string_view arguments) {
        return work
            .ok(fmt::format("lexatlas train {} --ngrams 1 --char-ngrams none -o model --device {}",
                            arguments, device_name()))
            .out;
    }
    double accuracy() {
        work.write("test.csv", sparse_topics(300, true, 9));
        return Json::parse(work.ok("lexatlas evaluate model test.csv --json").out)["accuracy"]
            .number();
    }

    Workspace work;
};

TEST_P(Unlabelled, DocumentsTeachTheWordsThatNoExampleHas) {
    work.write("few.csv", sparse_topics(6, true, 1));
    work.write("more.csv", sparse_topics(900, false, 2));
    train("few.csv");
    EXPECT_LT(accuracy(), 0.8);
    for (const char* solver : {"", "--solver smo", "--solver lssvm"}) {
        EXPECT_THAT(train(fmt::format("few.csv --unlabelled more.csv {}", solver)),
                    Not(HasSubstr("Held-out")));
        EXPECT_GT(accuracy(), 0.9) << solver;
    }
}

TEST_P(Unlabelled, RowsOfTheInputCountAsThoseOfTheFileDo) {
    work.write("few.csv", sparse_topics(6, true, 1));
    work.write("more.csv", sparse_topics(300, false, 2));
    work.ok(
        "cp few.csv all.csv; sed '1d; $d; s/,.*/,/' more.csv >> all.csv; sed -n '1p; $p' more.csv "
        "> last.csv");
    EXPECT_THAT(train("few.csv --unlabelled more.csv"), HasSubstr("of 300 unlabelled"));
    const std::string answers = work.ok("lexatlas predict model more.csv").out;
    train("all.csv --unlabelled last.csv");
    EXPECT_EQ(work.ok("lexatlas predict model more.csv").out, answers);
}

TEST_P(Unlabelled, TheEstimateNeverSeesItsOwnLabels) {
    // Each example has two unlabelled copies, which would carry its random label back to it.
    work.write("noise.csv", sparse_topics(150, false, 1));
    const std::string summary = train("noise.csv --unlabelled noise.csv --unlabelled noise.csv");
    EXPECT_LT(number_after(summary, "Held-out accuracy "), 48);
}

TEST_P(Unlabelled, VectorsAreScaledAsTheExamplesAre) {
    work.write("few.svm", "1 1:1000 2:-1\n1 1:3000 2:-1.1\n2 1:1000 2:1\n2 1:3000 2:1.1\n");
    work.ok(
        "for i in {1..20}; do echo 0 1:$((1000 + 100 * i)) 2:-1; echo 0 1:$((1000 + 100 * i)) 2:1; "
        "done > more.svm");
    work.ok("lexatlas train few.svm --unlabelled more.svm --scale standard -o model --device " +
            device_name());
    for (std::size_t d = 0;
         const Json& answer : work.ok("lexatlas predict model more.svm").records())
        EXPECT_EQ(answer["label"].text(), d++ % 2 == 0 ? "1" : "2");
}

LEXATLAS_ON_EACH_DEVICE(Unlabelled);

}  // namespace
}  // namespace lexatlas::test
