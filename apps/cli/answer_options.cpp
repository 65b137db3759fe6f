#include "apps/cli/answer_options.hpp"

namespace lexatlas::cli {

void add_reject_options(CommandLine& command_line, std::string help, std::optional<double>& rate) {
    command_line.option("reject", "", std::move(help),
                        [&](const Value&) { rate = rate.value_or(Rejector::usual_rate); });
    command_line.option("reject-rate", "X",
                        "the share of documents like those trained on to reject; default: 0.05",
                        [&](const Value& value) { rate = value.not_negative(); });
}

void add_answer_options(CommandLine& command_line, PredictOptions& options,
                        std::optional<double>& min_score) {
    command_line.option("top", "K", "also list the K best labels",
                        [&](const Value& value) { options.top = value.count(1); });
    command_line.option("min-score", "X", "answer \"unsure\" below it; `evaluate` helps to choose",
                        [&](const Value& value) { min_score = value.number(); });
    add_reject_options(command_line, "give no label to a document that is of none of the classes",
                       options.reject);
    command_line.flag("explain",
                      "list the words that decided, and with meaning the nearest examples",
                      options.explain);
}

}  // namespace lexatlas::cli
