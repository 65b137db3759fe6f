#include "features/tfidf/vectorizer.hpp"

#include <tbb/parallel_sort.h>

#include <atomic>
#include <mutex>
#include <ranges>

#include "compute/cpu/features.hpp"
#include "core/collectives.hpp"
#include "core/names.hpp"
#include "tokenize/clean/boilerplate.hpp"
#include "tokenize/tokenizer.hpp"

namespace lexatlas {

struct Vectorizer::LazyIndex {
    std::atomic<std::size_t> bytes_counted = 0;
    std::once_flag once;
    StringSet terms;
};

Vectorizer::Vectorizer(const FeatureOptions& options, StringList terms, std::vector<float> idf)
    : term_options_(options.terms),
      sublinear_(options.sublinear),
      norm_(options.norm),
      terms_(std::make_shared<StringList>(std::move(terms))),
      index_(std::make_shared<LazyIndex>()),
      idf_(std::move(idf)) {}

Vectorizer Vectorizer::load(const ModelReader& model) {
    const Json& settings = model.settings()["features"];
    Vectorizer vectorizer({.terms = {.min_ngram = settings["min_ngram"].count(),
                                     .max_ngram = settings["max_ngram"].count(),
                                     .min_characters = settings["min_characters"].count(),
                                     .max_characters = settings["max_characters"].count(),
                                     .stemmer = settings["stemmer"].text(),
                                     .strip_numbers = settings["strip_numbers"].flag(),
                                     .strip_quotes = settings["strip_quotes"].flag()},
                           .sublinear = settings["sublinear"].flag(),
                           .norm = parse_name<Norm>(settings["norm"].text(), "norm")},
                          model.strings("vocabulary"), model.array<float>("idf"));
    model.require(vectorizer.terms_->size() == vectorizer.idf_.size(), "vocabulary");
    if (settings["boilerplate"].flag())
        vectorizer.term_options_.boilerplate =
            std::make_shared<Boilerplate>(model.array<std::uint64_t>("boilerplate"));
    TermOptions& terms = vectorizer.term_options_;
    const auto is_set = [&](std::string_view name) {
        return settings.find(name) != nullptr && settings[name].flag();
    };
    const Json* edition = settings.find("word_rules");
    terms.rules = {.edition = edition ? edition->count() : 1, .turkish = is_set("turkish")};
    model.require(terms.rules.edition <= WordRules::latest, "word_rules");
    if (is_set("stems")) terms.stems = std::make_shared<StringList>(model.strings("stems"));
    return vectorizer;
}

Json Vectorizer::settings() const {
    return Json::Object{{"terms", terms_->size()},
                        {"min_ngram", term_options_.min_ngram},
                        {"max_ngram", term_options_.max_ngram},
                        {"min_characters", term_options_.min_characters},
                        {"max_characters", term_options_.max_characters},
                        {"stemmer", term_options_.stemmer},
                        {"strip_numbers", term_options_.strip_numbers},
                        {"strip_quotes", term_options_.strip_quotes},
                        {"boilerplate", term_options_.boilerplate != nullptr},
                        {"word_rules", term_options_.rules.edition},
                        {"turkish", term_options_.rules.turkish},
                        {"stems", term_options_.stems != nullptr},
                        {"sublinear", sublinear_},
                        {"norm", name_of(norm_)}};
}

void Vectorizer::save(ModelWriter& model) const {
    model.set("features", settings());
    model.add("vocabulary", *terms_);
    model.add("idf", idf_);
    if (term_options_.boilerplate) model.add("boilerplate", term_options_.boilerplate->shingles());
    if (term_options_.stems) model.add("stems", *term_options_.stems);
    // The first release would read other words from a text.
    if (term_options_.rules.edition > 1) model.needs_version(2);
}

void Vectorizer::keep_stems(std::span<const std::string_view> pairs, Team& team) {
    if (term_options_.stemmer.empty() || (pairs.empty() && team.alone())) return;
    StringSet used;
    for (std::size_t t = 0; t < terms_->size(); ++t) {
        for (const std::string_view stem : split((*terms_)[t], ' ')) used.insert(stem);
    }
    StringList own;
    for (const std::string_view pair : pairs) {
        if (used.find(pair.substr(pair.find(' ') + 1)) != no_index) own.push_back(pair);
    }
    const std::vector<StringList> ranks = gather_all(team, own);
    std::vector<std::string_view> all;
    for (const StringList& list : ranks) {
        for (std::size_t i = 0; i < list.size(); ++i) all.push_back(list[i]);
    }
    tbb::parallel_sort(all);
    all.erase(std::ranges::unique(all).begin(), all.end());
    StringList kept;
    for (const std::string_view pair : all) kept.push_back(pair);
    term_options_.stems = std::make_shared<StringList>(std::move(kept));
}

void Vectorizer::reweigh(std::span<const float> factors) {
    std::ranges::transform(idf_, factors, idf_.begin(), std::multiplies{});
}

Index Vectorizer::find(std::string_view term) const {
    const auto numbers = std::views::iota(Index{0}, static_cast<Index>(terms_->size()));
    const auto found =
        std::ranges::lower_bound(numbers, term, {}, [&](Index t) { return (*terms_)[t]; });
    return found != numbers.end() && (*terms_)[*found] == term ? *found : no_index;
}

const StringSet& Vectorizer::index() const {
    std::call_once(index_->once, [&] { index_->terms = StringSet(*terms_); });
    return index_->terms;
}

SparseMatrix Vectorizer::count(const StringList& texts) const {
    const bool indexed = (index_->bytes_counted += texts.bytes.size()) > terms_->size() / 16;
    const StringSet* const known = indexed ? &index() : nullptr;
    Tokenizer tokenizer(term_options_);
    TermBatch batch;
    for (std::size_t d = 0; d < texts.size(); ++d) {
        const StringList& terms = tokenizer.terms(texts[d]);
        for (std::size_t i = 0; i < terms.size(); ++i) {
            if (const Index term = known ? known->find(terms[i]) : find(terms[i]); term != no_index)
                batch.terms.push_back(term);
        }
        batch.ends.push_back(batch.terms.size());
    }
    return cpu::count_terms(batch, terms_->size());
}

SparseMatrix Vectorizer::transform(const StringList& texts) const {
    return cpu::weigh(count(texts), weighting());
}

}  // namespace lexatlas
