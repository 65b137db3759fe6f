#pragma once

#include <map>
#include <optional>

#include "features/columns/scaling.hpp"
#include "features/options.hpp"
#include "svm/lssvm/least_squares.hpp"
#include "svm/selection/search.hpp"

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

/// The solver, as far as the options alone tell it.
std::optional<Solver> solver_asked_for(const TrainOptions& options);

/// Throws if the options contradict each other, the solver or the kind of input.
void check_options(const TrainOptions& options, std::optional<Solver> solver, bool vectors);

/// Names each option that was changed, and that this model does not use.
void note_unused_options(const TrainOptions& options, Solver solver, Journal& journal);

}  // namespace lexatlas
