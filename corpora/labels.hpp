#pragma once

#include <optional>
#include <span>
#include <string>

#include "corpora/source.hpp"

namespace lexatlas {

/// The keys under which an object holds the name of a label, the likeliest first.
std::span<const std::string_view> label_keys();

/// Gathers a record's labels from its label fields, however they are spelled there.
class LabelReader {
public:
    explicit LabelReader(std::optional<char> separator) : separator_(separator) {}
    /// `flag_names` has a class for each field if they may be columns of 0 and 1, or is empty.
    LabelReader(std::vector<std::string> flag_names, const Reading& reading);

    /// Adds the next field: its one value, or the items of its list. A value may itself be a list
    /// as JSON or Python writes one.
    void add(const StringList& values, bool is_list);
    void add(std::string_view value);
    /// Ends the record. Valid until the next call. Throws if the labels could be read in two ways.
    std::string_view take();

private:
    void add_plain(std::string_view value);
    void add_items(const StringList& items);
    void take_flags();

    std::optional<char> separator_;
    std::vector<std::string> flag_names_;
    bool tells_none_ = false;
    StringList flags_;
    bool listed_ = false;
    bool ambiguous_ = false;
    std::string labels_;
    std::string taken_;
};

}  // namespace lexatlas
