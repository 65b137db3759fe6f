#pragma once

#include "apps/cli/command_line.hpp"
#include "core/file.hpp"
#include "core/output_file.hpp"
#include "corpora/options.hpp"
#include "features/options.hpp"

// Options and arguments that several verbs take.

namespace lexatlas::cli {

inline constexpr const char* table_output_help =
    "JSON Lines, or by its name .csv, .tsv, .xlsx, .parquet or .arrow";
/// For a verb that answers each document. A table with types gets the input's columns too.
void prepare_for_answers(const OutputFile& output, Input& input);

void add_output_option(CommandLine& command_line, std::string value_name, std::string help,
                       Path& output);
void add_names_option(CommandLine& command_line, Path& names);
void add_level_option(CommandLine& command_line, std::optional<std::size_t>& level);
void add_table_options(CommandLine& command_line, Input& input);
void add_input_options(CommandLine& command_line, Input& input);
void add_feature_fields_option(CommandLine& command_line, Input& input);
void add_feature_options(CommandLine& command_line, FeatureOptions& features);
void add_encoder_options(CommandLine& command_line, MeaningOptions& meaning);
/// With `--meaning` and `--vectors` too.
void add_meaning_options(CommandLine& command_line, MeaningOptions& meaning);
/// For a verb that applies a stored model.
void add_stored_meaning_options(CommandLine& command_line, MeaningOptions& meaning);

/// All arguments are inputs, and there is an output.
void take_inputs(const std::vector<std::string>& arguments, const Path& output, Input& input);
/// The first argument is a model, which is returned, and the others are inputs.
Path take_model_and_inputs(const std::vector<std::string>& arguments, const Path& output,
                           Input& input);

}  // namespace lexatlas::cli
