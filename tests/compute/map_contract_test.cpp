#include <cmath>
#include <numbers>
#include <numeric>

#include "compute/cpu/features.hpp"
#include "compute/cpu/placement.hpp"
#include "som/map/grid.hpp"
#include "tests/compute/forms.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/samples.hpp"

namespace lexatlas::test {
namespace {

using MapContract = OnEachDevice;

/// bfloat16 keeps 8 bits.
constexpr double codebook_precision = 0.006;

double inner(const std::vector<double>& a, const std::vector<double>& b) {
    return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

std::vector<Index> random_numbers(std::size_t count, std::size_t limit, Random& random) {
    std::vector<Index> numbers(count);
    for (Index& number : numbers) number = random.below(limit);
    return numbers;
}

/// Units x terms, straight from the definition in `Neighbourhood`.
Dense naive_codebook(const SparseMatrix& documents, std::span<const Index> winners,
                     const Neighbourhood& near) {
    const auto half_steps = [&](long unit) {
        const auto columns = static_cast<long>(near.columns);
        return 2 * (unit % columns) + (near.staggered ? unit / columns % 2 : 0);
    };
    const auto tap = [](const std::vector<float>& taps, long at) {
        return std::abs(at) < std::ssize(taps) ? taps[std::abs(at)] : 0;
    };
    Dense units(near.units(), std::vector<double>(documents.width));
    for (Index u = 0; u < units.size(); ++u) {
        for (std::size_t d = 0; d < documents.rows(); ++d) {
            const double h = tap(near.vertical,
                                 static_cast<long>(u / near.columns - winners[d] / near.columns)) *
                             tap(near.horizontal, half_steps(u) - half_steps(winners[d]));
            const SparseRow row = documents.row(d);
            for (std::size_t i = 0; i < row.size() && h > 0; ++i)
                units[u][row.columns[i]] += h * row.values[i];
        }
        const double length = std::sqrt(inner(units[u], units[u]));
        for (double& weight : units[u]) weight = length > 0 ? weight / length : 0;
    }
    return units;
}

void expect_best_two(const Matches& matches, std::size_t d, std::vector<double> scores,
                     double cosine) {
    EXPECT_NEAR(matches.cosine[d], cosine, codebook_precision);
    EXPECT_NEAR(scores.at(matches.best[d]), std::ranges::max(scores), codebook_precision);
    if (scores.size() == 1) {
        EXPECT_EQ(matches.second[d], no_index);
        return;
    }
    scores[matches.best[d]] = -1;
    EXPECT_NEAR(scores.at(matches.second[d]), std::ranges::max(scores), codebook_precision);
}

void expect_matches(const Matches& matches, const SparseMatrix& documents, const Dense& units,
                    const Attraction& attraction) {
    for (std::size_t d = 0; const std::vector<double>& document : dense_of(documents)) {
        if (documents.row(d).empty()) {
            EXPECT_EQ(std::tuple(matches.best[d], matches.second[d], matches.cosine[d]),
                      std::tuple(no_index, no_index, 0));
        } else {
            std::vector<double> scores;
            for (const std::vector<double>& unit : units) {
                const double bonus =
                    attraction.groups.empty()
                        ? 0
                        : attraction.bonus[attraction.groups[d] * units.size() + scores.size()];
                scores.push_back(inner(document, unit) + bonus);
            }
            expect_best_two(matches, d, scores, inner(document, units.at(matches.best[d])));
        }
        ++d;
    }
}

void expect_weights(Codebook& codebook, const Dense& units) {
    const Dense weights = dense_of(transpose(codebook.weights_above(1e-9F)));
    const Dense heavy = dense_of(transpose(codebook.weights_above(0.2F)));
    for (std::size_t u = 0; u < units.size(); ++u) {
        const double length = std::max(std::sqrt(inner(weights[u], weights[u])), 1e-30);
        for (std::size_t t = 0; t < units[u].size(); ++t) {
            ASSERT_NEAR(weights[u][t] / length, units[u][t], codebook_precision) << u;
            ASSERT_TRUE(heavy[u][t] == (units[u][t] > 0.2 ? weights[u][t] : 0) ||
                        std::abs(units[u][t] - 0.2) < codebook_precision);
        }
    }
}

TEST_P(MapContract, RebuildsAndSearchesTheCodebookOnEveryKindOfGrid) {
    Random random(3);
    const SparseMatrix documents = cpu::weigh(random_rows(75, 37, 4, random), {.sublinear = false});
    // The last is too large for any GPU's shared memory.
    const std::vector<std::pair<Grid, double>> cases{
        {{.columns = 11, .rows = 7}, 0.7},
        {{.columns = 1, .rows = 1}, 1},
        {{.columns = 1, .rows = 5}, 2},
        {{.columns = 19, .rows = 15, .shape = GridShape::rect}, 1.3},
        {{.columns = 33, .rows = 17}, 6},
        {{.columns = 160, .rows = 129}, 0.7}};
    const std::array forms = both_forms(documents);
    const std::array codebooks{device().maps().make_codebook(forms[0], cases.back().first.units()),
                               device().maps().make_codebook(forms[1], cases.back().first.units())};
    for (const auto& [grid, radius] : cases) {
        SCOPED_TRACE(grid.units());
        const std::vector<Index> winners = random_numbers(documents.rows(), grid.units(), random);
        const Dense units = naive_codebook(documents, winners, grid.neighbourhood(radius));
        for (const auto& codebook : codebooks) {
            codebook->rebuild(winners, grid.neighbourhood(radius), {});
            expect_matches(codebook->best_units({}, {}), documents, units, {});
            expect_weights(*codebook, units);
        }
    }
}

TEST_P(MapContract, AThinnedEpochIsOneOnTheDrawnDocumentsAlone) {
    Random random(6);
    const Grid grid{.columns = 9, .rows = 5};
    const Thinning thinning{.shift = 2};
    const SparseMatrix all = cpu::weigh(random_rows(6011, 53, 4, random), {.sublinear = false});
    std::vector<Index> drawn = sequence(thinning.count(all.rows()));
    for (Index& d : drawn) d = thinning.document(d);
    const SparseMatrix documents = select_rows(all, drawn);
    std::vector<Index> winners = random_numbers(drawn.size(), grid.units(), random);
    winners.back() = no_index;
    Dense units = naive_codebook(select_rows(documents, sequence(drawn.size() - 1)), winners,
                                 grid.neighbourhood(1));

    std::unique_ptr<Codebook> codebook;
    for (const Rows& rows : both_forms(all)) {
        codebook = device().maps().make_codebook(rows, grid.units());
        codebook->rebuild(winners, grid.neighbourhood(1), thinning);
        expect_matches(codebook->best_units({}, thinning), documents, units, {});
    }

    std::vector<float> scales = codebook->rescale(std::vector<float>(grid.units()));
    for (std::size_t u = 0; u < scales.size(); u += 2) {
        scales[u] /= 2;
        for (double& weight : units[u]) weight /= 2;
    }
    codebook->rescale(scales);
    expect_matches(codebook->best_units({}, thinning), documents, units, {});
}

TEST_P(MapContract, PlacesWithABonusAndToTheBitAsTheCpu) {
    Random random(4);
    const Grid grid{.columns = 27, .rows = 21};
    const SparseMatrix documents =
        cpu::weigh(random_rows(203, 311, 9, random), {.sublinear = false});
    const std::vector<Index> winners = random_numbers(documents.rows(), grid.units(), random);
    const std::vector<Index> groups = random_numbers(documents.rows(), 3, random);
    std::vector<float> bonus(3 * grid.units());
    for (float& value : bonus) value = static_cast<float>(random.uniform() / 4);
    const Attraction attraction{.groups = groups, .bonus = bonus};

    const auto codebook = device().maps().make_codebook(host_rows(documents), grid.units());
    codebook->rebuild(winners, grid.neighbourhood(1), {});
    const Dense units = naive_codebook(documents, winners, grid.neighbourhood(1));
    expect_matches(codebook->best_units(attraction, {}), documents, units, attraction);

    const auto stored =
        std::make_shared<SparseCodebook>(SparseCodebook{.weights = codebook->weights_above(1e-5F)});
    for (const auto& unit : dense_of(transpose(stored->weights))) {
        stored->scales.push_back(
            static_cast<float>(1 / std::max(std::sqrt(inner(unit, unit)), 1e-9)));
    }
    const Matches reference = cpu::UnitIndex(stored).place(copy_of(documents), attraction);
    expect_matches(reference, documents, units, attraction);
    for (const Rows& rows : both_forms(documents)) {
        const Matches placed = device().maps().place(rows, stored, attraction);
        EXPECT_EQ(placed.best, reference.best);
        EXPECT_EQ(placed.second, reference.second);
        EXPECT_EQ(placed.cosine, reference.cosine);
    }
}

TEST_P(MapContract, TiesGoToTheLowestUnit) {
    const auto stored = std::make_shared<SparseCodebook>(
        SparseCodebook{.weights = {.width = 700}, .scales = std::vector<float>(700, 1)});
    for (const Index unit : {300, 301, 650}) stored->weights.push(unit, 1);
    stored->weights.end_row();
    const Matches matches = device().maps().place(host_rows(sparse_of({{1}})), stored, {});
    EXPECT_EQ(std::pair(matches.best[0], matches.second[0]), std::pair(300U, 301U));
}

/// Terms x clusters, and a last row of masses. Document `skipped` is left out.
Dense naive_sums(const Dense& shares, std::span<const Index> members, std::size_t clusters,
                 std::size_t skipped) {
    Dense sums(shares[0].size() + 1, std::vector<double>(clusters));
    for (std::size_t d = 0; d < shares.size(); ++d) {
        if (d == skipped || members[d] == no_index) continue;
        for (std::size_t t = 0; t < shares[d].size(); ++t) sums[t][members[d]] += shares[d][t];
        sums.back()[members[d]] += std::accumulate(shares[d].begin(), shares[d].end(), 0.0);
    }
    return sums;
}

std::vector<double> naive_gains(const std::vector<double>& document, const Dense& sums,
                                const float* noise, float prior) {
    const double mass = std::accumulate(document.begin(), document.end(), 0.0);
    std::vector<double> gains;
    for (std::size_t c = 0; c < sums[0].size(); ++c) {
        gains.push_back(mass * (noise[c] - (1 - prior) * std::log2(sums.back()[c] + mass / 2)));
        for (std::size_t t = 0; t < document.size(); ++t) {
            if (document[t] > 0)
                gains[c] += document[t] * std::log2(sums[t][c] + document[t] / std::numbers::e);
        }
    }
    return gains;
}

/// Each document must have gone to its best cluster, given the slices before its own.
void expect_sweep(const Dense& shares, std::vector<Index> before, std::span<const Index> after,
                  std::size_t clusters, const Noise& noise, float prior) {
    for (std::size_t slice = 0; slice < Partitions::slices; ++slice) {
        const std::size_t judged = divide_up(shares.size() - slice, Partitions::slices);
        for (std::size_t d = slice; d < shares.size(); d += Partitions::slices) {
            if (before[d] == no_index) continue;
            const std::vector<double> gains =
                naive_gains(shares[d], naive_sums(shares, before, clusters, d),
                            &noise.values[Noise::place(noise.salt, 2, d)], prior);
            const Index best = std::ranges::max_element(gains) - gains.begin();
            const bool may_be_full = std::cmp_less(std::ranges::count(before, best), judged);
            if (after[d] == before[d] && may_be_full) continue;
            ASSERT_NEAR(gains.at(after[d]), std::ranges::max(gains), 2e-3) << d;
        }
        for (std::size_t d = slice; d < shares.size(); d += Partitions::slices)
            before[d] = after[d];
    }
}

TEST_P(MapContract, SweepsMoveEachDocumentToItsBestCluster) {
    Random random(5);
    const SparseMatrix shares = cpu::weigh(random_rows(211, 97, 6, random), {.sublinear = false});
    const Dense dense = dense_of(shares);
    for (const std::size_t clusters : {1, 5, 37}) {
        std::vector<std::vector<Index>> starts(3);
        for (auto& start : starts) start = random_numbers(shares.rows(), clusters, random);
        const auto partitions =
            device().maps().make_partitions(host_rows(shares), clusters, starts);
        const std::vector<Index> resting = partitions->clusters(1);
        const std::vector<Index> before = partitions->clusters(2);
        for (std::size_t d = 0; d < shares.rows(); ++d)
            ASSERT_EQ(before[d], shares.row(d).empty() ? no_index : starts[2][d]);

        std::vector<float> values(Noise::places + clusters);
        for (float& value : values) value = static_cast<float>(random.uniform() / 2);
        const Noise noise{.values = values, .salt = 9};
        const float prior = clusters == 5 ? 0.4F : 0;
        partitions->sweep(std::vector<Index>{2, 0}, noise, prior);
        const std::vector<Index> after = partitions->clusters(2);
        EXPECT_EQ(partitions->clusters(1), resting);
        expect_sweep(dense, before, after, clusters, noise, prior);

        const Buffer<float> sums = partitions->sums(2);
        const Dense expected = naive_sums(dense, after, clusters, SIZE_MAX);
        ASSERT_EQ(sums.size(), shares.width * clusters);
        for (std::size_t at = 0; at < sums.size(); ++at)
            ASSERT_NEAR(sums[at], expected[at / clusters][at % clusters], 1e-4);
    }
}

TEST_P(MapContract, ASliceDoesNotRushIntoAnEmptyCluster) {
    Random random(6);
    const SparseMatrix shares =
        cpu::weigh(random_rows(3200, 5000, 6, random), {.sublinear = false});
    const std::vector<std::vector<Index>> starts{random_numbers(shares.rows(), 399, random)};
    const auto partitions = device().maps().make_partitions(host_rows(shares), 400, starts);
    const std::vector<float> none(Noise::places + 400);
    partitions->sweep(std::vector<Index>{0}, {.values = none, .salt = 9}, 0);
    const std::vector<Index> after = partitions->clusters(0);
    EXPECT_GT(std::ranges::count(after, 399), 0);
    for (Index c = 0; c < 400; ++c) EXPECT_LT(std::ranges::count(after, c), 50) << c;
}

TEST_P(MapContract, LearnsFromSumsAsFromTheDocumentsThemselves) {
    Random random(21);
    const Rows documents = host_rows(random_rows(900, 70, 9, random));
    const Neighbourhood near = Grid{.columns = 5, .rows = 3}.neighbourhood(0.8);
    std::vector<Index> winners(900);
    for (Index& unit : winners) unit = random.below(near.units() - 1);
    const auto codebook = device().maps().make_codebook(documents, near.units());
    codebook->rebuild(winners, near, {});
    const Matches expected = codebook->best_units({}, {});
    ASSERT_EQ(expected.cosine.size(), 900);

    for (const Rows& sums :
         both_forms(sum_rows(documents->host(), members_of(winners, near.units())))) {
        codebook->learn_from(sums);
        codebook->rebuild(sequence(near.units()), near, {});
        EXPECT_THAT(codebook->best_units({}, {}).cosine,
                    testing::Pointwise(testing::FloatNear(0.02F), expected.cosine));
    }
}

LEXATLAS_ON_EACH_BACK_END(MapContract);

}  // namespace
}  // namespace lexatlas::test
