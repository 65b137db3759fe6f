#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tests/support/samples.hpp"
#include "tests/support/workspace.hpp"

namespace lexatlas::test {
namespace {

/// Kills the command as it enters the first of its calls that change a file, then the second, and
/// so on. After each, every output must be the earlier one or the finished one.
void kill_at_every_write(const std::string& command, const std::vector<std::string>& outputs) {
    Workspace work;
    if (work.run("strace true").status != 0) GTEST_SKIP() << "strace is missing or forbidden";
    work.write("in.jsonl", topic_documents(40, 2, 1));
    work.ok(fmt::format("lexatlas train in.jsonl -o model && mkdir new && cd new && {}", command));
    std::size_t kills = 0;
    for (const char* call : {"write", "/^rename"}) {
        for (int number = 1;; ++number, ++kills) {
            for (const std::string& name : outputs) work.write("old/" + name, "earlier");
            const Outcome outcome = work.run(fmt::format(
                "cd old && strace -e inject={}:signal=KILL:when={} {}", call, number, command));
            for (const std::string& name : outputs) {
                const std::string found = work.read("old/" + name);
                ASSERT_TRUE(found == work.read("new/" + name) ||
                            (outcome.status != 0 && found == "earlier"))
                    << name << " at " << call << ' ' << number;
            }
            if (outcome.status == 0) break;
        }
    }
    EXPECT_GT(kills, outputs.size());
}

TEST(Interruption, AKillAtAnyWriteLeavesEachOutputWhole) {
    constexpr std::string_view rest = "../in.jsonl --threads 1 --device cpu --quiet -o out";
    kill_at_every_write(fmt::format("lexatlas train -C 1 --solver linear {}", rest), {"out"});
    kill_at_every_write(fmt::format("lexatlas predict ../model {}", rest), {"out"});
    kill_at_every_write(fmt::format("lexatlas vectorize {}", rest), {"out", "out.vocab"});
    kill_at_every_write(fmt::format("lexatlas cluster {}", rest),
                        {"out/map.model", "out/map.json", "out/map.html", "out/documents.csv"});
}

TEST(Interruption, FilesAreSyncedBeforeTheyAreRenamedAndFoldersAfter) {
    Workspace work;
    if (work.run("strace true").status != 0) GTEST_SKIP() << "strace is missing or forbidden";
    work.write("in.jsonl", topic_documents(40, 2, 1));
    const std::string command =
        "lexatlas cluster in.jsonl --threads 1 --device cpu --epochs 2 -o map";
    // F: a temporary file is synced; R: one is renamed; D: a folder is synced.
    const Outcome calls = work.ok("strace -y -o calls -e trace=fsync,/^rename " + command +
                                  R"( --checkpoint kept >table
        sed -nE 's/^rename.*/R/p; s/^fsync.*tmp>.*/F/p; s/^fsync.*/D/p' calls | tr -d '\n')");
    EXPECT_THAT(calls.out, testing::MatchesRegex("D(FRD){2,}DF{7}(FRD){7}"));

    // A disk that fails at the last file's sync has cost none of the earlier map.
    work.ok("cp -r map earlier");
    EXPECT_THAT(
        work.refused("strace -o calls -e inject=fsync:error=EIO:when=7 " + command + " --seed 2"),
        testing::HasSubstr("Input/output error"));
    work.ok("diff -r map earlier");
}

TEST(Interruption, AClosedPipeEndsItQuietlyAndCostsNoFile) {
    Workspace work;
    work.write("in.jsonl", topic_documents(3000, 2, 1));
    const std::string search = "lexatlas train in.jsonl --grid-C 1 -o";
    work.ok(search + " model");
    const Outcome outcome = work.run("lexatlas predict model in.jsonl --quiet | head -1");
    EXPECT_EQ(outcome.records().size(), 1);
    EXPECT_EQ(outcome.err, "");

    // The reader of this pipe is gone before the program starts.
    work.run("exec > >(true); wait $!; " + search + " again");
    EXPECT_TRUE(work.read("again") == work.read("model"));
}

}  // namespace
}  // namespace lexatlas::test
