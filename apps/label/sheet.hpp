#pragma once

#include "apps/label/corpus.hpp"
#include "apps/label/step.hpp"

namespace lexatlas::label {

/// The classes, and each document's labels. It is cheap to copy, so each thread gets its own.
class Sheet {
public:
    struct Entry {
        Index labels = 0;  ///< Which of the sets of classes; the first is empty.
        Index step = 0;    ///< That which first labelled it, from 1. 0 for the input's own labels.
        bool drawn = false;  ///< It came by chance, and so can test a model.
        bool by_hand = false;
        /// Skipped if it has no label, and else looked at again.
        bool settled = false;
    };

    /// The input's own labels and the map's topics, and then the steps.
    Sheet(const Corpus& corpus, std::span<const Step> steps);

    void take(const Step& step);

    [[nodiscard]] std::size_t size() const { return entries_.size(); }
    [[nodiscard]] const Entry& entry(Index document) const { return entries_[document]; }
    [[nodiscard]] std::span<const Index> labels(Index document) const {
        return sets_[entries_[document].labels];
    }
    [[nodiscard]] bool is_labelled(Index document) const { return !labels(document).empty(); }
    [[nodiscard]] bool is_skipped(Index document) const {
        return entries_[document].settled && !is_labelled(document);
    }
    [[nodiscard]] std::vector<std::string> names_of(std::span<const Index> classes) const;

    /// By number. The name of a class that was merged or removed is empty.
    [[nodiscard]] const std::vector<std::string>& classes() const { return classes_; }
    [[nodiscard]] bool has_class(Index number) const {
        return number < classes_.size() && !classes_[number].empty();
    }
    /// `no_index` if there is none.
    [[nodiscard]] Index find(std::string_view name) const;
    [[nodiscard]] std::vector<std::size_t> class_sizes() const;
    /// The class that a map's topic has become, or none.
    [[nodiscard]] std::span<const Index> classes_of_topic(Index topic) const {
        return sets_[topic == no_index ? 0 : topic + 1];
    }

private:
    Index add_set(std::span<const std::string> names);
    void rename(const std::string& from, const std::string& to);

    std::vector<std::string> classes_;
    std::vector<std::vector<Index>> sets_{{}};  ///< After the empty one come the topics'.
    std::vector<Entry> entries_;
    Index steps_ = 0;
};

}  // namespace lexatlas::label
