#include "kernel_function.cl"

/// As in gpu/common/task_batch.hpp.
typedef struct {
    double positive_bound;
    double negative_bound;
    ulong first_variable;
    ulong first_value;
    KernelFunction function;
    uint size;
    uint nu;
    uint has_gradient;
    uint max_iterations;
    float tolerance;
    float gain;
} Problem;

/// The arguments that `Problems` stands for.
#define PROBLEMS(name)                                                                            \
    global const Problem *name##_list, global float *restrict name##_table, ulong name##_stride,  \
        global const uint *name##_rows, global char *name##_signs, global float *name##_weights,  \
        global double *name##_values, global double *name##_slopes

/// The line and column of variable `i`.
HELPER uint row_of(const Problem* problem, global const uint* rows, uint i) {
    return rows ? rows[problem->first_variable + i] : i;
}

/// b = y a lies between 0 and this, as in compute/ops/smo_step.hpp. An empty slot cannot move.
HELPER double bound_of(const Problem* problem, global const char* signs,
                       global const float* weights, uint i) {
    const int y = signs[problem->first_variable + i];
    const double bound = y > 0 ? problem->positive_bound : y < 0 ? -problem->negative_bound : 0.0;
    return weights ? weights[problem->first_variable + i] * bound : bound;
}

HELPER bool can_rise(double value, double bound) {
    return value < 0 || value < bound;
}

HELPER bool can_fall(double value, double bound) {
    return value > 0 || value > bound;
}
