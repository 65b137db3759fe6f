#pragma once

#include "gpu/common/layouts.hpp"
#include "gpu/common/unit_search.hpp"

namespace lexatlas::gpu {

/// A `Neighbourhood` without its taps. opencl/kernels/codebook.cl has the same layout.
struct Blur {
    explicit Blur(const Neighbourhood& near)
        : columns(static_cast<int>(near.columns)),
          rows(static_cast<int>(near.rows)),
          phases(near.staggered ? 2 : 1),
          vertical_reach(static_cast<int>(near.vertical.size()) - 1),
          horizontal_reach(static_cast<int>(near.horizontal.size()) - 1) {}

    int columns;
    int rows;
    int phases;
    int vertical_reach;
    int horizontal_reach;
};

class GpuCodebook final : public Codebook {
public:
    GpuCodebook(Runtime& gpu, const Rows& documents, std::size_t units)
        : gpu_(gpu),
          documents_(resident(gpu, documents)),
          postings_(postings_of(gpu, documents_)),
          terms_(postings_.rows()),
          fixed_scales_(gpu, terms_),
          weights_(zeros<Bfloat16>(gpu, round_up(units, tile_units) * terms_)),
          scales_(gpu, units) {
        find_fixed_scales();
    }

    void learn_from(const Rows& rows) override {
        postings_ = {gpu_, SparseMatrix{}};  // Makes room.
        postings_ = postings_of(gpu_, rows);
        find_fixed_scales();
    }

    void rebuild(std::span<const Index> drawn_winners, const Neighbourhood& neighbourhood,
                 Thinning thinning) override {
        units_ = neighbourhood.units();
        const Array<Index> winners(gpu_, postings_.width());
        winners.fill(no_index);
        spread_winners({gpu_, drawn_winners}, thinning, winners);
        sum_and_blur(winners, Blur(neighbourhood), {gpu_, neighbourhood.vertical},
                     {gpu_, neighbourhood.horizontal});
    }

    std::vector<float> rescale(std::span<const float> scales) override {
        auto earlier = scales_.download<std::vector<float>>(0, units_);
        scales_.upload(scales);
        return earlier;
    }

    Matches best_units(const Attraction& attraction, Thinning thinning) override {
        UnitSearch search(gpu_, *documents_, scales_, units_, attraction, thinning);
        for (Index first = 0; first < units_; first += tile_units)
            search.offer(weights_, first * terms_, first);
        return search.matches();
    }

    SparseMatrix weights_above(float threshold) override {
        const auto keep = [&](const auto&... result) { keep_weights(threshold, result...); };
        return collect_rows(gpu_, terms_, units_, keep).download();
    }

private:
    // The back end's launches.

    void find_fixed_scales();
    /// winners[thinning.document(i)] = drawn[i]
    void spread_winners(const Array<Index>& drawn, Thinning thinning, const Array<Index>& winners);
    /// Makes the weights and the scales.
    void sum_and_blur(const Array<Index>& winners, const Blur& blur, const Array<float>& vertical,
                      const Array<float>& horizontal);
    /// Writes a row for each term, for `collect_rows`.
    void keep_weights(float threshold, const Array<std::uint64_t>& offsets,
                      const Array<Index>& columns, const Array<float>& values);

    Runtime& gpu_;
    SharedMatrix documents_;
    DeviceMatrix postings_;
    std::size_t terms_;
    std::size_t units_ = 0;
    /// Per term: the factor that takes the sum of its magnitudes to `fixed_one`. A sum so small
    /// that its factor would overflow counts for nothing.
    Array<float> fixed_scales_;
    Array<Bfloat16> weights_;
    Array<float> scales_;
};

}  // namespace lexatlas::gpu
