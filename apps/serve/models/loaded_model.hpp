#pragma once

#include "apps/serve/models/question.hpp"
#include "pipeline/predictor.hpp"
#include "pipeline/topic_map.hpp"

namespace lexatlas::serve {

struct ServiceOptions {
    Wishes wishes{};        ///< For requests that do not say otherwise.
    std::string encoder{};  ///< Its folder, if it has moved.
    std::size_t max_batch = 10'000;
    ComputeOptions compute{};
};

/// One version of a classifier or a map. It has devices of its own, since they keep only the latest
/// encoder and codebook ready.
class LoadedModel {
public:
    /// Answers one text too, so that its encoder is open and no request waits for that.
    LoadedModel(const Path& path, const ServiceOptions& options, Journal& journal);

    [[nodiscard]] bool is_map() const { return map_.has_value(); }
    /// Whether a short text takes it only microseconds: it has neither an encoder nor a kernel.
    [[nodiscard]] bool is_light() const { return light_; }
    [[nodiscard]] const Featurizer& featurizer() const;
    [[nodiscard]] Json describe() const;

    /// Throws unless it can answer that.
    [[nodiscard]] Question read(const Json& members) const;
    /// A body for each of the questions, which have the same wishes. One thread at a time.
    std::vector<std::string> answer(std::span<const Question* const> questions);

private:
    /// Appends document `d`'s answer, as a line.
    using Append = std::function<void(std::size_t d, std::string& text)>;

    void check(const Wishes& wishes, std::size_t documents) const;
    [[nodiscard]] MeaningOptions meaning_for(const Matrix& vectors) const;
    Append predict(const std::shared_ptr<const HeldDocuments>& documents, const Wishes& wishes);
    Append place(const std::shared_ptr<const HeldDocuments>& documents, const Wishes& wishes);
    void warm_up();

    Context context_;
    std::optional<Predictor> predictor_;
    std::optional<TopicMap> map_;
    Wishes wishes_;
    bool light_ = false;
    OutputFile json_lines_{"-"};  ///< It only tells the writers their format.
};

}  // namespace lexatlas::serve
