// The only file that sees RapidJSON.
#include "core/json.hpp"

#include <fmt/format.h>
#include <rapidjson/error/en.h>
#include <rapidjson/prettywriter.h>
#include <rapidjson/reader.h>
#include <rapidjson/writer.h>

#include <cmath>

#include "core/error.hpp"
#include "core/json_members.hpp"
#include "core/strings.hpp"

namespace lexatlas {
namespace {

// NOLINTBEGIN(readability-identifier-naming, bugprone-derived-method-shadowing-base-method):
// RapidJSON's concepts fix these names.

struct StringOutput {
    using Ch = char;
    std::string text;
    void Put(char c) { text.push_back(c); }
    void Flush() {}
};

class TreeBuilder : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, TreeBuilder> {
public:
    bool Null() { return add({}); }
    bool Bool(bool flag) { return add(flag); }
    bool RawNumber(const char* text, unsigned length, bool /*copy*/) {
        const auto count = parse_count({text, length});
        if (count && *count <= INT64_MAX) return add(*count);
        return add(parse_number({text, length}));
    }
    bool String(const char* text, unsigned length, bool /*copy*/) {
        return add(std::string(text, length));
    }
    bool StartObject() { return StartArray(); }
    bool EndObject(unsigned /*members*/) { return add(close_object()); }
    bool StartArray() {
        open_.emplace_back();
        return open_.size() <= JsonRecordParser::max_depth;
    }
    bool EndArray(unsigned /*items*/) { return add(close()); }

    Json::Object close_object() {
        Json::Array flat = close();
        Json::Object members;
        for (std::size_t i = 0; i < flat.size(); i += 2) {
            members.emplace_back(flat[i].text(), std::move(flat[i + 1]));
        }
        return members;
    }
    Json result() { return std::move(open_.front().front()); }

private:
    bool add(Json value) {
        open_.back().push_back(std::move(value));
        return true;
    }
    Json::Array close() {
        Json::Array items = std::move(open_.back());
        open_.pop_back();
        return items;
    }

    std::vector<Json::Array> open_ = std::vector<Json::Array>(1);
};

class MemberBuilder : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, MemberBuilder> {
public:
    explicit MemberBuilder(const MemberRules& rules) : rules_(rules) {}

    bool Null() { return counting().Null(); }
    bool Bool(bool flag) { return counting().Bool(flag); }
    bool RawNumber(const char* text, unsigned length, bool copy) {
        const bool as_written =
            depth_ > 2 && member_ == rules_.records && std::string_view(text, length) != "NaN";
        return as_written ? String(text, length, copy) : counting().RawNumber(text, length, copy);
    }
    bool String(const char* text, unsigned length, bool copy) {
        return counting().String(text, length, copy);
    }
    bool Key(const char* text, unsigned length, bool copy) {
        if (depth_ == 1) member_ = {text, length};
        return tree_.String(text, length, copy);
    }
    bool StartObject() { return StartArray(); }
    bool EndObject(unsigned members) { return --depth_ == 0 || tree_.EndObject(members); }
    bool StartArray() {
        counting();
        if (++depth_ == 2) items_ = 0;
        return tree_.StartArray();
    }
    bool EndArray(unsigned items) {
        --depth_;
        return tree_.EndArray(items);
    }

    Json::Object result() { return tree_.close_object(); }

private:
    TreeBuilder& counting() {
        if (depth_ == 2 && ++items_ > rules_.most_items) {
            throw TooManyItems(fmt::format(R"("{}" has more than {})", printable(member_),
                                           counted(rules_.most_items, "item")));
        }
        if (++values_ > rules_.most_values)
            throw TooMuchJson("there are more than " + counted(rules_.most_values, "value"));
        return tree_;
    }

    MemberRules rules_;
    TreeBuilder tree_;
    std::string_view member_;
    std::size_t depth_ = 0;
    std::size_t items_ = 0;
    std::size_t values_ = 0;
};

class FieldCollector : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, FieldCollector> {
public:
    explicit FieldCollector(std::vector<JsonField>& fields) : fields_(fields) {}

    bool Null() { return add({}); }
    bool Bool(bool flag) { return add(flag ? "true" : "false"); }
    bool String(const char* text, unsigned length, bool /*copy*/) { return add({text, length}); }
    /// Python writes a missing value as NaN.
    bool RawNumber(const char* text, unsigned length, bool /*copy*/) {
        const std::string_view number(text, length);
        return number == "NaN" ? Null() : add(number);
    }
    bool Key(const char* text, unsigned length, bool /*copy*/) {
        path_.resize(prefixes_.back());
        if (!path_.empty()) path_ += '.';
        path_.append(text, length);
        return true;
    }
    bool StartObject() {
        prefixes_ += static_cast<char32_t>(path_.size());
        return prefixes_.size() <= JsonRecordParser::max_depth;
    }
    bool EndObject(unsigned /*members*/) {
        path_.resize(prefixes_.back());
        prefixes_.pop_back();
        return true;
    }
    bool StartArray() { return StartObject(); }
    bool EndArray(unsigned items) { return EndObject(items) && (items > 0 || Null()); }

private:
    bool add(std::string_view value) {
        fields_.push_back({.path = path_, .value = value});
        return true;
    }

    std::vector<JsonField>& fields_;
    std::string path_;
    std::u32string prefixes_;  // A stack of path lengths that needs no allocation when shallow.
};

// NOLINTEND(readability-identifier-naming, bugprone-derived-method-shadowing-base-method)

/// Strings that `handler` is given point into `text`. Each handler bounds the recursion.
template <class Handler>
void parse_in_place(std::string& text, Handler& handler) {
    constexpr unsigned flags = rapidjson::kParseInsituFlag | rapidjson::kParseNumbersAsStringsFlag |
                               rapidjson::kParseNanAndInfFlag;
    rapidjson::InsituStringStream stream(text.data());
    const rapidjson::ParseResult result = rapidjson::Reader().Parse<flags>(stream, handler);
    if (result.Code() == rapidjson::kParseErrorTermination) {
        throw Error(fmt::format("JSON nested more than {} deep", JsonRecordParser::max_depth));
    }
    if (result.IsError()) {
        std::string reason = ascii_lower(rapidjson::GetParseError_En(result.Code()));
        reason.pop_back();
        throw Error(fmt::format("broken JSON at byte {} ({})", result.Offset() + 1, reason));
    }
    if (stream.Tell() != text.size()) {
        throw Error(fmt::format("broken JSON at byte {} (a NUL)", stream.Tell() + 1));
    }
}

/// A text that was cut in the middle of an emoji has half of a surrogate pair, which JSON allows
/// and UTF-8 does not. It becomes U+FFFD.
void replace_lone_surrogates(std::string& text) {
    const auto is_half = [&](std::size_t at, std::string_view digits) {
        return at + 6 <= text.size() && text[at] == '\\' && text[at + 1] == 'u' &&
               (text[at + 2] | 0x20) == 'd' &&
               digits.find(text[at + 3]) != std::string_view::npos &&
               text.substr(at + 4, 2).find_first_not_of("0123456789abcdefABCDEF") ==
                   std::string::npos;
    };
    for (std::size_t at = text.find('\\'); at != std::string::npos; at = text.find('\\', at + 2)) {
        if (is_half(at, "89abAB") && is_half(at + 6, "cdefCDEF")) {
            at += 6;
        } else if (is_half(at, "89abABcdefCDEF")) {
            text.replace(at + 2, 4, "fffd");
        }
    }
}

}  // namespace

Json Json::parse(std::string_view text) {
    std::string scratch(text);
    replace_lone_surrogates(scratch);
    TreeBuilder builder;
    parse_in_place(scratch, builder);
    return builder.result();
}

Json::Object parse_members(std::string text, const MemberRules& rules) {
    if (!trim(text).starts_with('{')) throw Error("not a JSON object");
    replace_lone_surrogates(text);
    MemberBuilder builder(rules);
    parse_in_place(text, builder);
    return builder.result();
}

template <class Writer>
void Json::write(Writer& writer) const {
    if (const auto* flag = std::get_if<bool>(&value_)) {
        writer.Bool(*flag);
    } else if (const auto* integer = std::get_if<std::int64_t>(&value_)) {
        writer.Int64(*integer);
    } else if (const auto* real = std::get_if<double>(&value_); real && std::isfinite(*real)) {
        writer.Double(*real);
    } else if (const auto* text = std::get_if<std::string>(&value_)) {
        writer.String(text->data(), text->size());
    } else if (const auto* items = std::get_if<Array>(&value_)) {
        writer.StartArray();
        for (const Json& item : *items) item.write(writer);
        writer.EndArray();
    } else if (const auto* members = std::get_if<Object>(&value_)) {
        writer.StartObject();
        for (const auto& [name, member] : *members) {
            writer.Key(name.data(), name.size());
            member.write(writer);
        }
        writer.EndObject();
    } else {
        writer.Null();
    }
}

std::string Json::dump() const {
    StringOutput output;
    rapidjson::Writer<StringOutput> writer(output);
    write(writer);
    return std::move(output.text);
}

std::string Json::pretty() const {
    StringOutput output;
    rapidjson::PrettyWriter<StringOutput> writer(output);
    writer.SetIndent(' ', 2);
    write(writer);
    return std::move(output.text) + '\n';
}

template <class T>
const T& Json::as(const char* expected) const {
    if (const T* value = std::get_if<T>(&value_)) return *value;
    throw Error(fmt::format("expected {}, found {}", expected, printable(dump())));
}

bool Json::flag() const {
    return as<bool>("true or false");
}

double Json::number() const {
    const auto* integer = std::get_if<std::int64_t>(&value_);
    return integer ? static_cast<double>(*integer) : as<double>("a number");
}

std::size_t Json::count() const {
    return as<std::int64_t>("a count");
}

const std::string& Json::text() const {
    return as<std::string>("a string");
}

const Json::Array& Json::items() const {
    return as<Array>("a list");
}

const Json::Object& Json::members() const {
    return as<Object>("an object");
}

const Json* Json::find(std::string_view name) const {
    for (const auto& [key, member] : members()) {
        if (key == name) return &member;
    }
    return nullptr;
}

const Json& Json::operator[](std::string_view name) const {
    if (const Json* member = find(name)) return *member;
    throw Error(fmt::format("\"{}\" is missing", name));
}

std::string json_string(std::string_view text) {
    return Json(text).dump();
}

const std::vector<JsonField>& JsonRecordParser::parse(std::string_view record) {
    if (!trim(record).starts_with('{')) throw Error("not a JSON object");
    scratch_ = record;
    replace_lone_surrogates(scratch_);
    fields_.clear();
    FieldCollector collector(fields_);
    parse_in_place(scratch_, collector);
    return fields_;
}

}  // namespace lexatlas
