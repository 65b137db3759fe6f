#include "features/tfidf/shards.hpp"

#include <algorithm>

#include <mutex>

namespace lexatlas {
namespace {

class ShardedCounter final : public TermCounter {
public:
    ShardedCounter(Coordinator& coordinator, Work work, const std::vector<TermBatch>& batches)
        : coordinator_(coordinator), work_(work), batches_(batches) {}

    void add(std::span<const TermBatch> /*batches*/, std::size_t terms) override { terms_ = terms; }

    std::vector<Index> document_frequencies() override {
        std::vector<Index> totals(terms_);
        std::mutex mutex;
        coordinator_.run(tasks(), [&](Batch batch, Device& device) {
            std::vector<Index> sums(terms_);
            for_each_shard(batch, device, [&](TermCounter& counter) {
                std::ranges::transform(sums, counter.document_frequencies(), sums.begin(),
                                       std::plus{});
            });
            const std::scoped_lock lock(mutex);
            std::ranges::transform(totals, sums, totals.begin(), std::plus{});
        });
        return totals;
    }

    Rows finish(std::span<const Index> columns, std::size_t width) override {
        std::vector<SparseMatrix> parts(batches_.size(), {.width = width});
        coordinator_.run(tasks(), [&](Batch batch, Device& device) {
            std::size_t next = batch.first;
            std::vector<SparseMatrix> own;
            for_each_shard(batch, device, [&](TermCounter& counter) {
                own.push_back(counter.finish(columns, width)->host().sparse());
            });
            for (SparseMatrix& part : own) parts[next++] = std::move(part);
        });
        return host_rows(stack(parts));
    }

private:
    [[nodiscard]] Tasks tasks() const { return Tasks::even("tfidf", batches_.size(), work_); }

    template <class Visit>
    void for_each_shard(Batch batch, Device& device, const Visit& visit) const {
        const std::size_t occurrences =
            std::min<std::size_t>(device.free_memory() / (2 * counting_bytes), 1 << 28);
        for (auto rest = std::span(batches_).subspan(batch.first, batch.size()); !rest.empty();) {
            const std::span<const TermBatch> shard = first_shard(rest, occurrences);
            rest = rest.subspan(shard.size());
            const auto counter = device.features().make_counter();
            counter->add(shard, terms_);
            visit(*counter);
        }
    }

    Coordinator& coordinator_;
    Work work_;
    const std::vector<TermBatch>& batches_;
    std::size_t terms_ = 0;
};

SparseMatrix weigh_within_memory(Device& device, const Rows& counts, const Weighting& weighting) {
    const SparseMatrix& all = counts->host().sparse();
    const std::size_t room = device.free_memory() / 32;  // In rows and entries together.
    std::vector<SparseMatrix> parts;
    for (std::size_t first = 0, last = 0; first < all.rows(); first = last) {
        while (last < all.rows() &&
               (last == first || all.offsets[last + 1] - all.offsets[first] + last - first < room))
            ++last;
        parts.push_back(
            device.features().weigh(some_rows(counts, first, last), weighting)->host().sparse());
    }
    return stack(parts);
}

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

std::unique_ptr<TermCounter> make_sharded_counter(Coordinator& coordinator, Work work,
                                                  const std::vector<TermBatch>& batches) {
    return std::make_unique<ShardedCounter>(coordinator, work, batches);
}

Rows weigh_in_shards(Coordinator& coordinator, Work work, const Rows& counts,
                     const Weighting& weighting) {
    std::vector<SparseMatrix> parts(counts->shape().rows / shard_rows + 1,
                                    {.width = counts->shape().width});
    coordinator.run_on_shards(
        "tfidf", counts, work, [&](Device& device, const Rows& shard, std::size_t first) {
            parts[first / shard_rows] = weigh_within_memory(device, shard, weighting);
        });
    return host_rows(stack(parts));
}

}  // namespace lexatlas
