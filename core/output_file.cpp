#include "core/output_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <random>

#include "core/buffer.hpp"
#include "core/error.hpp"
#include "core/escaping.hpp"
#include "core/pieces.hpp"
#include "core/strings.hpp"

namespace lexatlas {
namespace {

namespace fs = std::filesystem;

/// The standard stream that `path` names or is redirected to, or -1.
int standard_stream(const Path& path) {
    if (path == "-") return STDOUT_FILENO;
    struct stat named{};
    if (stat(path.c_str(), &named) != 0) return -1;
    for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) {
        struct stat opened{};
        if (fstat(stream, &opened) == 0 && opened.st_dev == named.st_dev &&
            opened.st_ino == named.st_ino) {
            return stream;
        }
    }
    return -1;
}

Descriptor create_temporary(const Path& folder, Path& name) {
    std::random_device entropy;
    name = folder / fmt::format(".lexatlas-{:08x}{:08x}.tmp", entropy(), entropy());
    return Descriptor(open(name.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
}

/// Some file systems cannot sync, and say so with EINVAL.
bool is_synced(const Descriptor& file) {
    return fsync(file.get()) == 0 || errno == EINVAL;
}

/// Makes its entries last through a power cut. A folder that we may write but not read cannot be
/// opened for that.
void sync_folder(const Path& folder) {
    const Descriptor opened(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    if (opened.is_open() && !is_synced(opened)) throw_system_error(folder, "write");
}

void make_folder(const Path& folder) {
    if (fs::exists(folder)) return;
    make_folder(folder.parent_path());
    fs::create_directory(folder);
    sync_folder(folder.parent_path());
}

/// Sends each few megabytes on to the disk without waiting, so that the last sync finds little.
void write_behind(const Descriptor& file, std::size_t just_written) {
    constexpr off_t step = 8 << 20;
    const off_t end = lseek(file.get(), 0, SEEK_CUR);
    const off_t first = (end - static_cast<off_t>(just_written)) / step * step;
    if (const off_t last = end / step * step; last > first)
        sync_file_range(file.get(), first, last - first, SYNC_FILE_RANGE_WRITE);
}

}  // namespace

OutputFile::OutputFile(Path path) : path_(std::move(path)) {
    if (path_.empty()) throw UsageError("the output's name is empty");
    std::error_code ignored;
    const fs::file_status status = fs::status(path_, ignored);
    if (fs::is_directory(status) || !path_.has_filename()) {
        throw Error(fmt::format("{}: is a folder; name a file to write", path_.string()));
    }
    if (standard_stream(path_) >= 0) return;
    if (fs::exists(status) && access(path_.c_str(), W_OK) != 0) throw_system_error(path_, "write");
    if (fs::exists(status) && !fs::is_regular_file(status)) return;

    target_ = fs::weakly_canonical(fs::absolute(path_));
    Path folder = target_.parent_path();
    while (!fs::exists(folder, ignored)) folder = folder.parent_path();
    Path probe;
    if (!create_temporary(folder, probe).is_open()) throw_system_error(path_, "write");
    fs::remove(probe);
}

OutputFile::~OutputFile() {
    if (!temporary_.empty()) unlink(temporary_.c_str());
}

bool OutputFile::has_extension(std::string_view extension) const {
    return ascii_lower(path_.extension().string()) == extension;
}

void OutputFile::open() {
    if (file_.is_open()) return;
    if (target_.empty()) {
        const int stream = standard_stream(path_);
        file_ = Descriptor(stream >= 0 ? dup(stream) : ::open(path_.c_str(), O_WRONLY | O_CLOEXEC));
    } else {
        make_folder(target_.parent_path());
        file_ = create_temporary(target_.parent_path(), temporary_);
        // A private file stays private when it is replaced.
        struct stat earlier{};
        if (file_.is_open() && stat(target_.c_str(), &earlier) == 0) {
            fchmod(file_.get(), earlier.st_mode & 0777);
        }
    }
    if (!file_.is_open()) throw_system_error(path_, "write");
}

void OutputFile::write(std::string_view bytes) {
    open();
    std::string shown;
    if (is_in_place() && isatty(file_.get()) != 0) bytes = shown = escaped_lines(bytes);
    while (!bytes.empty()) {
        const ssize_t written = ::write(file_.get(), bytes.data(), bytes.size());
        if (written < 0) throw_system_error(path_ == "-" ? "standard output" : path_, "write");
        if (!is_in_place()) write_behind(file_, written);
        bytes.remove_prefix(written);
    }
}

void OutputFile::write_items(std::size_t count,
                             const std::function<void(std::size_t, std::string&)>& append_item) {
    make_in_pieces(count, 16, std::string(), append_item,
                   [&](const std::string& text) { write(text); });
}

void OutputFile::sync() {
    open();
    if (!is_in_place() && !is_synced(file_)) throw_system_error(path_, "write");
}

void OutputFile::commit() {
    sync();
    if (is_in_place()) return;
    if (rename(temporary_.c_str(), target_.c_str()) != 0) throw_system_error(path_, "write");
    temporary_.clear();
    sync_folder(target_.parent_path());
}

}  // namespace lexatlas
