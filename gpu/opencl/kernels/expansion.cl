// What reads a kernel table to predict: sums over support vectors.
#include "kernel_function.cl"

/// One group per HELD lines, class, and run of `lanes` coefficients, which is a power of two. The
/// items first stage kernel values, one support vector each; then each takes one coefficient of
/// every so many support vectors. A first launch writes what each class gives to its pairs with
/// later classes, and a `second` adds what it gives to those with earlier ones.
KERNEL void expand(global const float* restrict table, ulong stride, global const uint* lines,
                   ulong count, KernelFunction function, global const uint* columns,
                   global const uint* class_starts, global const double* coefficients, uint classes,
                   uint lanes, uint second, global double* decisions) {
    local float staged[HELD][GROUP_SIZE];
    local double partial[HELD][GROUP_SIZE];
    const uint me = place_in_group();
    const uint others = classes - 1;
    const uint runs = (others + lanes - 1) / lanes;
    const ulong first_line = group_number() / runs / classes * HELD;
    const uint own = group_number() / runs % classes;
    const uint first_k = (second ? 0 : own) + (uint)(group_number() % runs) * lanes;
    const uint last_k = second ? own : others;
    const uint k = first_k + me % lanes;
    const uint last = first_k < last_k ? class_starts[own + 1] : 0;

    double sums[HELD];
#pragma unroll
    for (uint i = 0; i < HELD; ++i) sums[i] = 0;
    for (uint first = class_starts[own]; first < last; first += GROUP_SIZE) {
        const uint column = columns[min(first + me, last - 1)];
        float values[HELD];
#pragma unroll
        for (uint i = 0; i < HELD; ++i)
            values[i] = table[lines[min(first_line + i, count - 1)] * stride + column];
        apply_function(function, values);
#pragma unroll
        for (uint i = 0; i < HELD; ++i) staged[i][me] = values[i];
        barrier(CLK_LOCAL_MEM_FENCE);
        const uint vectors = k < last_k ? min(last - first, (uint)GROUP_SIZE) : 0;
        for (uint s = me / lanes; s < vectors; s += GROUP_SIZE / lanes) {
            const double coefficient = coefficients[(ulong)(first + s) * others + k];
#pragma unroll
            for (uint i = 0; i < HELD; ++i)
                sums[i] = fma(coefficient, (double)staged[i][s], sums[i]);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
#pragma unroll
    for (uint i = 0; i < HELD; ++i) partial[i][me] = sums[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (k >= last_k) return;

    const ulong a = second ? k : own;
    const ulong b = second ? own : k + 1;
    const ulong pair = a * (2 * classes - a - 1) / 2 + b - a - 1;
    for (uint i = me / lanes; i < HELD && first_line + i < count; i += GROUP_SIZE / lanes) {
        global double* decision =
            decisions + (first_line + i) * ((ulong)classes * others / 2) + pair;
        double total = second ? *decision : 0.0;
        for (uint from = me % lanes; from < GROUP_SIZE; from += lanes) total += partial[i][from];
        *decision = total;
    }
}
