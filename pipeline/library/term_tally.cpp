#include "lexatlas/term_tally.hpp"

#include <tbb/parallel_sort.h>

#include <algorithm>
#include <atomic>
#include <deque>

#include "compute/cpu/features.hpp"
#include "core/error.hpp"
#include "core/parallel.hpp"
#include "features/tfidf/term_dictionary.hpp"
#include "pipeline/library/gram_cutter.hpp"
#include "pipeline/library/vectors.hpp"

namespace lexatlas {
namespace {

using TextViews = std::span<const std::string_view>;

/// Runs of texts, each about as much as a thread should take at once.
std::vector<TextViews> pieces_of(TextViews texts) {
    constexpr std::size_t piece_bytes = 64 << 10;
    std::vector<TextViews> pieces;
    while (!texts.empty()) {
        std::size_t count = 0;
        for (std::size_t bytes = 0; count < texts.size() && bytes < piece_bytes; ++count)
            bytes += texts[count].size() + 1;
        pieces.push_back(texts.first(count));
        texts = texts.subspan(count);
    }
    return pieces;
}

/// One thread's tools for turning texts into the dictionary's numbers.
struct GramNumberer {
    GramNumberer(const GramSettings& settings, TermDictionary& dictionary)
        : cutter(settings), cursor(dictionary) {}

    TermBatch number(TextViews texts) {
        TermBatch batch;
        for (const std::string_view text : texts) {
            cursor.append_numbers(cutter.terms(text), batch.terms);
            if (batch.terms.size() >= no_index) throw Error("a text has 2^32 terms; split it");
            batch.ends.push_back(batch.terms.size());
        }
        return batch;
    }

    GramCutter cutter;
    TermDictionary::Cursor cursor;
};

/// A term's first eight bytes, as a number that sorts as they do.
std::uint64_t sorting_key(std::string_view term) {
    std::uint64_t key = 0;
    for (std::size_t i = 0; i < sizeof key; ++i)
        key = key << 8 | (i < term.size() ? static_cast<std::uint8_t>(term[i]) : 0);
    return key;
}

}  // namespace

struct TermTally::State {
    GramSettings settings;
    TermDictionary dictionary;
    std::deque<GramNumberer> numberers;
    /// Ours, for each of the dictionary's, which depend on timing.
    std::vector<Index> numbers;
    std::vector<std::string_view> terms;
    std::unique_ptr<TermCounter> counter = cpu::make_counter();

    std::vector<TermBatch> number(std::span<const TextViews> pieces) {
        const std::size_t threads = std::min(thread_count(), pieces.size());
        while (numberers.size() < threads) numberers.emplace_back(settings, dictionary);
        std::vector<TermBatch> batches(pieces.size());
        std::atomic<std::size_t> next = 0;
        parallel_for(threads, [&](std::size_t thread) {
            for (std::size_t i = next++; i < pieces.size(); i = next++) {
                stop_if_asked();
                batches[i] = numberers[thread].number(pieces[i]);
            }
        });
        return batches;
    }

    void renumber(std::span<TermBatch> batches) {
        Index count = numbers.size();
        numbers.resize(dictionary.size(), no_index);
        for (TermBatch& batch : batches) {
            for (Index& term : batch.terms) {
                if (numbers[term] == no_index) numbers[term] = count++;
                term = numbers[term];
            }
        }
    }
};

TermTally::TermTally(const GramSettings& settings) : state_(std::make_shared<State>()) {
    for (const auto& [least, most] : {settings.ngrams, settings.lengths}) {
        if (least == 0 || least > most) throw UsageError("a range must rise from 1 or more");
    }
    state_->settings = settings;
}

void TermTally::add(TextViews texts, const RunSettings& run) {
    run_on_threads(run.threads, run.stop, [&] {
        std::vector<TermBatch> batches = state_->number(pieces_of(texts));
        state_->renumber(batches);
        state_->counter->add(batches, state_->numbers.size());
        state_->terms.clear();
    });
}

std::size_t TermTally::size() const {
    return state_->numbers.size();
}

std::span<const std::string_view> TermTally::terms(const RunSettings& run) {
    if (state_->terms.empty()) {
        std::vector<std::string_view> met;
        run_on_threads(run.threads, run.stop, [&] { met = state_->dictionary.terms(); });
        state_->terms.resize(state_->numbers.size());
        for (std::size_t t = 0; t < state_->numbers.size(); ++t)
            state_->terms[state_->numbers[t]] = met[t];
    }
    return state_->terms;
}

std::vector<std::uint32_t> TermTally::frequencies(const RunSettings& run) {
    std::vector<Index> documents;
    run_on_threads(run.threads, run.stop,
                   [&] { documents = state_->counter->document_frequencies(); });
    documents.resize(state_->numbers.size());
    return documents;
}

std::vector<std::uint32_t> TermTally::sorted(std::vector<std::uint32_t> numbers,
                                             const RunSettings& run) {
    const std::span<const std::string_view> all = terms(run);
    if (std::ranges::any_of(numbers, [&](Index number) { return number >= all.size(); }))
        throw UsageError("there is no term of that number");
    run_on_threads(run.threads, run.stop, [&] {
        // Most comparisons then need not fetch the terms.
        std::vector<std::pair<std::uint64_t, Index>> keyed(numbers.size());
        parallel_for(numbers.size(),
                     [&](std::size_t i) { keyed[i] = {sorting_key(all[numbers[i]]), numbers[i]}; });
        tbb::parallel_sort(keyed, [&](const auto& a, const auto& b) {
            return a.first != b.first ? a.first < b.first : all[a.second] < all[b.second];
        });
        stop_if_asked();
        for (std::size_t i = 0; i < keyed.size(); ++i) numbers[i] = keyed[i].second;
    });
    return numbers;
}

Vectors TermTally::take(std::span<const std::uint32_t> columns, std::size_t width,
                        const RunSettings& run) {
    if (columns.size() != state_->numbers.size() || width > INT32_MAX)
        throw UsageError("each term must have a column, or be dropped");
    std::vector<bool> taken(width);
    for (const Index column : columns) {
        if (column == dropped) continue;
        if (column >= width || taken[column])
            throw UsageError("the terms' columns must differ, and be less than their number");
        taken[column] = true;
    }
    Vectors counts;
    run_on_threads(run.threads, run.stop, [&] {
        const auto counter = std::exchange(state_->counter, cpu::make_counter());
        counts = vectors_of(counter->finish(columns, width)->host().sparse());
    });
    // From there on, adding 1 leaves a float as it is.
    if (std::ranges::count(counts.values, 0x1p24F) > 0)
        throw Error("a text holds one term 16,777,216 times or more; split it");
    return counts;
}

}  // namespace lexatlas
