#include "common.cl"

/// As `Thinning::document`.
HELPER uint drawn_document(uint place, uint shift) {
    return place << shift | (scramble(place) & ((1u << shift) - 1));
}

/// In the tiles of gpu/common/unit_search.hpp.
HELPER ulong place_of_weight(ulong terms, ulong term, uint unit) {
    return (unit / TILE_UNITS * terms + term) * TILE_UNITS + unit % TILE_UNITS;
}

/// As in compute/ops/arithmetic.hpp.
HELPER ushort to_bfloat16(float value) {
    return (ushort)((as_uint(value) + 0x8000u) >> 16);
}

HELPER float from_bfloat16(ushort value) {
    return as_float((uint)value << 16);
}
