// PDF, by Poppler's pdftotext as a child process.
#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>

#include "core/error.hpp"
#include "core/file.hpp"
#include "core/strings.hpp"
#include "corpora/documents/extraction.hpp"
#include "corpora/io/limits.hpp"

namespace lexatlas {
namespace {

Descriptor file_in_memory(std::string_view bytes) {
    Descriptor file(memfd_create("pdf", MFD_CLOEXEC));
    while (!bytes.empty()) {
        const ssize_t written = write(file.get(), std::to_address(bytes.begin()), bytes.size());
        if (written < 0) throw_system_error("a copy in memory", "write");
        bytes.remove_prefix(written);
    }
    return file;
}

/// A PDF's streams are compressed, so a small one can ask for any memory and time.
void set_limits(pid_t child, std::size_t pdf_bytes) {
    const rlim_t bytes = rlim_t{1} << 30;
    const rlim_t seconds = 10 + (pdf_bytes >> 17);
    const rlimit memory{.rlim_cur = bytes, .rlim_max = bytes};
    const rlimit time{.rlim_cur = seconds, .rlim_max = seconds};
    prlimit(child, RLIMIT_AS, &memory, nullptr);
    prlimit(child, RLIMIT_CPU, &time, nullptr);
}

pid_t start_pdftotext(const Descriptor& input, const Descriptor& output) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input.get(), STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output.get(), STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    std::array<std::string, 6> words{"pdftotext", "-q", "-enc", "UTF-8", "/dev/stdin", "-"};
    std::array<char*, words.size() + 1> arguments{};
    std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
    pid_t child = 0;
    const int failure =
        posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    if (failure != 0) throw Error("reading PDF needs pdftotext, from the package poppler-utils");
    return child;
}

}  // namespace

std::string text_of_pdf(std::string_view bytes) {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) throw_system_error("a pipe", "make it");
    const Descriptor output(ends[0]);
    const pid_t child = [&, written = Descriptor(ends[1])] {
        return start_pdftotext(file_in_memory(bytes), written);
    }();
    set_limits(child, bytes.size());

    std::string text;
    Buffer<char> block(std::size_t{1} << 16);
    while (text.size() <= max_record_bytes) {
        const ssize_t count = read(output.get(), block.data(), block.size());
        if (count == 0 || (count < 0 && errno != EINTR)) break;
        text.append(block.data(), std::max<ssize_t>(count, 0));
    }
    if (text.size() > max_record_bytes) kill(child, SIGKILL);
    int status = 0;
    const bool ended = waitpid(child, &status, 0) == child;
    if (text.size() > max_record_bytes)
        throw Error("its text is larger than " + format_bytes(max_record_bytes));
    if (ended && WIFSIGNALED(status))
        throw Error("pdftotext was stopped; it is damaged, or unpacks to too much");
    if (!ended || status != 0) throw Error("pdftotext cannot read it; it may be damaged or locked");
    return text;
}

}  // namespace lexatlas
