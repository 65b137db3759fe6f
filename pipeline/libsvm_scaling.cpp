#include "pipeline/libsvm_scaling.hpp"

#include <fmt/format.h>

#include <atomic>
#include <unordered_map>

#include "core/error.hpp"
#include "core/parallel.hpp"
#include "core/strings.hpp"
#include "corpora/io/byte_stream.hpp"
#include "corpora/io/text.hpp"

namespace lexatlas {
namespace {

void widen(Interval& interval, double value) {
    interval = {.lower = std::min(interval.lower, value), .upper = std::max(interval.upper, value)};
}

double rescale(double value, const Interval& from, const Interval& to) {
    if (value == from.lower) return to.lower;
    if (value == from.upper) return to.upper;
    return to.lower + (to.upper - to.lower) * (value - from.lower) / (from.upper - from.lower);
}

std::string interval_line(const Interval& interval) {
    return fmt::format("{:.17g} {:.17g}\n", interval.lower, interval.upper);
}

}  // namespace

LibsvmRecords::LibsvmRecords(const Path& path) {
    ByteStream stream(RawBytes::of_file(path));
    const std::string text = decode(stream.read_all(SIZE_MAX), {});
    std::vector<std::pair<std::size_t, std::string_view>> lines;
    std::size_t number = 0;
    for_each_line(text, [&](std::string_view line) {
        ++number;
        if (!trim(line).empty() && !trim(line).starts_with('#')) lines.emplace_back(number, line);
    });
    if (lines.empty()) throw Error(fmt::format("{}: holds no data", stream.name()));
    records_.resize(lines.size());
    parallel_for(lines.size(), [&](std::size_t i) {
        try {
            records_[i].label = parse_libsvm_record(lines[i].second, records_[i].entries);
        } catch (const Error& error) {
            throw FileError(fmt::format("{}, line {}", stream.name(), lines[i].first), error.what(),
                            "mend it");
        }
    });
}

void RangeScaling::measure(const LibsvmRecords& records) {
    std::unordered_map<Index, std::pair<Interval, std::size_t>> features;
    const double first_label = records.all().front().label;
    seen_labels = {.lower = first_label, .upper = first_label};
    for (const auto& [label, entries] : records.all()) {
        widen(seen_labels, label);
        for (const auto [index, value] : entries) {
            auto& [range, count] =
                features.try_emplace(index, Interval{.lower = value, .upper = value}, 0)
                    .first->second;
            widen(range, value);
            ++count;
        }
    }
    for (auto& [index, feature] : features) {
        auto& [range, count] = feature;
        if (count < records.all().size()) widen(range, 0);
        if (range.lower != range.upper) seen[index] = range;
    }
}

void RangeScaling::restore(const Path& path, Journal& journal) {
    std::string text = read_text(path);
    std::ranges::replace_if(text, [](char c) { return c == '\r' || c == '\n'; }, ' ');
    std::string_view rest = text;
    const auto require = [&](bool sound) {
        if (!sound)
            throw Error(fmt::format("{}: not a file of ranges; write one with svm-scale -s",
                                    path.string()));
    };
    const auto interval = [&] {
        const std::optional<double> lower = parse_number(next_word(rest));
        const std::optional<double> upper = parse_number(next_word(rest));
        require(lower && upper);
        return Interval{.lower = lower.value_or(0), .upper = upper.value_or(0)};
    };
    std::string_view word = next_word(rest);
    if (word == "y") {
        wanted_labels = interval();
        seen_labels = interval();
        word = next_word(rest);
    }
    require(word == "x");
    wanted = interval();
    std::map<Index, Interval> unknown = std::exchange(seen, {});
    for (word = next_word(rest); !word.empty(); word = next_word(rest)) {
        const std::uint64_t index = parse_count(word).value_or(UINT64_MAX);
        require(index <= INT32_MAX);
        if (const Interval range = interval(); range.lower != range.upper) seen[index] = range;
        unknown.erase(index);
    }
    if (unknown.empty()) return;
    journal.warn(fmt::format("{} lacks {}, such as index {}; those are scaled to 0", path.string(),
                             counted(unknown.size(), "feature"), unknown.begin()->first));
}

void RangeScaling::save(OutputFile& file) const {
    std::string text =
        wanted_labels ? "y\n" + interval_line(*wanted_labels) + interval_line(seen_labels) : "";
    text += "x\n" + interval_line(wanted);
    for (const auto& [index, range] : seen)
        text += fmt::format("{} {}", index, interval_line(range));
    file.write(text);
}

void RangeScaling::apply(const LibsvmRecords& records, OutputFile& file, Journal& journal) const {
    // A feature that a row lacks is 0, and needs an entry only where 0 does not stay 0.
    std::vector<LibsvmEntry> zeros;
    for (const auto& [index, range] : seen) {
        if (rescale(0, range, wanted) != 0) zeros.push_back({.index = index, .value = 0});
    }
    std::atomic<std::ptrdiff_t> growth = 0;
    file.write_items(records.all().size(), [&](std::size_t r, std::string& text) {
        const auto& [label, given] = records.all()[r];
        fmt::format_to(std::back_inserter(text), "{:.17g} ",
                       wanted_labels ? rescale(label, seen_labels, *wanted_labels) : label);
        std::vector<LibsvmEntry> entries;
        std::ranges::set_union(given, zeros, std::back_inserter(entries), {}, &LibsvmEntry::index,
                               &LibsvmEntry::index);
        std::ptrdiff_t written = 0;
        for (const auto [index, value] : entries) {
            const auto range = seen.find(index);
            const double scaled = range == seen.end() ? 0 : rescale(value, range->second, wanted);
            if (scaled == 0) continue;
            fmt::format_to(std::back_inserter(text), "{}:{:g} ", index, scaled);
            ++written;
        }
        text += '\n';
        growth += written - std::ssize(given);
    });
    if (growth > 0) {
        journal.warn(
            fmt::format("scaling added {}; if the features are sparse and not negative, use -l 0",
                        counted(growth.load(), "entry", "entries")));
    }
}

}  // namespace lexatlas
