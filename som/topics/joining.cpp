#include <algorithm>
#include <numeric>

#include "core/parallel.hpp"
#include "core/random.hpp"
#include "core/statistics.hpp"
#include "som/topics/clustering.hpp"

namespace lexatlas {
namespace {

struct Group {
    std::vector<double> sums;
    double mass = 0;  ///< Of its terms for topics, and else its members.
    std::vector<Index> clusters;
};

/// The clusters over the heaviest columns, which are enough to compare them by.
std::vector<Group> groups_of(const Matrix& vectors, std::span<const std::vector<Index>> members,
                             bool topics) {
    constexpr std::size_t most_columns = 2000;
    const SparseMatrix by_column = transpose(sum_rows(vectors, members));
    std::vector<double> weights(by_column.rows());
    for (std::size_t column = 0; column < weights.size(); ++column) {
        for (const float sum : by_column.row(column).values) weights[column] += std::abs(sum);
    }
    std::vector<Index> columns = sequence(weights.size());
    std::ranges::stable_sort(columns, std::greater{},
                             [&](Index column) { return weights[column]; });
    columns.resize(std::min(columns.size(), most_columns));
    const SparseMatrix sums = transpose(select_rows(by_column, columns));

    std::vector<Group> groups;
    for (Index c = 0; c < members.size(); ++c) {
        if (members[c].empty()) continue;
        Group group{.sums = std::vector<double>(columns.size()), .clusters = {c}};
        for (std::size_t i = 0; i < sums.row(c).size(); ++i)
            group.sums[sums.row(c).columns[i]] = sums.row(c).values[i];
        group.mass = topics ? std::accumulate(group.sums.begin(), group.sums.end(), 1e-9)
                            : static_cast<double>(members[c].size());
        groups.push_back(std::move(group));
    }
    return groups;
}

/// The Jensen-Shannon divergence of two topics, or the squared distance of two means.
double difference(const Group& a, const Group& b, bool topics) {
    double sum = 0;
    for (std::size_t i = 0; i < a.sums.size(); ++i) {
        const double p = a.sums[i] / a.mass;
        const double q = b.sums[i] / b.mass;
        sum += topics ? (x_log_x(p) + x_log_x(q)) / 2 - x_log_x((p + q) / 2) : (p - q) * (p - q);
    }
    return sum;
}

}  // namespace

// The nearest groups are joined one pair at a time. The cut is before the first join that differs
// by `leap` times as much as all before it. Where there is no such leap, nothing is joined.
std::size_t join_alike(const Matrix& vectors, std::size_t clusters, bool topics,
                       std::vector<Index>& members) {
    const double leap = topics ? 1.6 : 3;
    std::vector<Group> groups = groups_of(vectors, members_of(members, clusters), topics);
    const std::size_t count = groups.size();
    std::vector<double> differences(count * count, INFINITY);
    parallel_for(differences.size(), [&](std::size_t at) {
        if (at / count < at % count)
            differences[at] = difference(groups[at / count], groups[at % count], topics);
    });
    for (double widest = 0;;) {
        const std::size_t at = std::ranges::min_element(differences) - differences.begin();
        if (std::isinf(differences[at])) return clusters;
        if (widest > 0 && differences[at] > leap * widest) break;
        widest = std::max(widest, differences[at]);
        const std::size_t kept = at / count;
        const Group gone = std::exchange(groups[at % count], {});
        std::ranges::transform(groups[kept].sums, gone.sums, groups[kept].sums.begin(),
                               std::plus{});
        groups[kept].mass += gone.mass;
        std::ranges::copy(gone.clusters, std::back_inserter(groups[kept].clusters));
        parallel_for(count, [&](std::size_t other) {
            if (other == kept) return;
            const auto pair_with = [&](std::size_t group) -> double& {
                return differences[std::min(group, other) * count + std::max(group, other)];
            };
            pair_with(at % count) = INFINITY;
            pair_with(kept) = groups[other].clusters.empty()
                                  ? INFINITY
                                  : difference(groups[kept], groups[other], topics);
        });
    }
    std::erase_if(groups, [](const Group& group) { return group.clusters.empty(); });
    std::vector<Index> numbers(clusters);
    for (Index g = 0; g < groups.size(); ++g) {
        for (const Index c : groups[g].clusters) numbers[c] = g;
    }
    for (Index& member : members) member = member == no_index ? member : numbers[member];
    return groups.size();
}

}  // namespace lexatlas
