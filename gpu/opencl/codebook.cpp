#include "gpu/opencl/codebook.hpp"

#include <algorithm>

#include "core/parallel.hpp"
#include "gpu/opencl/unit_search.hpp"

namespace lexatlas::opencl {
namespace {

/// A `Neighbourhood` without its taps, as in kernels/codebook.cl.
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

/// Per row: the factor that takes the sum of its magnitudes to `fixed_one`.
Buffer<float> fixed_scales(const SparseMatrix& postings) {
    Buffer<float> scales(postings.rows());
    parallel_for(scales.size(), [&](std::size_t term) {
        double total = 0;
        for (const float value : postings.row(term).values) total += std::abs(value);
        // A sum so small that its factor would overflow counts for nothing.
        scales[term] = total > 1e-25 ? static_cast<float>(fixed_one / total) : 1;
    });
    return scales;
}

class OpenclCodebook final : public Codebook {
public:
    OpenclCodebook(Gpu& gpu, const Rows& documents, std::size_t units)
        : gpu_(gpu),
          documents_(resident(gpu, documents)),
          terms_(documents->shape().width),
          weights_(zeros<Bfloat16>(gpu, round_up(units, tile_units) * terms_)),
          scales_(gpu, units),
          fixed_scales_(gpu, terms_) {
        gpu.prepare("codebook");
        gpu.prepare("search");
        learn_from(documents);
    }

    void learn_from(const Rows& rows) override {
        const SparseMatrix postings = transpose(rows->host().sparse());
        postings_.reset();
        postings_ = std::make_unique<DeviceMatrix>(gpu_, postings);
        fixed_scales_.upload(fixed_scales(postings));
    }

    void rebuild(std::span<const Index> drawn_winners, const Neighbourhood& neighbourhood,
                 Thinning thinning) override {
        units_ = neighbourhood.units();
        std::vector<Index> winners(postings_->shape().width, no_index);
        for (Index i = 0; i < drawn_winners.size(); ++i)
            winners[thinning.document(i)] = drawn_winners[i];

        // The groups fix the order of the sums, so their number depends on no hardware. Their
        // scratch space is 32 MiB at most.
        const std::size_t groups =
            std::min(terms_, std::clamp<std::size_t>((std::size_t{1} << 21) / units_, 1, 1024));
        const Blur blur(neighbourhood);
        const Array<float> squares = zeros<float>(gpu_, groups * units_);
        gpu_.run("codebook/rebuild", group_per(groups), *postings_, terms_, fixed_scales_,
                 Array<Index>(gpu_, winners), blur, Array<float>(gpu_, neighbourhood.vertical),
                 Array<float>(gpu_, neighbourhood.horizontal), zeros<int>(gpu_, squares.size()),
                 Array<float>(gpu_, squares.size() * blur.phases), squares, weights_);
        gpu_.run("codebook/find_scales", item_per(units_), squares, groups, units_, scales_);
    }

    std::vector<float> rescale(std::span<const float> scales) override {
        auto earlier = scales_.download<std::vector<float>>(0, units_);
        scales_.upload(scales);
        return earlier;
    }

    Matches best_units(const Attraction& attraction, Thinning thinning) override {
        const UnitSearch search(gpu_, *documents_, units_, attraction, thinning);
        for (Index first = 0; first < units_; first += tile_units)
            search.offer(weights_, terms_, first / tile_units, first, scales_);
        return search.matches();
    }

    SparseMatrix weights_above(float threshold) override {
        const auto keep = [&](const auto& offsets, const auto& columns, const auto& values) {
            gpu_.run("codebook/keep_weights", item_per(terms_), weights_, terms_, units_, scales_,
                     threshold, offsets, columns, values);
        };
        return collect_rows(gpu_, terms_, units_, keep).download();
    }

private:
    Gpu& gpu_;
    SharedMatrix documents_;
    std::size_t terms_;
    std::size_t units_ = 0;
    Array<Bfloat16> weights_;  ///< As kernels/tiles.cl has them.
    Array<float> scales_;
    std::unique_ptr<DeviceMatrix> postings_;
    Array<float> fixed_scales_;
};

}  // namespace

std::unique_ptr<Codebook> make_codebook(Gpu& gpu, const Rows& documents, std::size_t units) {
    return std::make_unique<OpenclCodebook>(gpu, documents, units);
}

}  // namespace lexatlas::opencl
