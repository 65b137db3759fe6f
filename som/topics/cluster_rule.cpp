#include "som/topics/cluster_rule.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "core/parallel.hpp"
#include "core/random.hpp"
#include "som/map/geometry.hpp"

namespace lexatlas {
namespace {

/// The row times the weights, at length 1, in `shares`.
SparseRow weighed(const SparseRow& row, std::span<const float> weights,
                  std::vector<float>& shares) {
    shares.resize(row.size());
    float squares = 0;
    for (std::size_t i = 0; i < row.size(); ++i) {
        shares[i] = std::abs(row.values[i]) * weights[row.columns[i]];
        squares += shares[i] * shares[i];
    }
    const float length = std::max(std::sqrt(squares), 1e-20F);
    for (float& share : shares) share /= length;
    return {.columns = row.columns, .values = shares};
}

}  // namespace

std::vector<Index> ranks_by_size(std::span<const std::size_t> sizes) {
    std::vector<Index> order = sequence(sizes.size());
    std::ranges::stable_sort(order, std::greater{}, [&](Index item) { return sizes[item]; });
    std::vector<Index> ranks(sizes.size());
    for (Index place = 0; place < order.size(); ++place) ranks[order[place]] = place;
    return ranks;
}

ClusterRule::ClusterRule(std::vector<float> term_weights, SparseMatrix sums, float prior)
    : term_weights_(std::move(term_weights)),
      sums_(std::move(sums)),
      prior_(prior),
      by_sums_(sums_),
      numbers_(sequence(sums_.width)) {}

ClusterRule::ClusterRule(std::shared_ptr<const SparseCodebook> centroids, Distance distance)
    : by_centroids_(centroids),
      offsets_(unit_offsets(*centroids, distance)),
      numbers_(sequence(offsets_.size())) {}

ClusterRule::ClusterRule(LinearRule scores)
    : by_scores_(std::move(scores)), numbers_(sequence(by_scores_->weights().width)) {}

ClusterRule ClusterRule::load(const ModelReader& model, Distance distance) {
    std::vector<Index> numbers = model.array<Index>("clusters.numbers");
    const auto by_sums = [&] {
        std::vector<float> weights = model.array<float>("clusters.term_weights");
        SparseMatrix sums = model.matrix("clusters.sums");
        const auto positive = [](float value) { return value > 0; };
        model.require(sums.width == numbers.size() && sums.rows() == weights.size() &&
                          std::ranges::all_of(sums.values, positive) &&
                          std::ranges::all_of(weights, positive),
                      "clusters");
        const Json* prior = model.settings().find("clusters.prior");
        return ClusterRule(std::move(weights), std::move(sums),
                           prior ? static_cast<float>(prior->number()) : 0);
    };
    const auto by_scores = [&] {
        SparseMatrix weights = model.matrix("clusters.weights");
        const std::size_t terms = model.settings()["clusters.terms"].count();
        model.require(terms < weights.rows() && weights.width == numbers.size() && !numbers.empty(),
                      "clusters");
        return ClusterRule(LinearRule(std::move(weights), terms));
    };
    ClusterRule rule = [&] {
        if (model.settings().find("centroids.width"))
            return ClusterRule(load_codebook(model, "centroids"), distance);
        return model.settings().find("clusters.terms") ? by_scores() : by_sums();
    }();
    const Json* gone = model.settings().find("clusters.gone");
    const std::size_t count = rule.clusters() + (gone ? gone->count() : 0);
    const std::set distinct(numbers.begin(), numbers.end());
    model.require(!numbers.empty() && numbers.size() == rule.clusters() &&
                      distinct.size() == numbers.size() && *distinct.rbegin() < count,
                  "clusters");
    if (model.settings().find("clusters.handicaps")) {
        const std::vector<float> handicaps = model.array<float>("clusters.handicaps");
        model.require(handicaps.size() == numbers.size(), "clusters");
        rule.handicap(handicaps);
    }
    rule.renumber(std::move(numbers), count);
    return rule;
}

void ClusterRule::save(ModelWriter& model) const {
    model.add("clusters.numbers", numbers_);
    if (gone_ > 0 || !handicaps_.empty()) model.needs_version(2);
    if (gone_ > 0) model.set("clusters.gone", gone_);
    if (!handicaps_.empty()) {
        model.set("clusters.handicaps", true);
        model.add("clusters.handicaps", handicaps_);
    }
    if (by_centroids_) {
        save_codebook(model, "centroids", *by_centroids_->codebook());
    } else if (by_scores_) {
        model.needs_version(2);
        model.set("clusters.terms", terms());
        model.add("clusters.weights", by_scores_->weights());
    } else {
        model.add("clusters.term_weights", term_weights_);
        model.add("clusters.sums", sums_);
        if (prior_ > 0) {
            model.needs_version(2);
            model.set("clusters.prior", prior_);
        }
    }
}

std::size_t ClusterRule::terms() const {
    if (by_scores_) return by_scores_->terms();
    return by_centroids_ ? by_centroids_->codebook()->weights.rows() : sums_.rows();
}

std::vector<Index> ClusterRule::judge_by_sums(const Matrix& vectors) const {
    std::vector<Index> clusters(vectors.rows());
    parallel_ranges(vectors.rows(), [&](std::size_t first, std::size_t last) {
        std::vector<float> shares;
        std::vector<float> scratch;
        for (std::size_t d = first; d < last; ++d) {
            clusters[d] = by_sums_.value().best_cluster(
                weighed(vectors.row(d), term_weights_, shares), no_index,
                offsets_.empty() ? nullptr : offsets_.data(), prior_, scratch);
        }
    });
    return clusters;
}

std::vector<Index> ClusterRule::judge(const Features& documents) const {
    std::vector<Index> clusters;
    if (by_scores_) {
        clusters = by_scores_->judge(documents);
    } else if (by_centroids_) {
        const Matches nearest =
            by_centroids_->place(documents.joined()->host(), {.bonus = offsets_});
        clusters.assign(nearest.best.begin(), nearest.best.end());
    } else {
        clusters = judge_by_sums(documents.joined()->host());
    }
    for (Index& cluster : clusters) cluster = cluster == no_index ? cluster : numbers_[cluster];
    return clusters;
}

void ClusterRule::number_by_size(std::span<const std::size_t> sizes, std::vector<Index>& judged) {
    const std::vector<Index> rank = ranks_by_size(sizes);
    for (Index& number : numbers_) number = rank[number];
    for (Index& cluster : judged) cluster = cluster == no_index ? cluster : rank[cluster];
}

void ClusterRule::renumber(std::vector<Index> numbers, std::size_t count) {
    numbers_ = std::move(numbers);
    gone_ = count - numbers_.size();
}

void ClusterRule::handicap(std::span<const float> handicaps) {
    if (handicaps.empty()) return;
    handicaps_.assign(handicaps.begin(), handicaps.end());
    offsets_.resize(handicaps.size());
    std::ranges::transform(offsets_, handicaps, offsets_.begin(), std::minus{});
}

bool ClusterRule::may_hold(const SparseRow& row) const {
    if (!by_sums_ || row.empty()) return true;
    std::vector<float> scratch;
    const SparseRow shares = weighed(row, term_weights_, scratch);
    std::vector<std::size_t> terms_held(sums_.width);
    for (std::size_t i = 0; i < shares.size(); ++i) {
        const SparseRow sums = sums_.row(shares.columns[i]);
        for (std::size_t at = 0; at < sums.size(); ++at)
            terms_held[sums.columns[at]] += sums.values[at] > 0.99F * shares.values[i] ? 1 : 0;
    }
    return std::ranges::max(terms_held) == shares.size();
}

}  // namespace lexatlas
