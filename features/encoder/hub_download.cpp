#include "features/encoder/hub_download.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <thread>

#include "core/parallel.hpp"
#include "core/statistics.hpp"
#include "core/strings.hpp"
#include "features/encoder/digest.hpp"

namespace lexatlas {
namespace {

void require_of_disk(bool succeeded) {
    if (!succeeded) throw std::system_error(errno, std::generic_category());
}

bool has_digest(const Path& path, const std::string& digest) {
    if (!is_regular_file(path)) return false;
    const FileBytes bytes(path);
    return digest == (is_sha256(digest) ? sha256_of(bytes.view()) : git_name_of(bytes.view()));
}

struct Download {
    Hub* hub;
    const HubCache* cache;
    Journal* journal;
    std::string file;
    HubEntry entry;
    std::string title = fmt::format("{} of {}", printable(file), hub->model());

    [[nodiscard]] Descriptor wait_for_lock() const {
        for (bool first = true;; first = false) {
            Descriptor lock = cache->try_lock(entry.digest);
            if (lock.is_open()) return lock;
            if (first) journal->note("waiting for another program that is downloading " + title);
            std::this_thread::sleep_for(std::chrono::milliseconds(50));
            stop_if_asked();
        }
    }

    void show(std::size_t bytes, double share) const {
        journal->progress({.task = "downloading",
                           .done = static_cast<double>(bytes) / (1 << 20),
                           .unit = "MiB",
                           .share = share});
    }

    /// Fills `partial`, whose first `held` bytes are there already.
    void fill(const Path& partial, std::size_t held) const {
        const Descriptor output(open(partial.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666));
        require_of_disk(output.is_open());
        // The hub states the size of any file that git does not hold itself.
        const std::size_t most = entry.size.value_or(std::size_t{1} << 30);
        const auto sink = [&](std::size_t offset, std::string_view bytes) {
            if (offset + bytes.size() > most) reject(partial);
            for (held = offset; !bytes.empty();) {
                const ssize_t written =
                    pwrite(output.get(), bytes.data(), bytes.size(), static_cast<off_t>(held));
                require_of_disk(written >= 0);
                held += written;
                bytes.remove_prefix(written);
            }
            show(held, ratio(held, entry.size.value_or(0)));
        };
        // A connection that breaks is made again for as long as that gets further.
        constexpr int most_fruitless = 3;
        std::size_t furthest = held;
        for (int fruitless = 0; held < most; furthest = std::max(furthest, held)) {
            const std::string failure = hub->read(entry.commit, file, held, sink);
            if (failure.empty()) break;
            if (held <= furthest && ++fruitless == most_fruitless) {
                throw Error(
                    fmt::format("{}: the download broke off after {} ({}); check the "
                                "network and run again, which resumes it",
                                title, format_bytes(held), failure));
            }
        }
        require_of_disk(ftruncate(output.get(), static_cast<off_t>(held)) == 0);
        require_of_disk(fdatasync(output.get()) == 0);
        show(held, 1);
    }

    [[noreturn]] void reject(const Path& partial) const {
        std::filesystem::remove(partial);
        throw Error(
            fmt::format("{}: the download differs from what the hub published, and was "
                        "discarded; run again, or check https_proxy and HF_ENDPOINT",
                        title));
    }

    void make_blob() const {
        const Path blob = cache->blob(entry.digest);
        if (has_digest(blob, entry.digest)) return;
        create_directories(blob.parent_path());
        const Path partial = blob.string() + ".incomplete";
        const std::size_t held = is_regular_file(partial) ? file_size(partial) : 0;
        if (const std::size_t size = entry.size.value_or(0); size >= std::size_t{10} << 20) {
            journal->note(fmt::format("{} {} ({}) to {}",
                                      held > 0 ? "resuming the download of" : "downloading", title,
                                      format_bytes(size), cache->root().string()));
        }
        fill(partial, held);
        if (!has_digest(partial, entry.digest)) {
            // The fault may lie in what an earlier run left.
            if (held > 0) fill(partial, 0);
            if (held == 0 || !has_digest(partial, entry.digest)) reject(partial);
        }
        std::filesystem::rename(partial, blob);
    }
};

}  // namespace

Path download(Hub& hub, const HubCache& cache, const std::string& file, const HubEntry& entry,
              Journal& journal) {
    const Download job{
        .hub = &hub, .cache = &cache, .journal = &journal, .file = file, .entry = entry};
    try {
        const Descriptor lock = job.wait_for_lock();
        job.make_blob();
        return cache.link(entry.commit, file, entry.digest);
    } catch (const std::system_error& error) {
        const int code = error.code().value();
        throw Error(
            fmt::format("{}: cannot store {}: {}; {}, or name another folder in HF_HUB_CACHE",
                        cache.root().string(), job.title, error.code().message(),
                        code == ENOSPC || code == EDQUOT ? "make room there" : "make it writable"));
    }
}

}  // namespace lexatlas
