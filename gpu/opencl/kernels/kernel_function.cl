#include "common.cl"

/// As `KernelType`.
enum { LINEAR, POLYNOMIAL, RBF, SIGMOID };

/// As in gpu/opencl/smo.hpp.
typedef struct {
    int type;
    int degree;
    float gamma;
    float coef0;
} KernelFunction;

/// Turns HELD entries of a table into kernel values.
void apply_function(KernelFunction function, float* values) {
    if (function.type == RBF) {
#pragma unroll
        for (int k = 0; k < HELD; ++k) values[k] = exp(-function.gamma * values[k]);
    } else if (function.type == SIGMOID) {
#pragma unroll
        for (int k = 0; k < HELD; ++k)
            values[k] = tanh(fma(function.gamma, values[k], function.coef0));
    } else if (function.type == POLYNOMIAL) {
        float bases[HELD];
#pragma unroll
        for (int k = 0; k < HELD; ++k) {
            bases[k] = fma(function.gamma, values[k], function.coef0);
            values[k] = 1;
        }
        for (int exponent = function.degree; exponent > 0; exponent >>= 1) {
#pragma unroll
            for (int k = 0; k < HELD; ++k) {
                values[k] *= (exponent & 1) != 0 ? bases[k] : 1.0f;
                bases[k] *= bases[k];
            }
        }
    }
}
