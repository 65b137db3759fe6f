#include "compute/ops/rows.hpp"

namespace lexatlas {

Features Features::of(Rows rows) {
    if (rows->shape().dense) return {.dense = std::move(rows)};
    return {.sparse = std::move(rows)};
}

DeviceRows::Shape Features::shape() const {
    if (!sparse || !dense) return joined()->shape();
    return {.rows = rows(),
            .width = sparse->shape().width + dense->shape().width,
            .nonzeros = sparse->shape().nonzeros + dense->shape().nonzeros};
}

bool Features::is_blank(std::size_t row) const {
    return (!sparse || sparse->host().row(row).empty()) &&
           (!dense || is_zero(dense->host().row(row).values));
}

Features Features::select(std::span<const Index> chosen) const {
    return {.sparse = sparse ? select_rows(sparse, chosen) : nullptr,
            .dense = dense ? select_rows(dense, chosen) : nullptr};
}

Rows Features::joined() const {
    if (!sparse || !dense) return sparse ? sparse : dense;
    return host_rows(join_columns({sparse_copy(sparse->host()), sparse_copy(dense->host())}));
}

}  // namespace lexatlas
