// SMO in one thread block. A step is two elections across the block and two rows of the table, one
// after another, so it is bound by latency and by the number of instructions on that path. The
// chip is filled by running many problems at once.
#include "gpu/cuda/float_pair.cuh"
#include "gpu/cuda/launch.cuh"
#include "gpu/cuda/smo.cuh"

namespace lexatlas::gpu {

using namespace cuda;

namespace {

constexpr int held = 4;  ///< Variables per thread.
constexpr unsigned most_threads = 1024;

/// A vote is a key whose low bits are replaced by its variable's number, inverted so that ties go
/// to the lowest. One maximum then finds both.
constexpr unsigned number_mask = held * most_threads - 1;

__device__ unsigned vote_for(Index number, unsigned key) {
    return (key | number_mask) ^ number;
}

__device__ Index number_in(unsigned vote) {
    return ~vote & number_mask;
}

/// What all threads need to know of any variable, in shared memory. Each array is written between
/// other barriers than it is read, so a step needs only the two barriers of its elections.
template <class Number>
struct Board {
    static constexpr std::size_t variable_bytes = sizeof(double) + 4 * sizeof(float) + 1;

    Number* values;
    Index* rows;
    float* diagonal;
    float* heights;  ///< The slope, less the last top slope.
    float* steps;    ///< The unbounded step with the rising variable.
    std::int8_t* signs;

    __device__ Board(void* memory, std::size_t size)
        : values(static_cast<Number*>(memory)),
          rows(reinterpret_cast<Index*>(values + size)),
          diagonal(reinterpret_cast<float*>(rows + size)),
          heights(diagonal + size),
          steps(heights + size),
          signs(reinterpret_cast<std::int8_t*>(steps + size)) {}
};

/// Where each warp posts its best.
struct Ballots {
    unsigned rising[warp_size];
    uint2 falling[warp_size];  ///< The vote, and the bits of the largest gap.
};

/// A problem's, for examples of weight 1.
template <class Number>
struct Bounds {
    Number positive;
    Number negative;

    /// No step is long enough to tell a larger one from this, which a float can hold.
    __device__ static Number of(double bound) { return Number(fmin(bound, 1e37)); }
};

struct Pair {
    Index rising;
    Index falling;
    unsigned gain;  ///< Ordered as the gain is; 0 if there is no pair.
    float gap;
    float step;
    float row[held];  ///< The rising variable's kernel values.
};

/// The slopes stay in registers.
template <class Number>
class BlockSolver {
public:
    __device__ BlockSolver(const SmoProblem& problem, const Bounds<Number>& bounds, void* shared,
                           Ballots& ballots)
        : problem_(problem),
          bounds_(bounds),
          board_(shared, std::size_t{held} * blockDim.x),
          ballots_(ballots) {
#pragma unroll
        for (int k = 0; k < held; ++k) {
            const Index i = min(number(k), problem.size - 1);
            board_.rows[number(k)] = rows_[k] = problem.rows ? problem.rows[i] : i;
            board_.values[number(k)] = Number(problem.values[i]);
            board_.signs[number(k)] = problem.signs[i];
            slopes_[k] = Number(problem.slopes[i]);
            diagonal_[k] = problem.table.line(rows_[k])[rows_[k]];
            const int sign = number(k) < problem.size ? int{problem.signs[i]} : 0;
            positive_ |= (sign > 0 ? 1U : 0U) << k;
            if (sign != 0) note_freedom(number(k), variable<true>(number(k)));
        }
        apply_kernel(problem.kernel, diagonal_);
#pragma unroll
        for (int k = 0; k < held; ++k) board_.diagonal[number(k)] = diagonal_[k];
    }

    /// The best pair among the variables whose bits are set in `group`. Slopes are compared in a
    /// vote's 20 bits, less `top_slope`, which follows the largest of them. So the gap is exact
    /// only if that has not moved far: on a second call with no step between.
    __device__ Pair select(unsigned group, Number& top_slope) {
        float heights[held];
        unsigned vote = 0;
#pragma unroll
        for (int k = 0; k < held; ++k) {
            board_.heights[number(k)] = heights[k] = static_cast<float>(slopes_[k] - top_slope);
            if ((can_rise_ & group & 1U << k) != 0)
                vote = max(vote, vote_for(number(k), ordered(heights[k])));
        }
        vote = warp_max(vote);
        if (lane_number() == 0) ballots_.rising[threadIdx.x / warp_size] = vote;
        __syncthreads();
        vote = warp_max(has_ballot() ? ballots_.rising[lane_number()] : 0);

        Pair pair{};
        pair.rising = vote == 0 ? 0 : number_in(vote);
        load_row(pair.rising, pair.row);
        publish_last_step();
        const float top = board_.heights[pair.rising];
        const float diagonal = board_.diagonal[pair.rising];
        const unsigned falls = vote == 0 ? 0 : can_fall_ & group;
        if (vote != 0) top_slope += Number(top);
        apply_kernel(problem_.kernel, pair.row);

        uint2 best = make_uint2(0, 0);
#pragma unroll
        for (int k = 0; k < held; ++k) {
            const float difference = (falls & 1U << k) != 0 ? fmaxf(top - heights[k], 0) : 0;
            const float curvature = fmaf(-2, pair.row[k], diagonal + diagonal_[k]);
            const float step = __fdividef(difference, fmaxf(curvature, least_curvature));
            board_.steps[number(k)] = step;
            best = make_uint2(max(best.x, vote_for(number(k), bits_of(step * difference))),
                              max(best.y, bits_of(difference)));
        }
        best = make_uint2(warp_max(best.x), warp_max(best.y));
        if (lane_number() == 0) ballots_.falling[threadIdx.x / warp_size] = best;
        __syncthreads();
        best = has_ballot() ? ballots_.falling[lane_number()] : make_uint2(0, 0);
        vote = warp_max(best.x);
        pair.falling = number_in(vote);
        pair.gain = vote & ~number_mask;
        pair.gap = float_of(warp_max(best.y));
        pair.step = board_.steps[pair.falling];
        return pair;
    }

    template <bool Weighted>
    __device__ void step(const Pair& pair) {
        float falling_row[held];
        load_row(pair.falling, falling_row);
        Bounded<Number> rising = variable<Weighted>(pair.rising);
        Bounded<Number> falling = variable<Weighted>(pair.falling);
        const Number step = smo_step(rising, falling, Number(pair.step));
        note_freedom(pair.rising, rising);
        note_freedom(pair.falling, falling);
        moved_ = threadIdx.x == 0 ? pair.rising : pair.falling;
        moved_value_ = threadIdx.x == 0 ? rising.value : falling.value;
        apply_kernel(problem_.kernel, falling_row);
#pragma unroll
        for (int k = 0; k < held; ++k)
            slopes_[k] -= step * (Number(pair.row[k]) - Number(falling_row[k]));
    }

    /// Writes the point back, after a `select`. False if a number in the block has overflowed.
    [[nodiscard]] __device__ bool store() const {
        bool sound = true;
#pragma unroll
        for (int k = 0; k < held; ++k) {
            if (number(k) >= problem_.size) continue;
            problem_.values[number(k)] = exact_value(number(k));
            problem_.slopes[number(k)] = static_cast<double>(slopes_[k]);
            sound = sound && isfinite(problem_.slopes[number(k)]) && isfinite(diagonal_[k]);
        }
        return __syncthreads_and(sound ? 1 : 0) != 0;
    }

    [[nodiscard]] __device__ unsigned positive() const { return positive_; }

private:
    /// A warp holds consecutive variables.
    [[nodiscard]] __device__ static Index number(int k) {
        return (threadIdx.x / warp_size * held + k) * warp_size + lane_number();
    }

    [[nodiscard]] __device__ static bool has_ballot() {
        return lane_number() * warp_size < blockDim.x;
    }

    template <bool Weighted>
    [[nodiscard]] __device__ Bounded<Number> variable(Index i) const {
        const int sign = int{board_.signs[i]};
        if (!Weighted || !problem_.weights)
            return smo_variable(board_.values[i], sign, bounds_.positive, bounds_.negative);
        const Number bound = Bounds<Number>::of(
            problem_.weights[i] * (sign > 0 ? problem_.positive_bound : problem_.negative_bound));
        return smo_variable(board_.values[i], sign, bound, bound);
    }

    /// A `Number` may lack the last bits of a bound, or of a value that has not moved.
    [[nodiscard]] __device__ double exact_value(Index i) const {
        const SmoVariable before = problem_.variable(i, problem_.values[i], board_.signs[i]);
        const Bounded<Number> now = variable<true>(i);
        if (!now.can_rise()) return before.upper;
        if (!now.can_fall()) return before.lower;
        return now.value == Number(before.value) ? before.value : static_cast<double>(now.value);
    }

    /// Does nothing unless this thread holds the variable.
    __device__ void note_freedom(Index variable, const Bounded<Number>& state) {
        const bool is_held = (variable & ~((held - 1) * warp_size)) == number(0);
        const unsigned bit = is_held ? 1U << (variable / warp_size % held) : 0;
        can_rise_ = state.can_rise() ? can_rise_ | bit : can_rise_ & ~bit;
        can_fall_ = state.can_fall() ? can_fall_ | bit : can_fall_ & ~bit;
    }

    /// Put off until a barrier has passed, when no thread can still want the old values.
    __device__ void publish_last_step() const {
        if (threadIdx.x < 2 && moved_ != no_index) board_.values[moved_] = moved_value_;
    }

    __device__ void load_row(Index variable, float (&entries)[held]) const {
        const float* line = problem_.table.line(board_.rows[variable]);
#pragma unroll
        for (int k = 0; k < held; ++k) entries[k] = __ldg(line + rows_[k]);
    }

    const SmoProblem& problem_;
    const Bounds<Number>& bounds_;
    Board<Number> board_;
    Ballots& ballots_;
    Index rows_[held] = {};
    Number slopes_[held] = {};
    float diagonal_[held] = {};
    // One bit per variable held.
    unsigned positive_ = 0;
    unsigned can_rise_ = 0;
    unsigned can_fall_ = 0;
    Index moved_ = no_index;
    Number moved_value_{};
};

/// One block per problem. A nu problem pairs variables of one sign only, so it selects twice.
template <class Number, bool MayBeNu, bool Weighted>
__global__ void __launch_bounds__(most_threads)
    solve_problems(ProblemsView problems, const Index* chosen, QpProgress* progress) {
    extern __shared__ double board[];
    __shared__ Ballots ballots;
    __shared__ SmoProblem problem;
    __shared__ Bounds<Number> bounds;
    if (threadIdx.x == 0) {
        problem = problems[chosen[blockIdx.x]];
        bounds = {.positive = Bounds<Number>::of(problem.positive_bound),
                  .negative = Bounds<Number>::of(problem.negative_bound)};
    }
    __syncthreads();
    BlockSolver<Number> solver(problem, bounds, &board[0], ballots);

    Number top_slope{};
    Number top_negative_slope{};
    float first_gap = 0;
    float goal = INFINITY;
    // The first gap and the last are taken from a second look, which is exact.
    bool second_look = false;
    for (std::uint32_t iterations = 0;;) {
        const bool nu = MayBeNu && problem.nu;
        Pair pair = solver.select(nu ? solver.positive() : ~0U, top_slope);
        if (nu) {
            const Pair other = solver.select(~solver.positive(), top_negative_slope);
            const float gap = fmaxf(pair.gap, other.gap);
            if (other.gain > pair.gain) pair = other;
            pair.gap = gap;
        }
        if (iterations == 0 && second_look) {
            first_gap = pair.gap;
            goal = fmaxf(problem.tolerance, problem.gain * first_gap);
        }
        const bool done =
            pair.gain == 0 || !(pair.gap >= goal) || iterations >= problem.max_iterations;
        if (!done) {
            solver.template step<Weighted>(pair);
            ++iterations;
        } else if (second_look) {
            const bool sound = solver.store();
            if (threadIdx.x != 0) return;
            progress[chosen[blockIdx.x]] = {.iterations = iterations,
                                            .first_gap = first_gap,
                                            .last_gap = sound ? pair.gap : INFINITY};
            return;
        }
        second_look = done;
    }
}

template <bool MayBeNu, bool Weighted>
auto solver_for(Runtime& gpu) {
    return by_precision(gpu, solve_problems<double, MayBeNu, Weighted>,
                        solve_problems<FloatPair, MayBeNu, Weighted>);
}

/// One block per problem.
__global__ void switch_convention(ProblemsView problems, bool starting) {
    const SmoProblem problem = problems[blockIdx.x];
    for (Index i = threadIdx.x; i < problem.size; i += block_threads) {
        const double slope = starting && !problem.has_gradient ? -1 : problem.slopes[i];
        problem.values[i] = problem.values[i] == 0 ? 0 : problem.values[i] * problem.signs[i];
        problem.slopes[i] = slope * -problem.signs[i];
    }
}

}  // namespace

std::size_t Problems::largest_size(const Runtime& gpu) {
    constexpr std::size_t warp_variables = std::size_t{held} * warp_size;
    const std::size_t room = static_cast<const Gpu&>(gpu).shared_memory() - sizeof(Ballots) -
                             sizeof(SmoProblem) - sizeof(Bounds<double>);
    return std::min(std::size_t{held} * most_threads,
                    room / Board<double>::variable_bytes / warp_variables * warp_variables);
}

void Problems::solve(const Array<Index>& chosen, std::size_t count, std::size_t largest,
                     const Array<QpProgress>& progress) const {
    const std::size_t threads = round_up(divide_up(largest, held), warp_size);
    // Merely asking for weights would slow a step by a fifteenth.
    auto* kernel = any_nu ? solver_for<true, false>(gpu) : solver_for<false, false>(gpu);
    if (weights.size() > 0) kernel = solver_for<true, true>(gpu);
    launch(gpu, kernel,
           {.blocks = dim3(count),
            .threads = dim3(threads),
            .shared_bytes = threads * held * Board<double>::variable_bytes},
           ProblemsView(*this), chosen, progress);
}

void Problems::multiply_by_signs(bool starting) const {
    launch(gpu, switch_convention, {.blocks = dim3(list.size())}, ProblemsView(*this), starting);
}

}  // namespace lexatlas::gpu
