#include "features/tfidf/vocabulary.hpp"

#include <fmt/format.h>
#include <tbb/parallel_sort.h>

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "core/parallel.hpp"
#include "core/random.hpp"
#include "core/statistics.hpp"
#include "corpora/io/text.hpp"
#include "tokenize/tokenizer.hpp"
#include "tokenize/words/stop_words.hpp"

namespace lexatlas {
namespace {

/// A rare term says nothing about which documents belong together, but a small collection has few
/// others. A classifier can still use one that it has seen twice.
double default_min_df(Purpose purpose, std::size_t documents, std::span<const Index> frequencies) {
    if (purpose == Purpose::classify_best) {
        // The least that leaves a model quick to load.
        constexpr std::size_t most_terms = 750'000;
        if (frequencies.size() <= most_terms) return 1;
        return 1 + quantile(std::vector(frequencies.begin(), frequencies.end()),
                            1 - ratio(most_terms, frequencies.size()));
    }
    if (purpose == Purpose::export_vectors) return 1;
    if (purpose == Purpose::classify) return documents < 2000 ? 1 : 2;
    if (documents < 2000) return documents < 100 ? 1 : 2;
    return documents < 200'000 ? 3 : 5;
}

/// A map drops what most documents share, such as the headers of mail.
double default_max_df(Purpose purpose, std::size_t documents) {
    return static_cast<double>(documents) * (purpose == Purpose::map && documents >= 100 ? 0.6 : 1);
}

/// A word is told again by each pair and run that it is in, so those weigh less. Runs of one or two
/// characters are words in their own right.
double weight_of_kind(std::string_view term, const TermOptions& options) {
    if (term.starts_with(character_mark)) return options.max_characters > 2 ? 0.5 : 1;
    return term.find(' ') == std::string_view::npos ? 1 : 0.6;
}

/// An n-gram is a stop phrase if all of its words are stop words: "not working" and "top up" stay.
bool is_stopped(std::string_view term, const StringSet& stop_words) {
    if (term.find(' ') == std::string_view::npos) return stop_words.find(term) != no_index;
    return std::ranges::all_of(split(term, ' '),
                               [&](auto word) { return stop_words.find(word) != no_index; });
}

/// By their first eight bytes where those differ, which spares a look at the terms themselves.
void sort_by_bytes(std::span<const std::string_view> terms, std::vector<Index>& numbers) {
    Buffer<std::array<std::uint64_t, 2>> keyed(numbers.size());
    parallel_for(numbers.size(), [&](std::size_t i) {
        std::uint64_t key = 0;
        terms[numbers[i]].copy(reinterpret_cast<char*>(&key), sizeof key);
        keyed[i] = {__builtin_bswap64(key), numbers[i]};
    });
    tbb::parallel_sort(keyed, [&](const auto& a, const auto& b) {
        return a[0] != b[0] ? a[0] < b[0] : terms[a[1]] < terms[b[1]];
    });
    stop_if_asked();
    std::ranges::transform(keyed, numbers.begin(),
                           [](const auto& entry) { return static_cast<Index>(entry[1]); });
}

}  // namespace

bool uses_stop_lists(const FeatureOptions& options, Purpose purpose) {
    return options.stop_words.empty() ? purpose == Purpose::map
                                      : std::ranges::count(options.stop_words, "auto") > 0;
}

TermFilter::TermFilter(FeatureOptions options, Purpose purpose)
    : options_(std::move(options)), purpose_(purpose) {
    const WordRules rules = options_.terms.rules;
    for (const std::string& file : options_.stop_words) {
        if (file != "auto" && file != "none")
            stop_words_.append(folded_words(read_text(file), rules));
    }
    for (const std::string& word : options_.more_stop_words)
        stop_words_.append(folded_words(word, rules));
    for (const std::string& language : options_.languages) {
        if (uses_stop_lists(options_, purpose) && has_stop_list(language))
            stop_words_.append(stop_words_of(language));
    }
    const Tokenizer checks_the_stemmer(options_.terms);
}

StringSet TermFilter::stop_stems() const {
    Tokenizer tokenizer(options_.terms);
    StringSet stems;
    for (std::size_t i = 0; i < stop_words_.size(); ++i)
        stems.insert(tokenizer.stem(stop_words_[i]));
    return stems;
}

std::pair<double, double> TermFilter::bounds(std::span<const Index> frequencies,
                                             std::size_t documents) const {
    return {
        options_.min_df ? options_.min_df->among(documents)
                        : default_min_df(purpose_, documents, frequencies),
        options_.max_df ? options_.max_df->among(documents) : default_max_df(purpose_, documents)};
}

std::vector<bool> TermFilter::passes(const StringList& terms, std::span<const Index> frequencies,
                                     std::size_t documents) const {
    const StringSet stop_words = stop_stems();
    const auto [least, most] = bounds(frequencies, documents);
    std::vector<bool> verdicts(terms.size());
    for (std::size_t t = 0; t < terms.size(); ++t)
        verdicts[t] =
            frequencies[t] >= least && frequencies[t] <= most && !is_stopped(terms[t], stop_words);
    return verdicts;
}

Vocabulary TermFilter::select(const TermDictionary& dictionary, std::span<const Index> frequencies,
                              std::size_t documents, const std::string& source) const {
    const StringSet stop_words = stop_stems();
    const std::vector<std::string_view> terms = dictionary.terms();
    if (terms.empty()) {
        throw Error(fmt::format("{}: no document has a word in it; check --text-field", source));
    }
    std::vector<Index> kept = sequence(terms.size());
    const auto drop = [&](const std::string& filter, const auto& dropped) {
        // Beside meaning the words need not be of use, so a filter that leaves none is passed over.
        if (options_.meaning.wanted() && std::ranges::all_of(kept, dropped)) return;
        std::erase_if(kept, dropped);
        if (kept.empty()) throw Error(fmt::format("{}: no term is left after {}", source, filter));
    };
    const auto [least, most] = bounds(frequencies, documents);
    drop(fmt::format("dropping those in fewer than {:g} documents; lower --min-df", least),
         [&](Index term) { return frequencies[term] < least; });
    drop(fmt::format("dropping those in more than {:g} documents; raise --max-df to 1.0", most),
         [&](Index term) { return frequencies[term] > most; });
    if (stop_words.size() > 0) {
        drop("dropping stop words; try --stop-words none",
             [&](Index term) { return is_stopped(terms[term], stop_words); });
    }

    sort_by_bytes(terms, kept);

    Vocabulary vocabulary{.columns = std::vector<Index>(terms.size(), no_index)};
    const double smoothing = options_.smooth_idf ? 1 : 0;
    StringList& list = vocabulary.terms;
    vocabulary.idf.resize(kept.size());
    list.ends.resize(kept.size());
    parallel_for(kept.size(),
                 [&](Index column) { list.ends[column] = terms[kept[column]].size(); });
    std::partial_sum(list.ends.begin(), list.ends.end(), list.ends.begin());
    list.bytes.resize(list.ends.back());
    parallel_for(kept.size(), [&](Index column) {
        const std::string_view term = terms[kept[column]];
        vocabulary.columns[kept[column]] = column;
        term.copy(&list.bytes[list.ends[column] - term.size()], term.size());
        const double rarity =
            (static_cast<double>(documents) + smoothing) / (frequencies[kept[column]] + smoothing);
        const double weight =
            purpose_ == Purpose::classify_best ? weight_of_kind(term, options_.terms) : 1;
        vocabulary.idf[column] = static_cast<float>(weight * (1 + std::log(rarity)));
    });
    return vocabulary;
}

SparseMatrix keep_commonest(std::size_t count, const SparseMatrix& counts,
                            std::span<const double> totals, Vocabulary& vocabulary) {
    std::vector<Index> kept = sequence(counts.width);
    std::ranges::stable_sort(kept, std::greater{}, [&](Index term) { return totals[term]; });
    kept.resize(count);
    std::ranges::sort(kept);
    const Vocabulary all = std::exchange(vocabulary, {});
    std::vector<Index> places(counts.width, no_index);
    for (const Index term : kept) {
        places[term] = vocabulary.idf.size();
        vocabulary.terms.push_back(all.terms[term]);
        vocabulary.idf.push_back(all.idf[term]);
    }
    for (const Index column : all.columns)
        vocabulary.columns.push_back(column == no_index ? no_index : places[column]);
    return transpose(select_rows(transpose(counts), kept));
}

}  // namespace lexatlas
