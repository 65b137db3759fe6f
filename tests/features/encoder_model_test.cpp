#include "features/encoder/encoder_model.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "core/error.hpp"
#include "features/encoder/safetensors.hpp"
#include "tests/support/tiny_encoder.hpp"
#include "tests/support/workspace.hpp"

namespace lexatlas::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

using Renamings = std::vector<std::pair<std::string, std::string>>;

std::string replaced(std::string text, const Renamings& renamings) {
    for (const auto& [from, to] : renamings) {
        if (const std::size_t at = text.find(from); at != npos) text.replace(at, from.size(), to);
    }
    return text;
}

std::vector<float> floats(std::span<const float> values) {
    return {values.begin(), values.end()};
}

/// All but the places and the bias by distance.
std::vector<std::vector<float>> weights_of(const Transformer& model) {
    std::vector<std::vector<float>> all{floats(model.tokens), floats(model.input_norm.scale),
                                        floats(model.input_norm.shift)};
    for (const TransformerLayer& layer : model.layers) {
        for (const Affine& affine :
             {layer.query, layer.key, layer.value, layer.output, layer.widen, layer.narrow}) {
            all.insert(all.end(), {floats(affine.weights), floats(affine.bias)});
        }
        for (const LayerNorm& norm : {layer.attention_norm, layer.feed_norm}) {
            all.insert(all.end(), {floats(norm.scale), floats(norm.shift)});
        }
    }
    return all;
}

class EncoderFolder : public testing::Test {
public:
    Workspace here;
    TinyTensors tensors = tiny_encoder_tensors();
    std::vector<std::string> asked;

    EncoderFolder() { restore(); }

    void restore() const { write_tiny_encoder(here / ""); }

    EncoderModel load(const std::string& name = "tiny") {
        asked.clear();
        return load_encoder_model(name, [&](const std::string& file) {
            asked.push_back(file);
            return exists(here / file) ? std::optional(here / file) : std::nullopt;
        });
    }

    /// Leaves a sound model behind.
    std::string refusal() {
        std::string message = "accepted";
        try {
            load();
        } catch (const Error& error) {
            message = error.what();
        }
        restore();
        return message;
    }

    void edit(const Path& file, const Renamings& changes) {
        here.write(file, replaced(here.read(file), changes));
    }

    void write_renamed(const Renamings& renamings, const std::string& prefix = "") const {
        TinyTensors renamed;
        for (const auto& [name, tensor] : tensors)
            renamed[prefix + replaced(name, renamings)] = tensor;
        write_safetensors(here / "model.safetensors", renamed);
    }

    void expect_places(const Transformer& model, std::size_t first, bool with_types) {
        const auto& positions = tensors["embeddings.position_embeddings.weight"].values;
        const auto& types = tensors["embeddings.token_type_embeddings.weight"].values;
        ASSERT_EQ(model.places.size(), model.window * 64);
        for (std::size_t i = 0; i < model.places.size(); ++i) {
            ASSERT_EQ(model.places[i],
                      positions[first * 64 + i] + (with_types ? types[i % 64] : 0));
        }
    }
};

TEST_F(EncoderFolder, GivesItsTransformerAndTokenizer) {
    const EncoderModel model = load();
    const Transformer& bert = *model.transformer;
    EXPECT_THAT((std::array{bert.width, bert.inner_width, bert.heads, bert.window}),
                ElementsAre(64, 128, 2, 32));
    EXPECT_EQ(bert.pooling, Pooling::mean);
    EXPECT_EQ(bert.tokens.size(), model.tokenizer.size() * 64);
    EXPECT_TRUE(bert.distance_bias.empty());
    expect_places(bert, 0, true);

    ASSERT_EQ(bert.layers.size(), 2);
    const TransformerLayer& layer = bert.layers[1];
    for (const auto& [values, name] :
         {std::pair{layer.query.weights, "attention.self.query.weight"},
          {layer.key.bias, "attention.self.key.bias"},
          {layer.value.weights, "attention.self.value.weight"},
          {layer.output.weights, "attention.output.dense.weight"},
          {layer.attention_norm.scale, "attention.output.LayerNorm.weight"},
          {layer.widen.weights, "intermediate.dense.weight"},
          {layer.narrow.weights, "output.dense.weight"},
          {layer.feed_norm.shift, "output.LayerNorm.bias"}}) {
        EXPECT_EQ(floats(values), tensors.at(std::string("encoder.layer.1.") + name).values)
            << name;
    }
    EXPECT_EQ(model.weights_file, here / "model.safetensors");
    EXPECT_EQ(model.tokenizer_file, here / "tokenizer.json");
    EXPECT_EQ(asked.back(), "model.safetensors");
    EXPECT_FALSE(model.lower_case);
}

TEST_F(EncoderFolder, MayStoreItsWeightsInManyWays) {
    const auto expected = weights_of(*load().transformer);
    for (const char* type : {"F32", "F16", "BF16"}) {
        for (const std::size_t misalignment : {0, 1}) {
            write_safetensors(here / "model.safetensors", tensors, type, misalignment);
            EXPECT_EQ(weights_of(*load().transformer), expected) << type;
        }
    }
    write_renamed({{"Norm.weight", "Norm.gamma"}, {"Norm.bias", "Norm.beta"}}, "bert.");
    EXPECT_EQ(weights_of(*load().transformer), expected);

    const std::vector<float> extremes{0, 0x1p-24, -0x1.8p-15, 65504};
    write_safetensors(here / "halves", {{"x", {.shape = {4}, .values = extremes}}}, "F16");
    EXPECT_EQ(floats(Safetensors(here / "halves").floats("x", {4})), extremes);
}

TEST_F(EncoderFolder, MayHoldRobertaOrDistilbert) {
    const auto expected = weights_of(*load().transformer);
    edit("sentence_bert_config.json", {{"32", "512"}});
    edit("config.json", {{"bert", "xlm-roberta"}});
    EXPECT_EQ(load().transformer->window, 38);
    expect_places(*load().transformer, 2, true);

    edit("config.json", {{"xlm-roberta", "distilbert"},
                         {"hidden_size", "dim"},
                         {"intermediate_size", "hidden_dim"},
                         {"num_attention_heads", "n_heads"},
                         {"num_hidden_layers", "n_layers"}});
    write_renamed({{"encoder", "transformer"},
                   {"self.query", "q_lin"},
                   {"self.key", "k_lin"},
                   {"self.value", "v_lin"},
                   {"attention.output.dense", "attention.out_lin"},
                   {"attention.output.LayerNorm", "sa_layer_norm"},
                   {"intermediate.dense", "ffn.lin1"},
                   {"output.dense", "ffn.lin2"},
                   {"output.LayerNorm", "output_layer_norm"}});
    EXPECT_EQ(weights_of(*load().transformer), expected);
    expect_places(*load().transformer, 0, false);
}

TEST_F(EncoderFolder, MpnetHasABiasForEachDistance) {
    const auto expected = weights_of(*load().transformer);
    TinyTensor& buckets = tensors["encoder.relative_attention_bias.weight"];
    buckets.shape = {32, 2};
    for (int bucket = 0; bucket < 32; ++bucket) {
        buckets.values.push_back(static_cast<float>(bucket));
        buckets.values.push_back(static_cast<float>(-bucket));
    }
    edit("config.json", {{"bert", "mpnet"}});
    write_renamed({{"self.query", "attn.q"},
                   {"self.key", "attn.k"},
                   {"self.value", "attn.v"},
                   {"attention.output.dense", "attention.attn.o"},
                   {"attention.output.LayerNorm", "attention.LayerNorm"}});
    const auto mpnet = load().transformer;
    EXPECT_EQ(weights_of(*mpnet), expected);
    expect_places(*mpnet, 2, false);
    ASSERT_EQ(mpnet->distance_bias.size(), 2 * 63);
    for (const auto& [distance, bucket] : {std::pair{0, 0},
                                           {-1, 1},
                                           {1, 17},
                                           {-7, 7},
                                           {-11, 8},
                                           {-12, 9},
                                           {15, 25},
                                           {16, 26},
                                           {-22, 10},
                                           {-23, 11}}) {
        EXPECT_EQ(mpnet->distance_bias[31 + distance], bucket) << distance;
        EXPECT_EQ(mpnet->distance_bias[63 + 31 + distance], -bucket) << distance;
    }
}

TEST_F(EncoderFolder, MayHaveAnyOfTheLayouts) {
    here.write("1_Pooling/config.json",
               R"({"pooling_mode_cls_token": true, "pooling_mode_mean_tokens": false})");
    edit("sentence_bert_config.json", {{"false", "true"}});
    EXPECT_EQ(load().transformer->pooling, Pooling::first);
    EXPECT_TRUE(load().lower_case);

    edit("modules.json", {{"models.Transformer", "base.modules.transformer.Transformer"}});
    here.write("1_Pooling/config.json", R"({"pooling_mode": "cls", "include_prompt": true})");
    here.write("sentence_bert_config.json", R"({"transformer_task": "feature-extraction"})");
    here.write("tokenizer_config.json", R"({"model_max_length": 20})");
    EXPECT_EQ(load().transformer->pooling, Pooling::first);
    EXPECT_EQ(load().transformer->window, 20);

    remove(here / "modules.json");
    here.write("tokenizer_config.json", R"({"model_max_length": 1000000000000000019884624838656})");
    EXPECT_EQ(load().transformer->pooling, Pooling::mean);
    EXPECT_EQ(load().transformer->window, 40);

    restore();
    write_tiny_encoder(here / "0_Transformer");
    edit("modules.json", {{R"("path": "")", R"("path": "0_Transformer")"}});
    EXPECT_EQ(load().weights_file, here / "0_Transformer/model.safetensors");
}

TEST_F(EncoderFolder, ThePrefixIsItsPromptOrThatOfE5) {
    for (const char* name : {"intfloat/e5-small-v2", "models/Multilingual-E5-base/",
                             "hub/models--intfloat--e5-small-v2/snapshots/ffb9"}) {
        EXPECT_EQ(load(name).prefix, "query: ") << name;
    }
    for (const char* name : {"tiny", "e5-trials/tiny", "candidate5-small"}) {
        EXPECT_EQ(load(name).prefix, "") << name;
    }
    edit("config.json", {{"{", R"({"_name_or_path": "intfloat/e5-base",)"}});
    EXPECT_EQ(load().prefix, "query: ");
    here.write("config_sentence_transformers.json",
               R"({"prompts": {"a": "ask: ", "t": "topic: "}, "default_prompt_name": "t"})");
    EXPECT_EQ(load().prefix, "topic: ");
    here.write("1_Pooling/config.json", R"({"pooling_mode": "mean", "include_prompt": false})");
    EXPECT_THAT(refusal(), HasSubstr("pooling without the prompt"));
}

TEST_F(EncoderFolder, WhatCannotRunIsRefusedBeforeTheWeightsAreAskedFor) {
    for (const auto& [file, from, to, cause] : std::vector<std::array<std::string, 4>>{
             {"config.json", "bert", "t5", "tiny: config.json: model_type \"t5\" is not supported"},
             {"config.json", "gelu", "gelu_new", "hidden_act \"gelu_new\""},
             {"config.json", "{", R"({"position_embedding_type": "alibi",)", "\"alibi\""},
             {"config.json", "heads\": 2", "heads\": 3", "num_attention_heads 3"},
             {"config.json", "heads\": 2", "heads\": 0", "num_attention_heads 0"},
             {"config.json", "hidden_size", "size", "\"hidden_size\" is missing"},
             {"config.json", "{", R"({"vocab_size": 100,)", "the model only 100 tokens"},
             {"config.json", "{", "", "config.json: broken JSON"},
             {"modules.json", "Pooling\"}",
              R"(Pooling"}, {"type": "sentence_transformers.models.Dense"})",
              "models.Dense is not supported"},
             {"modules.json", "sentence_transformers.models", "custom", "custom.Transformer"},
             {"modules.json", "1_Pooling", "a/../../b", "not inside the model's folder"},
             {"modules.json", "1_Pooling", "/b", "not inside the model's folder"},
             {"modules.json", "1_Pooling", "b", "it has no b/config.json"},
             {"1_Pooling/config.json", "false", "true", "pooling by \"cls_token,mean_tokens\""},
             {"1_Pooling/config.json", "{", R"({"pooling_mode": ["max"],)", "pooling by \"max\""},
             {"sentence_bert_config.json", "32", "2", "no room for text"},
             {"tokenizer.json", "WordPiece", "BPE", "\"BPE\" is not supported"}}) {
        edit(file, {{from, to}});
        EXPECT_THAT(refusal(), AllOf(HasSubstr(cause), HasSubstr("; ")));
        EXPECT_THAT(asked, Not(Contains("model.safetensors"))) << cause;
    }
}

TEST_F(EncoderFolder, WrongWeightsAreRefused) {
    const std::string whole = here.read("model.safetensors");
    for (const std::size_t size :
         {std::size_t{0}, std::size_t{5}, std::size_t{99}, whole.size() - 1}) {
        here.write("model.safetensors", whole.substr(0, size));
        EXPECT_THAT(refusal(), HasSubstr("model.safetensors: the weights are truncated")) << size;
    }
    for (const char* file : {"model.safetensors", "tokenizer.json"}) {
        here.write(file, "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n");
        EXPECT_THAT(refusal(), HasSubstr("git lfs pull"));
    }
    rename(here / "model.safetensors", here / "pytorch_model.bin");
    EXPECT_THAT(refusal(), AllOf(HasSubstr("no model.safetensors"), HasSubstr("save it again")));
    EXPECT_THAT(asked, Not(Contains("pytorch_model.bin")));

    edit("config.json", {{"128", "256"}});
    EXPECT_THAT(refusal(), HasSubstr("intermediate.dense.weight is 128 x 64, not 256 x 64"));
    edit("config.json", {{"layers\": 2", "layers\": 3"}});
    EXPECT_THAT(refusal(), HasSubstr("encoder.layer.2.attention.self.query.weight is missing"));
    write_safetensors(here / "model.safetensors", tensors, "I32");
    EXPECT_THAT(refusal(), HasSubstr("is of type I32"));
    tensors["embeddings.LayerNorm.bias"].values.pop_back();
    write_renamed({});
    EXPECT_THAT(refusal(), HasSubstr("wrong number of bytes"));
}

}  // namespace
}  // namespace lexatlas::test
