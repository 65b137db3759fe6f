#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tests/support/samples.hpp"
#include "tests/support/tiny_encoder.hpp"
#include "tests/support/workspace.hpp"

namespace lexatlas::test {
namespace {

using testing::HasSubstr;

class Ranks : public testing::Test {
protected:
    void SetUp() override {
        if (work.run("command -v mpirun && test -e $BIN/../lib/lexatlas/mpi.so").status != 0)
            GTEST_SKIP() << "Open MPI is not installed";
    }

    static std::string on(int ranks, std::string_view arguments) {
        return fmt::format(
            "timeout 120 mpirun --allow-run-as-root --oversubscribe -n {} lexatlas {}", ranks,
            arguments);
    }

    /// The tasks that each rank did.
    std::vector<std::size_t> tasks_in(const Path& report) {
        std::vector<std::size_t> tasks;
        for (const Json all = work.json(report); const Json& worker : all["workers"].items()) {
            tasks.resize(worker["rank"].count() + 1);
            tasks.back() += worker["tasks"].count();
        }
        return tasks;
    }

    Workspace work;
};

TEST_F(Ranks, TrainTheModelOfOneProcess) {
    Random random(1);
    work.write("in.svm", random_clouds(1500, 6, 5, random).libsvm());
    work.write("few.svm", random_clouds(120, 6, 3, random).libsvm());
    work.write("in.jsonl", topic_documents(600, 20, 1));
    for (int ranks = 2; const char* job :
                        {"in.svm --solver smo --search", "in.jsonl --search",
                         "few.svm --solver lssvm --search", "few.svm --solver lp --grid-C 1,2"}) {
        const std::string command = fmt::format("train {} --device cpu -o", job);
        const Outcome alone = work.ok(fmt::format("lexatlas {} one", command));
        const Outcome together = work.ok(on(ranks, command + " many --report r.json"));
        EXPECT_EQ(together.out, alone.out) << job;
        EXPECT_EQ(together.err, alone.err) << job;
        work.ok("cmp one many && cmp one.search.json many.search.json");
        EXPECT_EQ(tasks_in("r.json").size(), ranks);
        if (job[0] == 'i') {
            EXPECT_THAT(tasks_in("r.json"), testing::Each(testing::Gt(0))) << job;
        }
        ranks = 5 - ranks;
    }
}

TEST_F(Ranks, MapTheirSharesAsOneProcessMapsAll) {
    // Several chunks, copies in another rank's share, and a file that is too small to share.
    work.write("a.jsonl", topic_documents(9000, 4, 1) + topic_documents(500, 4, 1));
    work.write("b.jsonl", "{\"text\": \"\"}\n{broken\n" + topic_documents(40, 4, 2));
    const std::string command =
        "cluster a.jsonl b.jsonl --clusters 4 --map 8x8 --max-features 150 --skip-bad --device cpu "
        "-o";
    const Outcome alone = work.ok("lexatlas " + command + " one");
    const Json expected = work.json("one/map.json");
    for (const int ranks : {2, 3}) {
        const Outcome together = work.ok(on(ranks, command + " many --report r.json"));
        EXPECT_THAT(together.err, HasSubstr("skipped 1 bad record; the first is b.jsonl, line 2"));
        EXPECT_THAT(tasks_in("r.json"), testing::Contains(testing::Gt(0)).Times(ranks));
        const Json found = work.json("many/map.json");
        const Json::Array& documents = found["documents"].items();
        ASSERT_EQ(documents.size(), expected["documents"].items().size());
        for (std::size_t d = 0; const Json& document : expected["documents"].items()) {
            ASSERT_EQ(documents[d]["id"].text(), document["id"].text());
            ASSERT_EQ(documents[d++]["cluster"].dump(), document["cluster"].dump());
        }
        EXPECT_NEAR(found["quality"]["quantization_error"].number(),
                    expected["quality"]["quantization_error"].number(), 0.003);
        EXPECT_EQ(found["clusters"].items()[0]["label"].text(),
                  expected["clusters"].items()[0]["label"].text());
        const std::vector<Json> placed = work.ok("lexatlas place many a.jsonl").records();
        ASSERT_EQ(placed.size(), 9500);
        for (std::size_t d = 0; d < placed.size(); ++d)
            ASSERT_EQ(placed[d]["unit"].dump(), documents[d]["unit"].dump());
    }
}

TEST_F(Ranks, MapVectorsAndInputsSmallerThanTheTeam) {
    Random random(2);
    work.write("in.svm", random_clouds(400, 4, 3, random).libsvm());
    work.write("in.jsonl", topic_documents(30, 2, 1));
    for (const std::string job :
         {"in.svm --distance euclidean --scale standard", "in.jsonl", "in.jsonl --sample 20"}) {
        work.ok("lexatlas cluster --clusters 3 -o one " + job);
        work.ok(on(3, "cluster --clusters 3 -o many " + job));
        EXPECT_NEAR(work.json("many/map.json")["quality"]["nmi"].number(),
                    work.json("one/map.json")["quality"]["nmi"].number(), 1e-9);
    }
}

TEST_F(Ranks, WriteTheirOwnRowsAsTheLeaderWouldWriteAll) {
    // Each file is a chunk.
    work.write("a.jsonl", topic_documents(300, 4, 1));
    work.write("b.jsonl", R"({"id": "=a,\"b", "text": "", "label": "A"})"
                          "\n" +
                              topic_documents(200, 4, 2));
    const std::string command = "cluster a.jsonl b.jsonl a.jsonl b.jsonl --device cpu -o";
    work.ok(on(3, command + " shared"));
    work.ok(on(3, command + " gathered --tables xlsx"));
    work.ok(
        "for f in documents.csv topics.csv map.html map.model; do cmp shared/$f gathered/$f; done");
    const Json expected = work.json("gathered/map.json");
    const Json found = work.json("shared/map.json");
    EXPECT_TRUE(found["documents"].dump() == expected["documents"].dump());
    for (const char* measure : {"nmi", "purity"})
        EXPECT_NEAR(found["quality"][measure].number(), expected["quality"][measure].number(),
                    1e-9);

    work.ok("lexatlas " + command + " one");
    work.ok("cmp <(cut -d, -f1-2 one/documents.csv) <(cut -d, -f1-2 shared/documents.csv)");
}

TEST_F(Ranks, EncodeTheirOwnShares) {
    write_tiny_encoder(work / "tiny");
    // Each file is a chunk, and the last has only copies.
    work.write("a.jsonl", topic_documents(150, 3, 1));
    work.write("b.jsonl", topic_documents(150, 3, 2));
    const std::string command =
        "cluster a.jsonl b.jsonl a.jsonl --encoder tiny --clusters 3 --device cpu -o";
    work.ok("LEXATLAS_CACHE_SIZE=0 lexatlas " + command + " one");
    work.ok("LEXATLAS_CACHE_SIZE=0 " + on(3, command + " many"));
    work.ok("cmp <(cut -d, -f1-3 one/documents.csv) <(cut -d, -f1-3 many/documents.csv)");
}

TEST_F(Ranks, AreOneJobUnderMpich) {
    if (work.run("command -v mpiexec.mpich && test -e $BIN/../lib/lexatlas/mpich.so").status != 0)
        GTEST_SKIP() << "MPICH is not installed";
    work.write("in.jsonl", topic_documents(200, 2, 1));
    const std::string command = "lexatlas train in.jsonl --search --device cpu --report r.json -o";
    const Outcome alone = work.ok(command + " one");
    EXPECT_EQ(work.ok("timeout 120 mpiexec.mpich -n 2 " + command + " many").out, alone.out);
    EXPECT_EQ(tasks_in("r.json").size(), 2);
    work.ok("cmp one many");
}

TEST_F(Ranks, WarnWhereSrunStartsTasksWithNoMpi) {
    work.write("in.jsonl", topic_documents(30, 2, 1));
    const auto messages = [&](const std::string& variables) {
        return work.ok(variables + " lexatlas train in.jsonl -o model").err;
    };
    EXPECT_THAT(messages("SLURM_STEP_NUM_TASKS=4 SLURM_PROCID=0"), HasSubstr("add --mpi=pmix"));
    for (const char* other :
         {"SLURM_STEP_NUM_TASKS=4 SLURM_PROCID=1", "SLURM_NTASKS=4 SLURM_PROCID=0"})
        EXPECT_THAT(messages(other), testing::Not(HasSubstr("--mpi")));
}

TEST_F(Ranks, EndTogetherWithOneMessage) {
    work.write("in.jsonl", topic_documents(9000, 4, 1) + "{broken\n");
    work.write("good.jsonl", topic_documents(100, 2, 1));
    work.write("other.jsonl", topic_documents(100, 2, 2));
    const auto expect_one = [&](const std::string& command, int status,
                                const std::string& message) {
        const Outcome outcome = work.run(command);
        EXPECT_EQ(outcome.status, status) << command;
        EXPECT_THAT(outcome.err, HasSubstr(message));
        EXPECT_EQ(outcome.err.find("lexatlas: "), outcome.err.rfind("lexatlas: ")) << outcome.err;
    };
    expect_one(on(3, "cluster in.jsonl -o map"), 1, "in.jsonl, line 9001");
    expect_one(on(2, "train - -o model"), 2, "cannot read a pipe");
    expect_one(on(1, "train good.jsonl -o model : -n 1 lexatlas train absent.jsonl -o model"), 1,
               "absent.jsonl");
    expect_one(on(1, "train good.jsonl -o model : -n 1 lexatlas train other.jsonl -o model"), 1,
               "other data or options");
    EXPECT_THAT(work.files(), testing::Not(testing::Contains("model")));
}

TEST_F(Ranks, CarryOnAfterOneIsKilled) {
    Random random(4);
    work.write("in.svm", random_clouds(1500, 6, 4, random).libsvm());
    const std::string command = "train in.svm --solver smo --search --device cpu --quiet -o";
    work.ok("lexatlas " + command + " one");
    // The second rank's shell leaves its number behind before it becomes that rank.
    work.run(on(1, command + " many --checkpoint kept : -n 1 sh -c 'echo $$ >pid; exec lexatlas " +
                       command +
                       " many --checkpoint kept' & until ls kept/*_* || ! kill -0 $!; do sleep "
                       "0.01; done; kill -9 $(cat pid); wait"));
    work.ok("ls kept/*_*; test ! -e many");
    work.ok(on(3, command + " many --checkpoint kept"));
    work.ok("cmp one many");
}

TEST_F(Ranks, NothingOfMpiIsLoadedWithoutMpirun) {
    work.write("in.jsonl", topic_documents(30, 2, 1));
    EXPECT_THAT(work.ok("LD_DEBUG=files lexatlas train in.jsonl -o model").err,
                testing::AllOf(HasSubstr("libc.so"),
                               testing::Not(testing::ContainsRegex("libmpi|mpi\\.so"))));
}

}  // namespace
}  // namespace lexatlas::test
