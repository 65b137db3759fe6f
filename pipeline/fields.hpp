#pragma once

#include "core/dates.hpp"
#include "core/journal.hpp"
#include "corpora/documents.hpp"
#include "corpora/options.hpp"

// Fields that a job reads besides the text and the label.

namespace lexatlas {

/// Adds a field to those kept, unless it is one already or its name is empty.
void keep_field(const std::string& name, Input& input);

/// Per document: the value of a kept field.
StringList field_values(const Records& records, const Input& input, const std::string& name);

/// Per document: its time. Warns of those that cannot be read, and throws if none can.
std::vector<std::optional<Time>> field_times(const Records& records, const Input& input,
                                             const std::string& name, Journal& journal);
/// The same of the values themselves.
std::vector<std::optional<Time>> read_times(const StringList& values, const StringList& ids,
                                            const std::string& name, Journal& journal);

}  // namespace lexatlas
