#pragma once

#include "apps/python/bindings/bindings.hpp"

namespace lexatlas {

/// The strings of an Arrow column, where they lie. pandas, Polars and PyArrow all lend theirs
/// through Arrow's C interface, so none of them is needed to read another's.
class ArrowTexts {
public:
    /// Nothing unless the column has plain strings or bytes.
    static std::optional<ArrowTexts> of(nb::handle column);

    /// They last as long as this does. A null is empty.
    [[nodiscard]] const std::vector<std::string_view>& views() const { return views_; }

private:
    std::vector<std::shared_ptr<const void>> chunks_;
    std::vector<std::string_view> views_;
};

}  // namespace lexatlas
