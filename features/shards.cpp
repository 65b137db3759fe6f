#include "features/shards.hpp"

#include <algorithm>

#include "core/random.hpp"

namespace lexatlas {
namespace {

class ShardedCounter final : public TermCounter {
public:
    ShardedCounter(Device& device, const std::vector<TermBatch>& batches)
        : device_(device), batches_(batches) {}

    void add(std::span<const TermBatch> /*batches*/, std::size_t terms) override { terms_ = terms; }

    std::vector<Index> document_frequencies() override {
        std::vector<Index> totals(terms_);
        for_each_shard([&](TermCounter& counter) {
            std::ranges::transform(totals, counter.document_frequencies(), totals.begin(),
                                   std::plus{});
        });
        return totals;
    }

    Rows finish(std::span<const Index> columns, std::size_t width) override {
        std::vector<SparseMatrix> parts;
        for_each_shard(
            [&](TermCounter& counter) { parts.push_back(counter.finish(columns, width)->host()); });
        return host_rows(stack(parts));
    }

private:
    template <class Visit>
    void for_each_shard(const Visit& visit) {
        const std::size_t occurrences =
            std::min<std::size_t>(device_.free_memory() / (2 * counting_bytes), 1 << 28);
        for (std::span<const TermBatch> rest = batches_; !rest.empty();) {
            const std::span<const TermBatch> shard = first_shard(rest, occurrences);
            rest = rest.subspan(shard.size());
            const auto counter = device_.features().make_counter();
            counter->add(shard, terms_);
            visit(*counter);
        }
    }

    Device& device_;
    const std::vector<TermBatch>& batches_;
    std::size_t terms_ = 0;
};

}  // namespace

std::span<const TermBatch> first_shard(std::span<const TermBatch> batches,
                                       std::size_t occurrences) {
    std::size_t count = 0;
    for (std::size_t held = 0; count < batches.size(); ++count) {
        held += batches[count].terms.size() + batches[count].ends.size();
        if (held > occurrences && count > 0) break;
    }
    return batches.first(count);
}

std::unique_ptr<TermCounter> make_sharded_counter(Device& device,
                                                  const std::vector<TermBatch>& batches) {
    return std::make_unique<ShardedCounter>(device, batches);
}

Rows weigh_in_shards(Device& device, const Rows& counts, const Weighting& weighting) {
    const DeviceRows::Shape shape = counts->shape();
    const std::size_t room = device.free_memory() / 16;  // In rows and entries together.
    if (device.name() == "cpu" || shape.rows + shape.nonzeros + shape.width <= room) {
        return device.features().weigh(counts, weighting);
    }
    const SparseMatrix& all = counts->host();
    std::vector<SparseMatrix> parts;
    for (Index first = 0, last = 0; first < shape.rows; first = last) {
        while (
            last < shape.rows &&
            (last == first || all.offsets[last + 1] - all.offsets[first] + last - first < room / 2))
            ++last;
        const Rows shard = host_rows(select_rows(all, sequence(last - first, first)));
        parts.push_back(device.features().weigh(shard, weighting)->host());
    }
    return host_rows(stack(parts));
}

}  // namespace lexatlas
