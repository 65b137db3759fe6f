#pragma once

#include <optional>

#include "pipeline/names/names_file.hpp"

namespace lexatlas {

/// What the topics of a tree are called. Names lie over the tree, and change no id: topics are
/// merged by having one name, and a split topic answers with its children's.
class Naming {
public:
    struct Topic {
        std::string label{};  ///< As `cluster` found it.
        std::string name{};   ///< Empty unless a person gave one.
        bool split = false;

        [[nodiscard]] const std::string& shown() const { return name.empty() ? label : name; }
    };
    /// A level, and an id on it.
    using Address = std::pair<std::size_t, Index>;

    /// `labels` are per level.
    Naming(TopicTree tree, std::span<const StringList> labels);

    /// With a file's names in place of any that it has. Throws unless the file suits the tree.
    [[nodiscard]] Naming with(const NamesFile& file) const;

    /// The file's rows that change something, each with its level and its topic's own label.
    [[nodiscard]] const NamesFile& file() const { return file_; }
    [[nodiscard]] bool is_edited() const { return !file_.edits.empty(); }

    /// The level that a user asks for, which by default is the clusters'.
    [[nodiscard]] std::size_t level_of(std::optional<std::size_t> asked) const;
    [[nodiscard]] const Topic& topic(std::size_t level, Index id) const {
        return topics_[level][id];
    }
    /// The topic that stands for a leaf on a level, which is a finer one's where that is split.
    [[nodiscard]] Address holder_of(Index leaf, std::size_t level) const;
    /// Per leaf: its holder's name.
    [[nodiscard]] std::vector<std::string> leaf_names(std::size_t level) const;

private:
    [[nodiscard]] Edit checked(Edit edit, const std::string& source) const;

    TopicTree tree_;
    std::vector<std::vector<Topic>> topics_;
    NamesFile file_;
};

}  // namespace lexatlas
