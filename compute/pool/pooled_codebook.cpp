#include <algorithm>
#include <cmath>

#include "compute/cpu/spreader.hpp"
#include "compute/cpu/unit_scores.hpp"
#include "compute/pool/pooled_cpus.hpp"
#include "core/collectives.hpp"

namespace lexatlas {
namespace {

using cpu::term_bands;
using simd::tile_units;

/// The bands of terms are dealt to the ranks in turn. To search, a rank borrows one tile of units
/// at a time, and of that only the terms which its documents have.
class PooledCodebook final : public Codebook {
public:
    PooledCodebook(const Rows& documents, std::size_t units, Team& team)
        : owner_(documents),
          documents_(documents->host().sparse()),
          team_(team),
          rows_(terms_of(team.rank()).size()),
          tiles_(round_up(units, tile_units) * std::max<std::size_t>(rows_, 1)),
          borrowed_(team.size()) {
        std::vector<bool> occurs(documents_.width);
        for (const Index term : documents_.columns) occurs[term] = true;
        lent_ = trade(team, [&](std::size_t rank) {
            std::vector<Index> rows;
            for (Index row = 0; const Index term : terms_of(rank)) {
                if (occurs[term]) {
                    borrowed_[rank].push_back(term);
                    rows.push_back(row);
                }
                ++row;
            }
            return rows;
        });
    }

    void learn_from(const Rows& rows) override {
        postings_.clear();
        const SparseMatrix own = transpose(rows->host().sparse());
        postings_ =
            trade(team_, [&](std::size_t rank) { return select_rows(own, terms_of(rank)); });
    }

    void rebuild(std::span<const Index> winners, const Neighbourhood& neighbourhood,
                 Thinning /*thinning*/) override {
        units_ = neighbourhood.units();
        const std::size_t padded = round_up(units_, tile_units);
        std::vector<std::size_t> first_rows{0};
        for (std::size_t band = team_.rank(); band < term_bands; band += team_.size())
            first_rows.push_back(first_rows.back() + first_term(band + 1) - first_term(band));
        std::vector squares(first_rows.size() - 1, std::vector<float>(padded));
        parallel_tasks(squares.size(), [&](std::size_t own) {
            cpu::Spreader spreader(neighbourhood);
            SparseMatrix joined;
            for (std::size_t row = first_rows[own]; row < first_rows[own + 1]; ++row) {
                simd::store_weights(spreader.spread(postings_of(row, joined), winners), padded,
                                    weights_of(row, 0), rows_ * tile_units, squares[own].data());
            }
        });
        const auto by_rank = gather_all(team_, std::move(squares));
        scales_.assign(padded, 0);
        for (std::size_t band = 0; band < term_bands; ++band) {
            simd::add_scaled(1, by_rank[band % team_.size()][band / team_.size()].data(), padded,
                             scales_.data());
        }
        for (float& scale : scales_) scale = scale > 0 ? 1 / std::sqrt(scale) : 0;
    }

    std::vector<float> rescale(std::span<const float> scales) override {
        std::vector<float> earlier = scales_;
        earlier.resize(units_);
        std::ranges::copy(scales, scales_.begin());
        return earlier;
    }

    Matches best_units(const Attraction& attraction, Thinning /*thinning*/) override {
        const cpu::PaddedBonus bonus(attraction, units_, scales_.size());
        std::vector<simd::Leaders> leaders(documents_.rows());
        Buffer<Bfloat16> tile(documents_.width * tile_units);
        std::vector<Buffer<Bfloat16>> loans(team_.size());
        for (Index first = 0; first < units_; first += tile_units) {
            borrow(first, loans, tile);
            parallel_for(leaders.size(), [&](std::size_t d) {
                if (!bonus.may_win(d, first) || documents_.row(d).empty()) return;
                std::array<float, tile_units> sums;  // NOLINT(*-member-init): written next.
                simd::tile_products(documents_.row(d), tile.data(), sums.data());
                simd::offer_units(sums.data(), &scales_[first], bonus.of(d) + first, tile_units,
                                  first, leaders[d]);
            });
        }
        Matches matches(leaders.size());
        for (std::size_t d = 0; d < leaders.size(); ++d) cpu::record(leaders[d], d, matches);
        return matches;
    }

    SparseMatrix weights_above(float threshold) override {
        postings_.clear();
        SparseMatrix own{.width = units_};
        for (std::size_t row = 0; row < rows_; ++row) {
            for (Index unit = 0; unit < units_; ++unit) {
                const float weight = from_bfloat16(*weights_of(row, unit));
                if (std::abs(weight) * scales_[unit] >= threshold) own.push(unit, weight);
            }
            own.end_row();
        }
        std::vector<Index> places(documents_.width);
        for (Index rank = 0, next = 0; rank < team_.size(); ++rank) {
            for (const Index term : terms_of(rank)) places[term] = next++;
        }
        const SparseMatrix by_rank = stack(gather_all(team_, std::move(own)));
        return select_rows(by_rank, places);
    }

private:
    [[nodiscard]] Index first_term(std::size_t band) const {
        return documents_.width * band / term_bands;
    }

    /// In the order of its rows.
    [[nodiscard]] std::vector<Index> terms_of(std::size_t rank) const {
        std::vector<Index> terms;
        for (std::size_t band = rank; band < term_bands; band += team_.size()) {
            for (Index term = first_term(band); term < first_term(band + 1); ++term)
                terms.push_back(term);
        }
        return terms;
    }

    /// From this unit to the end of its tile.
    Bfloat16* weights_of(std::size_t row, std::size_t unit) {
        return &tiles_[(unit / tile_units * rows_ + row) * tile_units + unit % tile_units];
    }

    /// Those of all ranks, one after another in `joined`.
    SparseRow postings_of(std::size_t row, SparseMatrix& joined) const {
        joined.columns.clear();
        joined.values.clear();
        for (const SparseMatrix& theirs : postings_) {
            const auto [units, sums] = theirs.row(row);
            joined.columns.insert(joined.columns.end(), units.begin(), units.end());
            joined.values.insert(joined.values.end(), sums.begin(), sums.end());
        }
        return {.columns = joined.columns, .values = joined.values};
    }

    /// Fills `tile`, which is terms x the units from `first` on. `loans` is scratch.
    void borrow(Index first, std::span<Buffer<Bfloat16>> loans, std::span<Bfloat16> tile) {
        constexpr std::size_t row_bytes = tile_units * sizeof(Bfloat16);
        std::vector<std::string_view> parts(team_.size());
        parallel_for(parts.size(), [&](std::size_t rank) {
            loans[rank].resize(lent_[rank].size() * tile_units);
            for (std::size_t i = 0; const Index row : lent_[rank])
                std::copy_n(weights_of(row, first), tile_units, &loans[rank][tile_units * i++]);
            parts[rank] = bytes_of<Bfloat16>(loans[rank]);
        });
        const std::vector<std::string> received = team_.exchange(parts);
        parallel_for(parts.size(), [&](std::size_t rank) {
            for (std::size_t i = 0; const Index term : borrowed_[rank])
                std::memcpy(&tile[term * tile_units], &received[rank][row_bytes * i++], row_bytes);
        });
    }

    Rows owner_;
    const SparseMatrix& documents_;
    Team& team_;
    std::size_t rows_;
    Buffer<Bfloat16> tiles_;
    std::size_t units_ = 0;
    std::vector<float> scales_;
    // Per rank.
    std::vector<std::vector<Index>> borrowed_;  ///< Its terms that our documents have,
    std::vector<std::vector<Index>> lent_;      ///< and our rows that its documents have.
    std::vector<SparseMatrix> postings_;        ///< Our terms x the units: its sums.
};

}  // namespace

std::unique_ptr<Codebook> make_pooled_codebook(const Rows& documents, std::size_t units,
                                               Team& team) {
    return std::make_unique<PooledCodebook>(documents, units, team);
}

}  // namespace lexatlas
