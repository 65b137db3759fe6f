#include "som/topics/consensus.hpp"

// The sizes of the caches would set the order of the sums.
#define EIGEN_NO_CPUID
#define EIGEN_NO_IO
#define EIGEN_MPL2_ONLY
#include <Eigen/Eigenvalues>
#include <algorithm>

#include "core/parallel.hpp"

// A node is a cluster of one run. The walk between documents has the eigenvalues of the far smaller
// walk between nodes, D^-1/2 O D^-1/2 / runs, where O counts the documents that two nodes share.

namespace lexatlas {
namespace {

using Eigen::MatrixXf;
using Eigen::VectorXf;

/// a's clusters x b's: the documents in both.
MatrixXf overlaps(const Members& a, const Members& b, std::size_t clusters) {
    const auto size = static_cast<Eigen::Index>(clusters);
    MatrixXf counts = MatrixXf::Zero(size, size);
    for (std::size_t d = 0; d < a.size(); ++d) {
        if (a[d] != no_index) ++counts(a[d], b[d]);
    }
    return counts;
}

double adjusted_rand_index(const MatrixXf& overlaps) {
    const auto pairs = [](const MatrixXf& sizes) {
        double sum = 0;
        for (const double size : sizes.reshaped()) sum += size * (size - 1);
        return sum;
    };
    const double in_a = pairs(overlaps.rowwise().sum());
    const double in_b = pairs(overlaps.colwise().sum());
    const double total = overlaps.sum();
    const double by_chance = in_a * in_b / std::max(total * (total - 1), 1.0);
    return (pairs(overlaps) - by_chance) / std::max((in_a + in_b) / 2 - by_chance, 1.0);
}

MatrixXf node_overlaps(const Ensemble& ensemble) {
    const auto size = static_cast<Eigen::Index>(ensemble.clusters);
    const auto runs = static_cast<Eigen::Index>(ensemble.runs.size());
    MatrixXf all(runs * size, runs * size);
    parallel_for(runs * runs, [&](Eigen::Index pair) {
        all.block(pair / runs * size, pair % runs * size, size, size) =
            overlaps(ensemble.runs[pair / runs], ensemble.runs[pair % runs], size);
    });
    return all;
}

/// In bands whose size does not depend on the threads.
MatrixXf product(const MatrixXf& left, const MatrixXf& right) {
    constexpr Eigen::Index band = 16;
    MatrixXf result(left.rows(), right.cols());
    parallel_for(divide_up(right.cols(), band), [&](Eigen::Index b) {
        const Eigen::Index count = std::min(band, right.cols() - b * band);
        result.middleCols(b * band, count).noalias() = left * right.middleCols(b * band, count);
    });
    return result;
}

/// Orthonormal columns that span as much, less the directions that are lost in rounding.
MatrixXf orthonormal(const MatrixXf& columns) {
    const Eigen::SelfAdjointEigenSolver<MatrixXf> gram(product(columns.transpose(), columns));
    const VectorXf& squares = gram.eigenvalues();
    const Eigen::Index kept = (squares.array() > 1e-5F * squares.maxCoeff()).count();
    return product(columns, gram.eigenvectors().rightCols(kept) *
                                squares.tail(kept).cwiseSqrt().cwiseInverse().asDiagonal());
}

/// As many columns as there are rows, each furthest from the span of those before it (Damle, Minden
/// and Ying 2019).
MatrixXf distinct_columns(const MatrixXf& points) {
    MatrixXf rest = points;
    MatrixXf chosen(points.rows(), points.rows());
    for (Eigen::Index c = 0; c < chosen.cols(); ++c) {
        Eigen::Index furthest = 0;
        rest.colwise().squaredNorm().maxCoeff(&furthest);
        chosen.col(c) = points.col(furthest);
        const VectorXf axis = rest.col(furthest).normalized();
        rest -= axis * (axis.transpose() * rest).eval();
    }
    return chosen;
}

/// `scores` is topics x nodes. Each document joins the topic that its nodes score best together.
Members vote(const Ensemble& ensemble, const MatrixXf& scores) {
    Members members(ensemble.runs.front().size(), no_index);
    parallel_ranges(members.size(), [&](std::size_t first, std::size_t last) {
        VectorXf sum(scores.rows());
        for (std::size_t d = first; d < last; ++d) {
            if (ensemble.runs.front()[d] == no_index) continue;
            sum.setZero();
            for (Index first_node = 0; const Members& run : ensemble.runs) {
                sum += scores.col(first_node + run[d]);
                first_node += ensemble.clusters;
            }
            members[d] = std::ranges::max_element(sum) - sum.begin();
        }
    });
    return members;
}

/// Nodes x topics: the documents in both.
MatrixXf memberships(const Ensemble& ensemble, const Members& members, Eigen::Index topics) {
    const auto size = static_cast<Eigen::Index>(ensemble.clusters);
    MatrixXf counts(static_cast<Eigen::Index>(ensemble.runs.size()) * size, topics);
    parallel_for(ensemble.runs.size(), [&](Eigen::Index run) {
        counts.middleRows(run * size, size) =
            overlaps(ensemble.runs[run], members, size).leftCols(topics);
    });
    return counts;
}

}  // namespace

double Ensemble::stability() const {
    std::vector<double> indices(runs.size() * runs.size());
    parallel_for(indices.size(), [&](std::size_t pair) {
        const std::size_t a = pair / runs.size();
        const std::size_t b = pair % runs.size();
        if (a < b) indices[pair] = adjusted_rand_index(overlaps(runs[a], runs[b], clusters));
    });
    return 2 * std::accumulate(indices.begin(), indices.end(), 0.0) /
           static_cast<double>(indices.size() - runs.size());
}

// The first run's nodes nearly span the leading eigenvectors, so a few steps of subspace iteration
// from them are enough.
Consensus::Consensus(const Ensemble& ensemble) : ensemble_(ensemble) {
    MatrixXf walk = node_overlaps(ensemble);
    const VectorXf scales = walk.diagonal().cwiseMax(1).cwiseSqrt().cwiseInverse();
    walk =
        scales.asDiagonal() * walk * scales.asDiagonal() / static_cast<float>(ensemble.runs.size());
    MatrixXf basis =
        walk.leftCols(std::min(walk.cols(), static_cast<Eigen::Index>(ensemble.clusters) + 32));
    for (int step = 0; step < 2; ++step) basis = product(walk, basis);
    basis = orthonormal(basis);
    const Eigen::SelfAdjointEigenSolver<MatrixXf> within(
        product(basis.transpose(), product(walk, basis)));
    const VectorXf values = within.eigenvalues().reverse();
    const MatrixXf axes =
        scales.asDiagonal() * product(basis, within.eigenvectors().rowwise().reverse());
    eigenvalues_.assign(values.begin(), values.end());
    axes_.assign(axes.data(), axes.data() + axes.size());
}

std::size_t Consensus::topics(double firmness) const {
    const std::size_t firm =
        std::ranges::count_if(eigenvalues_, [&](float value) { return value > firmness; });
    return std::clamp<std::size_t>(firm, 1, ensemble_.clusters);
}

// Spherical k-means on the documents' coordinates, which are sums of their nodes'.
Partition Consensus::partition(std::size_t topics) const {
    constexpr int rounds = 6;
    const auto count = static_cast<Eigen::Index>(topics);
    const auto nodes = static_cast<Eigen::Index>(ensemble_.runs.size() * ensemble_.clusters);
    const MatrixXf points = Eigen::Map<const MatrixXf>(axes_.data(), nodes, count).transpose();
    MatrixXf centres = distinct_columns(points);
    for (int round = 1;; ++round) {
        for (auto centre : centres.colwise()) centre.normalize();
        Members members = vote(ensemble_, product(centres.transpose(), points));
        if (round == rounds) return {.clusters = topics, .members = std::move(members)};
        centres = product(points, memberships(ensemble_, members, count));
    }
}

}  // namespace lexatlas
