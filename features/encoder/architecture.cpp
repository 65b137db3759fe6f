#include "features/encoder/architecture.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "core/error.hpp"
#include "core/strings.hpp"
#include "features/encoder/safetensors.hpp"

namespace lexatlas {
namespace {

constexpr std::size_t distance_buckets = 32;

[[noreturn]] void refuse_setting(std::string_view name, const Json& value) {
    throw Error(
        fmt::format("{} {} is not supported; choose a BERT, DistilBERT, MPNet or XLM-RoBERTa "
                    "encoder, such as all-MiniLM-L6-v2",
                    name, printable(value.dump())));
}

/// One that is missing has that value by default.
void require_setting(const Json& config, std::string_view name, const Json& wanted) {
    const Json* value = config.find(name);
    if (value != nullptr && !value->is_null() && value->dump() != wanted.dump())
        refuse_setting(name, *value);
}

/// Bounded, so that no product of two sizes overflows.
std::size_t size_setting(const Json& config, std::string_view name) {
    const Json& value = config[name];
    if (value.count() == 0 || value.count() > 1U << 24) refuse_setting(name, value);
    return value.count();
}

struct LayerNames {
    const char* layer;
    const char* query;
    const char* key;
    const char* value;
    const char* output;
    const char* attention_norm;
    const char* widen = "intermediate.dense";
    const char* narrow = "output.dense";
    const char* feed_norm = "output.LayerNorm";
};

LayerNames layer_names(Architecture::Family family) {
    if (family == Architecture::Family::distilbert) {
        return {.layer = "transformer.layer",
                .query = "attention.q_lin",
                .key = "attention.k_lin",
                .value = "attention.v_lin",
                .output = "attention.out_lin",
                .attention_norm = "sa_layer_norm",
                .widen = "ffn.lin1",
                .narrow = "ffn.lin2",
                .feed_norm = "output_layer_norm"};
    }
    if (family == Architecture::Family::mpnet) {
        return {.layer = "encoder.layer",
                .query = "attention.attn.q",
                .key = "attention.attn.k",
                .value = "attention.attn.v",
                .output = "attention.attn.o",
                .attention_norm = "attention.LayerNorm"};
    }
    return {.layer = "encoder.layer",
            .query = "attention.self.query",
            .key = "attention.self.key",
            .value = "attention.self.value",
            .output = "attention.output.dense",
            .attention_norm = "attention.output.LayerNorm"};
}

LayerNorm read_layer_norm(Safetensors& file, const std::string& name, std::size_t width) {
    const bool from_tensorflow = file.has(name + ".gamma");
    return {.scale = file.floats(name + (from_tensorflow ? ".gamma" : ".weight"), {width}),
            .shift = file.floats(name + (from_tensorflow ? ".beta" : ".bias"), {width})};
}

TransformerLayer read_layer(Safetensors& file, const std::string& prefix,
                            const Architecture& architecture, std::size_t number) {
    const LayerNames names = layer_names(architecture.family);
    const std::string layer = fmt::format("{}{}.{}.", prefix, names.layer, number);
    const std::size_t width = architecture.width;
    const auto affine = [&](const char* name, std::size_t outputs, std::size_t inputs) {
        return Affine{.weights = file.floats(layer + name + ".weight", {outputs, inputs}),
                      .bias = file.floats(layer + name + ".bias", {outputs})};
    };
    return {.query = affine(names.query, width, width),
            .key = affine(names.key, width, width),
            .value = affine(names.value, width, width),
            .output = affine(names.output, width, width),
            .attention_norm = read_layer_norm(file, layer + names.attention_norm, width),
            .widen = affine(names.widen, architecture.inner_width, width),
            .narrow = affine(names.narrow, width, architecture.inner_width),
            .feed_norm = read_layer_norm(file, layer + names.feed_norm, width)};
}

/// places[p] = positions[first_position + p] + token_types[0], since a text is one segment.
std::vector<float> read_places(Safetensors& file, const std::string& prefix,
                               const Architecture& architecture, std::size_t window) {
    const std::size_t width = architecture.width;
    const auto rows = file.floats(prefix + "embeddings.position_embeddings.weight",
                                  {architecture.positions, width})
                          .subspan(architecture.first_position * width, window * width);
    std::vector<float> places(rows.begin(), rows.end());
    if (architecture.token_types == 0) return places;
    const auto types = file.floats(prefix + "embeddings.token_type_embeddings.weight",
                                   {architecture.token_types, width});
    for (std::size_t i = 0; i < places.size(); ++i) places[i] += types[i % width];
    return places;
}

/// T5's buckets (Raffel et al. 2020): 16 for each direction, one for each distance d below 8, and
/// then 8 + floor(2 log2(d / 8)).
std::size_t distance_bucket(std::size_t query, std::size_t key) {
    const std::size_t distance = std::max(query, key) - std::min(query, key);
    const std::size_t far = std::bit_width(distance * distance) + 1;
    return (key > query ? 16 : 0) + (distance < 8 ? distance : std::min<std::size_t>(far, 15));
}

std::vector<float> read_distance_bias(Safetensors& file, const std::string& prefix,
                                      std::size_t heads, std::size_t window) {
    const auto buckets =
        file.floats(prefix + "encoder.relative_attention_bias.weight", {distance_buckets, heads});
    std::vector<float> bias;
    for (std::size_t head = 0; head < heads; ++head) {
        for (std::size_t column = 0; column < 2 * window - 1; ++column) {
            bias.push_back(buckets[distance_bucket(window - 1, column) * heads + head]);
        }
    }
    return bias;
}

}  // namespace

Architecture read_architecture(const Json& config) {
    using enum Architecture::Family;
    const auto size_or = [&](std::string_view name, std::size_t otherwise) {
        return config.find(name) ? size_setting(config, name) : otherwise;
    };
    Architecture architecture;
    const std::string& type = config["model_type"].text();
    if (type == "bert") {
        architecture.token_types = size_or("type_vocab_size", 2);
    } else if (type == "roberta" || type == "xlm-roberta" || type == "camembert") {
        const Json* padding = config.find("pad_token_id");
        architecture.token_types = size_or("type_vocab_size", 2);
        architecture.first_position = (padding ? padding->count() : 1) + 1;
    } else if (type == "mpnet") {
        require_setting(config, "relative_attention_num_buckets", distance_buckets);
        architecture.family = mpnet;
        architecture.first_position = 2;
    } else if (type == "distilbert") {
        architecture.family = distilbert;
    } else {
        refuse_setting("model_type", type);
    }
    const bool distilled = architecture.family == distilbert;
    require_setting(config, distilled ? "activation" : "hidden_act", "gelu");
    require_setting(config, "position_embedding_type", "absolute");
    require_setting(config, "is_decoder", false);

    const char* const heads = distilled ? "n_heads" : "num_attention_heads";
    architecture.width = size_setting(config, distilled ? "dim" : "hidden_size");
    architecture.inner_width = size_setting(config, distilled ? "hidden_dim" : "intermediate_size");
    architecture.heads = size_setting(config, heads);
    architecture.layers = size_setting(config, distilled ? "n_layers" : "num_hidden_layers");
    architecture.vocabulary = size_setting(config, "vocab_size");
    architecture.positions = size_setting(config, "max_position_embeddings");
    const Json* epsilon = distilled ? nullptr : config.find("layer_norm_eps");
    architecture.epsilon = epsilon ? static_cast<float>(epsilon->number()) : 1e-12F;

    if (architecture.width % architecture.heads != 0) refuse_setting(heads, architecture.heads);
    if (architecture.positions <= architecture.first_position) {
        refuse_setting("max_position_embeddings", architecture.positions);
    }
    if (architecture.epsilon <= 0 || architecture.epsilon > 1) {
        refuse_setting("layer_norm_eps", architecture.epsilon);
    }
    return architecture;
}

Transformer read_transformer(const Architecture& architecture, const Path& weights_file,
                             std::size_t window, Pooling pooling) {
    const auto file = std::make_shared<Safetensors>(weights_file);
    const std::string tokens = "embeddings.word_embeddings.weight";
    // A model that was saved with a head for some task has a prefix such as "bert.".
    const std::string prefix = file->prefix_of(tokens);
    const std::size_t width = architecture.width;
    Transformer model{.width = width,
                      .inner_width = architecture.inner_width,
                      .heads = architecture.heads,
                      .window = window,
                      .epsilon = architecture.epsilon,
                      .pooling = pooling,
                      .tokens = file->floats(prefix + tokens, {architecture.vocabulary, width}),
                      .places = read_places(*file, prefix, architecture, window),
                      .input_norm = read_layer_norm(*file, prefix + "embeddings.LayerNorm", width),
                      .memory = file};
    if (architecture.family == Architecture::Family::mpnet) {
        model.distance_bias = read_distance_bias(*file, prefix, model.heads, window);
    }
    for (std::size_t number = 0; number < architecture.layers; ++number) {
        model.layers.push_back(read_layer(*file, prefix, architecture, number));
    }
    return model;
}

}  // namespace lexatlas
