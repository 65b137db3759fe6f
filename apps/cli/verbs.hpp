#pragma once

#include "apps/cli/command_line.hpp"

namespace lexatlas::cli {

void run_cluster(Arguments arguments);
void run_place(Arguments arguments);

void run_train(Arguments arguments);
void run_predict(Arguments arguments);
void run_evaluate(Arguments arguments);
void run_forecast(Arguments arguments);

void run_vectorize(Arguments arguments);
void run_tokenize(Arguments arguments);
void run_inspect(Arguments arguments);
void run_devices(Arguments arguments);

void run_svm_train(Arguments all);
void run_svm_predict(Arguments all);
void run_svm_scale(Arguments all);
void run_svm_grid(Arguments all);

}  // namespace lexatlas::cli
