#include "apps/serve/models/openapi.hpp"

#include <fmt/format.h>

#include "apps/serve/http/messages.hpp"

namespace lexatlas::serve {
namespace {

constexpr std::string_view predict_members = R"({
  "top": {"type": "integer", "minimum": 0, "description": "Also list so many of the best labels."},
  "explain": {"type": "boolean", "description": "List the words that decided."},
  "min_score": {"type": "number", "description": "Answer \"unsure\" below it."},
  "reject": {"type": "boolean", "description": "Give no label to a document of no class."},
  "reject_rate": {"type": "number", "minimum": 0, "exclusiveMaximum": 1,
    "description": "The share of documents like those trained on to reject."}})";

constexpr std::string_view place_members = R"({
  "level": {"type": "integer", "minimum": 0, "description": "Add the topic on this level."}})";

constexpr std::string_view components = R"({
  "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
  "schemas": {
    "Error": {"type": "object", "required": ["error"], "properties": {"error": {"type": "string"}}},
    "Prediction": {"type": "object", "required": ["id"], "properties": {
      "id": {"type": "string"},
      "label": {"type": ["string", "number", "null"], "description": "Null if it is rejected."},
      "labels": {"type": "array", "items": {"type": "string"}},
      "score": {"type": "number"},
      "value": {"type": "number"},
      "guess": {"type": "string", "description": "The best label, where that is withheld."},
      "top": {"type": "array", "items": {"type": "object", "properties": {
        "label": {"type": "string"}, "score": {"type": "number"}}}},
      "words": {"type": "array", "items": {"type": "object", "properties": {
        "word": {"type": "string"}, "weight": {"type": "number"}}}},
      "examples": {"type": "array", "items": {"type": "object", "properties": {
        "id": {"type": "string"}, "label": {"type": "string"}, "similarity": {"type": "number"},
        "guessed": {"type": "boolean"}, "text": {"type": "string"}}}}}},
    "Placement": {"type": "object", "required": ["id", "unit", "cluster", "fit"], "properties": {
      "id": {"type": "string"},
      "unit": {"type": ["integer", "null"]},
      "cluster": {"type": ["integer", "null"]},
      "subcluster": {"type": ["integer", "null"]},
      "leaf": {"type": ["integer", "null"]},
      "topic": {"type": ["integer", "null"]},
      "name": {"type": ["string", "null"]},
      "fit": {"type": "number"},
      "outlier": {"type": "boolean"}}}}})";

Json content_of(Json schema, std::string_view type = "application/json") {
    return Json::Object{{std::string(type), Json::Object{{"schema", std::move(schema)}}}};
}

Json schema_named(std::string_view name) {
    return Json::Object{{"$ref", fmt::format("#/components/schemas/{}", name)}};
}

Json request_schema(std::string_view options, std::size_t max_batch) {
    const auto list = [&](std::string_view description, std::string_view item) {
        return Json::Object{{"type", "array"},
                            {"maxItems", max_batch},
                            {"description", description},
                            {"items", Json::parse(item)}};
    };
    Json::Object members{
        {"texts", list("The documents.", R"({"type": ["string", "null"]})")},
        {"records", list(R"(In their place: each one's "text", feature fields, and any "id".)",
                         R"({"type": "object"})")},
        {"vectors", list("For a model that was made from vectors, or with --vectors.",
                         R"({"type": "array", "items": {"type": "number"}})")},
        {"model", Json::Object{{"type", "string"}, {"description", "Default: the first."}}}};
    const Json more = Json::parse(options);
    members.insert(members.end(), more.members().begin(), more.members().end());
    return Json::Object{
        {"type", "object"}, {"additionalProperties", false}, {"properties", std::move(members)}};
}

Json post_operation(std::string_view name, std::string_view summary, Json request,
                    std::string_view result) {
    const Json results = Json::Object{{"type", "array"}, {"items", schema_named(result)}};
    const Json answer = Json::Object{{"type", "object"},
                                     {"required", std::vector{"results"}},
                                     {"properties", Json::Object{{"results", results}}}};
    Json::Object responses{{"200", Json::Object{{"description", "One result for each document."},
                                                {"content", content_of(answer)}}}};
    for (const auto& [status, cause] : Pairs{{"400", "The request is malformed."},
                                             {"401", "The token is missing or wrong."},
                                             {"403", "The Host or Origin is another's."},
                                             {"404", "There is no such model."},
                                             {"413", "The body or the batch is too large."},
                                             {"503", "The server is overloaded; try again."}}) {
        responses.emplace_back(
            status,
            Json::Object{{"description", cause}, {"content", content_of(schema_named("Error"))}});
    }
    const Json body = Json::Object{{"required", true}, {"content", content_of(std::move(request))}};
    return Json::Object{{"post", Json::Object{{"operationId", name},
                                              {"summary", summary},
                                              {"requestBody", body},
                                              {"responses", std::move(responses)}}}};
}

Json get_operation(std::string_view name, std::string_view description, bool json = true) {
    const Json schema = Json::Object{{"type", json ? "object" : "string"}};
    const Json response =
        Json::Object{{"description", description},
                     {"content", content_of(schema, json ? "application/json" : "text/plain")}};
    return Json::Object{{"get", Json::Object{{"operationId", name},
                                             {"responses", Json::Object{{"200", response}}}}}};
}

}  // namespace

std::string openapi_text(std::size_t max_batch) {
    Json::Object paths{
        {"/predict", post_operation("predict", "Label documents",
                                    request_schema(predict_members, max_batch), "Prediction")},
        {"/place", post_operation("place", "Put documents on a map",
                                  request_schema(place_members, max_batch), "Placement")},
        {"/models",
         get_operation("models", "Each model's name, classes or clusters, and settings.")},
        {"/health", get_operation("health", "The server is up. This needs no token.")},
        {"/metrics", get_operation("metrics", "For Prometheus.", false)}};
    return Json(Json::Object{
                    {"openapi", "3.1.0"},
                    {"info", Json::Object{{"title", "lexatlas"}, {"version", LEXATLAS_VERSION}}},
                    {"security", Json::parse(R"([{}, {"token": []}])")},
                    {"paths", std::move(paths)},
                    {"components", Json::parse(components)}})
        .pretty();
}

}  // namespace lexatlas::serve
