#include "apps/label/finder.hpp"

#include <fmt/format.h>

#include "core/parallel.hpp"
#include "tokenize/words/segmenter.hpp"

namespace lexatlas::label {
namespace {

std::vector<std::string> phrases_of(const Json& query) {
    constexpr std::size_t longest = 1000;
    if (query["words"].text().size() > longest)
        throw Error(fmt::format("a search may be {} bytes long", longest));
    std::vector<std::string> phrases;
    const std::string folded = fold(query["words"].text());
    for (bool quoted = false; const std::string_view part : split(folded, '"')) {
        for (const std::string_view phrase : quoted ? std::vector{part} : split(part, ' ')) {
            if (!phrase.empty()) phrases.emplace_back(phrase);
        }
        quoted = !quoted;
    }
    return phrases;
}

std::function<bool(Index)> scope_of(const Json& query, const Corpus& corpus, const Sheet& sheet) {
    const std::string& among = query["among"].text();
    if (among == "all") return [](Index) { return true; };
    if (among == "unlabelled") return [&](Index d) { return !sheet.is_labelled(d); };
    if (among == "skipped") return [&](Index d) { return sheet.is_skipped(d); };
    if (among != "class" && among != "topic")
        throw Error(R"("among" is one of all, unlabelled, skipped, class and topic)");
    return [&, c = sheet.find(query["name"].text()), on_map = among == "topic"](Index d) {
        if (on_map && sheet.is_labelled(d)) return false;
        return std::ranges::count(
                   on_map ? sheet.classes_of_topic(corpus.topic(d)) : sheet.labels(d), c) > 0;
    };
}

/// Folding seldom changes a text's length much, so a place in one is near that in the other.
std::string passage_at(std::string_view text, std::size_t place) {
    constexpr std::size_t before = 80;
    constexpr std::size_t length = 260;
    const std::size_t first = place > 2 * before ? first_bytes(text, place - before).size() : 0;
    return (first > 0 ? "…" : "") + printable(trim(text.substr(first)), length);
}

}  // namespace

std::vector<Index> Finder::find(const Json& query, const Sheet& sheet) {
    const std::vector<std::string> phrases = phrases_of(query);
    if (!phrases.empty() && folded_.empty()) {
        std::vector<std::string> folded(corpus_.size());
        parallel_for(folded.size(), [&](Index d) { folded[d] = fold(corpus_.text(d)); });
        folded_ = std::move(folded);
    }
    const auto in_scope = scope_of(query, corpus_, sheet);
    std::vector<Index> found;
    for (Index d = 0; d < corpus_.size(); ++d) {
        const auto holds = [&](const std::string& phrase) {
            return folded_[d].find(phrase) != npos;
        };
        if (in_scope(d) && std::ranges::all_of(phrases, holds)) found.push_back(d);
    }
    return found;
}

Json Finder::results(const Json& query, const Sheet& sheet) {
    constexpr std::size_t listed = 50;
    const std::vector<Index> found = find(query, sheet);
    const std::vector<std::string> phrases = phrases_of(query);
    Json::Array rows;
    for (const Index d : std::span(found).first(std::min(found.size(), listed))) {
        const std::size_t place = phrases.empty() ? 0 : folded_[d].find(phrases.front());
        rows.emplace_back(Json::Object{{"document", d},
                                       {"text", passage_at(corpus_.text(d), place)},
                                       {"labels", sheet.names_of(sheet.labels(d))}});
    }
    return Json::Object{{"count", found.size()}, {"phrases", phrases}, {"rows", std::move(rows)}};
}

}  // namespace lexatlas::label
