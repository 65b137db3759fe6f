#include "features/columns/feature_fields.hpp"

#include <fmt/format.h>

#include "core/parallel.hpp"
#include "corpora/documents.hpp"
#include "corpora/tables/local_numbers.hpp"

namespace lexatlas {
namespace {

/// In spreads from the centre. It keeps a wild value from overflowing single precision.
constexpr double farthest = 1e4;

Json field_json(const FeatureField& field) {
    if (!field.numeric)
        return Json::Object{{"name", field.name},
                            {"categories", field.categories.strings().items()}};
    return Json::Object{{"name", field.name},
                        {"mean", field.mean},
                        {"centre", field.centre},
                        {"factor", field.factor},
                        {"marks_missing", field.marks_missing}};
}

FeatureField field_from(const Json& json) {
    FeatureField field{.name = json["name"].text(), .numeric = json.find("categories") == nullptr};
    if (field.numeric) {
        field.mean = json["mean"].number();
        field.centre = json["centre"].number();
        field.factor = json["factor"].number();
        field.marks_missing = json["marks_missing"].flag();
        return field;
    }
    for (const Json& category : json["categories"].items())
        field.categories.insert(category.text());
    return field;
}

void fill_columns(const FeatureField& field, std::string_view cell, std::span<float> columns) {
    if (!field.numeric) {
        if (const Index c = field.categories.find(category_of(cell)); c != no_index) columns[c] = 1;
        return;
    }
    const std::optional<double> number = parse_local_number(cell);
    if (field.factor > 0) {
        columns[0] = static_cast<float>(std::clamp(
            (number.value_or(field.mean) - field.centre) * field.factor, -farthest, farthest));
    }
    if (!number && field.marks_missing) columns[1] = 1;
}

}  // namespace

bool is_missing_number(std::string_view cell) {
    constexpr auto spellings = std::to_array<std::string_view>(
        {"", "-", "–", ".", "?", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "\\n"});
    return std::ranges::count(spellings, ascii_lower(trim(cell))) > 0;
}

std::string category_of(std::string_view cell) {
    return ascii_lower(canonical_label(cell));
}

FeatureFields::FeatureFields(std::vector<FeatureField> fields, double weight)
    : fields_(std::move(fields)), weight_(weight) {
    for (const FeatureField& field : fields_) {
        if (field.numeric) column_names_.push_back(field.name);
        if (field.marks_missing) column_names_.push_back(field.name + " missing");
        for (const std::string& category : field.categories.strings().items())
            column_names_.push_back(field.name + (category.empty() ? " missing" : '=' + category));
    }
}

std::optional<FeatureFields> FeatureFields::load(const ModelReader& file) {
    const Json* settings = file.settings().find("feature_fields");
    if (!settings) return std::nullopt;
    std::vector<FeatureField> fields;
    for (const Json& field : (*settings)["fields"].items()) fields.push_back(field_from(field));
    FeatureFields loaded(std::move(fields), (*settings)["weight"].number());
    file.require(loaded.width() > 0 && loaded.weight_ > 0, "feature fields");
    return loaded;
}

void FeatureFields::save(ModelWriter& file) const {
    file.needs_version(2);
    file.set("feature_fields", settings());
}

Json FeatureFields::settings() const {
    Json::Array fields;
    for (const FeatureField& field : fields_) fields.push_back(field_json(field));
    return Json::Object{{"weight", weight_}, {"fields", std::move(fields)}};
}

std::string FeatureFields::describe() const {
    constexpr std::size_t most = 12;
    std::string text;
    for (const FeatureField& field : std::span(fields_).first(std::min(most, fields_.size()))) {
        text += fmt::format(
            R"({}"{}" ({}))", text.empty() ? "" : ", ", printable(field.name, 40),
            field.numeric ? "number" : counted(field.categories.size(), "category", "categories"));
    }
    return fields_.size() > most ? fmt::format("{} and {} more", text, fields_.size() - most)
                                 : text;
}

std::vector<std::string> FeatureFields::names() const {
    std::vector<std::string> names(fields_.size());
    std::ranges::transform(fields_, names.begin(), &FeatureField::name);
    return names;
}

DenseMatrix FeatureFields::apply(const StringList& cells) const {
    const std::size_t count = cells.size() / fields_.size();
    DenseMatrix rows{.width = width(), .values = Buffer<float>(count * width(), 0)};
    parallel_for(count, [&](std::size_t d) {
        std::span<float> rest = rows.row(d);
        for (std::size_t at = d * fields_.size(); const FeatureField& field : fields_) {
            fill_columns(field, cells[at++], rest);
            rest = rest.subspan(field.width());
        }
        for (float& value : rows.row(d)) value *= static_cast<float>(weight_);
    });
    return rows;
}

std::optional<std::string> FeatureFields::first_misfit(const StringList& cells,
                                                       const StringList& ids) const {
    for (std::size_t i = 0; i < cells.size(); ++i) {
        const FeatureField& field = fields_[i % fields_.size()];
        if (!field.numeric || parse_local_number(cells[i]) || is_missing_number(cells[i])) continue;
        return fmt::format(
            R"(what is not a number counts as missing, such as "{}" in "{}" of document "{}")",
            printable(cells[i]), printable(field.name), printable(ids[i / fields_.size()]));
    }
    return std::nullopt;
}

DenseMatrix FeatureFields::undo(const Matrix& rows) const {
    DenseMatrix given = dense_copy(rows, width());
    for (float& value : given.values) value /= static_cast<float>(weight_);
    for (std::size_t column = 0; const FeatureField& field : fields_) {
        for (std::size_t r = 0; r < given.rows() && field.numeric; ++r) {
            float& value = given.row(r)[column];
            value =
                static_cast<float>(field.centre + (field.factor > 0 ? value / field.factor : 0));
        }
        column += field.width();
    }
    return given;
}

}  // namespace lexatlas
