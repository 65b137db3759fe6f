#pragma once

#include "core/model_file.hpp"

namespace lexatlas {

/// One field of a table, and how its cells become columns.
struct FeatureField {
    std::string name{};
    bool numeric = false;

    /// A number x gives (x - centre) * factor, and a missing one is taken for the mean.
    double mean = 0;
    double centre = 0;
    double factor = 0;
    /// Whether a second column is 1 where it is missing.
    bool marks_missing = false;

    /// Each has a column of 0 or 1. A category that is not among them leaves all at 0.
    StringSet categories{};

    [[nodiscard]] std::size_t width() const {
        return numeric ? 1 + static_cast<std::size_t>(marks_missing) : categories.size();
    }
};

/// Whether a cell of a numeric field says that there is no number, as "" and "n/a" do.
bool is_missing_number(std::string_view cell);
/// One spelling for each: "true" for " TRUE", and "1" for "1.0".
std::string category_of(std::string_view cell);

/// Turns a table's numbers and categories into dense columns.
class FeatureFields {
public:
    /// Every column is multiplied by `weight`.
    explicit FeatureFields(std::vector<FeatureField> fields, double weight = 1);

    /// Nothing for a model that has none.
    static std::optional<FeatureFields> load(const ModelReader& file);
    void save(ModelWriter& file) const;
    [[nodiscard]] Json settings() const;
    /// Such as `"age" (number), "plan" (3 categories)`.
    [[nodiscard]] std::string describe() const;

    [[nodiscard]] const std::vector<FeatureField>& fields() const { return fields_; }
    [[nodiscard]] std::vector<std::string> names() const;
    [[nodiscard]] std::size_t width() const { return column_names_.size(); }
    /// Such as "age", "age missing" and "plan=basic".
    [[nodiscard]] const std::vector<std::string>& column_names() const { return column_names_; }

    /// `cells` are documents x fields. What should be a number and is none counts as missing.
    [[nodiscard]] DenseMatrix apply(const StringList& cells) const;
    /// Says which is the first of those, if there is any.
    [[nodiscard]] std::optional<std::string> first_misfit(const StringList& cells,
                                                          const StringList& ids) const;
    /// Numbers get their own units back, and the other columns become shares.
    [[nodiscard]] DenseMatrix undo(const Matrix& rows) const;

private:
    std::vector<FeatureField> fields_;
    double weight_;
    std::vector<std::string> column_names_;
};

}  // namespace lexatlas
