#include "kernel_function.cl"

/// As in gpu/opencl/smo.hpp.
typedef struct {
    double positive_bound;
    double negative_bound;
    ulong first;
    KernelFunction function;
    uint size;
    uint nu;
    ulong max_iterations;
    float tolerance;
    float gain;
} Problem;

/// The arguments that `Variables` stands for. A variable's line is its column, unless a kernel is
/// given `lines` too.
#define VARIABLES(name)                                                                   \
    global uint *name##_columns, global char *name##_signs, global double *name##_values, \
        global double *name##_slopes

/// The range of b = y a, as in compute/ops/smo_step.hpp. With a sign of 0 it cannot move.
HELPER double upper_bound(const Problem* problem, int y) {
    return y > 0 ? problem->positive_bound : 0.0;
}

HELPER double lower_bound(const Problem* problem, int y) {
    return y < 0 ? -problem->negative_bound : 0.0;
}
