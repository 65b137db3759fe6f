#include "features/shared_rows.hpp"

#include <algorithm>

#include "core/collectives.hpp"

namespace lexatlas {

SharedRows SharedRows::of(Rows own, std::vector<Index> numbers, Team& team) {
    DeviceRows::Shape shape = own->shape();
    if (team.alone()) numbers = sequence(shape.rows);
    shape.rows = sum_all(team, shape.rows);
    shape.nonzeros = sum_all(team, shape.nonzeros);
    return {.own = std::move(own), .numbers = std::move(numbers), .shape = shape};
}

SharedRows SharedRows::cut_from(const Rows& all, Team& team) {
    const std::size_t first = all->shape().rows * team.rank() / team.size();
    const std::size_t last = all->shape().rows * (team.rank() + 1) / team.size();
    return of(some_rows(all, first, last), sequence(last - first, first), team);
}

Matrix SharedRows::gather(std::vector<Index> wanted, Team& team) const {
    if (team.alone()) return select_rows(own->host(), wanted);
    wanted = from_leader(team, [&] { return std::move(wanted); });
    std::vector<Index> places;
    std::vector<Index> rows;
    for (Index place = 0; place < wanted.size(); ++place) {
        const auto found = std::ranges::lower_bound(numbers, wanted[place]);
        if (found == numbers.end() || *found != wanted[place]) continue;
        places.push_back(place);
        rows.push_back(found - numbers.begin());
    }

    std::vector<Matrix> parts;
    std::vector<Index> order(wanted.size());
    Index next = 0;
    for (auto& [theirs, part] :
         lexatlas::gather(team, std::pair(places, select_rows(own->host(), rows)))) {
        for (const Index place : theirs) order[place] = next++;
        parts.push_back(std::move(part));
    }
    return team.leads() ? select_rows(stack(std::move(parts)), order) : Matrix();
}

Matrix SharedRows::gather_all(std::vector<Index> wanted, Team& team) const {
    Matrix rows = gather(std::move(wanted), team);
    return from_leader(team, [&] { return std::move(rows); });
}

}  // namespace lexatlas
