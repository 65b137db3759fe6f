#include <fmt/format.h>

#include "tests/support/devices.hpp"
#include "tests/support/samples.hpp"
#include "tests/support/workspace.hpp"

// What holds for every kind of model, on every device.

namespace lexatlas::test {
namespace {

using testing::HasSubstr;

constexpr std::array kinds{"",
                           "--solver linear -C 1",
                           "--solver linear -C 1 --loss hinge --probability",
                           "--solver smo -C 4",
                           "--solver lssvm",
                           "--solver lssvm -C 4 --method cg",
                           "--solver lp -C 4",
                           "--solver lp -C 8 --kernel rbf"};

class Conformance : public OnEachDevice {
protected:
    static std::string on(std::string_view arguments) {
        return fmt::format("lexatlas {} --quiet --device {}", arguments, device_name());
    }

    Workspace work;
};

TEST_P(Conformance, FitsRepeatAndNeitherOrderNorBatchChangesAPrediction) {
    for (const std::size_t topics : {2, 3}) {
        work.write("train.jsonl", topic_documents(301, topics, 1));
        work.write("test.jsonl",
                   topic_documents(60, topics, 2) + R"({"id":"007","text":""})" + "\n");
        for (const char* kind : kinds) {
            SCOPED_TRACE(kind);
            work.ok(on(fmt::format("train train.jsonl {} -o a.model --threads 1", kind)) + " && " +
                    on(fmt::format("train - {} -o b.model --threads 2 < train.jsonl", kind)) +
                    " && cmp a.model b.model");
            const Outcome all = work.ok(on("predict a.model test.jsonl --top 2") + " | tee all");
            work.ok("tac test.jsonl | " + on("predict a.model - --top 2") + " | tac | cmp - all");
            work.ok("sed -n 7p test.jsonl | " + on("predict a.model - --top 2") +
                    " | cmp - <(sed -n 7p all)");

            const std::vector<Json> results = all.records();
            ASSERT_EQ(results.size(), 61);
            for (std::size_t d = 0; d < 60; ++d) {
                EXPECT_EQ(results[d]["id"].text() + results[d]["label"].text(),
                          fmt::format("d{}{}", d, "ABC"[d % topics]));
                EXPECT_EQ(results[d]["top"].items().at(0)["score"].number(),
                          results[d]["score"].number());
            }
            EXPECT_EQ(results.back()["id"].text() + results.back()["label"].text(), "007A");
            const double share = topics == 2 ? 151.0 / 301 : 101.0 / 301;
            const std::string_view options = kind;
            const bool margins =
                options.find("-C") != std::string::npos && !options.ends_with("--probability");
            EXPECT_NEAR(results.back()["score"].number(), margins ? share - 1 : share, 1e-6);
        }
    }
}

TEST_P(Conformance, EmptyAndOneClassInputAreRefusedAndTinyInputWorks) {
    work.write("empty.jsonl", "");
    work.write("one.jsonl", topic_documents(9, 1, 1));
    work.write("two.jsonl", topic_documents(2, 2, 1));
    for (const char* kind : kinds) {
        SCOPED_TRACE(kind);
        EXPECT_THAT(work.refused(on(fmt::format("train empty.jsonl {} -o model", kind))),
                    HasSubstr("holds no documents"));
        EXPECT_THAT(work.refused(on(fmt::format("train one.jsonl {} -o model", kind))),
                    HasSubstr("all examples are of one class"));
        work.ok(on(fmt::format("train two.jsonl {} -o model", kind)));
        EXPECT_EQ(work.ok(on("predict model two.jsonl")).records().size(), 2);
        EXPECT_EQ(work.ok(on("predict model empty.jsonl")).out, "");
    }
}

LEXATLAS_ON_EACH_DEVICE(Conformance);

}  // namespace
}  // namespace lexatlas::test
