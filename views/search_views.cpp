#include "views/search_views.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "views/text_table.hpp"

namespace lexatlas {
namespace {

std::string score_text(const SearchResult& result, double score) {
    return result.regression() ? fmt::format("{:.4g}", score) : fmt::format("{:.2f}", 100 * score);
}

std::string title_of(const SearchResult& result) {
    constexpr std::array titles{"Accuracy (%)", "Weighted accuracy (%)", "F1 (%)",
                                "Mean squared error"};
    return fmt::format("{} in {}-fold cross-validation",
                       titles.at(static_cast<std::size_t>(result.metric)), result.folds);
}

/// A model with no gamma is searched with 0 for it.
bool has_gamma(const SearchResult& result) {
    return result.best().gamma > 0;
}

/// From 0 for the worst cell to 1 for the best. By rank, since the differences that matter are the
/// small ones near the top.
double merit(const SearchResult& result, double score) {
    const auto worse = std::ranges::count_if(result.cells, [&](const SearchCell& cell) {
        return result.regression() ? cell.score >= score : cell.score <= score;
    });
    return static_cast<double>(worse) / static_cast<double>(result.cells.size());
}

/// One hue from pale to dark, which reads the same without colour vision.
std::string shade(double merit) {
    constexpr std::array pale{240, 246, 252};
    constexpr std::array dark{12, 62, 125};
    const auto channel = [&](std::size_t i) {
        return std::lround(std::lerp(pale.at(i), dark.at(i), merit * merit));
    };
    return fmt::format("#{:02x}{:02x}{:02x}", channel(0), channel(1), channel(2));
}

}  // namespace

std::string search_table(const SearchResult& result) {
    const std::vector<double> gammas = result.axis(&SearchCell::gamma);
    std::vector<TextRow> rows{{"C \\ gamma"}};
    for (const double gamma : gammas) rows.front().push_back(fmt::format("{:.3g}", gamma));
    if (!has_gamma(result)) rows.front() = {"C", "score"};
    for (const double cost : result.axis(&SearchCell::cost)) {
        rows.push_back({fmt::format("{:g}", cost)});
        for (const double gamma : gammas) {
            const SearchCell* cell = result.find(cost, gamma);
            rows.back().push_back(
                cell ? (cell == &result.best() ? "*" : "") + score_text(result, cell->score) : "");
        }
    }
    return fmt::format("{}\n{}", title_of(result), text_table(rows, ">"));
}

std::string search_heat_map(const SearchResult& result) {
    constexpr std::size_t left = 90;
    constexpr std::size_t top = 70;
    constexpr std::size_t width = 72;
    constexpr std::size_t height = 36;
    const std::vector<double> costs = result.axis(&SearchCell::cost);
    const std::vector<double> gammas = result.axis(&SearchCell::gamma);
    const std::size_t bottom = top + costs.size() * height;
    std::string svg = fmt::format(
        R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" )"
        R"(font-family="sans-serif" font-size="13" text-anchor="middle">)"
        "\n<title>{2}</title>\n<rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n",
        std::max<std::size_t>(left + gammas.size() * width + 20, 460), bottom + 60,
        title_of(result));
    const auto label = [&](std::size_t x, std::size_t y, std::string_view text,
                           std::string_view style = "") {
        svg += fmt::format("<text x=\"{}\" y=\"{}\" {}>{}</text>\n", x, y, style, text);
    };
    const SearchCell& best = result.best();
    label(20, 28, title_of(result), R"(text-anchor="start" font-size="17" font-weight="bold")");
    std::string verdict =
        fmt::format("Best: {} at C = {:g}", score_text(result, best.score), best.cost);
    if (has_gamma(result)) {
        verdict += fmt::format(", γ = {:.4g}", best.gamma);
        label(left + gammas.size() * width / 2, bottom + 44, "γ", R"(font-weight="bold")");
        for (std::size_t g = 0; g < gammas.size(); ++g)
            label(left + g * width + width / 2, bottom + 20, fmt::format("{:.3g}", gammas[g]));
    }
    label(20, 50, verdict, R"(text-anchor="start")");
    label(24, (top + bottom) / 2 + 4, "C", R"(font-weight="bold")");
    for (std::size_t c = 0; c < costs.size(); ++c) {
        const std::size_t y = top + c * height;
        label(left - 8, y + 22, fmt::format("{:g}", costs[c]), R"(text-anchor="end")");
        for (std::size_t g = 0; g < gammas.size(); ++g) {
            const SearchCell* cell = result.find(costs[c], gammas[g]);
            if (!cell) continue;
            const double rank = merit(result, cell->score);
            svg += fmt::format(
                "<rect x=\"{}\" y=\"{}\" width=\"{}\" height=\"{}\" rx=\"3\" fill=\"{}\"{}/>\n",
                left + g * width + 1, y + 1, width - 2, height - 2, shade(rank),
                cell == &best ? R"( stroke="#e69f00" stroke-width="3")" : "");
            label(left + g * width + width / 2, y + 22, score_text(result, cell->score),
                  rank > 0.75 ? R"(fill="white")" : "");
        }
    }
    return svg + "</svg>\n";
}

}  // namespace lexatlas
