#pragma once

#include <map>
#include <optional>

#include "compute/ops/linear_ops.hpp"
#include "features/columns/scaling.hpp"
#include "features/options.hpp"
#include "pipeline/class_list.hpp"
#include "svm/lssvm/least_squares.hpp"
#include "svm/options.hpp"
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
    /// Unset: as `choose_solver` has it. The result is then validated and calibrated.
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
    /// How many documents each one stands for: in this field, or else in this list, or else 1.
    std::string weight_field{};
    std::vector<double> weights{};
    bool probability = false;
    std::optional<SearchOptions> search{};

    /// Documents that agree in this field stay in one fold.
    std::string group_field{};
    /// The latest by this field are held out, in place of random folds.
    std::string time_field{};
    bool find_suspects = false;
    /// A map whose clusters stand in for the documents' labels. May be null.
    const TopicMap* labels_from = nullptr;
    /// The level of its topics that do. Unset: the clusters'.
    std::optional<std::size_t> level{};

    /// More documents to learn from, whose labels are ignored.
    std::vector<Path> unlabelled{};
    /// Whether to learn from the input's documents that have no label, also without those.
    bool use_unlabelled = false;
    /// With these, no document needs a label. They need an encoder.
    std::vector<ClassDescription> classes{};
    /// Whether a model with meaning may quote its examples.
    bool with_text = true;

    /// Whether documents with no label are learnt from.
    [[nodiscard]] bool has_pool() const {
        return use_unlabelled || !unlabelled.empty() || !classes.empty();
    }

    /// Whether they ask for something that only a kernel machine has.
    [[nodiscard]] bool want_kernel() const;
    /// Whether they ask for a test of a certain kind, whatever the model.
    [[nodiscard]] bool want_test() const {
        return find_suspects || !group_field.empty() || !time_field.empty();
    }
};

/// The one named, else the one that has the kind of model asked for, else linear for texts and
/// vectors like theirs, and SMO for the rest. How a model is tested or weighted has no say.
Solver choose_solver(const TrainOptions& options, bool like_text);

/// The one asked for, or the solver's usual one.
KernelType kernel_of(const TrainOptions& options, Solver solver);

/// Throws if the options contradict each other, the solver or the kind of input.
void check_options(const TrainOptions& options, Solver solver, bool vectors);

/// Names each option that was changed, and that this model does not use.
void note_unused_options(const TrainOptions& options, Solver solver, Journal& journal);

}  // namespace lexatlas
