#include "apps/serve/models/question.hpp"

#include <fmt/format.h>

#include <cfloat>
#include <map>

#include "pipeline/rejector.hpp"

namespace lexatlas::serve {
namespace {

constexpr std::string_view usage = R"(send {"texts": ["..."]})";

/// Puts the member's name before what `read` throws.
template <class Read>
decltype(auto) within(std::string_view name, const Read& read) {
    try {
        return read();
    } catch (const Error& error) {
        throw Error(fmt::format("\"{}\": {}", printable(name), error.what()));
    }
}

void take_wish(const std::string& name, const Json& value, Wishes& wishes) {
    if (name == "top") {
        wishes.top = value.count();
    } else if (name == "explain") {
        wishes.explain = value.flag();
    } else if (name == "reject") {
        wishes.reject = value.flag() ? std::optional(wishes.reject.value_or(Rejector::usual_rate))
                                     : std::nullopt;
    } else if (name == "reject_rate") {
        wishes.reject = value.number();
    } else if (name == "min_score") {
        wishes.min_score = value.number();
    } else if (name == "level") {
        wishes.level = value.count();
    } else if (name != "texts" && name != "records" && name != "vectors" && name != "model") {
        throw Error(fmt::format("is not known here; {}, and see /openapi.json", usage));
    }
}

/// As a file's reader finds it: whatever its case, or else along the dots of its name.
const Json* field_in(const Json& record, std::string_view name) {
    if (const Json* exact = record.find(name)) return exact;
    for (const auto& [key, value] : record.members()) {
        if (key.size() == name.size() && ascii_lower(key) == ascii_lower(name)) return &value;
    }
    const std::size_t dot = name.find('.');
    const Json* inner = dot == npos ? nullptr : record.find(name.substr(0, dot));
    return inner && !inner->is_null() ? field_in(*inner, name.substr(dot + 1)) : nullptr;
}

/// As a file's reader gives it, with a list's items joined.
std::string cell_of(const Json* value, char separator) {
    if (!value || value->is_null()) return {};
    std::string text = value->dump();
    if (text.starts_with('"') || text.starts_with('{')) return value->text();
    if (!text.starts_with('[')) return text;
    text.clear();
    for (const Json& item : value->items()) {
        const std::string part = cell_of(&item, separator);
        text.append(text.empty() || part.empty() ? 0 : 1, separator) += part;
    }
    return text;
}

void add_record(const Json& record, const Featurizer& featurizer, DocumentBatch& documents) {
    const std::string id = cell_of(field_in(record, "id"), ';');
    documents.records.ids.push_back(id.empty() ? std::to_string(documents.texts.size() + 1) : id);
    const Json* text = featurizer.words() ? field_in(record, "text") : nullptr;
    if (featurizer.words() && !text) throw Error(R"(each needs a "text")");
    documents.texts.push_back(cell_of(text, '\n'));
    const auto& fields = featurizer.fields();
    if (!fields) return;
    for (const FeatureField& field : fields->fields()) {
        const Json* value = field_in(record, field.name);
        if (!value) {
            throw Error(fmt::format(R"(each needs "{}"; give null where it is missing)",
                                    printable(field.name)));
        }
        documents.records.cells.push_back(cell_of(value, ';'));
    }
}

DenseMatrix rows_in(const Json::Array& vectors, std::size_t columns) {
    DenseMatrix rows{.width = columns + 1};
    for (const Json& vector : vectors) {
        if (vector.items().size() != columns) {
            throw Error(fmt::format("each needs {}, and one has {}", counted(columns, "number"),
                                    vector.items().size()));
        }
        rows.values.push_back(0);
        for (const Json& number : vector.items()) {
            if (std::abs(number.number()) > FLT_MAX) throw Error("a number is too large");
            rows.values.push_back(static_cast<float>(number.number()) + 0.0F);
        }
    }
    return rows;
}

/// The member that lists the documents.
std::string documents_member(const Json& members, const Featurizer& featurizer) {
    const bool texts = members.find("texts") != nullptr;
    const bool records = members.find("records") != nullptr;
    if (featurizer.takes_vectors()) {
        if (!texts && !records) return "vectors";
        throw Error(R"(this model was made from vectors; send {"vectors": [[...]]})");
    }
    if (texts && records) throw Error(R"(send either "texts" or "records")");
    if (const auto& fields = featurizer.fields(); fields && !records) {
        throw Error(fmt::format(R"(this model needs the fields {}; send {{"records": [{{...}}]}})",
                                quoted_list(fields->names())));
    }
    if (!texts && !records) throw Error(fmt::format("there are no documents; {}", usage));
    return texts ? "texts" : "records";
}

void add_vectors(const Json& members, const Featurizer& featurizer, Question& question) {
    const auto& meaning = featurizer.meaning();
    const bool beside = meaning && !meaning->has_encoder();
    if (!beside && !featurizer.takes_vectors()) {
        if (members.find("vectors")) throw Error("this model takes none; leave them out");
        return;
    }
    const Json* vectors = members.find("vectors");
    if (!vectors || vectors->items().size() != question.size())
        throw Error("this model was made with --vectors, so it needs one for each text");
    question.documents.vectors =
        rows_in(vectors->items(), beside ? meaning->width() - 1 : featurizer.columns());
}

Json::Object body_members(const Request& request, std::size_t max_batch) {
    if (trim(request.body).empty()) throw Error(fmt::format("the body is empty; {}", usage));
    if (!trim(request.body).starts_with('{'))
        throw Error(fmt::format("the body is not a JSON object; {}", usage));
    try {
        return request.members({.most_items = max_batch, .records = "records"});
    } catch (const TooManyItems& excess) {
        throw Refusal(413,
                      fmt::format("{}; send fewer at a time, or raise --max-batch", excess.what()));
    }
}

/// Numbers may be spelled as on the command line, such as ".5".
Json parameter_value(const std::string& name, const std::string& text) {
    if (name == "model") return text;
    if (text == "true" || text == "false") return text == "true";
    if (const auto count = parse_count(text); count && *count <= INT64_MAX) return *count;
    const std::optional<double> number = parse_number(text);
    return number ? Json(*number) : Json(text);
}

}  // namespace

Json members_of(const Request& request, std::size_t max_batch) {
    Json::Object members = body_members(request, max_batch);
    if (request.query.empty()) return members;
    std::map<std::string, Json> parameters;
    for (const auto& [name, text] : request.query) parameters[name] = parameter_value(name, text);
    std::erase_if(members, [&](const auto& member) { return parameters.contains(member.first); });
    members.insert(members.end(), parameters.begin(), parameters.end());
    return members;
}

Question read_question(const Json& members, const Featurizer& featurizer, Wishes wishes) {
    const std::string list = documents_member(members, featurizer);
    // "reject" comes last, so that false holds against any rate.
    for (const bool last : {false, true}) {
        for (const auto& member : members.members()) {
            if (!member.second.is_null() && (member.first == "reject") == last)
                within(member.first, [&] { take_wish(member.first, member.second, wishes); });
        }
    }
    const Json& given = members[list];
    const Json::Array& items = *within(list, [&] { return &given.items(); });
    Question question{.wishes = wishes};
    DocumentBatch& documents = question.documents;
    within(list, [&] {
        for (const Json& item : items) {
            if (list == "records") {
                add_record(item, featurizer, documents);
                continue;
            }
            documents.records.ids.push_back(std::to_string(question.size() + 1));
            if (list == "texts") documents.texts.push_back(item.is_null() ? "" : item.text());
        }
    });
    within("vectors", [&] { add_vectors(members, featurizer, question); });
    return question;
}

}  // namespace lexatlas::serve
