#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

// Each member means what the command's option of a like name does: `columns` and `rows` are
// --map, and `balanced` is --class-weight balanced. What is unset or empty is chosen as the command
// chooses it, and so is a number of threads, bytes, terms, clusters, columns or rows that is 0.

namespace lexatlas {

/// How far one of a call's tasks has come.
struct TaskProgress {
    std::string task{};  ///< Such as "reading" or "encoding".
    double done = 0;
    std::string unit{};
    double share = 0;  ///< Of the whole task; 0 where that is unknown, and 1 at its end.
};

struct RunSettings {
    std::string device = "auto";  ///< Or a list of cpu, cuda and opencl, with commas.
    std::size_t threads = 0;
    std::size_t memory = 0;  ///< In bytes, per device.
    std::uint64_t seed = 1;
    /// Gets each note, and each line that starts with "warning: ", on any thread.
    std::function<void(std::string_view)> on_message{};
    /// Once a stop is requested, the call soon throws.
    std::stop_token stop{};
    /// The folder of a stored model's encoder, if it has moved.
    std::string encoder{};
    /// Called often, on any thread, but never on two at once.
    std::function<void(const TaskProgress&)> on_progress{};
};

struct TermSettings {
    using Range = std::pair<std::size_t, std::size_t>;
    /// A number of documents, or a share of them.
    using Frequency = std::variant<std::int64_t, double>;

    std::optional<Range> ngrams{};
    std::optional<Range> char_ngrams{};  ///< {0, 0}: none.
    std::optional<Frequency> min_df{};
    std::optional<Frequency> max_df{};
    std::size_t max_features = 0;
    std::vector<std::string> stop_words{};       ///< Any of "none", "auto" and files of words.
    std::vector<std::string> more_stop_words{};  ///< The words themselves.
    std::vector<std::string> languages{};
    std::optional<bool> stem{};
    bool strip_quotes = false;
    bool sublinear = true;
    bool smooth_idf = true;
    std::string norm = "l2";
};

struct MeaningSettings {
    bool encode = false;  ///< --meaning. Naming an encoder implies it.
    std::string encoder{};
    std::optional<std::string> prefix{};
};

struct NamedClass {
    std::string label{};
    std::string description{};
};

struct ModelSettings {
    std::string solver{};  ///< linear, smo, lssvm or lp.
    bool regression = false;
    std::string kernel{};  ///< rbf, linear, polynomial or sigmoid.
    std::optional<double> cost{};
    std::optional<double> gamma{};
    int degree = 3;
    double coef0 = 0;
    double epsilon = 0.1;
    std::optional<double> tolerance{};
    std::string loss = "squared-hinge";
    std::string method{};
    /// A class that weighs 0 is left out, with its examples.
    std::map<std::string, double> class_weights{};
    bool balanced = false;
    bool probability = false;
    bool search = false;
    std::string scale = "none";
    TermSettings terms{};
    MeaningSettings meaning{};
    /// Whether to learn from the documents that have no label. `classes` imply it, and meaning.
    bool unlabelled = false;
    std::vector<NamedClass> classes{};
    /// Whether a model with meaning may quote its examples.
    bool with_text = true;
    std::vector<std::string> feature_fields{};
    /// --grid-C, --grid-gamma and --folds. Each implies `search`.
    std::vector<double> costs{};
    std::vector<double> gammas{};
    std::optional<std::size_t> folds{};
    /// A field of the files, or one of `Documents::fields`.
    std::string group_field{};
    std::string time_field{};
    bool find_suspects = false;
};

struct MapSettings {
    std::size_t clusters = 0;
    std::size_t columns = 0;
    std::size_t rows = 0;
    std::string grid = "hex";
    std::size_t epochs = 20;
    double cohesion = 0.25;
    std::string distance = "cosine";
    std::string scale = "none";
    /// Whether the page and the tables may quote the documents.
    bool with_text = true;
    TermSettings terms{};
    MeaningSettings meaning{};
    std::vector<std::string> feature_fields{};
    /// For documents with times: --period.
    std::string period = "auto";
    bool keep_footers = false;
};

struct UpdateSettings {
    /// Unless another is named, the map's own.
    std::string period = "auto";
    /// A map that was made without text stays so.
    bool with_text = true;
};

}  // namespace lexatlas
