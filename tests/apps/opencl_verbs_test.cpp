// Whole jobs on OpenCL, whose single operations the contract suites cover.

#include <fmt/format.h>

#include "tests/support/devices.hpp"
#include "tests/support/samples.hpp"
#include "tests/support/workspace.hpp"

namespace lexatlas::test {
namespace {

class OpenClVerbs : public OnEachDevice {
protected:
    OpenClVerbs() {
        work.write("in.jsonl", topic_documents(300, 3, 1));
        work.write("new.jsonl", topic_documents(60, 3, 2));
    }

    /// Runs a verb, whose report must show that OpenCL, and nothing else, did each of `stages`.
    Outcome on_opencl(const std::string& arguments, const std::vector<std::string>& stages) {
        Outcome outcome =
            work.ok(fmt::format("lexatlas {} --device opencl --report report.json", arguments));
        const Json report = work.json("report.json");
        for (const std::string& name : stages) {
            std::vector<std::string> devices;
            for (const Json& stage : report["stages"].items()) {
                if (stage["name"].text() == name) devices.push_back(stage["device"].text());
            }
            EXPECT_THAT(devices, testing::ElementsAre("opencl")) << arguments << ": " << name;
        }
        EXPECT_EQ(report["warnings"].dump(), "[]") << arguments;
        return outcome;
    }

    Workspace work;
};

TEST_P(OpenClVerbs, MapTheTopicsAndPlaceAsTheCpuDoes) {
    on_opencl("cluster in.jsonl -o map --clusters 3", {"tfidf", "refine", "map", "place"});
    EXPECT_GT(work.json("map/map.json")["quality"]["nmi"].number(), 0.99);

    const Outcome placed = on_opencl("place map new.jsonl", {"place"});
    const std::vector<Json> places = placed.records();
    ASSERT_EQ(places.size(), 60);
    for (std::size_t d = 0; d < places.size(); ++d) {
        for (std::size_t topic = 0; topic < 3; ++topic)
            EXPECT_EQ(places[d]["cluster"].count() == places[topic]["cluster"].count(),
                      d % 3 == topic)
                << d;
    }
    EXPECT_EQ(placed.out, work.ok("lexatlas place map new.jsonl --device cpu").out);
}

TEST_P(OpenClVerbs, TrainToTheCpusObjectivesAndPredict) {
    for (const std::string solver : {"linear", "smo"}) {
        SCOPED_TRACE(solver);
        const std::string train = "train in.jsonl -o model -C 4 --solver " + solver;
        work.ok("lexatlas " + train + " --device cpu --report cpu.json");
        on_opencl(train, {"tfidf", "train"});
        const Json found = work.json("report.json")["objectives"];
        const Json expected = work.json("cpu.json")["objectives"];
        for (std::size_t k = 0; k < 3; ++k) {
            const double objective = expected.items().at(k).number();
            EXPECT_NEAR(found.items().at(k).number(), objective, 2e-3 * std::abs(objective));
        }

        // A linear model's few sums are always left to the CPU.
        std::vector<std::string> stages;
        if (solver == "smo") stages.emplace_back("predict");
        const std::vector<Json> answers = on_opencl("predict model new.jsonl", stages).records();
        ASSERT_EQ(answers.size(), 60);
        for (std::size_t d = 0; d < answers.size(); ++d)
            EXPECT_EQ(answers[d]["label"].text(), std::string(1, "ABC"[d % 3])) << d;
    }
}

TEST_P(OpenClVerbs, TrainTheDefaultClassifier) {
    on_opencl("train in.jsonl -o model", {"tfidf", "train"});
    const Outcome scores = work.ok("lexatlas evaluate model new.jsonl --json --device opencl");
    EXPECT_EQ(Json::parse(scores.out)["accuracy"].number(), 1);
}

INSTANTIATE_TEST_SUITE_P(On, OpenClVerbs, testing::Values(DeviceKind::opencl),
                         [](const auto& test) { return std::string(name_of(test.param)); });

}  // namespace
}  // namespace lexatlas::test
