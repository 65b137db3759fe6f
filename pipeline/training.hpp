#pragma once

#include <map>
#include <optional>

#include "pipeline/predictor.hpp"
#include "svm/least_squares.hpp"
#include "svm/search.hpp"

namespace lexatlas {

class TopicMap;

enum class Solver : std::uint8_t { linear, smo, lssvm, lp };

constexpr auto names_of(Solver /*solver*/) {
    return std::to_array<std::string_view>({"linear", "smo", "lssvm", "lp"});
}

/// A value that is set is never searched over.
struct TrainOptions {
    FeatureOptions features{};
    ScaleKind scale = ScaleKind::none;
    /// Unset: linear for classes of texts and of vectors like theirs, unless a kernel is asked for,
    /// and else SMO. The result is then validated and calibrated.
    std::optional<Solver> solver{};
    /// The type of SVM and the kernel's shape. The options below replace the rest of it.
    SvmParameters svm{};
    std::optional<KernelType> kernel{};
    std::optional<double> cost{};
    std::optional<double> gamma{};  ///< Unset: `scale_gamma`.
    std::optional<double> tolerance{};
    Loss loss = Loss::squared_hinge;
    std::optional<Method> method{};  ///< For LS-SVM.
    /// Factors on C by label, and whether to also weigh each class by its rarity.
    std::map<std::string, double> class_weights{};
    bool balanced = false;
    bool probability = false;
    std::optional<SearchOptions> search{};

    /// Documents that agree in this field stay in one fold.
    std::string group_field{};
    /// The latest by this field are held out, in place of random folds.
    std::string time_field{};
    bool find_suspects = false;
    /// A map whose clusters stand in for the documents' labels. May be null.
    const TopicMap* labels_from = nullptr;
};

struct Training {
    Predictor predictor;
    std::optional<SearchResult> search;
    /// What was chosen and how well it does, in a few lines.
    std::string summary;
    /// CSV: the documents whose label is probably wrong.
    std::string suspects;
};

Training train(Input input, const TrainOptions& options, Context& context);

}  // namespace lexatlas
