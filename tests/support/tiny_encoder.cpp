#include "tests/support/tiny_encoder.hpp"

#include <fmt/format.h>

#include <bit>
#include <cmath>

#include "core/json.hpp"
#include "core/output_file.hpp"
#include "core/random.hpp"

namespace lexatlas::test {
namespace {

constexpr std::size_t tiny_width = 64;
constexpr std::size_t tiny_inner_width = 128;
constexpr std::size_t tiny_layers = 2;
constexpr std::size_t tiny_positions = 40;

void write_whole(const Path& path, std::string_view bytes) {
    OutputFile file(path);
    file.write(bytes);
    file.commit();
}

Json::Object tiny_vocabulary() {
    Json::Object vocabulary{{"[PAD]", 0}, {"[UNK]", 1}, {"[CLS]", 2}, {"[SEP]", 3}};
    for (const std::string prefix : {"", "##"}) {
        for (char c = '!'; c <= '~'; ++c) {
            if (c < 'A' || c > 'Z') vocabulary.emplace_back(prefix + c, vocabulary.size());
        }
    }
    return vocabulary;
}

Json tiny_tokenizer() {
    return Json::Object{
        {"version", "1.0"},
        {"added_tokens", Json::Array{}},
        {"normalizer", Json::parse(R"({"type": "BertNormalizer", "clean_text": true,
            "handle_chinese_chars": true, "strip_accents": null, "lowercase": true})")},
        {"pre_tokenizer", Json::Object{{"type", "BertPreTokenizer"}}},
        {"post_processor",
         Json::parse(R"({"type": "BertProcessing", "cls": ["[CLS]", 2], "sep": ["[SEP]", 3]})")},
        {"model", Json::Object{{"type", "WordPiece"},
                               {"unk_token", "[UNK]"},
                               {"continuing_subword_prefix", "##"},
                               {"max_input_chars_per_word", 100},
                               {"vocab", tiny_vocabulary()}}}};
}

/// Cuts off the bits that do not fit.
std::uint32_t bits_as(float value, std::string_view type) {
    const auto bits = std::bit_cast<std::uint32_t>(value);
    if (type == "BF16") return bits >> 16;
    if (type != "F16") return bits;
    return (bits >> 16 & 0x8000) | std::bit_cast<std::uint32_t>(std::abs(value) * 0x1p-112F) >> 13;
}

}  // namespace

TinyTensors tiny_encoder_tensors(std::uint64_t seed) {
    Random random(seed);
    TinyTensors tensors;
    // Within `spread` of `centre`, in 32 steps each way.
    const auto add = [&](const std::string& name, const std::vector<std::size_t>& shape,
                         float spread, float centre = 0) {
        std::vector<float> values(shape.size() == 1 ? shape[0] : shape[0] * shape[1]);
        for (float& value : values) {
            value = centre + spread * (static_cast<float>(random.below(65)) - 32) / 32;
        }
        tensors[name] = {.shape = shape, .values = std::move(values)};
    };
    const auto add_affine = [&](const std::string& name, std::size_t outputs, std::size_t inputs) {
        add(name + ".weight", {outputs, inputs}, 0.125);
        add(name + ".bias", {outputs}, 0.03125);
    };
    const auto add_norm = [&](const std::string& name) {
        add(name + ".LayerNorm.weight", {tiny_width}, 0.25, 1);
        add(name + ".LayerNorm.bias", {tiny_width}, 0.03125);
    };

    add("embeddings.word_embeddings.weight", {tiny_vocabulary().size(), tiny_width}, 1);
    add("embeddings.position_embeddings.weight", {tiny_positions, tiny_width}, 0.25);
    add("embeddings.token_type_embeddings.weight", {2, tiny_width}, 0.0625);
    add_norm("embeddings");
    for (std::size_t number = 0; number < tiny_layers; ++number) {
        const std::string layer = fmt::format("encoder.layer.{}.", number);
        for (const char* part : {"self.query", "self.key", "self.value", "output.dense"}) {
            add_affine(layer + "attention." + part, tiny_width, tiny_width);
        }
        add_norm(layer + "attention.output");
        add_affine(layer + "intermediate.dense", tiny_inner_width, tiny_width);
        add_affine(layer + "output.dense", tiny_width, tiny_inner_width);
        add_norm(layer + "output");
    }
    return tensors;
}

void write_safetensors(const Path& file, const TinyTensors& tensors, std::string_view type,
                       std::size_t misalignment) {
    Json::Object header{{"__metadata__", Json::Object{{"format", "pt"}}}};
    std::string data;
    for (const auto& [name, tensor] : tensors) {
        const std::size_t first = data.size();
        for (const float value : tensor.values) {
            const std::uint32_t bits = bits_as(value, type);
            data.append(reinterpret_cast<const char*>(&bits), type.ends_with("16") ? 2 : 4);
        }
        header.emplace_back(name, Json::Object{{"dtype", type},
                                               {"shape", tensor.shape},
                                               {"data_offsets", std::vector{first, data.size()}}});
    }
    std::string text = Json(std::move(header)).dump();
    const std::uint64_t size = round_up(text.size(), 8) + misalignment;
    text.resize(size, ' ');
    write_whole(file, std::string(reinterpret_cast<const char*>(&size), sizeof size) + text + data);
}

void write_tiny_encoder(const Path& folder, std::uint64_t seed) {
    write_whole(folder / "modules.json", R"([
        {"idx": 0, "name": "0", "path": "", "type": "sentence_transformers.models.Transformer"},
        {"idx": 1, "name": "1", "path": "1_Pooling", "type": "sentence_transformers.models.Pooling"}
    ])");
    write_whole(folder / "1_Pooling/config.json",
                R"({"word_embedding_dimension": 64, "pooling_mode_cls_token": false,
                    "pooling_mode_mean_tokens": true})");
    write_whole(folder / "sentence_bert_config.json",
                R"({"max_seq_length": 32, "do_lower_case": false})");
    const Json config = Json::Object{{"model_type", "bert"},
                                     {"hidden_act", "gelu"},
                                     {"hidden_size", tiny_width},
                                     {"intermediate_size", tiny_inner_width},
                                     {"num_attention_heads", 2},
                                     {"num_hidden_layers", tiny_layers},
                                     {"max_position_embeddings", tiny_positions},
                                     {"type_vocab_size", 2},
                                     {"vocab_size", tiny_vocabulary().size()},
                                     {"layer_norm_eps", 1e-12}};
    write_whole(folder / "config.json", config.pretty());
    write_whole(folder / "tokenizer.json", tiny_tokenizer().pretty());
    write_safetensors(folder / "model.safetensors", tiny_encoder_tensors(seed));
}

}  // namespace lexatlas::test
