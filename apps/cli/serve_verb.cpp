#include <cstdlib>

#include "apps/cli/answer_options.hpp"
#include "apps/cli/job.hpp"
#include "apps/cli/server_options.hpp"
#include "apps/cli/shared_options.hpp"
#include "apps/cli/verbs.hpp"
#include "apps/serve/models/service.hpp"

namespace lexatlas::cli {

void run_serve(Arguments arguments) {
    CommandLine command_line(
        "lexatlas serve topics.model map --port 8080\n\n"
        "Usage: lexatlas serve [NAME=]MODEL...\n"
        "Answers POST /predict and /place with {\"texts\": [...]}, and reloads a model that is\n"
        "replaced. These options are the defaults for requests, which may give their own.");
    serve::ServiceOptions options;
    PredictOptions predicting;
    add_answer_options(command_line, predicting, options.wishes.min_score);
    add_level_option(command_line, options.wishes.level);
    command_line.option("encoder", "FOLDER", "of the models' encoder, if it has moved",
                        [&](const Value& value) { options.encoder = value.text; });
    serve::ServerOptions listening;
    add_server_options(command_line, listening);
    command_line.option("max-batch", "N", "documents in a request; default: 10000",
                        [&](const Value& value) { options.max_batch = value.count(1); });
    Job job(command_line);
    const std::vector<std::string> models = command_line.parse(arguments);
    if (models.empty()) throw UsageError("no model; name one or more, or a map's folder");
    options.wishes.top = predicting.top;
    options.wishes.explain = predicting.explain;
    options.wishes.reject = predicting.reject;
    options.compute = job.options();

    // Unless it is asked for, nothing of the clients' texts is written to the disk.
    setenv("LEXATLAS_CACHE_SIZE", "0", 0);  // NOLINT(concurrency-mt-unsafe): the only thread.
    std::vector<serve::ModelSource> sources;
    for (const std::string& model : models) {
        sources.push_back(serve::ModelSource::of(model));
        job.files().reads(model_path(sources.back().path));
    }
    serve::Server server(listening);
    const serve::Service service(sources, options, server, job.start().journal);
    announce_and_run(server);
    job.finish();
}

}  // namespace lexatlas::cli
