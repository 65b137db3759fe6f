#include "corpora/documents.hpp"

namespace lexatlas {

std::string_view canonical_label(std::string_view label) {
    label = trim(label);
    const std::size_t sign = label.find_first_of("+-") == 0 ? 1 : 0;
    const std::size_t point = std::min(label.find('.'), label.size());
    const bool whole_number = parse_count(label.substr(sign, point - sign)).has_value() &&
                              label.find_first_not_of('0', point + 1) == std::string_view::npos;
    if (!whole_number) return label;
    return label.substr(0, point).substr(label.starts_with('+') ? 1 : 0);
}

}  // namespace lexatlas
