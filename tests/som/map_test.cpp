#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/statistics.hpp"
#include "pipeline/clustering.hpp"
#include "som/map/learner.hpp"
#include "som/map/placing.hpp"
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

using Maps = OnEachDevice;

TEST_P(Maps, FindPlantedTopicsAndGiveEachItsRegion) {
    Workspace work;
    Context context(options());
    // Large enough a grid for the first epochs to run on a coarser one.
    const Atlas atlas = cluster({.paths = {work.write("in.jsonl", topic_documents(1400, 7, 1))}},
                                {.map = {.clusters = 7, .columns = 20, .rows = 17}}, context)
                            .atlas;
    EXPECT_GT(atlas.quality.agreement.value().nmi, 0.99);
    EXPECT_LT(atlas.quality.topographic_error, 0.2);
    ASSERT_EQ(atlas.clusters().size(), 7);
    for (const ClusterSummary& summary : atlas.clusters()) {
        EXPECT_THAT(summary.label,
                    testing::StartsWith(
                        "topic" + std::string(atlas.documents.labels[summary.examples.at(0)])));
    }
    EXPECT_GT(atlas.quality.region_agreement, 0.96);
}

TEST_P(Maps, ChooseAsManyClustersAsArePlain) {
    Workspace work;
    Random random(1);
    for (const std::size_t count : {3, 6}) {
        for (const Path& path :
             {work.write("in.jsonl", topic_documents(1500, count, 3)),
              work.write("in.svm", random_clouds(1500, 64, count, random).libsvm())}) {
            Context context(options());
            EXPECT_EQ(cluster({.paths = {path}}, {}, context).atlas.clusters().size(), count)
                << path;
        }
    }
}

TEST_P(Maps, InNarrowBandsStillHoldTheCoarsestGrid) {
    Random random(2);
    const Rows documents = host_rows(Geometry().apply(random_rows(100, 20'000, 12, random)));
    const Neighbourhood coarse = Grid{.columns = 7, .rows = 36}.neighbourhood(8);
    const std::vector<Index> units(100, 5);
    Context small(options(std::size_t{56} << 20));
    Learner learner(documents, Grid{.columns = 13, .rows = 256}.neighbourhood(1.4),
                    Distance::cosine, small.coordinator.choose({.core_seconds = 1e9}).device());
    EXPECT_EQ(learner.finish({.neighbourhood = coarse, .units = units}).weights.width, 252);
}

TEST_P(Maps, LargerThanTheirMemoryAreBuiltInBandsToTheSameEnd) {
    Random random(2);
    const Rows documents = host_rows(Geometry().apply(random_rows(900, 3000, 12, random)));
    const Grid grid{.columns = 120, .rows = 91};
    std::vector<Index> units(900);
    for (Index& unit : units) unit = random.below(grid.units());
    const Winners winners{.neighbourhood = grid.neighbourhood(1.2), .units = units};
    for (const Distance distance : {Distance::cosine, Distance::euclidean}) {
        Context small(options(std::size_t{64} << 20));
        Learner banded(documents, winners.neighbourhood, distance,
                       small.coordinator.choose({.core_seconds = 1e9}).device());
        Learner whole(documents, winners.neighbourhood, distance, device());
        const Matches expected = whole.search(winners, {}, {});
        ASSERT_EQ(expected.cosine.size(), 900);
        EXPECT_THAT(banded.search(winners, {}, {}).cosine,
                    testing::Pointwise(testing::FloatNear(1e-4), expected.cosine));
        const auto codebook = banded.finish(winners);
        EXPECT_EQ(codebook.scales.size(), grid.units());
        EXPECT_NEAR(codebook.weights.nonzeros(), whole.finish(winners).weights.nonzeros(), 20);
    }
}

/// The mean fit of 30,000 documents on their map, in three clusters, and whether they streamed.
std::pair<double, bool> map_many(Distance distance, const ComputeOptions& options) {
    Random random(2);
    const Rows documents = host_rows(Geometry().apply(random_rows(30'000, 200, 30, random)));
    std::vector<Index> clusters = sequence(documents->shape().rows);
    for (Index& cluster : clusters) cluster %= 3;
    const MapPlan plan{.grid = {.columns = 12, .rows = 50},
                       .distance = distance,
                       .epochs = 6,
                       .cohesion = 0,
                       .clusters = clusters,
                       .tree = TopicTree({{no_index, no_index, no_index}}, 0)};
    Context context(options);
    const TrainedMap map = train_map(SharedRows::cut_from(documents, context.team), plan, context);
    const Matches matches =
        place_in_shards("place", documents, map.codebook, {.groups = clusters, .bonus = map.bonus},
                        false, context.coordinator);
    const std::vector<StageRecord> stages = context.journal.stages();
    return {ratio(std::reduce(matches.cosine.begin(), matches.cosine.end(), 0.0), clusters.size()),
            std::ranges::count(stages, "stream", &StageRecord::name) > 0};
}

using StreamedMaps = OnEachDevice;

TEST_P(StreamedMaps, FitAsWellAsThoseWhoseDocumentsStayOnTheDevice) {
    for (const Distance distance : {Distance::cosine, Distance::euclidean}) {
        const auto [expected, whole_streams] = map_many(distance, {.devices = {DeviceKind::cpu}});
        const auto [fit, streams] = map_many(distance, options(std::size_t{4} << 20));
        EXPECT_FALSE(whole_streams);
        EXPECT_TRUE(streams);
        EXPECT_NEAR(fit, expected, 0.01 * expected);
    }
}

LEXATLAS_ON_EACH_BACK_END(StreamedMaps);

TEST_P(Maps, ASearchWithinFencesFindsWhatAFullOneDoes) {
    Random random(5);
    const Rows documents = host_rows(Geometry().apply(random_rows(300, 200, 12, random)));
    const Grid grid{.columns = 20, .rows = 19};
    std::vector<Index> units(300);
    for (Index& unit : units) unit = random.below(grid.units());
    std::vector<Index> groups = units;
    for (Index& group : groups) group /= 100;
    std::vector<float> bonus(4 * grid.units());
    for (Index unit = 0; unit < grid.units(); ++unit) bonus[unit / 100 * grid.units() + unit] = 2;
    const auto codebook = device().maps().make_codebook(documents, grid.units());
    codebook->rebuild(units, grid.neighbourhood(1), {});
    EXPECT_EQ(codebook->best_units({.groups = groups, .bonus = bonus, .spread = 2}, {}).best,
              codebook->best_units({.groups = groups, .bonus = bonus}, {}).best);
}

TEST_P(Maps, UnderEuclideanDistanceTellPointsOnOneRayApart) {
    Workspace work;
    Random random(3);
    std::string lines;
    for (int d = 0; d < 900; ++d) {
        const double centre = 5000 + 10 * (d % 3);
        lines += fmt::format("{} 1:{} 2:{}\n", d % 3, centre + random.uniform(),
                             centre + random.uniform());
    }
    Context context(options());
    const Atlas atlas = cluster({.paths = {work.write("in.svm", lines + "0 1:5000 2:5040\n")}},
                                {.map = {.clusters = 3, .distance = Distance::euclidean}}, context)
                            .atlas;
    EXPECT_GT(atlas.quality.agreement.value().nmi, 0.98);
    EXPECT_GT(atlas.quality.region_agreement, 0.99);
    EXPECT_LT(atlas.quality.quantization_error, 0.005);
    EXPECT_TRUE(atlas.placements.back().outlier);
    EXPECT_LT(std::ranges::count_if(atlas.placements, &Placement::outlier), 10);
}

TEST_P(Maps, PlaceThePointAtTheCentreButNotAVectorWithNoDirection) {
    Workspace work;
    const Input input{
        .paths = {work.write("in.svm",
                             "0 1:0\n0 1:-4 2:-4 3:-4\n0 1:4 2:4 3:4\n0 1:8 2:-8 3:8\n"
                             "0 1:-8 2:8 3:-8\n0 1:1 2:1 3:1\n0 1:-1 2:-1 3:-1\n0 1:0\n")}};
    for (const Distance distance : {Distance::cosine, Distance::euclidean}) {
        Context context(options());
        const Placements placements =
            cluster(input, {.map = {.clusters = 2, .distance = distance}}, context)
                .atlas.placements;
        EXPECT_EQ(placements.at(0).placed(), distance == Distance::euclidean);
        EXPECT_TRUE(placements.at(1).placed());
    }
}

TEST_P(Maps, HaveTheClustersAskedForOnAnySize) {
    Workspace work;
    const Input input{.paths = {work.write("in.jsonl", topic_documents(60, 3, 2))}};
    for (const std::size_t side : {1, 2, 30}) {
        Context context(options());
        const Atlas atlas =
            cluster(input, {.map = {.clusters = 7, .columns = side, .rows = side}}, context).atlas;
        EXPECT_EQ(atlas.clusters().size(), 7);
        EXPECT_TRUE(
            std::ranges::is_sorted(atlas.clusters(), std::greater{}, &ClusterSummary::size));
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
