// SMO in one thread block, with the variables in registers. A step is two elections across the
// block and two rows of the table, so it is bound by latency: the chip is filled by running many
// problems at once.
#include "gpu/cuda/smo.cuh"

#include "gpu/cuda/launch.cuh"

namespace lexatlas::cuda {
namespace {

constexpr int held = 4;  ///< Variables per thread.
constexpr unsigned most_threads = largest_block_problem / held;

/// What the whole block needs to know of an elected variable.
struct Elected {
    double value;
    double slope;
    Index number;
    Index row;
    float diagonal;
    float kernel_value;  ///< With the rising variable.
    int sign;
};

/// Where each warp posts its candidate. Elections use two of these in turn, so that one barrier
/// each is enough.
struct Ballot {
    unsigned keys[warp_size];
    unsigned gaps[warp_size];
    Elected candidates[warp_size];
};

struct Pair {
    Elected rising;
    Elected falling;
    float row[held];  ///< The rising variable's kernel values.
    unsigned gain;    ///< The bits of a float that is not negative; 0 if there is no pair.
    float gap;
};

class BlockSolver {
public:
    __device__ BlockSolver(const SmoProblem& problem, Ballot* ballots)
        : problem_(problem), ballots_(ballots) {
#pragma unroll
        for (int k = 0; k < held; ++k) {
            const Index i = min(number(k), problem.size - 1);
            rows_[k] = problem.rows ? problem.rows[i] : i;
            values_[k] = problem.values[i];
            slopes_[k] = problem.slopes[i];
            diagonal_[k] = problem.table.line(rows_[k])[rows_[k]];
            const int sign = number(k) < problem.size ? int{problem.signs[i]} : 0;
            positive_ |= (sign > 0 ? 1U : 0U) << k;
            if (sign != 0) note_freedom(k, problem.variable(values_[k], sign));
        }
        problem.kernel.apply(diagonal_);
    }

    /// The best pair among the variables whose bits are set in `group`. Slopes are compared in
    /// single precision, less `top_slope`, which follows the largest of them.
    __device__ Pair select(unsigned group, double& top_slope) {
        Pair pair{};
        unsigned keys[held];
#pragma unroll
        for (int k = 0; k < held; ++k) {
            const bool rises = (can_rise_ & group & 1U << k) != 0;
            keys[k] = rises ? ordered(static_cast<float>(slopes_[k] - top_slope)) : 0;
        }
        unsigned gap = 0;
        if (elect(keys, diagonal_, gap, pair.rising) == 0) return pair;
        top_slope = pair.rising.slope;

        load_row(pair.rising.row, pair.row);
#pragma unroll
        for (int k = 0; k < held; ++k) {
            const bool falls = (can_fall_ & group & 1U << k) != 0;
            const float difference =
                falls ? fmaxf(static_cast<float>(top_slope - slopes_[k]), 0) : 0;
            const float curvature = pair.rising.diagonal + diagonal_[k] - 2 * pair.row[k];
            keys[k] =
                bits_of(__fdividef(difference * difference, fmaxf(curvature, least_curvature)));
            gap = max(gap, bits_of(difference));
        }
        pair.gain = elect(keys, pair.row, gap, pair.falling);
        pair.gap = float_of(gap);
        return pair;
    }

    __device__ void step(const Pair& pair) {
        const Elected& i = pair.rising;
        const Elected& j = pair.falling;
        float falling_row[held];
        load_row(j.row, falling_row);
        SmoVariable rising = problem_.variable(i.value, i.sign);
        SmoVariable falling = problem_.variable(j.value, j.sign);
        const double step = smo_step(rising, falling, i.slope - j.slope,
                                     double{i.diagonal} + j.diagonal - 2.0 * j.kernel_value);
#pragma unroll
        for (int k = 0; k < held; ++k) {
            slopes_[k] -= step * (double{pair.row[k]} - falling_row[k]);
            if (number(k) == i.number) note_freedom(k, rising);
            if (number(k) == j.number) note_freedom(k, falling);
        }
    }

    /// Writes the point back. False if a number in the block has overflowed.
    __device__ bool store() const {
        bool sound = true;
#pragma unroll
        for (int k = 0; k < held; ++k) {
            if (number(k) >= problem_.size) continue;
            problem_.values[number(k)] = values_[k];
            problem_.slopes[number(k)] = slopes_[k];
            sound = sound && isfinite(slopes_[k]) && isfinite(diagonal_[k]);
        }
        return __syncthreads_and(sound ? 1 : 0) != 0;
    }

    [[nodiscard]] __device__ unsigned positive() const { return positive_; }

private:
    /// A warp holds consecutive variables, so that ties fall alike in a block of any size.
    [[nodiscard]] __device__ static Index number(int k) {
        return (threadIdx.x / warp_size * held + k) * warp_size + lane_number();
    }

    __device__ void note_freedom(int k, const SmoVariable& variable) {
        values_[k] = variable.value;
        can_rise_ = (can_rise_ & ~(1U << k)) | (variable.can_rise() ? 1U : 0U) << k;
        can_fall_ = (can_fall_ & ~(1U << k)) | (variable.can_fall() ? 1U : 0U) << k;
    }

    __device__ void load_row(Index row, float (&values)[held]) const {
        const float* line = problem_.table.line(row);
#pragma unroll
        for (int k = 0; k < held; ++k) values[k] = __ldg(line + rows_[k]);
        problem_.kernel.apply(values);
    }

    /// Tells every thread the block's largest key, the variable that has it, and the largest `gap`.
    __device__ unsigned elect(const unsigned (&keys)[held], const float (&kernel_values)[held],
                              unsigned& gap, Elected& winner) {
        Ballot& ballot = ballots_[turn_ ^= 1];
        const unsigned warp = threadIdx.x / warp_size;
        const unsigned own = max(max(keys[0], keys[1]), max(keys[2], keys[3]));
        const unsigned warp_key = warp_max(own);
        const unsigned warp_gap = warp_max(gap);
        if (lane_number() == first_lane(own == warp_key)) {
            ballot.keys[warp] = own;
            ballot.gaps[warp] = warp_gap;
#pragma unroll
            for (int k = held - 1; k >= 0; --k) {
                if (keys[k] != own) continue;
                ballot.candidates[warp] = {.value = values_[k],
                                           .slope = slopes_[k],
                                           .number = number(k),
                                           .row = rows_[k],
                                           .diagonal = diagonal_[k],
                                           .kernel_value = kernel_values[k],
                                           .sign = (positive_ >> k & 1) != 0 ? 1 : -1};
            }
        }
        __syncthreads();
        const bool posted = lane_number() * warp_size < blockDim.x;
        const unsigned key = posted ? ballot.keys[lane_number()] : 0;
        const unsigned best = warp_max(key);
        gap = warp_max(posted ? ballot.gaps[lane_number()] : 0);
        winner = ballot.candidates[first_lane(key == best)];
        return best;
    }

    const SmoProblem& problem_;
    Ballot* ballots_;
    unsigned turn_ = 0;
    Index rows_[held] = {};
    double values_[held] = {};
    double slopes_[held] = {};
    float diagonal_[held] = {};
    // One bit per variable held.
    unsigned positive_ = 0;
    unsigned can_rise_ = 0;
    unsigned can_fall_ = 0;
};

/// One block per problem. A nu problem pairs variables of one sign only, so it selects twice.
template <bool MayBeNu, unsigned Threads>
__global__ void __launch_bounds__(Threads)
    solve_problems(const SmoProblem* problems, const Index* chosen, QpProgress* progress) {
    __shared__ Ballot ballots[2];
    __shared__ SmoProblem problem;
    if (threadIdx.x == 0) problem = problems[chosen[blockIdx.x]];
    __syncthreads();
    BlockSolver solver(problem, &ballots[0]);

    double top_slope = problem.slopes[0];
    double top_negative_slope = top_slope;
    float first_gap = 0;
    for (std::uint64_t iterations = 0;; ++iterations) {
        const bool nu = MayBeNu && problem.nu;
        Pair pair = solver.select(nu ? solver.positive() : ~0U, top_slope);
        if (nu) {
            const Pair other = solver.select(~solver.positive(), top_negative_slope);
            const float gap = fmaxf(pair.gap, other.gap);
            if (other.gain > pair.gain) pair = other;
            pair.gap = gap;
        }
        if (iterations == 0) first_gap = pair.gap;
        if (pair.gain != 0 && pair.gap >= fmaxf(problem.tolerance, problem.gain * first_gap) &&
            iterations < problem.max_iterations) {
            solver.step(pair);
            continue;
        }
        const bool sound = solver.store();
        if (threadIdx.x == 0) {
            progress[chosen[blockIdx.x]] = {.iterations = iterations,
                                            .first_gap = first_gap,
                                            .last_gap = sound ? pair.gap : INFINITY};
        }
        return;
    }
}

}  // namespace

void solve_in_blocks(const SmoProblem* problems, const Array<Index>& chosen, std::size_t largest,
                     bool nu, QpProgress* progress) {
    const std::size_t threads = round_up(divide_up(largest, held), warp_size);
    // A full block leaves 64 registers a thread, which is too few to be fast; half of one has room.
    constexpr unsigned half = most_threads / 2;
    const auto small = nu ? solve_problems<true, half> : solve_problems<false, half>;
    const auto large =
        nu ? solve_problems<true, most_threads> : solve_problems<false, most_threads>;
    launch(threads <= half ? small : large,
           {.blocks = dim3(chosen.size()), .threads = dim3(threads)}, problems, chosen.data(),
           progress);
}

}  // namespace lexatlas::cuda
