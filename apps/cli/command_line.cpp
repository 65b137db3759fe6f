// The only file that sees Boost.Program_options. It takes every value as text, since its own
// conversions read "-1" into an unsigned and accept "nan".
#include "apps/cli/command_line.hpp"

#include <fmt/format.h>

#include <boost/program_options.hpp>
#include <map>
#include <sstream>

#include "apps/cli/suggestion.hpp"
#include "core/escaping.hpp"
#include "core/output_file.hpp"
#include "core/strings.hpp"

namespace lexatlas::cli {

namespace po = boost::program_options;

void Value::refuse(std::string_view expected) const {
    throw UsageError(fmt::format("{}: \"{}\" is not {}", option, printable(text), expected));
}

double Value::number() const {
    if (const auto value = parse_number(text)) return *value;
    refuse("a number");
}

double Value::not_negative() const {
    if (number() < 0) refuse("0 or more");
    return number();
}

double Value::positive() const {
    if (number() <= 0) refuse("above 0");
    return number();
}

double Value::fraction() const {
    if (number() <= 0 || number() > 1) refuse("above 0 and at most 1");
    return number();
}

std::size_t Value::count(std::size_t least, std::size_t most) const {
    const auto value = parse_count(text);
    if (!value || *value < least || *value > most)
        refuse(fmt::format("a whole number from {} to {}", least, most));
    return *value;
}

std::size_t Value::bytes() const {
    const std::size_t size = parse_bytes(text).value_or(0);
    if (size == 0) refuse("a size such as 512M or 8G");
    return size;
}

std::vector<Value> Value::list(char separator) const {
    std::vector<Value> items;
    for (const std::string_view item : split(text, separator))
        items.push_back({.option = option, .text = std::string(trim(item))});
    return items;
}

void CommandLine::option(std::string names, std::string value_name, std::string help,
                         std::function<void(const Value&)> take) {
    sections_.back().options.push_back({.names = std::move(names),
                                        .value_name = std::move(value_name),
                                        .help = std::move(help),
                                        .take = std::move(take)});
}

void CommandLine::flag(std::string names, std::string help, bool& target, bool value) {
    option(std::move(names), {}, std::move(help),
           [&target, value](const Value&) { target = value; });
}

std::vector<std::string> CommandLine::parse(Arguments arguments) {
    constexpr unsigned help_width = 100;
    po::options_description all(help_width);
    std::map<std::string, const Option*> options;
    for (const Section& section : sections_) {
        po::options_description group(section.title, help_width);
        for (const Option& option : section.options) {
            options[option.names.substr(0, option.names.find(','))] = &option;
            if (option.value_name.empty()) {
                group.add_options()(option.names.c_str(), option.help.c_str());
            } else {
                group.add_options()(option.names.c_str(),
                                    po::value<std::string>()->value_name(option.value_name),
                                    option.help.c_str());
            }
        }
        if (!section.options.empty()) all.add(group);
    }
    if (std::ranges::count(arguments, "--help") + std::ranges::count(arguments, "-h") > 0) {
        std::ostringstream help;
        help << usage_ << '\n' << all;
        print(help.str());
        throw HelpShown();
    }

    std::vector<po::option> parsed;
    try {
        parsed =
            po::command_line_parser({arguments.begin(), arguments.end()})
                .options(all)
                .style(po::command_line_style::unix_style & ~po::command_line_style::allow_guessing)
                .run()
                .options;
    } catch (const po::unknown_option& error) {
        std::vector<std::string> known;
        known.reserve(options.size());
        for (const auto& [name, option] : options) known.push_back("--" + name);
        const std::string given = error.get_option_name();
        const std::string typed = given.substr(0, given.find('='));
        throw UsageError(fmt::format("unknown option {}; {}", printable(typed),
                                     suggestion(typed, known, "see --help")));
    } catch (const po::error& error) {
        throw UsageError(fmt::format("{}; see --help", error.what()));
    }
    std::vector<std::string> others;
    for (const po::option& item : parsed) {
        const std::string text = item.value.empty() ? "" : item.value.front();
        if (item.string_key.empty()) {
            others.push_back(text);
            continue;
        }
        const std::string& spelled = item.original_tokens.front();
        options.at(item.string_key)
            ->take({.option = spelled.substr(0, spelled.starts_with("--") ? spelled.find('=') : 2),
                    .text = text});
        std::erase_if(given_,
                      [&](const auto& earlier) { return earlier.first == item.string_key; });
        given_.emplace_back(item.string_key, item.value.empty() ? Json(true) : Json(text));
    }
    return others;
}

void print(std::string_view text) {
    OutputFile("-").write(escaped_lines(text));
}

}  // namespace lexatlas::cli
