#include "common.cl"

/// As `KernelType`.
enum { LINEAR, POLYNOMIAL, RBF, SIGMOID };

/// As in gpu/common/table.hpp.
typedef struct {
    uchar type;
    int degree;
    float gamma;
    float coef0;
} KernelFunction;

HELPER float raised(float base, int exponent) {
    float power = 1;
#pragma unroll 1
    for (; exponent > 0; exponent >>= 1) {
        if ((exponent & 1) != 0) power *= base;
        base *= base;
    }
    return power;
}

/// Turns HELD entries of a table into kernel values.
HELPER void apply_function(KernelFunction function, float* values) {
    if (function.type == RBF) {
#pragma unroll
        for (int k = 0; k < HELD; ++k) values[k] = exp(-function.gamma * values[k]);
    } else if (function.type == SIGMOID || function.type == POLYNOMIAL) {
        // The values rotate through one copy of the code, which compiles sooner than HELD copies.
        // An index that varied would take them out of their registers.
#pragma unroll 1
        for (int turn = 0; turn < HELD; ++turn) {
            const float inner = fma(function.gamma, values[0], function.coef0);
#pragma unroll
            for (int k = 1; k < HELD; ++k) values[k - 1] = values[k];
            values[HELD - 1] =
                function.type == SIGMOID ? tanh(inner) : raised(inner, function.degree);
        }
    }
}
