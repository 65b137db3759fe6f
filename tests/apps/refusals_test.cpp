#include <algorithm>

#include "tests/support/devices.hpp"
#include "tests/support/samples.hpp"
#include "tests/support/workspace.hpp"

namespace lexatlas::test {
namespace {

struct Refusal {
    const char* command;
    int status;
    const char* message;
};

// NOLINTBEGIN(modernize-use-designated-initializers): a table.
constexpr auto refusals = std::to_array<Refusal>({
    {"lexatlas clutser", 2, "\"clutser\" is not a verb; did you mean cluster?"},
    {"lexatlas eval", 2, "did you mean evaluate?"},
    {"lexatlas dance", 2, "is not a verb; see lexatlas --help"},
    {"lexatlas train good.jsonl -o model --lable_field=x", 2, "did you mean --label-field?"},
    {"lexatlas train good.jsonl -o model --fast", 2, "unknown option --fast; see --help"},
    {"lexatlas cluster good.jsonl", 2, "no output"},
    {"lexatlas cluster good.jsonl -o map --clust 3", 2, "--clust; did you mean --clusters?"},
    {"lexatlas cluster good.jsonl -o map --clusters -1", 2,
     "--clusters: \"-1\" is not a whole number"},
    {"lexatlas cluster good.jsonl -o map --map 300x2", 2, "from 1 to 256"},
    {"lexatlas cluster good.jsonl -o map --memory 8X", 2, "a size such as"},
    {"lexatlas train good.jsonl -o model -C nan", 2, "-C: \"nan\" is not a number"},
    {"lexatlas train good.jsonl -o good.jsonl", 2, "good.jsonl: is also an input"},
    {"lexatlas train good.jsonl -o new --report ./new", 2, "new: would hold two outputs"},
    {"lexatlas cluster good.jsonl -o map --report map/map.json", 2, "would hold two outputs"},
    {"lexatlas forecast earlier.csv -o new.svg", 2, "new.svg: would hold two outputs"},
    {"lexatlas train good.jsonl -o earlier.csv --stop-words auto,earlier.csv", 2,
     "is also an input"},
    {"lexatlas train good.jsonl -o model --labels earlier.csv", 2, "--labels is for .npy"},
    {"lexatlas train good.jsonl -o model --class-weight Z=2", 2, "no class is called \"Z\""},
    {"lexatlas cluster good.jsonl absent.jsonl -o map", 1, "absent.jsonl: cannot open it"},
    {"lexatlas cluster good.jsonl -o good.jsonl/map", 1, "cannot write"},
    {"lexatlas cluster broken.jsonl -o map", 1, "broken.jsonl, line 21: broken JSON at byte"},
    {"lexatlas cluster empty -o new", 1, "empty: holds no documents"},
    {"lexatlas cluster good.jsonl -o map --min-df 999", 1, "lower --min-df"},
    {"lexatlas cluster good.jsonl -o map --text-field body", 1,
     R"(no field "body" among "id", "text", "label")"},
    {"echo the and | lexatlas cluster - --format lines -o map", 1, "--stop-words none"},
    {"CUDA_VISIBLE_DEVICES= lexatlas cluster good.jsonl -o map --device cuda", 1,
     "--device cuda: "},
    {"CUDA_VISIBLE_DEVICES= lexatlas predict model good.jsonl --device cuda", 1, "--device cuda: "},
    {"head -1 good.jsonl | lexatlas train - -o model", 1, "all examples are of one class"},
    {"lexatlas train good.jsonl -o model --task regression", 1,
     R"(document "d0" has the label "A")"},
    {"lexatlas train good.jsonl -o model --memory 1K", 1, "raise --memory"},
    {"lexatlas predict model broken.jsonl -o earlier.csv", 1, "--skip-bad"},
    {"lexatlas predict good.jsonl model", 1, "good.jsonl: not a lexatlas model"},
    {"lexatlas predict map good.jsonl", 1, "use `place`"},
    {"lexatlas place model good.jsonl", 1, "use `predict`"},
    {"lexatlas predict model good.svm", 1, "holds vectors"},
    {"lexatlas cluster good.jsonl good.svm -o map", 1, "texts and vectors cannot be mixed"},
    {"lexatlas cluster good.jsonl -o map --encoding klingon", 2, "\"klingon\" is unknown"},
    {"lexatlas train good.jsonl -o model --stem --language zh", 2, "no stemmer for \"zh\""},
    {"lexatlas predict model good.jsonl > /dev/full", 1, "No space left"},
    {"ulimit -f 1; lexatlas train good.jsonl -o model --seed 2", 1,
     "model: cannot write: File too"},
    {"ulimit -f 20; lexatlas cluster good.jsonl -o map --seed 2", 1,
     "cannot write: File too large"},
    {"ulimit -f 1; lexatlas vectorize good.jsonl -o earlier.csv", 1,
     "cannot write: File too large"},
    {"seq 300000 | sed 's/$/ 1:1/' | lexatlas train - -o model", 1, "of host memory"},
    {"lexatlas train good.jsonl -o model --solver linear --kernel rbf", 2, "has no kernel"},
    {R"(sed 's/"A"/[&,"B"]/' good.jsonl | lexatlas train - -o model --svm-type nu_svc)", 1,
     "no one nu suits them all"},
    {"lexatlas train good.npz -o model --labels tags --label-separator , --kernel precomputed", 1,
     "a precomputed kernel takes one"},
    {"lexatlas train good.jsonl -o model --names earlier.csv", 2, "needs --labels-from"},
    {"lexatlas cluster good.jsonl -o map --distance euclidean", 2, "are for vectors"},
    {"lexatlas cluster good.jsonl -o map --time-field label", 1, "is a date"},
    {"lexatlas svm-train empty model", 1, "holds no documents"},
    {"lexatlas svm-train -t 1 -d 90 -g 1000 good.svm model", 1, "overflow"},
    {"lexatlas svm-train -s 1 -n 0.9 good.svm model", 1, "nu = 0.9 is infeasible"},
    {"lexatlas svm-train -t 4 good.svm model", 1, "record 1 must start with 0:N"},
    {"echo '1 1:nan' | lexatlas svm-train - model", 1, "line 1: \"1:nan\" has no finite"},
    {"echo '1 1:1e99' | lexatlas train - -o model", 1, "line 1: \"1:1e99\" has no finite"},
    {"echo '1 2147483648:1' | lexatlas svm-train - model", 1, "has an index past"},
    {"echo '1 2:1 1:1' | lexatlas svm-train - model", 1, "indices must ascend"},
    {"printf '1.5 1:1\\n1.7 1:2\\n' | lexatlas svm-train - model", 1, "has the label 1.5"},
    {"lexatlas svm-predict good.svm model earlier.csv", 1, "not a sound LIBSVM model"},
    {"lexatlas svm-predict good.svm <(head -c -2 good.svm.model) earlier.csv", 1, "cut short"},
    {"lexatlas svm-predict good.svm <(sed 's/^label 1/label 1e12/' good.svm.model) earlier.csv", 1,
     "a whole number belongs"},
    {"lexatlas svm-predict -b 1 good.svm good.svm.model earlier.csv", 1, "train it with -b 1"},
});
// NOLINTEND(modernize-use-designated-initializers)

TEST(Refusals, AreOneLineAndLeaveEveryFileAsItWas) {
    Workspace work;
    work.write("good.jsonl", topic_documents(20, 2, 1));
    work.write("broken.jsonl", topic_documents(20, 2, 1) + "{\"text\": \"open\n");
    work.write("good.svm", "1 1:1\n1 1:2\n1 1:3\n2 1:-1\n");
    work.write("empty", "");
    work.write("earlier.csv", "earlier");
    work.ok(
        "lexatlas cluster good.jsonl -o map && lexatlas train good.jsonl -o model && lexatlas "
        "svm-train good.svm");
    work.ok(
        "lexatlas vectorize good.jsonl -o good.npz && sed 's/.*/a,b/; 1~2s/a,//' good.jsonl > "
        "tags");
    const std::string fingerprint = "find . | sort; find . -type f | sort | xargs cksum";
    const std::string before = work.ok(fingerprint).out;
    for (const auto& [command, status, message] : refusals) {
        SCOPED_TRACE(command);
        const Outcome outcome = work.run(std::string(command) + " --quiet");
        EXPECT_EQ(outcome.status, status);
        EXPECT_THAT(outcome.err, testing::HasSubstr(message));
        EXPECT_EQ(std::ranges::count(outcome.err, '\n'), 1) << outcome.err;
        ASSERT_EQ(work.ok(fingerprint).out, before);
    }
}

TEST(Devices, SaysWhyThereIsNoGpu) {
    EXPECT_THAT(Workspace().ok("CUDA_VISIBLE_DEVICES= lexatlas devices").out,
                testing::ContainsRegex("^cpu .*libraries: Eigen [0-9].*\ncuda +not available: .+"));
}

}  // namespace
}  // namespace lexatlas::test
