#include "apps/label/sheet.hpp"

namespace lexatlas::label {

Sheet::Sheet(const Corpus& corpus, std::span<const Step> steps)
    : entries_(corpus.size() + corpus.former_ids.size()) {
    for (const std::string& topic : corpus.topics.strings().items()) add_set({&topic, 1});
    std::unordered_map<std::string_view, Index> given{{"", 0}};
    for (Index d = 0; d < size(); ++d) {
        const auto [known, added] = given.try_emplace(corpus.labels(d));
        if (added) {
            const std::vector<std::string_view> names = split(known->first, label_separator);
            known->second = add_set(std::vector<std::string>(names.begin(), names.end()));
        }
        entries_[d].labels = known->second;
    }
    for (const Step& step : steps) take(step);
}

Index Sheet::find(std::string_view name) const {
    const auto found = std::ranges::find(classes_, name);
    return name.empty() || found == classes_.end() ? no_index : found - classes_.begin();
}

Index Sheet::add_set(std::span<const std::string> names) {
    std::vector<Index>& set = sets_.emplace_back();
    for (const std::string& name : names) {
        if (name.empty()) continue;
        if (find(name) == no_index) classes_.push_back(name);
        if (std::ranges::count(set, find(name)) == 0) set.push_back(find(name));
    }
    return sets_.size() - 1;
}

void Sheet::take(const Step& step) {
    ++steps_;
    if (step.action == Action::rename) {
        rename(step.names[0], step.names[1]);
    } else if (step.action == Action::skip) {
        for (const Index d : step.documents) entries_[d].settled = true;
    } else {
        const Index set = add_set(step.names);
        for (const Index d : step.documents) {
            Entry& entry = entries_[d];
            if (!is_labelled(d)) entry = {.step = steps_, .drawn = step.action == Action::drawn};
            entry.labels = set;
            entry.by_hand = step.action != Action::bulk;
            entry.settled = step.action == Action::reviewed;
        }
    }
}

void Sheet::rename(const std::string& from, const std::string& to) {
    const Index old = find(from);
    const Index heir = find(to);
    if (old == no_index || old == heir) return;
    if (heir == no_index && !to.empty()) {
        classes_[old] = to;
        return;
    }
    classes_[old].clear();
    for (std::vector<Index>& set : sets_) {
        if (std::erase(set, old) > 0 && heir != no_index && std::ranges::count(set, heir) == 0)
            set.push_back(heir);
    }
    // Those that have lost their only label are to be asked again.
    for (Index d = 0; d < size(); ++d) {
        if (entries_[d].labels != 0 && !is_labelled(d)) entries_[d] = {};
    }
}

std::vector<std::string> Sheet::names_of(std::span<const Index> classes) const {
    std::vector<std::string> names;
    for (const Index c : classes) names.push_back(classes_[c]);
    return names;
}

std::vector<std::size_t> Sheet::class_sizes() const {
    std::vector<std::size_t> sizes(classes_.size());
    for (Index d = 0; d < size(); ++d) {
        for (const Index c : labels(d)) ++sizes[c];
    }
    return sizes;
}

}  // namespace lexatlas::label
