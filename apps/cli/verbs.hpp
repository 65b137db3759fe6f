#pragma once

#include <memory>
#include "apps/cli/command_line.hpp"
#include "core/team.hpp"

namespace lexatlas::cli {

void run_cluster(Arguments arguments, const std::shared_ptr<Team>& team);
void run_update(Arguments arguments);
void run_place(Arguments arguments);

void run_train(Arguments arguments, const std::shared_ptr<Team>& team);
void run_predict(Arguments arguments);
void run_evaluate(Arguments arguments);
void run_suggest(Arguments arguments);
void run_label(Arguments arguments);
void run_forecast(Arguments arguments);

void run_serve(Arguments arguments);

void run_similar(Arguments arguments);
void run_duplicates(Arguments arguments);

void run_vectorize(Arguments arguments);
void run_embed(Arguments arguments);
void run_tokenize(Arguments arguments);
void run_inspect(Arguments arguments);
void run_devices(Arguments arguments);

void run_svm_train(Arguments all);
void run_svm_predict(Arguments all);
void run_svm_scale(Arguments all);
void run_svm_grid(Arguments all);

}  // namespace lexatlas::cli
