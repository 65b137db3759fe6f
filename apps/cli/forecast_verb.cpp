#include "apps/cli/job.hpp"
#include "apps/cli/shared_options.hpp"
#include "apps/cli/verbs.hpp"
#include "core/csv_row.hpp"
#include "views/forecast_views.hpp"

namespace lexatlas::cli {

void run_forecast(Arguments arguments) {
    CommandLine command_line(
        "lexatlas forecast traffic.csv --column bits --horizon 48 -o next.csv\n\n"
        "Usage: lexatlas forecast SERIES.csv\n"
        "Forecasts a time series with an LS-SVM, whose lags and settings it chooses.");
    Path output = "-";
    Path plot_path;
    SeriesInput input;
    ForecastOptions options;
    bool json = false;
    add_output_option(command_line, "FILE", "CSV, or JSON if it ends in .json", output);
    command_line.flag("json", "write JSON", json);
    command_line.option("plot", "FILE",
                        "an SVG plot; default: beside the output, if that is a file",
                        [&](const Value& value) { plot_path = value.text; });
    command_line.option("column", "NAME", "the series, by name or by number from 1",
                        [&](const Value& value) { input.column = value.text; });
    command_line.option("time-column", "NAME", "or none; default: the column of dates",
                        [&](const Value& value) { input.time_column = value.text; });
    command_line.option("horizon", "H", "steps to forecast; default: one season",
                        [&](const Value& value) { options.horizon = value.count(1, 100'000); });
    command_line.option("backtest", "FRACTION", "test one-step forecasts on this last part",
                        [&](const Value& value) { options.backtest = value.fraction(); });
    add_table_options(command_line, input.table);
    Job job(command_line);
    take_inputs(command_line.parse(arguments), output, input.table);
    if (input.table.paths.size() > 1) throw UsageError("forecast takes one file");

    OutputFile& file = job.files().writes(output);
    if (plot_path.empty() && !file.is_in_place())
        plot_path = Path(output).replace_extension(".svg");
    OutputFile* const plot = job.files().may_write(plot_path);
    Context& context = job.start(input.table);
    const Forecast result = forecast(read_series(input, context.journal), options, context);
    for (const std::string& line : forecast_summary(result)) context.journal.note(line);
    if (json || file.has_extension(".json")) {
        file.write(forecast_json(result).dump() + '\n');
    } else {
        file.write(std::string(file.is_in_place() ? "" : byte_order_mark) + forecast_csv(result));
    }
    if (plot) {
        plot->write(forecast_plot(result));
        plot->commit();
    }
    file.commit();
    job.finish();
}

}  // namespace lexatlas::cli
