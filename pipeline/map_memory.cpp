#include "pipeline/map_memory.hpp"

#include <fmt/format.h>

#include <bit>

#include "core/names.hpp"
#include "core/parallel.hpp"
#include "features/copies.hpp"

namespace lexatlas {
namespace {

constexpr Entry leaf_bits = (1 << 24) - 1;

std::string colours_key(std::size_t level) {
    return fmt::format("levels.{}.colours", level);
}

std::vector<std::string> names_in(const Json& list) {
    std::vector<std::string> names;
    for (const Json& name : list.items()) names.push_back(name.text());
    return names;
}

Recipe recipe_from(const Json& json) {
    std::vector<std::pair<std::string, std::string>> where;
    for (const Json& condition : json["where"].items())
        where.emplace_back(condition["field"].text(), condition["value"].text());
    return {.text_fields = names_in(json["text_fields"]),
            .label_field = json["label_field"].text(),
            .id_field = json["id_field"].text(),
            .keep_fields = names_in(json["keep_fields"]),
            .header = json["header"].flag(),
            .where = std::move(where),
            .presentation = {.time_field = json["time_field"].text(),
                             .period = parse_name<Period>(json["period"].text(), "period"),
                             .with_text = json["with_text"].flag()},
            .free_count = json["free_count"].flag()};
}

Json json_of(const Recipe& recipe) {
    const auto& [time_field, period, with_text, times] = recipe.presentation;
    Json::Array where;
    for (const auto& [field, value] : recipe.where)
        where.emplace_back(Json::Object{{"field", field}, {"value", value}});
    return Json::Object{{"text_fields", recipe.text_fields},
                        {"label_field", recipe.label_field},
                        {"id_field", recipe.id_field},
                        {"keep_fields", recipe.keep_fields},
                        {"header", recipe.header},
                        {"where", std::move(where)},
                        {"time_field", time_field},
                        {"period", name_of(period)},
                        {"with_text", with_text},
                        {"free_count", recipe.free_count}};
}

}  // namespace

bool is_colour(std::string_view code) {
    return code.size() == 7 && code[0] == '#' &&
           code.find_first_not_of("0123456789abcdef", 1) == npos;
}

Recipe Recipe::of(const Input& input, const Presentation& presentation) {
    if (input.held) {
        return {
            .presentation = {.period = presentation.period, .with_text = presentation.with_text}};
    }
    return {.text_fields = input.text_fields,
            .label_field = input.label_field,
            .id_field = input.id_field,
            .keep_fields = input.keep_fields,
            .header = input.header,
            .where = input.where,
            .presentation = presentation};
}

void Recipe::complete(Input& input, Presentation& given) const {
    if (given.period == Period::automatic) given.period = presentation.period;
    given.with_text = given.with_text && presentation.with_text;
    if (input.held) return;
    const auto fill = [](auto& open, const auto& stored) {
        if (open.empty()) open = stored;
    };
    if (input.text_fields.empty() && !header) input.header = false;
    fill(input.where, where);
    fill(input.text_fields, text_fields);
    fill(input.label_field, label_field);
    fill(input.id_field, id_field);
    fill(input.keep_fields, keep_fields);
    fill(given.time_field, presentation.time_field);
}

Entry entry_of(std::uint64_t hash, Index leaf) {
    return fingerprint_of(hash) | (leaf & leaf_bits);
}

std::uint64_t fingerprint_of(Entry entry) {
    return entry & ~leaf_bits;
}

Index leaf_of(Entry entry) {
    return (entry & leaf_bits) == leaf_bits ? no_index : entry & leaf_bits;
}

std::vector<std::uint64_t> hashes_of_rows(const Matrix& rows) {
    std::vector<std::uint64_t> hashes(rows.rows());
    parallel_ranges(hashes.size(), [&](std::size_t first, std::size_t last) {
        std::vector<std::uint32_t> words;
        for (std::size_t d = first; d < last; ++d) {
            const SparseRow row = rows.row(d);
            words.clear();
            for (std::size_t i = 0; i < row.size(); ++i) {
                if (row.values[i] != 0)
                    words.insert(words.end(),
                                 {row.columns[i], std::bit_cast<Index>(row.values[i])});
            }
            hashes[d] = hash_of_items<std::uint32_t>(words);
        }
    });
    return hashes;
}

void MapMemory::enter(const Placements& placements) {
    parallel_for(placements.size(),
                 [&](std::size_t d) { roll[d] = entry_of(roll[d], placements[d].leaf); });
}

MapMemory MapMemory::load(const ModelReader& file, const TopicTree& tree) {
    MapMemory memory;
    if (file.settings().find("marks")) memory.marks = file.array<Mark>("marks");
    const Json* recipe = file.settings().find("recipe");
    if (!recipe) return memory;
    memory.recipe = recipe_from(*recipe);
    memory.roll = file.array<Entry>("roll");
    const auto is_on_the_tree = [&](Entry entry) {
        return leaf_of(entry) == no_index || leaf_of(entry) < tree.leaves();
    };
    file.require(memory.roll.size() == memory.marks.size() &&
                     std::ranges::all_of(memory.roll, is_on_the_tree),
                 "roll");
    for (std::size_t level = 0; level < tree.levels(); ++level) {
        memory.colours.push_back(file.strings(colours_key(level)));
        file.require(std::ranges::all_of(memory.colours.back().items(), is_colour), "colours");
    }
    return memory;
}

void MapMemory::save(ModelWriter& file) const {
    if (!marks.empty()) {
        file.set("marks", marks.size());
        file.add("marks", marks);
    }
    if (!recipe) return;
    file.set("recipe", json_of(*recipe));
    file.add("roll", roll);
    for (std::size_t level = 0; level < colours.size(); ++level)
        file.add(colours_key(level), colours[level]);
}

}  // namespace lexatlas
