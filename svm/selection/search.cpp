#include "svm/selection/search.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <tuple>

#include "core/names.hpp"

namespace lexatlas {

Axis Axis::of(const std::vector<double>& given, bool matters, double base, int lowest,
              int highest) {
    if (!matters) return {.coarse = {base}};
    if (!given.empty()) return {.coarse = given};
    Axis axis{.coarse = {}, .ours = true};
    for (int power = lowest; power <= highest; ++power)
        axis.coarse.push_back(std::ldexp(base, 2 * power));
    return axis;
}

std::vector<double> Axis::around(double best) const {
    return ours ? std::vector{best / 2, best, best * 2} : std::vector{best};
}

const SearchCell& SearchResult::best() const {
    return *std::ranges::min_element(cells, {}, [&](const SearchCell& cell) {
        return std::tuple(regression() ? cell.score : -cell.score, cell.loss, cell.cost,
                          cell.gamma);
    });
}

std::vector<double> SearchResult::axis(double SearchCell::* value) const {
    std::set<double> values;
    for (const SearchCell& cell : cells) values.insert(cell.*value);
    return {values.begin(), values.end()};
}

const SearchCell* SearchResult::find(double cost, double gamma) const {
    const auto found = std::ranges::find_if(
        cells, [&](const auto& cell) { return cell.cost == cost && cell.gamma == gamma; });
    return found == cells.end() ? nullptr : &*found;
}

Json SearchResult::to_json() const {
    const std::string name(name_of(metric));
    const auto describe = [&](const SearchCell& cell) -> Json {
        Json::Object members{{"C", cell.cost}, {"gamma", cell.gamma}, {name, cell.score}};
        if (!regression()) members.emplace_back("brier", cell.loss);
        return members;
    };
    Json::Array list;
    std::ranges::transform(cells, std::back_inserter(list), describe);
    return Json::Object{{"format", "lexatlas-search"},
                        {"version", 1},
                        {"metric", name},
                        {"folds", folds},
                        {"best", describe(best())},
                        {"cells", std::move(list)}};
}

}  // namespace lexatlas
