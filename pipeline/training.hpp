#pragma once

#include <map>
#include <optional>

#include "pipeline/predictor.hpp"
#include "svm/search.hpp"

namespace lexatlas {

class TopicMap;

enum class Solver : std::uint8_t { smo };

constexpr auto names_of(Solver /*solver*/) {
    return std::to_array<std::string_view>({"smo"});
}

struct TrainOptions {
    FeatureOptions features{};
    ScaleKind scale = ScaleKind::none;
    Solver solver = Solver::smo;
    /// Its C and gamma are replaced by the two below, and its class weights by the next two.
    SvmParameters svm{};
    /// A value that is set is never searched over. Unset, C is 1 and gamma is `scale_gamma`.
    std::optional<double> cost{};
    std::optional<double> gamma{};
    /// Factors on C by label, and whether to also weigh each class by its rarity.
    std::map<std::string, double> class_weights{};
    bool balanced = false;
    bool probability = false;
    std::optional<SearchOptions> search{};
    /// A map whose clusters stand in for the documents' labels. May be null.
    const TopicMap* labels_from = nullptr;
};

struct Training {
    Predictor predictor;
    std::optional<SearchResult> search;
};

Training train(const Input& input, const TrainOptions& options, Context& context);

}  // namespace lexatlas
