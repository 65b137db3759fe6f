#pragma once

#include <functional>
#include <limits>
#include <span>
#include <string>
#include <vector>

#include "core/json.hpp"
#include "core/names.hpp"

namespace lexatlas::cli {

using Arguments = std::span<const std::string>;

/// Thrown once --help has been printed.
struct HelpShown : std::exception {};

/// One option's value, with readers that refuse what is not exactly right.
struct Value {
    std::string option;
    std::string text;

    [[noreturn]] void refuse(std::string_view expected) const;
    [[nodiscard]] double number() const;
    [[nodiscard]] double not_negative() const;
    [[nodiscard]] double positive() const;
    /// In (0, 1].
    [[nodiscard]] double fraction() const;
    [[nodiscard]] std::size_t count(
        std::size_t least = 0, std::size_t most = std::numeric_limits<std::int32_t>::max()) const;
    /// "512M", "8G", "1.5GiB" or plain bytes.
    [[nodiscard]] std::size_t bytes() const;
    [[nodiscard]] std::vector<Value> list(char separator = ',') const;
    template <Named Enum>
    [[nodiscard]] Enum choice() const {
        return parse_name<Enum>(text, option);
    }
};

/// The options of one verb.
class CommandLine {
public:
    /// `usage` opens the help.
    explicit CommandLine(std::string usage) : usage_(std::move(usage)) {}

    /// Starts a group of options in the help.
    void section(std::string title) {
        sections_.push_back({.title = std::move(title), .options = {}});
    }
    /// `names` is "long" or "long,s".
    void option(std::string names, std::string value_name, std::string help,
                std::function<void(const Value&)> take);
    void flag(std::string names, std::string help, bool& target, bool value = true);

    /// Applies the options in order, and returns the other arguments.
    std::vector<std::string> parse(Arguments arguments);
    /// The options that were given, as they were spelled.
    [[nodiscard]] const Json::Object& given() const { return given_; }

private:
    struct Option {
        std::string names;
        std::string value_name;  ///< Empty for a flag.
        std::string help;
        std::function<void(const Value&)> take;
    };
    struct Section {
        std::string title;
        std::vector<Option> options;
    };

    std::string usage_;
    std::vector<Section> sections_{{.title = "Options", .options = {}}};
    Json::Object given_;
};

/// Writes to standard output.
void print(std::string_view text);

}  // namespace lexatlas::cli
