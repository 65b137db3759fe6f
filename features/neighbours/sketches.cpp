// Charikar's (2002) search. Each round sorts the rows by a random choice of their sketches' bits,
// which now and then brings two alike rows together, and compares each sketch with the next few.
// Only the rows whose sketches are closest are compared in full.

#include "features/neighbours/sketches.hpp"

#include <atomic>
#include <numbers>

#include "compute/cpu/simd_neighbours.hpp"
#include "core/statistics.hpp"
#include "features/neighbours/search.hpp"

namespace lexatlas {
namespace {

constexpr std::size_t sorted_window = 32;

/// Normal numbers. Half of the stretches are the negatives of the others, so that columns which
/// share one do not make rows alike.
std::vector<float> noise_table(Random random) {
    constexpr std::size_t half = noise_starts / 2;
    std::vector<float> noise(noise_starts + sketch_bits);
    for (float& value : std::span(noise).first(half)) {
        const double radius = std::sqrt(-2 * std::log(1 - random.uniform()));
        value = static_cast<float>(radius * std::cos(2 * std::numbers::pi * random.uniform()));
    }
    for (std::size_t i = half; i < noise.size(); ++i) noise[i] = -noise[i - half];
    return noise;
}

Buffer<Sketch> sketches_of(const Rows& rows, Context& context) {
    const std::vector<float> noise = noise_table(Random(context.seed));
    return context.coordinator.run("sketch", sketch_work(rows->shape()), [&](Device& device) {
        Buffer<Sketch> all;
        for (const Batch shard : shards_for(device, rows->host())) {
            const Buffer<Sketch> some =
                device.neighbours().sketch(some_rows(rows, shard.first, shard.last), noise);
            all.insert(all.end(), some.begin(), some.end());
        }
        return all;
    });
}

struct KeyedRow {
    std::uint32_t key;
    Index row;
};

/// A radix sort, which is three times as quick as one that compares.
void sort_by_key(Buffer<KeyedRow>& rows) {
    constexpr unsigned digit_bits = 11;
    constexpr std::size_t digits = 1U << digit_bits;
    Buffer<KeyedRow> sorted(rows.size());
    for (unsigned shift = 0; shift < 32; shift += digit_bits) {
        std::array<Index, digits> places{};
        for (const KeyedRow row : rows) ++places[(row.key >> shift) % digits];
        std::exclusive_scan(places.begin(), places.end(), places.begin(), Index{0});
        for (const KeyedRow row : rows) sorted[places[(row.key >> shift) % digits]++] = row;
        rows.swap(sorted);
    }
}

/// By 32 of the bits, drawn four at a time. A crowd that those do not part is sorted by 64 more.
Buffer<KeyedRow> random_order(std::span<const Sketch> sketches, Random random) {
    std::vector<Index> nibbles = sequence(sketch_bits / 4);
    random.shuffle(nibbles);
    Buffer<KeyedRow> rows(sketches.size());
    for (Index row = 0; row < rows.size(); ++row) {
        std::uint32_t key = 0;
        for (const Index nibble : std::span(nibbles).first<8>())
            key = key << 4 | (sketches[row][nibble / 16] >> nibble % 16 * 4 & 15);
        rows[row] = {.key = key, .row = row};
    }
    sort_by_key(rows);

    const auto more_bits = [&](KeyedRow keyed) {
        return std::rotl(sketches[keyed.row][nibbles[8] % 4], static_cast<int>(nibbles[9]));
    };
    for (auto first = rows.begin(), last = first; first != rows.end(); first = last) {
        while (last != rows.end() && last->key == first->key) ++last;
        if (std::cmp_greater(last - first, sorted_window))
            std::ranges::stable_sort(first, last, {}, more_bits);
    }
    return rows;
}

/// For each row, the earlier ones whose sketches are closest. Each competes for one of the row's
/// slots, so what is kept does not depend on the order in which threads offer it.
class Candidates {
public:
    Candidates(std::size_t rows, std::size_t count) : count_(count), slots_(rows * count) {
        parallel_for(slots_.size(), [&](std::size_t i) { slots_[i] = UINT64_MAX; });
    }

    void offer(Index a, Index b, Index distance) {
        const auto [earlier, later] = std::minmax(a, b);
        const std::uint64_t offered = std::uint64_t{distance} << 32 | earlier;
        const std::atomic_ref slot(slots_[later * count_ + noise_start(earlier) % count_]);
        std::uint64_t held = slot.load();
        while (offered < held && !slot.compare_exchange_weak(held, offered)) {
        }
    }

    /// Those whose dot product is large enough.
    [[nodiscard]] Neighbours verified(const Matrix& rows, float above) const {
        Neighbours found = Neighbours::none(rows.rows(), count_);
        parallel_for(rows.rows(), [&](std::size_t row) {
            const std::span<Neighbour> places = found.places_of(row);
            for (std::size_t i = 0; i < count_; ++i) {
                const auto other = static_cast<Index>(slots_[row * count_ + i]);
                if (other == no_index) continue;
                const auto score = static_cast<float>(dot(rows.row(row), rows.row(other)));
                if (score > above) places[i] = {.row = other, .score = score};
            }
            std::ranges::sort(places, is_nearer);
        });
        return found;
    }

private:
    std::size_t count_;
    Buffer<std::uint64_t> slots_;  ///< The distance, and then the row.
};

void offer_close_pairs(std::span<const Sketch> sketches, std::span<const KeyedRow> order,
                       Index most_distance, Candidates& candidates) {
    constexpr std::size_t run = 1024;  // Its sketches stay in cache.
    Buffer<Sketch> gathered;
    for (std::size_t first = 0; first < order.size(); first += run) {
        const std::span<const KeyedRow> rest = order.subspan(first);
        gathered.resize(std::min(run + sorted_window, rest.size()));
        for (std::size_t i = 0; i < gathered.size(); ++i) gathered[i] = sketches[rest[i].row];
        for (const auto [a, b, distance] :
             simd::close_pairs(gathered, std::min(run, rest.size()), sorted_window, most_distance))
            candidates.offer(rest[a].row, rest[b].row, distance);
    }
}

}  // namespace

Neighbours likely_earlier_neighbours(const Rows& rows, std::size_t count, float above,
                                     Context& context) {
    const Buffer<Sketch> sketches = sketches_of(rows, context);
    const double start = context.journal.now();

    // A pair that is barely above differs in each bit with probability p. It meets in a round if it
    // agrees in the bits that part it from all but a window of rows, and is to meet three times.
    const double p = std::acos(above) / std::numbers::pi;
    const double parting_bits = 1 + std::log2(1 + ratio(sketches.size(), sorted_window));
    const auto rounds = static_cast<std::size_t>(std::max(3 / std::pow(1 - p, parting_bits), 32.0));
    const auto most_distance =
        static_cast<Index>(1 + sketch_bits * p + 2.5 * std::sqrt(sketch_bits * p * (1 - p)));

    Candidates candidates(sketches.size(), count);
    std::atomic<std::size_t> finished = 0;
    parallel_tasks(rounds, [&](std::size_t round) {
        offer_close_pairs(sketches, random_order(sketches, Random(context.seed, 1 + round)),
                          most_distance, candidates);
        const std::size_t done = ++finished;
        context.journal.progress({.task = "comparing",
                                  .done = static_cast<double>(done),
                                  .unit = "rounds",
                                  .share = ratio(done, rounds)});
    });
    Neighbours found = candidates.verified(rows->host(), above);
    context.journal.record("neighbours", "cpu", start);
    return found;
}

Work sketch_work(DeviceRows::Shape rows) {
    // On a GPU, most of the time goes into copying the rows there.
    return {.core_seconds = 2e-8 * static_cast<double>(rows.nonzeros),
            .gpu_cores = 20,
            .roles = {rows.dense ? Role::dense_neighbours : Role::sparse_neighbours}};
}

}  // namespace lexatlas
