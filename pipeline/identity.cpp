#include "pipeline/identity.hpp"

#include <fmt/format.h>

#include "core/collectives.hpp"
#include "features/copies.hpp"

namespace lexatlas {
namespace {

bool matters(const Context& context) {
    return !context.checkpoint.folder().empty() || !context.team.alone();
}

/// A sum over the rows, so that it does not depend on which rank has which. Zeros count only where
/// a scaling or centring has `filled` the rows in, so that it does not depend on their form either.
std::uint64_t hash_of_rows(const Matrix& rows, std::span<const Index> numbers, bool filled) {
    std::vector<std::uint64_t> hashes(rows.rows());
    parallel_for(hashes.size(), [&](std::size_t r) {
        SparseRow row = rows.row(r);
        SparseMatrix entries;
        if (rows.dense() && !filled) {
            for (Index c = 0; c < row.size(); ++c) {
                if (row.values[c] != 0) entries.push(c, row.values[c]);
            }
            row = {.columns = entries.columns, .values = entries.values};
        }
        const std::array<std::uint64_t, 3> parts{numbers[r], hash_of_items(row.columns),
                                                 hash_of_items(row.values)};
        hashes[r] = hash_of_items<std::uint64_t>(parts);
    });
    return std::accumulate(hashes.begin(), hashes.end(), std::uint64_t{0});
}

void begin(const JobIdentity& job, Context& context) {
    const auto all = gather_all(context.team, std::pair(job.data, job.options));
    for (std::size_t rank = 1; rank < all.size(); ++rank) {
        if (all[rank] != all.front())
            throw Error(fmt::format(
                "ranks 0 and {} have other data or options; give all the same files and command",
                rank));
    }
    context.checkpoint.claim(job);
}

/// The first release chose another solver where SMO was to be tested in a certain way, and its
/// checkpoints know the job by that one.
Solver solver_on_record(const FitRequest& request) {
    const TrainOptions& options = request.options;
    if (options.solver || !options.want_test()) return request.solver;
    return options.want_kernel() ? Solver::lssvm : Solver::linear;
}

}  // namespace

void prepare_input(Input& input, const Context& context) {
    if (!context.checkpoint.folder().empty()) input.excluded.push_back(context.checkpoint.folder());
    for (const Path& path : input.paths) {
        if (!context.team.alone() && (path == "-" || is_other(path)))
            throw UsageError(fmt::format("{}: several ranks cannot read a pipe; save it to a file",
                                         path.string()));
    }
}

void begin_training(const FitRequest& request, const StringList& fields, Context& context) {
    if (!matters(context)) return;
    const Examples& examples = request.examples;
    const TrainOptions& options = request.options;
    const SvmParameters& svm = options.svm;
    const SearchOptions search = options.search.value_or(SearchOptions());
    std::string data =
        pack(hash_of_rows(examples.features.joined()->host(), sequence(examples.size()),
                          options.scale != ScaleKind::none),
             examples.classes, examples.values, fields);
    if (!examples.counts.empty()) data += pack(examples.counts);
    if (const Pool* pool = request.pool) {
        const Rows documents = pool->documents.joined();
        data += pack(hash_of_rows(documents->host(), sequence(documents->shape().rows), false));
    }
    begin({.data = hash_of(data),
           .options = hash_of(
               pack(context.seed, solver_on_record(request), request.class_weights,
                    request.tuned_for_text, options.solver, svm.type, svm.kernel.degree,
                    svm.kernel.coef0, svm.nu, svm.epsilon, svm.tolerance, options.kernel,
                    options.cost, options.gamma, options.tolerance, options.loss, options.method,
                    options.probability, options.search.has_value(), search.costs, search.gammas,
                    search.folds, options.group_field, options.time_field, options.find_suspects))},
          context);
}

// Its steps were within one other at most. These two stay open to the end of the job.
void part_from_first_release(Context& context) {
    context.checkpoint.open_step();
    context.checkpoint.open_step();
}

void begin_mapping(const SharedRows& vectors, const Copies& copies, const MapOptions& options,
                   ScaleKind scale, Context& context, std::string_view encoder) {
    if (!matters(context)) return;
    const auto& [clusters, columns, rows, shape, distance, epochs, cohesion] = options;
    const std::uint64_t repeats = context.team.leads() ? hash_of_items<Index>(copies.kinds()) : 0;
    begin(
        {.data = sum_all(context.team, repeats + hash_of_rows(vectors.own->host(), vectors.numbers,
                                                              scale != ScaleKind::none ||
                                                                  distance == Distance::euclidean)),
         .options =
             hash_of(pack(context.seed, clusters, columns, rows, shape, distance, epochs, cohesion)
                         .append(encoder))},
        context);
}

}  // namespace lexatlas
