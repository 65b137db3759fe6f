#include <fmt/format.h>
#include <gmock/gmock.h>

#include "compute/context.hpp"
#include "pipeline/clustering.hpp"
#include "tests/support/workspace.hpp"

namespace lexatlas::test {
namespace {

/// Of two kinds of points: (100, 0, ...) and (300, ..., 2).
Atlas atlas_of_points(std::size_t features) {
    Workspace work;
    std::string lines;
    for (int d = 0; d < 100; ++d) lines += fmt::format("0 1:100\n0 1:300 {}:2\n", features);
    Context context;
    return cluster(
               {.paths = {work.write("in.svm", lines)}},
               {.map = {.clusters = 2, .distance = Distance::euclidean}, .scale = ScaleKind::range},
               context)
        .atlas;
}

TEST(ComponentPlanes, HoldEachFeatureInItsOwnUnits) {
    const Atlas atlas = atlas_of_points(64);
    ASSERT_EQ(atlas.planes.size(), 64);
    EXPECT_EQ(atlas.planes.front().name, "feature 1");
    EXPECT_NEAR(atlas.planes.front().values.at(atlas.placements[0].unit), 100, 2);
    EXPECT_NEAR(atlas.planes.front().values.at(atlas.placements[1].unit), 300, 2);
    EXPECT_NEAR(atlas.planes.back().values.at(atlas.placements[1].unit), 2, 0.02);
    EXPECT_THAT(atlas.planes[1].values, testing::Each(0));
    EXPECT_TRUE(atlas_of_points(65).planes.empty());
}

}  // namespace
}  // namespace lexatlas::test
