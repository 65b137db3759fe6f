#pragma once

#include <memory>

#include "lexatlas/documents.hpp"
#include "lexatlas/settings.hpp"

namespace lexatlas {

/// A pretrained encoder, which turns texts into vectors: what `lexatlas embed` uses.
class [[gnu::visibility("default")]] SentenceEncoder {
public:
    /// From a folder, or by its name on the Hugging Face hub.
    static SentenceEncoder open(const std::string& name, const RunSettings& run = {});
    /// The one that the settings name, or else the one for the documents' language.
    static SentenceEncoder choose(const Documents& documents, const MeaningSettings& settings = {},
                                  const RunSettings& run = {});

    /// Documents x `width`. Each row has length 1.
    [[nodiscard]] std::vector<float> encode(const Documents& documents,
                                            const RunSettings& run = {}) const;

    /// On the hub, or its folder's absolute path.
    [[nodiscard]] std::string name() const;
    [[nodiscard]] std::size_t width() const;

private:
    struct State;
    std::shared_ptr<const State> state_;

    SentenceEncoder() = default;
};

}  // namespace lexatlas
