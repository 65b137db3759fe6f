#include "features/columns/field_fitting.hpp"

#include <fmt/format.h>

#include <numeric>

#include "core/host.hpp"
#include "core/parallel.hpp"
#include "core/random.hpp"
#include "core/statistics.hpp"
#include "corpora/tables/local_numbers.hpp"

namespace lexatlas {
namespace {

constexpr std::size_t most_categories = 1000;
/// A field with no more values than this may be a set of categories, whatever they look like.
constexpr std::size_t few_values = 20;

/// What the cells of one field are like.
struct Census {
    std::size_t rows = 0;
    std::vector<double> numbers{};
    std::size_t others = 0;  ///< Neither numbers nor missing,
    std::size_t words = 0;   ///< and the words in them.
    bool padded = false;     ///< As "007" is, which is a code.
    StringSet values{};
    std::vector<std::size_t> counts{};

    void add(std::string_view cell) {
        ++rows;
        if (const std::optional<double> number = parse_local_number(cell)) {
            numbers.push_back(*number);
            padded = padded || (cell.size() > 1 && cell.starts_with('0') && parse_count(cell));
        } else if (!is_missing_number(cell)) {
            ++others;
            words += 1 + std::ranges::count(cell, ' ');
        }
    }
    void count(std::string_view cell) {
        const Index value = values.insert(category_of(cell));
        counts.resize(values.size());
        ++counts[value];
    }

    [[nodiscard]] bool plainly_numbers() const { return others == 0 && !padded; }
    [[nodiscard]] bool mostly_distinct() const { return 2 * values.size() > rows; }
    /// A stray word does not make a category of measurements, but "3+" among 0, 1 and 2 does.
    [[nodiscard]] bool numeric() const {
        if (plainly_numbers()) return true;
        return !padded && numbers.size() > others &&
               (values.size() > few_values || mostly_distinct());
    }
    [[nodiscard]] bool is_prose() const {
        return !numeric() && (words >= 4 * std::max<std::size_t>(others, 1) ||
                              (mostly_distinct() && words >= 2 * std::max<std::size_t>(others, 1)));
    }
    /// A name for each row, or the rows' numbers, which would give away a table sorted by label.
    [[nodiscard]] bool is_key() const {
        if (!numeric()) return values.size() > few_values && mostly_distinct();
        const auto jumps = [](double a, double b) { return b != a + 1; };
        return numbers.size() == rows && rows > 3 &&
               std::ranges::adjacent_find(numbers, jumps) == numbers.end();
    }
};

Census census_of(const StringList& cells, std::size_t field, std::size_t fields, FieldKind kind) {
    Census census;
    for (std::size_t i = field; i < cells.size(); i += fields) census.add(trim(cells[i]));
    if (census.plainly_numbers() && kind != FieldKind::category) return census;
    for (std::size_t i = field; i < cells.size(); i += fields) census.count(cells[i]);
    return census;
}

FeatureField numeric_field(const std::string& name, const Census& census, ScaleKind scale) {
    const std::vector<double>& numbers = census.numbers;
    FeatureField field{
        .name = name, .numeric = true, .marks_missing = numbers.size() < census.rows};
    if (numbers.empty()) return field;
    const auto [least, most] = std::ranges::minmax(numbers);
    field.mean = ratio(std::accumulate(numbers.begin(), numbers.end(), 0.0), numbers.size());
    double squares = 0;
    for (const double number : numbers) squares += (number - field.mean) * (number - field.mean);
    if (!std::isfinite(squares))
        throw Error(fmt::format(
            R"(the numbers in "{}" are too large; divide them, or leave it out)", printable(name)));
    const bool range = scale == ScaleKind::range;
    const double spread = range ? (most - least) / 2 : std::sqrt(ratio(squares, numbers.size()));
    field.centre = range ? std::midpoint(least, most) : field.mean;
    field.factor = least < most && std::isnormal(spread) ? 1 / spread : 0;
    return field;
}

/// The commonest first.
FeatureField categorical_field(const std::string& name, const Census& census, Journal& journal) {
    std::vector<Index> order = sequence(census.values.size());
    std::ranges::stable_sort(order, std::greater{}, [&](Index v) { return census.counts[v]; });
    if (order.size() > few_values && census.mostly_distinct()) {
        journal.warn(fmt::format(
            R"(most values of "{}", such as "{}", stand only once, so they tell little; if it is )"
            "text, give it to --text-field",
            printable(name), printable(census.values[order.back()])));
    } else if (order.size() > most_categories) {
        journal.note(fmt::format(R"("{}" has {}, of which the commonest {} are told apart)",
                                 printable(name), counted(order.size(), "value"), most_categories));
    }
    order.resize(std::min(order.size(), most_categories));
    FeatureField field{.name = name};
    for (const Index value : order) field.categories.insert(census.values[value]);
    return field;
}

/// Of a table that was taken for one of numbers only because it names no text.
std::vector<Index> telling_fields(const Reader& reader, std::span<const Census> censuses,
                                  Journal& journal) {
    const std::vector<std::string>& names = reader.feature_fields();
    std::vector<Index> chosen;
    std::vector<std::string> keys;
    bool numbers = false;
    for (Index f = 0; f < names.size(); ++f) {
        if (censuses[f].is_key()) {
            keys.push_back(names[f]);
            continue;
        }
        chosen.push_back(f);
        numbers = numbers || (censuses[f].numeric() && !censuses[f].numbers.empty());
    }
    if (!numbers || std::ranges::any_of(censuses, &Census::is_prose)) {
        throw Error(fmt::format(
            "{}: no text field among {}; choose with --text-field or --feature-fields (and "
            "--no-header, if those are data)",
            reader.name(), quoted_list(names)));
    }
    if (!keys.empty()) {
        journal.note(
            fmt::format("left out what only names or counts the rows: {}; "
                        "--feature-fields chooses otherwise",
                        quoted_list(keys)));
    }
    return chosen;
}

double total_variance(const DenseMatrix& rows) {
    std::vector<double> sums(rows.width);
    double squares = 0;
    for (std::size_t i = 0; i < rows.values.size(); ++i) {
        sums[i % rows.width] += rows.values[i];
        squares += std::pow(rows.values[i], 2);
    }
    for (const double sum : sums) squares -= ratio(sum * sum, rows.rows());
    return ratio(squares, rows.rows());
}

FittedFields with_rows(FeatureFields fields, const Records& records, const FieldPlan& plan,
                       Journal& journal) {
    if (const std::size_t bytes = 4 * records.size() * fields.width();
        bytes > available_memory() / 2) {
        throw Error(
            fmt::format("the fields would take {}; leave out those with many categories: {}",
                        format_bytes(bytes), fields.describe()));
    }
    const StringList& cells = records.cells;
    if (const auto misfit = fields.first_misfit(cells, records.ids)) journal.warn(*misfit);
    DenseMatrix rows = fields.apply(cells);
    if (const double variance = plan.variance ? total_variance(rows) : 0; variance > 1e-6) {
        fields = FeatureFields(fields.fields(), std::sqrt(plan.variance.value_or(0) / variance));
        rows = fields.apply(cells);
    }
    return {.fields = std::move(fields), .rows = std::move(rows)};
}

}  // namespace

FieldPlan FieldPlan::for_input(Input& input) {
    input.text_use = TextUse::optional;
    FieldPlan plan;
    for (std::string& name : input.feature_fields) {
        FieldKind& kind = plan.kinds.emplace_back(FieldKind::automatic);
        if (name.ends_with(":number")) kind = FieldKind::number;
        if (name.ends_with(":category")) kind = FieldKind::category;
        if (kind != FieldKind::automatic) name.resize(name.rfind(':'));
    }
    return plan;
}

std::optional<FittedFields> fit_fields(const Reader& reader, Records& records,
                                       const FieldPlan& plan, Journal& journal) {
    const std::vector<std::string>& names = reader.feature_fields();
    if (names.empty()) return std::nullopt;
    std::vector<FieldKind> kinds = plan.kinds;
    kinds.resize(names.size());
    std::vector<Census> censuses(names.size());
    parallel_for(names.size(), [&](std::size_t f) {
        censuses[f] = census_of(records.cells, f, names.size(), kinds[f]);
    });
    const std::vector<Index> chosen =
        plan.kinds.empty() ? telling_fields(reader, censuses, journal) : sequence(names.size());
    std::vector<FeatureField> fields;
    for (const Index f : chosen) {
        const bool numeric = kinds[f] == FieldKind::automatic ? censuses[f].numeric()
                                                              : kinds[f] == FieldKind::number;
        fields.push_back(numeric ? numeric_field(names[f], censuses[f], plan.scale)
                                 : categorical_field(names[f], censuses[f], journal));
    }
    if (chosen.size() < names.size()) {
        const StringList all = std::exchange(records.cells, {});
        for (std::size_t d = 0; d < records.size(); ++d) {
            for (const Index f : chosen) records.cells.push_back(all[d * names.size() + f]);
        }
    }
    return with_rows(FeatureFields(std::move(fields)), records, plan, journal);
}

}  // namespace lexatlas
