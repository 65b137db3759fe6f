#pragma once

#include <optional>
#include <vector>

#include "compute/context.hpp"
#include "features/shared_rows.hpp"
#include "som/map/learner.hpp"

namespace lexatlas {

/// A `Learner` on all devices of all ranks. Each device searches its own shard of the documents, on
/// a codebook that it builds from the sums of all. Winners and matches are those of all documents,
/// and the same on every rank. If a device fails, the others go on from the same epoch.
///
/// Documents that do not fit a device stream through it: each epoch's codebook is then pruned, as
/// the last one always is, and they are placed on that.
class SharedLearner {
public:
    /// `work` is that of all epochs.
    SharedLearner(const SharedRows& documents, Neighbourhood largest, Distance distance, Work work,
                  Context& context);

    Matches search(Winners winners, const Attraction& attraction, Thinning thinning);
    SparseCodebook finish(Winners winners);

    /// The devices of this rank that are learning now.
    [[nodiscard]] const std::vector<Worker*>& crew() const { return crew_; }

private:
    /// This rank's part of the documents that a thinning draws.
    struct Drawn {
        std::vector<Index> rows;    ///< Among its own.
        std::vector<Index> places;  ///< Among all that are drawn.
    };

    /// One device has all the documents, and needs no sums.
    [[nodiscard]] bool is_whole() const {
        return context_.team.alone() && crew_.size() == 1 && !streams_;
    }
    [[nodiscard]] bool must_stream();
    [[nodiscard]] Drawn drawn_by(Thinning thinning) const;
    [[nodiscard]] Rows unit_sums(const Winners& winners) const;
    /// Calls `step(i, device)` for each of the crew, and is false if that has had to change.
    bool on_each(const std::function<void(std::size_t, Device&)>& step);
    Learner& learner(std::size_t i, Device& device, const std::function<Rows()>& documents);
    bool search_shards(const Winners& winners, const Attraction& attraction, const Drawn& drawn,
                       Matches& own);
    SparseCodebook codebook_of_sums(const Winners& winners);
    Matches stream(const Winners& winners, const Attraction& attraction, const Drawn& drawn);
    [[nodiscard]] Rows rows_among(const Drawn& drawn, std::size_t first, std::size_t count) const;

    const SharedRows& documents_;
    Neighbourhood largest_;
    Distance distance_;
    Work work_;
    Context& context_;
    std::vector<Worker*> crew_;
    std::unique_ptr<Device>
        pool_;  ///< Where all ranks learn on their CPUs, and build one codebook.
    std::vector<std::unique_ptr<Learner>> learners_;  ///< Per worker, made on first use.
    bool streams_ = false;
    unsigned shift_ = 0;  ///< Of the thinning that the shards are cut from.
};

}  // namespace lexatlas
