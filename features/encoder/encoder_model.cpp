#include "features/encoder/encoder_model.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <fstream>

#include "core/error.hpp"
#include "core/json.hpp"
#include "features/encoder/architecture.hpp"

namespace lexatlas {
namespace {

constexpr std::string_view choose_plain_encoder =
    "choose an encoder that only pools by the mean or the first token, such as all-MiniLM-L6-v2";

/// Without git-lfs, a clone has a few lines of text in place of each large file.
void refuse_lfs_pointer(const Path& file) {
    constexpr std::string_view signature = "version https://git-lfs";
    std::string start(signature.size(), '\0');
    std::ifstream(file).read(start.data(), std::ssize(start));
    if (start != signature) return;
    throw Error(fmt::format(
        "{}: only a git-lfs pointer to the file; run `git lfs pull` in its folder", file.string()));
}

/// A model's files, whose faults are reported under its name.
struct ModelSource {
    std::string name;
    FindFile find;

    [[nodiscard]] Path require(const std::string& file, std::string_view cure) const {
        const std::optional<Path> path = find(file);
        if (!path) throw Error(fmt::format("{}: it has no {}; {}", name, printable(file), cure));
        refuse_lfs_pointer(*path);
        return *path;
    }

    /// What `read` makes of a JSON file.
    template <class Read>
    [[nodiscard]] auto interpret(const std::string& file, const Path& path,
                                 const Read& read) const {
        const FileBytes bytes(path);
        try {
            return read(Json::parse(bytes.view()));
        } catch (const Error& error) {
            const bool has_cure = std::string_view(error.what()).find("; ") != npos;
            throw Error(fmt::format("{}: {}: {}{}", name, printable(file), error.what(),
                                    has_cure ? "" : "; mend the file or fetch it again"));
        }
    }

    template <class T, class Read>
    [[nodiscard]] T read_or(const std::string& file, const Read& read, T otherwise) const {
        const std::optional<Path> path = find(file);
        return path ? interpret(file, *path, read) : std::move(otherwise);
    }
};

/// Null if it is null or missing.
const Json* given_setting(const Json& config, std::string_view name) {
    const Json* value = config.find(name);
    return value && !value->is_null() ? value : nullptr;
}

/// Each is empty or ends with a slash.
struct ModuleFolders {
    std::string transformer{};
    std::optional<std::string> pooling{};
};

std::string module_folder(const Json& module) {
    const std::string& path = module["path"].text();
    std::string folder;
    for (const std::string_view part : split(path, '/')) {
        if (path.starts_with('/') || part == ".." || printable(part, npos) != part) {
            throw Error(
                fmt::format("the path \"{}\" is not inside the model's folder; do not "
                            "trust this model",
                            printable(path)));
        }
        if (!part.empty() && part != ".") folder.append(part) += '/';
    }
    return folder;
}

ModuleFolders read_modules(const Json& file) {
    // Normalize may be ignored, since only the vectors' directions are used.
    constexpr std::array expected{".Transformer", ".Pooling", ".Normalize"};
    const Json::Array& modules = file.items();
    for (std::size_t i = 0; i < modules.size(); ++i) {
        const std::string& type = modules[i]["type"].text();
        if (i >= expected.size() || !type.starts_with("sentence_transformers.") ||
            !type.ends_with(expected.at(i))) {
            throw Error(fmt::format("the module {} is not supported; {}", printable(type, 100),
                                    choose_plain_encoder));
        }
    }
    if (modules.size() < 2) throw Error(fmt::format("no pooling; {}", choose_plain_encoder));
    return {.transformer = module_folder(modules[0]), .pooling = module_folder(modules[1])};
}

/// One name, a list of them, or a flag for each.
std::string pooling_modes(const Json& config) {
    if (const Json* mode = given_setting(config, "pooling_mode")) {
        std::string names = mode->dump();
        std::erase_if(names, [](char c) { return c == '"' || c == '[' || c == ']'; });
        return names;
    }
    constexpr std::string_view flag = "pooling_mode_";
    std::string names;
    for (const auto& [name, value] : config.members()) {
        if (!name.starts_with(flag) || !value.flag()) continue;
        names += (names.empty() ? "" : ",") + name.substr(flag.size());
    }
    return names.empty() ? "mean" : names;
}

Pooling read_pooling(const Json& config, bool has_prefix) {
    const std::string modes = pooling_modes(config);
    const Json* with_prompt = given_setting(config, "include_prompt");
    if (has_prefix && with_prompt && !with_prompt->flag()) {
        throw Error(
            fmt::format("pooling without the prompt is not supported; {}", choose_plain_encoder));
    }
    if (modes == "mean" || modes == "mean_tokens") return Pooling::mean;
    if (modes == "cls" || modes == "cls_token") return Pooling::first;
    throw Error(fmt::format("pooling by \"{}\" is not supported; {}", printable(modes),
                            choose_plain_encoder));
}

struct TextSettings {
    std::optional<std::size_t> window{};
    bool lower_case = false;
};

TextSettings read_text_settings(const Json& config) {
    const Json* task = given_setting(config, "transformer_task");
    if (task && task->text() != "feature-extraction") {
        throw Error(fmt::format("the task \"{}\" is not supported; {}", printable(task->text()),
                                choose_plain_encoder));
    }
    const Json* window = given_setting(config, "max_seq_length");
    const Json* lower_case = given_setting(config, "do_lower_case");
    return {.window = window ? std::optional(window->count()) : std::nullopt,
            .lower_case = lower_case != nullptr && lower_case->flag()};
}

/// A tokenizer with no limit gives 1e30.
std::size_t read_tokenizer_window(const Json& config) {
    const Json* window = given_setting(config, "model_max_length");
    return window ? static_cast<std::size_t>(std::clamp(window->number(), 0.0, 1e9)) : npos;
}

std::string read_default_prompt(const Json& config) {
    const Json* name = given_setting(config, "default_prompt_name");
    return name ? config["prompts"][name->text()].text() : "";
}

/// E5 was trained with a prefix on every text (Wang et al. 2022), which its files do not record.
/// A word of the last part of the name tells it, or of a snapshot's folder in the hub's cache.
bool is_e5(std::string_view name) {
    std::string last = ascii_lower(name.substr(0, name.find("/snapshots/")));
    while (last.ends_with('/')) last.pop_back();
    last.erase(0, last.rfind('/') + 1);
    std::ranges::replace(last, '_', '-');
    return ('-' + last + '-').find("-e5-") != npos;
}

}  // namespace

EncoderModel load_encoder_model(const std::string& name, const FindFile& find) {
    const ModelSource source{.name = name, .find = find};
    const auto folders = source.read_or("modules.json", read_modules, ModuleFolders{});
    const std::string& folder = folders.transformer;

    const std::string config_name = folder + "config.json";
    const Path config_file =
        source.require(config_name, "name a model in the layout of sentence-transformers");
    const auto [architecture, origin] =
        source.interpret(config_name, config_file, [](const Json& config) {
            const Json* path = given_setting(config, "_name_or_path");
            return std::pair(read_architecture(config), path ? path->text() : "");
        });

    std::string prefix =
        source.read_or("config_sentence_transformers.json", read_default_prompt, std::string());
    if (prefix.empty() && (is_e5(name) || is_e5(origin))) prefix = "query: ";

    Pooling pooling = Pooling::mean;
    if (folders.pooling) {
        const std::string file = *folders.pooling + "config.json";
        pooling = source.interpret(
            file, source.require(file, "copy the model's whole folder"),
            [&](const Json& config) { return read_pooling(config, !prefix.empty()); });
    }

    const auto text =
        source.read_or(folder + "sentence_bert_config.json", read_text_settings, TextSettings{});
    const std::size_t window = std::min(
        architecture.longest_window(),
        text.window
            ? *text.window
            : source.read_or(folder + "tokenizer_config.json", read_tokenizer_window, npos));

    constexpr std::string_view save_again =
        "save it again with SentenceTransformer(NAME).save(FOLDER) in Python, and name that folder";
    const Path tokenizer_file = source.require(folder + "tokenizer.json", save_again);
    const SubwordTokenizer tokenizer(tokenizer_file);
    if (tokenizer.size() > architecture.vocabulary) {
        throw Error(fmt::format(
            "{}: the tokenizer has {}, but the model only {}; take tokenizer.json and "
            "the weights from the same model",
            name, counted(tokenizer.size(), "token"), counted(architecture.vocabulary, "token")));
    }
    if (window <= tokenizer.opening().size() + tokenizer.closing().size()) {
        throw Error(
            fmt::format("{}: a window of {} leaves no room for text; raise max_seq_length "
                        "in sentence_bert_config.json",
                        name, counted(window, "token")));
    }

    // To look for pytorch_model.bin would be to download it.
    const Path weights_file = source.require(
        folder + "model.safetensors",
        fmt::format("a pytorch_model.bin can hold code and is not read, so {}", save_again));
    return {.tokenizer = tokenizer,
            .transformer = std::make_shared<const Transformer>(
                read_transformer(architecture, weights_file, window, pooling)),
            .weights_file = weights_file,
            .tokenizer_file = tokenizer_file,
            .prefix = std::move(prefix),
            .lower_case = text.lower_case};
}

}  // namespace lexatlas
