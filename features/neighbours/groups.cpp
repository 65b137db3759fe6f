#include "features/neighbours/groups.hpp"

#include <set>

#include "core/parallel.hpp"

namespace lexatlas {
namespace {

struct Link {
    float score;
    Index row;
    Index other;
};

/// Disjoint sets of rows. Threads may work on different sets at once.
class RowSets {
public:
    explicit RowSets(std::size_t rows) : sets_(sequence(rows)), members_(rows) {}

    [[nodiscard]] const std::vector<Index>& sets() const { return sets_; }
    [[nodiscard]] std::span<const Index> members(Index set) const {
        return members_[set].empty() ? std::span(&sets_[set], 1) : members_[set];
    }
    /// The sets of a link's ends, the larger first.
    [[nodiscard]] std::pair<Index, Index> ends_of(const Link& link) const {
        const Index a = sets_[link.other];
        const Index b = sets_[link.row];
        return members(a).size() >= members(b).size() ? std::pair(a, b) : std::pair(b, a);
    }
    void join(Index larger, Index smaller) {
        if (members_[larger].empty()) members_[larger] = {larger};
        const std::size_t first = members_[larger].size();
        std::ranges::copy(members(smaller), std::back_inserter(members_[larger]));
        for (const Index row : std::span(members_[larger]).subspan(first)) sets_[row] = larger;
        members_[smaller] = {};
    }
    void connect(const Link& link) {
        if (const auto [a, b] = ends_of(link); a != b) join(a, b);
    }

private:
    std::vector<Index> sets_;
    std::vector<std::vector<Index>> members_;  ///< Empty for a row on its own.
};

/// The links of each connected part of the graph.
std::vector<std::vector<Link>> connected_parts(const Neighbours& graph) {
    std::vector<Link> links;
    RowSets connected(graph.queries());
    for (Index row = 0; row < graph.queries(); ++row) {
        for (const auto [other, score] : graph.of(row)) {
            links.push_back({.score = score, .row = row, .other = other});
            connected.connect(links.back());
        }
    }
    std::vector<std::vector<Link>> parts(graph.queries());
    for (const Link& link : links) parts[connected.sets()[link.row]].push_back(link);
    std::erase_if(parts, [](const auto& part) { return part.empty(); });
    return parts;
}

/// Of a large group, only some members from all over it are asked.
bool are_all_alike(const Matrix& rows, std::span<const Index> larger,
                   std::span<const Index> smaller, double least) {
    constexpr std::size_t witnesses = 16;
    for (std::size_t i = 0; i < larger.size(); i += divide_up(larger.size(), witnesses)) {
        for (const Index row : smaller) {
            if (dot(rows.row(larger[i]), rows.row(row)) < least) return false;
        }
    }
    return true;
}

}  // namespace

std::vector<Index> tight_groups(const Matrix& rows, const Neighbours& links, double least) {
    std::vector<std::vector<Link>> parts = connected_parts(links);
    RowSets groups(rows.rows());
    parallel_for(parts.size(), [&](std::size_t part) {
        std::ranges::stable_sort(parts[part], std::greater{}, &Link::score);
        std::set<std::pair<Index, Index>> refused;
        for (const Link& link : parts[part]) {
            const auto [larger, smaller] = groups.ends_of(link);
            if (larger == smaller || refused.contains({larger, smaller})) continue;
            if (are_all_alike(rows, groups.members(larger), groups.members(smaller), least)) {
                groups.join(larger, smaller);
            } else {
                refused.emplace(larger, smaller);
            }
        }
    });
    return groups.sets();
}

std::vector<Index> join_groups(std::span<const Index> a, std::span<const Index> b) {
    RowSets connected(a.size());
    for (const std::span<const Index> groups : {a, b}) {
        for (const std::vector<Index>& members : members_of(groups, groups.size())) {
            for (const Index row : members)
                connected.connect({.score = 1, .row = row, .other = members.front()});
        }
    }
    std::vector<Index> joined = connected.sets();
    for (std::size_t row = 0; row < joined.size(); ++row) {
        if (a[row] == no_index && b[row] == no_index) joined[row] = no_index;
    }
    return joined;
}

}  // namespace lexatlas
