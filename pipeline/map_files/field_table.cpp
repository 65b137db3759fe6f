#include <fmt/format.h>

#include <numeric>

#include "core/random.hpp"
#include "core/statistics.hpp"
#include "pipeline/map_files/tables.hpp"

namespace lexatlas {
namespace {

constexpr std::size_t least_count = 5;

/// The documents that have one value and are in one cluster.
struct Cell {
    double count = 0;
    double of_cluster = 0;
    double of_value = 0;
    double of_all = 0;

    [[nodiscard]] double expected() const { return of_cluster * of_value / of_all; }
    /// Pearson's, adjusted: a standard normal deviate if the field has nothing to do with clusters.
    [[nodiscard]] double residual() const {
        const double variance = expected() * (1 - of_cluster / of_all) * (1 - of_value / of_all);
        return ratio(count - expected(), std::sqrt(variance));
    }
    [[nodiscard]] bool stands_out() const {
        return count >= least_count && count >= 1.5 * expected() && residual() >= 3;
    }
};

/// One field of the documents that are in a cluster.
struct Field {
    StringSet values{};
    std::vector<Index> totals{};        ///< Per value.
    std::vector<Index> of_documents{};  ///< Their values.
    /// The values that could say something, commonest first. Of many, a rare one cannot.
    std::vector<Index> telling{};

    /// So many values get a row in every cluster. The others get one only where they stand out.
    static constexpr std::size_t listed = 50;
};

Field field_of(const Atlas& atlas, const NamedClusters& named, std::size_t k) {
    Field field{.of_documents = std::vector<Index>(named.of_documents.size())};
    for (std::size_t d = 0; d < named.of_documents.size(); ++d) {
        if (named.of_documents[d] == no_index) continue;
        field.of_documents[d] =
            field.values.insert(trim(atlas.documents.kept[d * atlas.kept_fields.size() + k]));
        field.totals.resize(field.values.size());
        ++field.totals[field.of_documents[d]];
    }
    field.telling = sequence(field.values.size());
    if (field.values.size() > Field::listed)
        std::erase_if(field.telling, [&](Index v) { return field.totals[v] < least_count; });
    std::ranges::sort(field.telling, {}, [&](Index v) {
        return std::pair(no_index - field.totals[v], field.values[v]);
    });
    return field;
}

void append_cell(const NamedClusters::Cluster& cluster, std::string_view field,
                 std::string_view value, const Cell& cell, TableRows& rows) {
    rows.number(cluster.id)
        .text(cluster.name)
        .text(field)
        .text(value)
        .number(cell.count)
        .number(ratio(cell.count, cell.of_cluster))
        .number(ratio(cell.count, cell.of_value))
        .number(cell.expected())
        .number(cell.residual())
        .text(cell.stands_out() ? "yes" : "")
        .end();
}

void add_rows_of_field(const Atlas& atlas, const NamedClusters& named,
                       std::span<const std::vector<Index>> members, std::size_t k,
                       TableRows& rows) {
    const Field field = field_of(atlas, named, k);
    const double all = std::accumulate(field.totals.begin(), field.totals.end(), 0.0);
    std::vector<Index> counts(field.values.size());
    for (std::size_t c = 0; c < members.size(); ++c) {
        for (const Index d : members[c]) ++counts[field.of_documents[d]];
        const auto size = static_cast<double>(members[c].size());
        Cell rest{.count = size, .of_cluster = size, .of_value = all, .of_all = all};
        for (std::size_t rank = 0; const Index v : field.telling) {
            Cell cell = rest;
            cell.count = counts[v];
            cell.of_value = field.totals[v];
            if (rank++ >= Field::listed && !cell.stands_out()) continue;
            append_cell(named.clusters[c], atlas.kept_fields[k], field.values[v], cell, rows);
            rest.count -= cell.count;
            rest.of_value -= cell.of_value;
        }
        if (rest.of_value > 0)
            append_cell(named.clusters[c], atlas.kept_fields[k], "(other values)", rest, rows);
        for (const Index d : members[c]) counts[field.of_documents[d]] = 0;
    }
}

}  // namespace

TableWriter write_fields(const Atlas& atlas, const NamedClusters& named, std::size_t fields,
                         OutputFile& file) {
    using enum CellType;
    const auto members = members_of(named.of_documents, named.clusters.size());
    TableWriter table(file, {{"cluster", integer},
                             {"label"},
                             {"field"},
                             {"value"},
                             {"count", integer},
                             {"share_of_cluster", real},
                             {"share_of_value", real},
                             {"expected", real},
                             {"residual", real},
                             {"stands_out"}});
    table.write(fields, [&](std::size_t k, TableRows& rows) {
        add_rows_of_field(atlas, named, members, k, rows);
    });
    return table;
}

}  // namespace lexatlas
