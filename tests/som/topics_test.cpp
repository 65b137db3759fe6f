#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "pipeline/clustering.hpp"
#include "som/map/regions.hpp"
#include "som/topics/consensus.hpp"
#include "som/topics/levels.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/workspace.hpp"

namespace lexatlas::test {
namespace {

using testing::ElementsAre;

/// Each text has words of its topic, of that topic's family, and of no subject.
std::string planted_texts(std::span<const std::size_t> sizes, std::size_t families) {
    Random random(7);
    const auto letter = [](std::size_t number) { return static_cast<char>('a' + number); };
    std::string lines;
    for (std::size_t topic = 0; topic < sizes.size(); ++topic) {
        for (std::size_t d = 0; d < sizes[topic]; ++d) {
            std::string text;
            for (int w = 0; w < 6; ++w)
                text += fmt::format("top{}x{}k ", letter(topic), letter(random.below(12)));
            for (int w = 0; w < 2; ++w) {
                text += fmt::format("fam{}x{}k any{}k ", letter(topic % families),
                                    letter(random.below(12)), letter(random.below(26)));
            }
            lines += Json(Json::Object{{"text", text}, {"label", topic}}).dump() + '\n';
        }
    }
    return lines;
}

/// The sets of touching units that have one owner.
std::size_t patches(const Grid& grid, std::vector<Index> owners) {
    std::size_t count = 0;
    for (Index start = 0; start < owners.size(); ++start) {
        const Index owner = std::exchange(owners[start], no_index);
        if (owner == no_index) continue;
        ++count;
        std::vector<Index> reached{start};
        for (std::size_t next = 0; next < reached.size(); ++next) {
            for (const Index unit : grid.neighbours(reached[next])) {
                if (owners[unit] != owner) continue;
                owners[unit] = no_index;
                reached.push_back(unit);
            }
        }
    }
    return count;
}

TEST(Ensemble, StabilityIsScikitLearnsAdjustedRandIndex) {
    const Members run{0, 0, 1, 1, 2, 2, no_index};
    EXPECT_NEAR((Ensemble{.clusters = 3, .runs = {run, {0, 0, 0, 1, 1, 1, no_index}}}.stability()),
                0.2424242424, 1e-6);
    EXPECT_EQ((Ensemble{.clusters = 3, .runs = {run, {2, 2, 0, 0, 1, 1, no_index}}}.stability()),
              1);
}

TEST(Consensus, FindsUnequalTopicsThatEveryRunCutsUp) {
    // Of 8 clusters, the first topic gets 5 at random, the second 2 and the third 1.
    const auto topic_of = [](std::size_t d) -> Index {
        return (d >= 900 ? 1 : 0) + (d >= 1200 ? 1 : 0);
    };
    Random random(1);
    Ensemble ensemble{.clusters = 8, .runs = std::vector(8, Members(1230))};
    for (Members& run : ensemble.runs) {
        for (std::size_t d = 0; d < run.size(); ++d)
            run[d] = std::array<Index, 3>{random.below(5), 5 + random.below(2), 7}.at(topic_of(d));
    }
    const Consensus consensus(ensemble);
    ASSERT_EQ(consensus.topics(0.7), 3);
    const Members found = consensus.partition(3).members;
    EXPECT_EQ((std::set{found[0], found[900], found[1200]}.size()), 3);
    const std::array firsts{0, 900, 1200};
    for (std::size_t d = 0; d < found.size(); ++d)
        ASSERT_EQ(found[d], found[firsts.at(topic_of(d))]);
}

TEST(Levels, BroaderTopicsJoinAlikeClustersAndComeLargestFirst) {
    SparseMatrix sums{.width = 12};
    for (Index c = 0; c < 9; ++c) {
        sums.push(c % 3, 1);
        sums.push(3 + c, 1);
        sums.end_row();
    }
    const TopicTree tree = broad_levels(std::move(sums), {50, 49, 48, 3, 40, 20, 1, 1, 1});
    ASSERT_EQ(tree.levels(), 2);
    EXPECT_EQ(tree.cluster_level(), 1);
    EXPECT_THAT(tree.parents()[1], ElementsAre(2, 0, 1, 2, 0, 1, 2, 0, 1));
}

TEST(Regions, AreConnectedOnEveryLevelHoweverTheDocumentsLie) {
    std::vector<Index> parents = sequence(40);
    for (Index& parent : parents) parent %= 5;
    const TopicTree tree({std::vector(5, no_index), parents}, 1);
    Random random(2);
    for (const GridShape shape : {GridShape::hex, GridShape::rect}) {
        const Grid grid{.columns = 30, .rows = 24, .shape = shape};
        std::vector<Index> leaves;
        for (Index leaf = 0; leaf < 40; ++leaf)
            leaves.insert(leaves.end(), 2000 / (leaf + 1), leaf);
        std::vector<Index> units(leaves.size());
        for (Index& unit : units) unit = random.below(grid.units());
        std::vector<Index> owners = grow_regions(grid, tree, leaves, units);
        EXPECT_EQ(patches(grid, owners), 40);
        EXPECT_GT(std::ranges::count(owners, 0), 4 * std::ranges::count(owners, 39));
        for (Index& owner : owners) owner = tree.topic_of(owner, 0);
        EXPECT_EQ(patches(grid, owners), 5);
    }
}

TEST(Regions, AreNotGivenToTopicsWithNoDocuments) {
    const TopicTree tree({{no_index, no_index}, {0, 0, 0, 1}}, 1);
    const std::vector<Index> leaves{0, 0, 1};
    const std::vector<Index> units{3, 4, 20};
    const std::vector<Index> owners = grow_regions({.columns = 5, .rows = 5}, tree, leaves, units);
    EXPECT_THAT(std::set(owners.begin(), owners.end()), ElementsAre(0, 1));
}

using Topics = OnEachDevice;

TEST_P(Topics, AreAsManyAndAsUnequalAsThosePlanted) {
    Workspace work;
    const std::vector<std::size_t> sizes{1200, 600, 400, 300, 200, 150};
    Context context(options());
    const Atlas atlas =
        cluster({.paths = {work.write("in.jsonl", planted_texts(sizes, 6))}}, {}, context).atlas;
    std::vector<std::size_t> found(atlas.clusters().size());
    std::ranges::transform(atlas.clusters(), found.begin(), &ClusterSummary::size);
    EXPECT_EQ(found, sizes);
    EXPECT_EQ(atlas.levels.size(), 3);
}

TEST_P(Topics, LieUnderTheirFamiliesInOneRegionEach) {
    Workspace work;
    const std::string texts = planted_texts(std::vector<std::size_t>(15, 150), 4);
    Context context(options());
    const Atlas atlas = cluster({.paths = {work.write("in.jsonl", texts)}}, {}, context).atlas;
    ASSERT_EQ(atlas.clusters().size(), 15);
    ASSERT_EQ(atlas.levels.size(), 3);
    ASSERT_EQ(atlas.levels[0].size(), 4);
    for (std::size_t d = 0; d < atlas.placements.size(); ++d) {
        const Placement& at = atlas.placements[d];
        ASSERT_EQ(atlas.tree.parent(1, at.cluster),
                  atlas.tree.parent(1, atlas.placements[d % 600].cluster));
        ASSERT_EQ(atlas.tree.children(1, at.cluster).at(at.subcluster), at.leaf);
    }
    for (const std::vector<ClusterSummary>& level : atlas.levels)
        EXPECT_TRUE(std::ranges::is_sorted(level, std::greater{}, &ClusterSummary::size));
    std::vector<Index> owners(atlas.units.size());
    std::ranges::transform(atlas.units, owners.begin(), &UnitSummary::cluster);
    EXPECT_EQ(patches(atlas.grid, owners), 15);
    EXPECT_EQ(atlas.quality.region_agreement, 1);
}

LEXATLAS_ON_EACH_DEVICE(Topics);

}  // namespace
}  // namespace lexatlas::test
