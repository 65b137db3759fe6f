#pragma once

#include "apps/serve/http/messages.hpp"
#include "features/featurizer.hpp"

namespace lexatlas::serve {

/// `predict`'s and `place`'s options.
struct Wishes {
    std::size_t top = 0;
    bool explain = false;
    std::optional<double> reject{};
    std::optional<double> min_score{};
    std::optional<std::size_t> level{};

    bool operator==(const Wishes&) const = default;
};

/// What a request asks of one model.
struct Question {
    DocumentBatch documents{};  ///< With ids, and with their vectors dense and counting from 1.
    Wishes wishes{};

    [[nodiscard]] std::size_t size() const { return documents.records.size(); }
};

/// A request's body, with the parameters of its address as further members, or in place of its own.
Json members_of(const Request& request, std::size_t max_batch);

/// Throws unless the members are well formed, and have what `featurizer` needs. `wishes` are those
/// that hold unless the members say otherwise.
Question read_question(const Json& members, const Featurizer& featurizer, Wishes wishes);

}  // namespace lexatlas::serve
