#include <algorithm>
#include <cmath>

#include "pipeline/topic_map.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/samples.hpp"
#include "tests/support/workspace.hpp"

namespace lexatlas::test {
namespace {

using testing::ElementsAre;

StringList list_of(std::initializer_list<std::string_view> strings) {
    StringList list;
    for (const std::string_view text : strings) list.push_back(text);
    return list;
}

TEST(Grid, AHexagonalUnitHasSixEquidistantNeighbours) {
    const Grid grid{.columns = 11, .rows = 7};
    for (const Index unit : {12, 27, 64}) {
        ASSERT_EQ(grid.neighbours(unit).size(), 6);
        for (const Index other : grid.neighbours(unit))
            EXPECT_NEAR(grid.distance(unit, other), 1, 1e-12);
    }
    EXPECT_THAT(grid.neighbours(0), ElementsAre(1, 11));
    EXPECT_EQ((Grid{.columns = 11, .rows = 7, .shape = GridShape::rect}.neighbours(27).size()), 8);
}

TEST(Grid, TheSeparableNeighbourhoodIsAGaussianOfDistance) {
    for (const GridShape shape : {GridShape::hex, GridShape::rect}) {
        const Grid grid{.columns = 11, .rows = 7, .shape = shape};
        for (const Index centre : {0, 38, 48}) {
            std::vector<float> impulse(grid.units());
            impulse[centre] = 1;
            const std::vector<float> spread = blur(grid.neighbourhood(1.5), impulse);
            for (Index u = 0; u < grid.units(); ++u) {
                ASSERT_NEAR(spread[u], std::exp(-std::pow(grid.distance(centre, u) / 1.5, 2) / 2),
                            0.005);
            }
        }
    }
}

TEST(Quality, AgreementIsScikitLearnsNmi) {
    // The last document has no label, and does not count.
    const Agreement found = agreement(std::vector<Index>{0, 0, 1, 1, 2, 2, 0},
                                      list_of({"a", "a", "a", "b", "b", "b", ""}))
                                .value();
    EXPECT_NEAR(found.nmi, 0.5158037430, 1e-9);
    EXPECT_NEAR(found.purity, 5.0 / 6, 1e-12);
}

TEST(Labels, SkipNumbersAndRepeatedStems) {
    const StringList vocabulary =
        list_of({"39", "fight", "fighting", "图", "fighter", "boxing", "host.example.org", "ring"});
    EXPECT_THAT(telling_terms(sparse_of({{9, 8, 7, 6, 5, 4, 3, 2}}).row(0), vocabulary, 3),
                ElementsAre("fight", "boxing", "ring"));
}

using Maps = OnEachDevice;

TEST_P(Maps, FindPlantedTopicsAndGiveEachItsRegion) {
    Workspace work;
    Context context(options());
    // Large enough a grid for the first epochs to run on a coarser one.
    const Atlas atlas = cluster({.paths = {work.write("in.jsonl", topic_documents(1400, 7, 1))}},
                                {.map = {.clusters = 7, .columns = 20, .rows = 17}}, context);
    EXPECT_GT(atlas.quality.agreement.value().nmi, 0.99);
    EXPECT_LT(atlas.quality.topographic_error, 0.2);
    ASSERT_EQ(atlas.clusters.size(), 7);
    for (const ClusterSummary& summary : atlas.clusters) {
        EXPECT_THAT(summary.label,
                    testing::StartsWith(
                        "topic" + ascii_lower(atlas.documents.labels[summary.examples.at(0)])));
    }
    std::size_t at_home = 0;
    for (std::size_t d = 0; d < atlas.documents.size(); ++d) {
        at_home +=
            atlas.units.at(atlas.placements.matches.best[d]).cluster == atlas.placements.clusters[d]
                ? 1
                : 0;
    }
    EXPECT_GT(at_home, 1350);
}

TEST_P(Maps, HaveTheClustersAskedForOnAnySize) {
    Workspace work;
    const Input input{.paths = {work.write("in.jsonl", topic_documents(60, 3, 2))}};
    for (const std::size_t side : {1, 2, 30}) {
        Context context(options());
        const Atlas atlas =
            cluster(input, {.map = {.clusters = 7, .columns = side, .rows = side}}, context);
        EXPECT_EQ(atlas.clusters.size(), 7);
        EXPECT_TRUE(std::ranges::is_sorted(atlas.clusters, std::greater{}, &ClusterSummary::size));
        EXPECT_TRUE(std::isfinite(atlas.quality.quantization_error));
    }
}

TEST_P(Maps, SayFirstWhenTheyCannotFit) {
    Workspace work;
    Context context(options(std::size_t{8} << 20));
    const Input input{.paths = {work.write("in.jsonl", topic_documents(200, 3, 2))}};
    EXPECT_THAT(error_of([&] { cluster(input, {.map = {.columns = 256, .rows = 256}}, context); }),
                testing::HasSubstr("choose a smaller --map"));
}

LEXATLAS_ON_EACH_DEVICE(Maps);

}  // namespace
}  // namespace lexatlas::test
