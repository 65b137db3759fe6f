#include "pipeline/explanation.hpp"

#include <algorithm>
#include <map>

namespace lexatlas {
namespace {

constexpr std::size_t listed_words = 5;

std::vector<Evidence> strongest(std::vector<Evidence> all, std::size_t count) {
    std::erase_if(all, [](const Evidence& evidence) { return evidence.weight <= 0; });
    std::ranges::stable_sort(all, std::greater{}, &Evidence::weight);
    all.resize(std::min(all.size(), count));
    return all;
}

}  // namespace

Explainer::Explainer(const LinearModel& model, const Featurizer& featurizer, std::size_t classes)
    : model_(model),
      vectorizer_(featurizer.words()),
      scaling_(featurizer.scaling()),
      fields_(featurizer.fields()),
      first_field_((vectorizer_ ? vectorizer_->terms().size() : 0) +
                   (featurizer.meaning() ? featurizer.meaning()->width() : 0)),
      classes_(classes),
      tokenizer_(vectorizer_ ? vectorizer_->term_options() : TermOptions{}) {}

std::string Explainer::name_of(Index column) const {
    if (fields_ && column >= first_field_) return fields_->column_names().at(column - first_field_);
    if (vectorizer_) return std::string(vectorizer_->terms()[column]);
    return std::to_string(scaling_.feature_of(column));
}

std::vector<Evidence> Explainer::explain(std::string_view text, const SparseRow& vector,
                                         Index class_number) {
    const auto part_of = [&](std::size_t i) {
        return sign_of(class_number) * vector.values[i] *
               model_.evidence(vector.columns[i], output_of(class_number));
    };
    std::vector<Evidence> all;
    if (!vectorizer_) {
        for (std::size_t i = 0; i < vector.size(); ++i)
            all.push_back({.term = name_of(vector.columns[i]), .weight = part_of(i)});
        return strongest(std::move(all), listed_words);
    }
    Tokenizer::Origins origins;
    const StringList& terms = tokenizer_.terms(text, &origins);
    std::map<std::string_view, Tokenizer::Origins> uses;
    for (std::size_t i = 0; i < terms.size(); ++i) uses[terms[i]].push_back(origins[i]);
    std::map<Index, double> by_place;
    for (std::size_t i = 0; i < vector.size(); ++i) {
        const Tokenizer::Origins& own = uses[vectorizer_->terms()[vector.columns[i]]];
        const double part = part_of(i) / static_cast<double>(own.size());
        for (const auto& [first, last] : own) {
            for (Index place = first; place <= last; ++place)
                by_place[place] += part / (last - first + 1);
        }
    }
    const StringList& words = tokenizer_.words(text);
    std::map<std::string_view, double> by_word;
    for (const auto& [place, weight] : by_place) by_word[words[place]] += weight;
    for (const auto& [word, weight] : by_word)
        all.push_back({.term = std::string(word), .weight = weight});
    return strongest(std::move(all), listed_words);
}

std::vector<Evidence> Explainer::with_fields(std::vector<Evidence> words,
                                             std::span<const float> dense,
                                             Index class_number) const {
    for (Index column = first_field_; const float value : dense.last(fields_.value().width())) {
        const double evidence = model_.evidence(column, output_of(class_number));
        words.push_back(
            {.term = name_of(column++), .weight = sign_of(class_number) * value * evidence});
    }
    return strongest(std::move(words), listed_words);
}

std::vector<std::vector<Evidence>> Explainer::strongest_terms(std::size_t count) const {
    const SparseMatrix evidence = model_.all_evidence();
    std::vector<std::vector<Evidence>> terms(std::max<std::size_t>(classes_, 1));
    parallel_for(terms.size(), [&](Index c) {
        const SparseRow row = evidence.row(output_of(c));
        for (std::size_t i = 0; i < row.size(); ++i) {
            const bool of_field = fields_ && row.columns[i] >= first_field_;
            if (vectorizer_ && row.columns[i] >= vectorizer_->terms().size() && !of_field) continue;
            std::string name = name_of(row.columns[i]);
            if (!name.starts_with(character_mark))
                terms[c].push_back({.term = std::move(name), .weight = sign_of(c) * row.values[i]});
        }
        terms[c] = strongest(std::move(terms[c]), count);
    });
    return terms;
}

}  // namespace lexatlas
