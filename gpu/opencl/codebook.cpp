#include "gpu/common/codebook.hpp"

#include "gpu/opencl/gpu.hpp"

namespace lexatlas::gpu {

using namespace opencl;

void GpuCodebook::find_fixed_scales() {
    run(gpu_, "codebook/scale_terms", item_per(terms_), postings_, terms_, fixed_scales_);
}

void GpuCodebook::spread_winners(const Array<Index>& drawn, Thinning thinning,
                                 const Array<Index>& winners) {
    run(gpu_, "codebook/place_winners", item_per(drawn.size()), drawn, drawn.size(), thinning.shift,
        winners);
}

void GpuCodebook::sum_and_blur(const Array<Index>& winners, const Blur& blur,
                               const Array<float>& vertical, const Array<float>& horizontal) {
    // The groups fix the order of the sums, so their number depends on no hardware. Their scratch
    // space is 32 MiB at most.
    const std::size_t groups =
        std::min(terms_, std::clamp<std::size_t>((std::size_t{1} << 21) / units_, 1, 1024));
    const Array<float> squares = zeros<float>(gpu_, groups * units_);
    run(gpu_, "codebook/rebuild", group_per(groups), postings_, terms_, fixed_scales_, winners,
        blur, vertical, horizontal, zeros<int>(gpu_, squares.size()),
        Array<float>(gpu_, squares.size() * blur.phases), squares, weights_);
    run(gpu_, "codebook/find_scales", item_per(units_), squares, groups, units_, scales_);
}

void GpuCodebook::keep_weights(float threshold, const Array<std::uint64_t>& offsets,
                               const Array<Index>& columns, const Array<float>& values) {
    run(gpu_, "codebook/keep_weights", item_per(terms_), weights_, terms_, units_, scales_,
        threshold, offsets, columns, values);
}

void UnitSearch::offer(const Array<Bfloat16>& weights, std::size_t start, Index first_unit) {
    run(gpu_, "search/search_tile", team_per(best_.size()), documents_, best_.size(),
        thinning_.shift, weights, start, first_unit, units_, scales_, groups_, bonus_, scores_,
        best_, second_, cosine_);
}

void StoredCodebook::expand(Index first_unit, const Array<Bfloat16>& tile) {
    run(gpu_, "search/expand_tile", team_per(weights_.rows()), weights_, weights_.rows(),
        first_unit, tile);
}

}  // namespace lexatlas::gpu
