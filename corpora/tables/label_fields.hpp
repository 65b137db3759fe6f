#pragma once

#include "corpora/tables/fields.hpp"

namespace lexatlas {

/// Sets `choice.label`, `labels` and `flag_names` from the fields that `reading` asks for, or from
/// the usual ones.
void choose_label_fields(std::span<const std::string> names, const std::string& file,
                         const Reading& reading, FieldChoice& choice);

}  // namespace lexatlas
