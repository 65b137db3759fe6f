#pragma once

#include "pipeline/update/roll_call.hpp"

namespace lexatlas {

/// A map, and the names that it is still to be given by `rename`.
struct Successor {
    MappedCollection mapped;
    NamesFile names;
};

struct UpdateOptions {
    MeaningOptions meaning{};  ///< As for `TopicMap::place`.
    Presentation presentation{};
};

/// The map of a collection as it is now, which goes on from an earlier map of some of it.
Successor update(const EarlierMap& earlier, Input input, const UpdateOptions& options,
                 Context& context);

/// The earlier map as it is, with an atlas of these documents.
MappedCollection visit(const EarlierMap& earlier, Input input, const UpdateOptions& options,
                       Context& context);

}  // namespace lexatlas
