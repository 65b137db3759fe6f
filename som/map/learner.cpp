#include "som/map/learner.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "core/parallel.hpp"
#include "core/random.hpp"
#include "core/strings.hpp"
#include "som/map/geometry.hpp"

namespace lexatlas {
namespace {

/// The rows above and below a band that shape it. An even number keeps a staggered grid in phase.
std::size_t margin_of(const Neighbourhood& neighbourhood) {
    return round_up(neighbourhood.vertical.size() - 1, 2);
}

/// What a learner keeps on its device, besides a codebook of so many rows of the grid.
struct Load {
    std::size_t terms;
    /// The postings and their making, and the search.
    std::function<std::size_t(std::size_t rows)> bytes;
};

Load load_of(const DeviceRows::Shape& documents) {
    return {.terms = documents.width,
            .bytes = [=](std::size_t) { return 24 * documents.nonzeros + 32 * documents.rows; }};
}

/// The sums of the heaviest band.
Load load_of(const SparseMatrix& sums, const Neighbourhood& grid) {
    return {.terms = sums.width, .bytes = [&](std::size_t rows) {
                std::uint64_t most = 0;
                for (std::size_t y = rows; y <= grid.rows; ++y)
                    most = std::max(most, sums.offsets[y * grid.columns] -
                                              sums.offsets[(y - rows) * grid.columns]);
                return 32 * most;
            }};
}

std::size_t bytes_for(const Load& load, const Neighbourhood& grid, std::size_t rows) {
    const std::size_t units = round_up(rows * grid.columns, 256);
    // The sums of squares, and a term's sums where they outgrow a GPU's shared memory.
    const std::size_t scratch =
        units <= 4096 ? 40 << 20 : std::max<std::size_t>(136 << 20, 4096 * units);
    return load.bytes(rows) + 2 * load.terms * units +
           std::min(load.terms * grid.units() * 16, scratch);
}

std::size_t fewest_rows(const Neighbourhood& grid) {
    return std::min(grid.rows, 2 + 2 * margin_of(grid));
}

/// How many units the device has room for.
std::size_t capacity_for(const Load& load, const Neighbourhood& grid, const Device& device) {
    const std::size_t free = device.free_memory();
    for (std::size_t rows = grid.rows; rows >= fewest_rows(grid); --rows) {
        // The room is counted in tiles, and the first epochs may need all of one.
        if (bytes_for(load, grid, rows) <= free)
            return std::max(rows * grid.columns, std::min<std::size_t>(grid.units(), 256));
    }
    throw DeviceError(fmt::format(
        "a {}x{} map of {} needs at least {} on the {}, which has {}; choose a smaller --map, "
        "raise --min-df or --memory, or set --max-features",
        grid.columns, grid.rows, counted(load.terms, "term"),
        format_bytes(bytes_for(load, grid, fewest_rows(grid))), device.name(), format_bytes(free)));
}

/// The scales that give a pruned codebook's units length 1 again.
std::vector<float> inverse_lengths(const SparseMatrix& weights) {
    std::vector<float> scales(weights.width);
    for (std::size_t at = 0; at < weights.nonzeros(); ++at)
        scales[weights.columns[at]] += weights.values[at] * weights.values[at];
    for (float& scale : scales) scale = scale > 0 ? 1 / std::sqrt(scale) : 0;
    return scales;
}

}  // namespace

/// In units of the whole map: those that are built, and among them those that are its own.
struct Learner::Band {
    Index first_built;
    Index first;
    Index last;
    Index last_built;

    [[nodiscard]] Index built() const { return last_built - first_built; }
};

Learner::Learner(const Rows& documents, const Neighbourhood& largest, Distance distance,
                 Device& device)
    : distance_(distance),
      terms_(documents->shape().width),
      capacity_(capacity_for(load_of(documents->shape()), largest, device)),
      codebook_(device.maps().make_codebook(documents, capacity_)) {}

Learner::Learner(std::size_t terms, std::size_t capacity, Distance distance, Device& device)
    : distance_(distance),
      terms_(terms),
      capacity_(capacity),
      codebook_(device.maps().make_codebook(host_rows(SparseMatrix{.width = terms}), capacity_)),
      sums_by_band_(true) {}

bool Learner::fits(const DeviceRows::Shape& documents, const Neighbourhood& largest,
                   const Device& device) {
    return bytes_for(load_of(documents), largest, fewest_rows(largest)) <= device.free_memory();
}

SparseCodebook Learner::from_sums(const Winners& winners, Distance distance, Device& device) {
    const SparseMatrix& sums = winners.sums->host().sparse();
    const std::size_t capacity =
        capacity_for(load_of(sums, winners.neighbourhood), winners.neighbourhood, device);
    return Learner(sums.width, capacity, distance, device).finish(winners);
}

std::vector<Learner::Band> Learner::bands_of(const Neighbourhood& neighbourhood) const {
    const auto units = static_cast<Index>(neighbourhood.units());
    const bool whole = units <= capacity_;
    const std::size_t two_rows = 2 * neighbourhood.columns;
    const auto margin =
        static_cast<Index>(whole ? 0 : margin_of(neighbourhood) * neighbourhood.columns);
    const auto step = static_cast<Index>(
        whole ? units : (capacity_ - std::size_t{2} * margin) / two_rows * two_rows);
    std::vector<Band> bands;
    for (Index first = 0; first < units; first += step) {
        bands.push_back({.first_built = first - std::min(first, margin),
                         .first = first,
                         .last = std::min(first + step, units),
                         .last_built = std::min(first + step + margin, units)});
    }
    return bands;
}

std::pair<std::vector<float>, std::vector<float>> Learner::rebuild(const Winners& winners,
                                                                   const Band& band) {
    Neighbourhood near = winners.neighbourhood;
    near.rows = band.built() / near.columns;
    const auto within_band = [&](std::span<const Index> units) {
        std::vector<Index> moved(units.size());
        std::ranges::transform(units, moved.begin(), [&](Index unit) {
            return unit - band.first_built < band.built() ? unit - band.first_built : no_index;
        });
        return moved;
    };
    std::vector<Index> moved;
    if (near.rows < winners.neighbourhood.rows) moved = within_band(winners.units);
    const std::span<const Index> units = moved.empty() ? winners.units : moved;
    if (sums_by_band_) {
        codebook_->learn_from(some_rows(winners.sums, band.first_built, band.last_built));
        codebook_->rebuild(sequence(band.built()), near, {});
    } else if (winners.sums) {
        if (std::exchange(sums_, winners.sums) != winners.sums) codebook_->learn_from(sums_);
        codebook_->rebuild(within_band(sequence(winners.neighbourhood.units())), near, {});
    } else {
        codebook_->rebuild(units, near, winners.thinning);
    }
    std::vector<float> offsets(band.built());
    if (distance_ == Distance::cosine) return {{}, offsets};

    // w_u = the sum of its documents over their mass
    std::vector<float> hits(band.built());
    for (const Index unit : units) {
        if (unit != no_index) ++hits[unit];
    }
    std::vector<float> scales = blur(near, hits);
    for (float& scale : scales) scale = scale > 0 ? 1 / scale : 0;
    const std::vector<float> unit_scales = codebook_->rescale(scales);
    for (std::size_t u = 0; u < offsets.size(); ++u) {
        const float length = unit_scales[u] > 0 ? scales[u] / unit_scales[u] : 0;
        offsets[u] = scales[u] > 0 ? -length * length / 2 : unused_unit;
    }
    return {scales, offsets};
}

Matches Learner::search_band(const Winners& winners, const Band& band, const Attraction& attraction,
                             Thinning thinning, Buffer<float>& scores) {
    const std::size_t units = winners.neighbourhood.units();
    const std::vector<float> offsets = rebuild(winners, band).second;
    const std::size_t groups = std::max<std::size_t>(attraction.bonus.size() / units, 1);
    std::vector<float> bonus(groups * band.built(), unused_unit);
    for (std::size_t group = 0; group < groups; ++group) {
        for (Index unit = band.first; unit < band.last; ++unit) {
            bonus[group * band.built() + unit - band.first_built] =
                offsets[unit - band.first_built] +
                (attraction.bonus.empty() ? 0 : attraction.bonus[group * units + unit]);
        }
    }
    Matches matches =
        codebook_->best_units({.groups = attraction.groups,
                               .bonus = bonus,
                               .spread = distance_ == Distance::cosine ? 2 : INFINITY},
                              thinning);
    scores.resize(matches.best.size());
    parallel_for(scores.size(), [&](std::size_t d) {
        scores[d] = -INFINITY;
        if (matches.best[d] == no_index) return;
        const std::size_t group = attraction.groups.empty() ? 0 : attraction.groups[d];
        scores[d] = matches.cosine[d] + bonus[group * band.built() + matches.best[d]];
        matches.cosine[d] += offsets[matches.best[d]];
        matches.best[d] += band.first_built;
    });
    return matches;
}

Matches Learner::search(const Winners& winners, const Attraction& attraction, Thinning thinning) {
    const std::vector<Band> bands = bands_of(winners.neighbourhood);
    Buffer<float> best_scores;
    Matches best = search_band(winners, bands.front(), attraction, thinning, best_scores);
    for (Buffer<float> scores; const Band& band : std::span(bands).subspan(1)) {
        const Matches matches = search_band(winners, band, attraction, thinning, scores);
        parallel_for(scores.size(), [&](std::size_t d) {
            if (scores[d] <= best_scores[d]) return;
            best_scores[d] = scores[d];
            best.best[d] = matches.best[d];
            best.cosine[d] = matches.cosine[d];
        });
    }
    return best;
}

SparseCodebook Learner::finish(const Winners& winners) {
    const std::size_t units = winners.neighbourhood.units();
    // Few features are all kept. Of many, such as words, most weigh next to nothing in any unit.
    const double threshold =
        terms_ * units <= 1 << 20
            ? 1e-6
            : 0.003 * std::sqrt(std::max(1.0, static_cast<double>(units) / 2048));
    SparseCodebook codebook;
    std::vector<SparseMatrix> parts;
    const std::vector<Band> bands = bands_of(winners.neighbourhood);
    for (const Band& band : bands) {
        const std::vector<float> scales = rebuild(winners, band).first;
        const std::vector<Index> own =
            sequence(band.last - band.first, band.first - band.first_built);
        for (std::size_t i = 0; i < own.size() && !scales.empty(); ++i)
            codebook.scales.push_back(scales[own[i]]);
        codebook.weights = codebook_->weights_above(static_cast<float>(threshold));
        if (bands.size() > 1) parts.push_back(select_rows(transpose(codebook.weights), own));
    }
    if (!parts.empty()) codebook.weights = transpose(stack(parts));
    if (distance_ == Distance::cosine) codebook.scales = inverse_lengths(codebook.weights);
    return codebook;
}

}  // namespace lexatlas
