#include "som/map/placing.hpp"

namespace lexatlas {
namespace {

/// Half of what one tile of the codebook and its stored form leave is for documents. They are cut
/// by count, and the other half is for a shard whose texts are longer than most.
std::size_t documents_that_fit(const DeviceRows::Shape& documents, const SparseCodebook& codebook,
                               const Device& device) {
    constexpr std::size_t fewest = 1024;
    const std::size_t taken = 520 * documents.width + 8 * codebook.weights.nonzeros();
    const std::size_t room = device.free_memory() - std::min(taken, device.free_memory());
    const std::size_t each = 40 + 8 * documents.nonzeros / std::max<std::size_t>(documents.rows, 1);
    return std::max(room / 2 / each, fewest);
}

}  // namespace

Matches place_in_shards(std::string_view stage, const Rows& documents,
                        const std::shared_ptr<const SparseCodebook>& codebook,
                        const Attraction& attraction, bool copied, Coordinator& coordinator) {
    constexpr double seconds_per_product = 4e-11;
    constexpr double gpu_cores_if_copied = 40;
    const DeviceRows::Shape shape = documents->shape();
    Work work{.core_seconds = seconds_per_product *
                              static_cast<double>(shape.nonzeros * codebook->scales.size())};
    if (copied) work.gpu_cores = gpu_cores_if_copied;
    Matches matches(shape.rows);
    coordinator.run_on_shards(
        stage, documents, work, [&](Device& device, const Rows& batch, std::size_t start) {
            const std::size_t rows = batch->shape().rows;
            const std::size_t step =
                &device == &coordinator.cpu() ? rows : documents_that_fit(shape, *codebook, device);
            for (std::size_t first = 0; first < rows; first += step) {
                const std::size_t count = std::min(step, rows - first);
                const Matches found =
                    device.maps().place(some_rows(batch, first, first + count), codebook,
                                        {.groups = attraction.groups.subspan(start + first, count),
                                         .bonus = attraction.bonus});
                std::ranges::copy(found.best, &matches.best[start + first]);
                std::ranges::copy(found.second, &matches.second[start + first]);
                std::ranges::copy(found.cosine, &matches.cosine[start + first]);
            }
        });
    return matches;
}

}  // namespace lexatlas
