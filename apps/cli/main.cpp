#include <fmt/format.h>
#include <malloc.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <cstdlib>

#include <csignal>
#include <variant>
#include "apps/cli/suggestion.hpp"
#include "apps/cli/terminal.hpp"
#include "apps/cli/verbs.hpp"
#include "compute/schedule/modules.hpp"
#include "core/escaping.hpp"
#include "core/file.hpp"
#include "core/strings.hpp"

namespace lexatlas::cli {
namespace {

struct Verb {
    std::string_view name;
    /// Under mpirun, the ranks share the second kind. Each runs the first kind by itself.
    std::variant<void (*)(Arguments), void (*)(Arguments, const std::shared_ptr<Team>&)> run;
    std::string_view summary;
};

// NOLINTBEGIN(modernize-use-designated-initializers): a table.
constexpr auto verbs = std::to_array<Verb>({
    {"cluster", run_cluster, "turn documents into a labelled map of their topics"},
    {"update", run_update, "bring a map up to date, and say what changed"},
    {"place", run_place, "put new documents on a stored map"},
    {"suggest", run_suggest, "choose the documents that are most worth labelling"},
    {"label", run_label, "label documents in the browser, while a model learns"},
    {"train", run_train, "train a classifier on labelled documents or vectors"},
    {"predict", run_predict, "label new documents"},
    {"evaluate", run_evaluate, "score a model on labelled documents"},
    {"forecast", run_forecast, "forecast a time series"},
    {"similar", run_similar, "find the documents that are most like a text"},
    {"duplicates", run_duplicates, "find copies and near copies"},
    {"serve", run_serve, "answer for models and maps over HTTP"},
    {"vectorize", run_vectorize, "write TF-IDF vectors"},
    {"embed", run_embed, "write a sentence encoder's vectors"},
    {"tokenize", run_tokenize, "print each document's words"},
    {"inspect", run_inspect, "describe a stored model"},
    {"devices", run_devices, "list the CPU and GPUs, or say why one is missing"},
    {"svm-train", run_svm_train, "LIBSVM's svm-train"},
    {"svm-predict", run_svm_predict, "LIBSVM's svm-predict"},
    {"svm-scale", run_svm_scale, "LIBSVM's svm-scale"},
    {"svm-grid", run_svm_grid, "LIBSVM's grid.py, as one batch"},
});
// NOLINTEND(modernize-use-designated-initializers)

const Verb* find_verb(std::string_view name) {
    const auto* found = std::ranges::find(verbs, name, &Verb::name);
    return found == verbs.end() ? nullptr : found;
}

std::string overview() {
    std::string text =
        "lexatlas maps and classifies documents.\n\n"
        "  lexatlas cluster posts.jsonl -o map\n"
        "  lexatlas train labelled.jsonl -o topics.model\n\n";
    for (const Verb& verb : verbs) text += fmt::format("  {:<13}{}\n", verb.name, verb.summary);
    return text + "\nEach verb has its own --help.\n";
}

void dispatch(Arguments arguments, std::shared_ptr<Team>& team) {
    // Through a link called svm-train or the like, the program is that verb.
    const std::string program = Path(arguments.front()).filename();
    const bool linked = program.starts_with("svm-") && find_verb(program) != nullptr;
    if (!linked && arguments.size() < 2)
        throw UsageLines("no verb\n\n" + std::string(trim(overview())));
    const std::string& name = linked ? program : arguments[1];
    if (const Verb* verb = find_verb(name)) {
        const Arguments rest = arguments.subspan(linked ? 1 : 2);
        if (verb->run.index() == 0) {
            std::get<0>(verb->run)(rest);
        } else {
            std::get<1>(verb->run)(rest, team = join_team());
        }
    } else if (name == "--help" || name == "-h" || name == "help") {
        print(overview());
    } else if (name == "--version") {
        print("lexatlas " LEXATLAS_VERSION "\n");
    } else {
        std::vector<std::string> known{"--help", "--version"};
        for (const Verb& other : verbs) known.emplace_back(other.name);
        throw UsageError(fmt::format("\"{}\" is not a verb; {}", printable(name),
                                     suggestion(name, known, "see lexatlas --help")));
    }
}

int fail(int status, const char* message, Team* team) {
    if (team) team->fail(status, fmt::format("lexatlas: {}\n", message));
    if (isatty(STDERR_FILENO) != 0) std::fputs("\x1B[K", stderr);  // Erases a progress bar.
    std::fprintf(stderr, "lexatlas: %s\n", message);  // NOLINT(*-use-std-print): it must not throw.
    return status;
}

int run(std::span<char*> arguments) {
    std::shared_ptr<Team> team;
    try {
        dispatch(std::vector<std::string>(arguments.begin(), arguments.end()), team);
    } catch (const HelpShown&) {  // NOLINT(bugprone-empty-catch): that is all it was asked for.
    } catch (const UsageLines& error) {
        return fail(2, escaped_lines(error.what()).c_str(), team.get());
    } catch (const UsageError& error) {
        return fail(2, escaped_line(error.what()).c_str(), team.get());
    } catch (const std::bad_alloc&) {
        return fail(1, "out of host memory; lower --memory, raise --min-df, or use fewer documents",
                    team.get());
    } catch (const std::exception& error) {
        return fail(1, escaped_line(error.what()).c_str(), team.get());
    }
    if (team) team->leave();
    return 0;
}

}  // namespace
}  // namespace lexatlas::cli

int main(int count, char** arguments) {
    // A page costs more to get from the system than to fill, so freed ones are kept for reuse.
    // NOLINTBEGIN(concurrency-mt-unsafe): there is no other thread yet.
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 256 << 20);
    mallopt(M_TOP_PAD, 4 << 20);
    // NOLINTEND(concurrency-mt-unsafe)
    // A file over the limit is then an error like a full disk.
    std::signal(SIGXFSZ, SIG_IGN);
    // All output is written by now, and taking CUDA down in order would only cost time.
    std::_Exit(lexatlas::cli::run({arguments, static_cast<std::size_t>(count)}));
}
