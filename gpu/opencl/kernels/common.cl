// What every program starts with. The sizes in capitals come from gpu/opencl/sizes.hpp.
//
// A loop that holds a barrier never ends its body in a branch that only some items take: PoCL 3.1
// miscompiles that. One more barrier at the end avoids it.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
// No fused multiply-add unless the code asks for one, as on the host.
#pragma OPENCL FP_CONTRACT OFF

#define KERNEL kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1)))
/// Always inlined, so that the private arrays that it is given stay in registers.
#define HELPER static inline __attribute__((always_inline))

/// The three arguments that a `DeviceMatrix` stands for. Dense rows have null columns.
#define MATRIX(name)                                                                         \
    global const ulong* restrict name##_offsets, global const uint* restrict name##_columns, \
        global const float* restrict name##_values

/// The column of entry `at`, in the row that starts at `first`.
HELPER uint column_at(global const uint* columns, ulong first, ulong at) {
    return columns ? columns[at] : (uint)(at - first);
}

#define NO_INDEX 0xFFFFFFFFu
/// As in compute/ops/arithmetic.hpp.
#define FIXED_ONE 0x1p30f

/// This item's place in its group.
HELPER uint place_in_group(void) {
    return (uint)get_local_id(0);
}

HELPER ulong group_number(void) {
    return get_group_id(0);
}

HELPER ulong item_number(void) {
    return group_number() * GROUP_SIZE + place_in_group();
}

HELPER ulong team_number(void) {
    return item_number() / TEAM_SIZE;
}

/// This item's place in its team.
HELPER uint lane_number(void) {
    return place_in_group() % TEAM_SIZE;
}

/// The first place from `first` up to `last` whose number reaches `wanted`, or else `last`.
HELPER ulong first_reaching(global const uint* sorted, ulong first, ulong last, uint wanted) {
    while (first < last) {
        const ulong middle = (first + last) / 2;
        if (sorted[middle] < wanted) {
            first = middle + 1;
        } else {
            last = middle;
        }
    }
    return first;
}

/// As in compute/ops/arithmetic.hpp.
HELPER uint scramble(uint bits) {
    bits = (bits ^ (bits >> 16)) * 0x7FEB352Du;
    bits = (bits ^ (bits >> 15)) * 0x846CA68Bu;
    return bits ^ (bits >> 16);
}
