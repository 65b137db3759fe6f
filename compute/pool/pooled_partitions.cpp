#include <algorithm>

#include "compute/cpu/partitions.hpp"
#include "compute/pool/pooled_cpus.hpp"
#include "core/collectives.hpp"

namespace lexatlas {
namespace {

/// The partitions that are being swept are dealt to the ranks. Where they are fewer than the ranks,
/// each has a jury of several, which share its documents.
class PooledPartitions final : public Partitions {
public:
    PooledPartitions(Rows shares, std::size_t clusters, std::span<const std::vector<Index>> starts,
                     Team& team)
        : shares_(std::move(shares)),
          clusters_(clusters),
          members_(starts.begin(), starts.end()),
          team_(team) {}

    void sweep(std::span<const Index> partitions, const Noise& noise, float prior) override {
        if (!std::ranges::equal(partitions, dealt_)) deal(partitions);
        own_->sweep(sequence(held_.size()), noise, prior);
        members_are_stale_ = true;
    }

    std::vector<Index> clusters(Index partition) override {
        static_cast<void>(place_of(partition));
        refresh_members();
        return members_[partition];
    }

    Buffer<float> sums(Index partition) override {
        const std::size_t place = place_of(partition);
        if (dealt_.size() == 1) return own_->sums(0);
        const std::size_t holder = place % team_.size();
        return std::move(gather_all(team_, team_.rank() == holder ? own_->sums(place / team_.size())
                                                                  : Buffer<float>())[holder]);
    }

private:
    /// Among those dealt, which it joins if need be.
    std::size_t place_of(Index partition) {
        if (std::ranges::count(dealt_, partition) == 0) deal(sequence(members_.size()));
        return std::ranges::find(dealt_, partition) - dealt_.begin();
    }

    /// The sums are in fixed point, so their new holder finds the same from the members.
    void deal(std::span<const Index> partitions) {
        refresh_members();
        own_.reset();
        dealt_.assign(partitions.begin(), partitions.end());
        held_.clear();
        std::vector<std::vector<Index>> starts;
        for (std::size_t i = team_.rank() % juries(); i < dealt_.size(); i += juries())
            starts.push_back(members_[held_.emplace_back(dealt_[i])]);
        cpu::Jury jury{.seat = seat_of(team_.rank()), .numbers = held_};
        if (juries() < team_.size()) jury.confer = [this](std::span<Index> all) { confer(all); };
        own_ = cpu::make_partitions(shares_, clusters_, starts, std::move(jury));
        members_are_stale_ = true;
    }

    [[nodiscard]] std::size_t juries() const { return std::min(dealt_.size(), team_.size()); }

    [[nodiscard]] Team::Seat seat_of(std::size_t rank) const {
        return {.number = rank / juries(),
                .count = divide_up(team_.size() - rank % juries(), juries())};
    }

    void confer(std::span<Index> verdicts) {
        const auto part_of = [&](std::size_t rank) {
            const auto [first, last] = cpu::part_for(seat_of(rank), verdicts.size());
            return verdicts.subspan(first, last - first);
        };
        std::vector<std::string_view> parts(team_.size());
        for (std::size_t rank = team_.rank() % juries(); rank < team_.size(); rank += juries()) {
            if (rank != team_.rank()) parts[rank] = bytes_of<Index>(part_of(team_.rank()));
        }
        for (std::size_t rank = 0; const std::string& bytes : team_.exchange(parts))
            copy_from_bytes(bytes, part_of(rank++).data());
    }

    void refresh_members() {
        if (!std::exchange(members_are_stale_, false)) return;
        std::vector<std::pair<Index, std::vector<Index>>> own;
        for (Index i = 0; i < held_.size() && seat_of(team_.rank()).number == 0; ++i)
            own.emplace_back(held_[i], own_->clusters(i));
        for (auto& theirs : gather_all(team_, std::move(own))) {
            for (auto& [partition, members] : theirs) members_[partition] = std::move(members);
        }
    }

    Rows shares_;
    std::size_t clusters_;
    std::vector<std::vector<Index>> members_;  ///< Per partition.
    bool members_are_stale_ = false;
    Team& team_;
    std::vector<Index> dealt_;
    std::vector<Index> held_;          ///< This rank's part of those,
    std::unique_ptr<Partitions> own_;  ///< numbered from 0.
};

}  // namespace

std::unique_ptr<Partitions> make_pooled_partitions(const Rows& shares, std::size_t clusters,
                                                   std::span<const std::vector<Index>> starts,
                                                   Team& team) {
    return std::make_unique<PooledPartitions>(shares, clusters, starts, team);
}

}  // namespace lexatlas
