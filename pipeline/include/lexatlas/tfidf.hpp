#pragma once

#include <memory>

#include "lexatlas/documents.hpp"
#include "lexatlas/settings.hpp"

namespace lexatlas {

/// A vocabulary with its weights, which turns texts into vectors.
class [[gnu::visibility("default")]] Tfidf {
public:
    /// Also gives the documents' own vectors.
    static std::pair<Tfidf, Vectors> fit(const Documents& documents,
                                         const TermSettings& settings = {},
                                         const RunSettings& run = {});
    /// Also from any model or map that was made from texts.
    static Tfidf load(const std::filesystem::path& path);
    void save(const std::filesystem::path& path) const;

    [[nodiscard]] Vectors transform(const Documents& documents, const RunSettings& run = {}) const;

    /// By column.
    [[nodiscard]] std::vector<std::string> terms() const;
    [[nodiscard]] std::vector<float> idf() const;

private:
    struct State;
    std::shared_ptr<const State> state_;

    Tfidf() = default;
};

}  // namespace lexatlas
