#include "pipeline/names/naming.hpp"

#include <fmt/format.h>

namespace lexatlas {
namespace {

std::string levels_of(const TopicTree& tree) {
    return tree.levels() == 1 ? "only level 0" : fmt::format("levels 0 to {}", tree.levels() - 1);
}

}  // namespace

Naming::Naming(TopicTree tree, std::span<const StringList> labels) : tree_(std::move(tree)) {
    for (const StringList& level : labels) {
        topics_.emplace_back();
        for (std::string& label : level.items())
            topics_.back().push_back({.label = std::move(label)});
    }
}

Edit Naming::checked(Edit edit, const std::string& source) const {
    constexpr std::string_view remedy = "export the names from its own map.html";
    if (edit.level == no_index) edit.level = tree_.cluster_level();
    if (edit.level >= tree_.levels()) {
        throw Error(fmt::format("{}: names level {}, but this map has {}; {}", source, edit.level,
                                levels_of(tree_), remedy));
    }
    const Topic* found =
        edit.topic < tree_.topics(edit.level) ? &topic(edit.level, edit.topic) : nullptr;
    // The files of a map that has been named show those names as labels.
    const bool by_name = found != nullptr && !found->name.empty() && edit.label == found->name;
    if (!found || (edit.label != found->label && !by_name)) {
        throw Error(fmt::format(
            R"({}: this map has no cluster {} labelled "{}" on level {}{}; {})", source, edit.topic,
            printable(edit.label), edit.level,
            found ? fmt::format(R"(, where it is "{}")", printable(found->label)) : "", remedy));
    }
    if (edit.split && edit.level + 1 == tree_.levels()) {
        throw Error(fmt::format(R"({}: "{}" cannot be split, since level {} is this map's finest)",
                                source, printable(edit.label), edit.level));
    }
    if (edit.name.empty() && edit.document.empty()) edit.name = edit.label;
    if (edit.name == found->label) edit.name.clear();
    edit.label = found->label;
    return edit;
}

Naming Naming::with(const NamesFile& file) const {
    Naming named = *this;
    named.file_ = {.source = file.source, .stored = file.stored};
    for (std::vector<Topic>& level : named.topics_) {
        for (Topic& topic : level) topic = {.label = topic.label};
    }
    for (const Edit& row : file.edits) {
        const Edit edit = checked(row, file.source);
        if (edit.name.empty() && !edit.split && edit.document.empty()) continue;
        Topic& topic = named.topics_[edit.level][edit.topic];
        if (!edit.name.empty() && !topic.name.empty() && edit.name != topic.name) {
            throw Error(fmt::format(R"({}: "{}" is named both "{}" and "{}"; keep one of the rows)",
                                    file.source, printable(topic.label), printable(topic.name),
                                    printable(edit.name)));
        }
        if (!edit.name.empty()) topic.name = edit.name;
        topic.split = topic.split || edit.split;
        named.file_.edits.push_back(edit);
    }
    return named;
}

std::size_t Naming::level_of(std::optional<std::size_t> asked) const {
    const std::size_t level = asked.value_or(tree_.cluster_level());
    if (level < tree_.levels()) return level;
    throw UsageError(fmt::format("--level {}: this map has {}", level, levels_of(tree_)));
}

Naming::Address Naming::holder_of(Index leaf, std::size_t level) const {
    while (topic(level, tree_.topic_of(leaf, level)).split) ++level;
    return {level, tree_.topic_of(leaf, level)};
}

std::vector<std::string> Naming::leaf_names(std::size_t level) const {
    std::vector<std::string> names;
    for (Index leaf = 0; leaf < tree_.leaves(); ++leaf) {
        const auto [own_level, id] = holder_of(leaf, level);
        names.push_back(topic(own_level, id).shown());
    }
    return names;
}

}  // namespace lexatlas
