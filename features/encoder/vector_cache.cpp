#include "features/encoder/vector_cache.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstring>
#include <map>

#include "core/error.hpp"
#include "core/parallel.hpp"
#include "core/random.hpp"
#include "core/strings.hpp"
#include "features/encoder/environment.hpp"
#include "features/encoder/vector_segment.hpp"

namespace lexatlas {
namespace {

/// The keys of one look-up. The cache has no index that processes would have to keep in step:
/// its tags stream past this table, and a bit for each turns nearly all of them away.
class SoughtKeys {
public:
    explicit SoughtKeys(std::span<const TextKey> keys)
        : keys_(keys),
          slots_(std::bit_ceil(2 * keys.size()), no_index),
          filter_(std::max<std::size_t>(slots_.size() / 2, 1024)),
          firsts_(keys.size()) {
        for (Index i = 0; i < keys.size(); ++i) {
            const KeyTag tag = tag_of(keys[i]);
            Index& slot = slots_[slot_of(tag, [&](const TextKey& key) { return key == keys[i]; })];
            if (slot == no_index) slot = i;
            firsts_[i] = slot;
            filter_[(tag / 64) & (filter_.size() - 1)] |= std::uint64_t{1} << (tag % 64);
        }
    }

    /// The places of the tags that some key has.
    [[nodiscard]] std::vector<Index> matches(std::span<const KeyTag> tags) const {
        const std::span filter(filter_);
        std::vector<Index> places;
        for (std::size_t place = 0; place < tags.size(); ++place) {
            const KeyTag tag = tags[place];
            if (((filter[(tag / 64) & (filter.size() - 1)] >> (tag % 64)) & 1) == 0) continue;
            const auto has_tag = [tag](const TextKey& key) { return tag_of(key) == tag; };
            if (slots_[slot_of(tag, has_tag)] != no_index) places.push_back(place);
        }
        return places;
    }
    /// The first place of a key, or `no_index`.
    [[nodiscard]] Index find(const TextKey& sought) const {
        return slots_[slot_of(tag_of(sought), [&](const TextKey& key) { return key == sought; })];
    }
    /// The first place of the key that stands at `place`.
    [[nodiscard]] Index first(std::size_t place) const { return firsts_[place]; }

private:
    [[nodiscard]] std::size_t slot_of(KeyTag tag, const auto& fits) const {
        const std::size_t mask = slots_.size() - 1;
        std::size_t at = tag & mask;
        while (slots_[at] != no_index && !fits(keys_[slots_[at]])) at = (at + 1) & mask;
        return at;
    }

    std::span<const TextKey> keys_;
    std::vector<Index> slots_;
    std::vector<std::uint64_t> filter_;
    Buffer<Index> firsts_;
};

}  // namespace

/// The folder of segments, as one encoder sees it. Any segment may vanish at any time, which only
/// costs encoding its texts again.
class VectorCache::Shelf {
public:
    Shelf(Path folder, std::size_t limit, SegmentFormat format, Journal& journal)
        : folder_(std::move(folder)),
          limit_(limit),
          format_(format),
          capacity_(
              divide_up(std::min(divide_up(limit, 8), largest_segment), format.entry_bytes())),
          journal_(&journal) {}
    Shelf(const Shelf&) = delete;
    Shelf(Shelf&&) = delete;
    Shelf& operator=(const Shelf&) = delete;
    Shelf& operator=(Shelf&&) = delete;
    ~Shelf() {
        // Other processes may have filled the same room.
        if (room_) trim_to(limit_);
    }

    void look_up(std::span<const TextKey> keys, std::span<std::int16_t> rows,
                 std::span<std::uint8_t> found) {
        const std::vector<Segment*> segments = refresh();
        if (segments.empty()) return;
        const SoughtKeys sought(keys);
        std::vector<std::vector<Index>> matches(segments.size());
        parallel_for(segments.size(), [&](std::size_t i) {
            Segment& segment = *segments[i];
            if (segment.tags.empty()) {
                drop_if_damaged(segment,
                                format_.read_tags(segment.path, segment.count, segment.tags));
            }
            matches[i] = sought.matches(segment.tags);
        });

        constexpr std::size_t piece_size = 512;
        std::vector<std::pair<const Segment*, std::span<const Index>>> pieces;
        for (std::size_t i = 0; i < segments.size(); ++i) {
            for (std::size_t first = 0; first < matches[i].size(); first += piece_size) {
                const std::size_t size = std::min(piece_size, matches[i].size() - first);
                pieces.emplace_back(segments[i], std::span(matches[i]).subspan(first, size));
            }
        }
        const auto row = [&](std::size_t place) { return &rows[place * format_.width()]; };
        parallel_for(pieces.size(), [&](std::size_t i) {
            const Segment& segment = *pieces[i].first;
            bool used = false;
            const auto take = [&](const TextKey& key, const char* bytes) {
                // Several segments may hold a key.
                const Index place = sought.find(key);
                if (place == no_index || std::atomic_ref(found[place]).exchange(1) != 0) return;
                std::memcpy(row(place), bytes, format_.row_bytes());
                used = true;
            };
            drop_if_damaged(segment,
                            format_.read(segment.path, segment.count, pieces[i].second, take));
            if (used) touch_segment(segment.path);
        });
        parallel_for(keys.size(), [&](std::size_t place) {
            const Index first = sought.first(place);
            if (first == place || found[first] == 0) return;
            std::memcpy(row(place), row(first), format_.row_bytes());
            found[place] = 1;
        });
    }

    void store(std::span<const TextKey> keys, std::span<const std::int16_t> rows) {
        keys = keys.first(std::min(keys.size(), limit_ / format_.entry_bytes()));
        if (failure_ || keys.empty()) return;
        create_directories(folder_, failure_);
        if (!failure_) {
            make_room(keys.size() * format_.entry_bytes());
            write(keys, rows);
        }
        if (!failure_ && is_small(keys.size())) merge_small();
        if (!failure_) return;
        journal_->warn(
            fmt::format("{}: cannot cache encoded vectors: {}; name another folder in "
                        "LEXATLAS_CACHE, or set LEXATLAS_CACHE_SIZE=0",
                        folder_.string(), failure_.message()));
    }

private:
    /// Small enough that several threads write one batch, and large enough that a full cache is a
    /// few hundred files.
    static constexpr std::size_t largest_segment = std::size_t{4} << 20;

    struct Segment {
        Path path;
        std::size_t count = 0;
        /// Empty until a look-up needs them.
        Buffer<KeyTag> tags{};
    };

    /// Of all encoders.
    [[nodiscard]] std::vector<std::pair<Path, SegmentName>> list() const {
        std::vector<std::pair<Path, SegmentName>> files;
        std::error_code failure;
        for (std::filesystem::directory_iterator entry(folder_, failure), end; entry != end;
             entry.increment(failure)) {
            const std::optional<SegmentName> name = parse_segment_name(entry->path().filename());
            if (name && entry->is_regular_file(failure)) files.emplace_back(entry->path(), *name);
        }
        return files;
    }

    /// This encoder's segments, as they are now.
    std::vector<Segment*> refresh() {
        std::map<std::string, Segment> known = std::exchange(segments_, {});
        std::vector<Segment*> segments;
        for (const auto& [path, name] : list()) {
            if (!name.finished || name.owner != format_.owner()) continue;
            const auto [entry, is_new] = segments_.try_emplace(
                path,
                Segment{.path = path, .count = name.count, .tags = std::move(known[path].tags)});
            if (is_new) segments.push_back(&entry->second);
        }
        return segments;
    }

    static void drop_if_damaged(const Segment& segment, SegmentFormat::Reading reading) {
        if (reading == SegmentFormat::Reading::damaged) unlink(segment.path.c_str());
    }

    /// In equal parts, so that none is small unless the whole is.
    void write(std::span<const TextKey> keys, std::span<const std::int16_t> rows) {
        std::vector<std::error_code> failures(divide_up(keys.size(), capacity_));
        parallel_for(failures.size(), [&](std::size_t part) {
            const std::size_t first = keys.size() * part / failures.size();
            const std::size_t last = keys.size() * (part + 1) / failures.size();
            failures[part] = format_.write(folder_, keys.subspan(first, last - first),
                                           rows.subspan(first * format_.width()));
        });
        for (const std::error_code failure : failures) {
            if (failure) failure_ = failure;
        }
    }

    [[nodiscard]] bool is_small(std::size_t count) const { return count < capacity_ / 2; }

    /// Merges small segments once 16 have sizes of the same power of 16. So a few dozen remain at
    /// most, and a vector is copied once for each power.
    void merge_small() {
        // Two processes that merged the same segments would double them.
        const Descriptor lock(open(folder_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
        if (flock(lock.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) return;
        constexpr std::size_t fan_in = 16;
        refresh();
        for (std::size_t least = 1; is_small(least) && !failure_; least *= fan_in) {
            std::vector<const Segment*> tier;
            for (const auto& [path, segment] : segments_) {
                if (segment.count >= least && segment.count < least * fan_in &&
                    is_small(segment.count)) {
                    tier.push_back(&segment);
                }
            }
            if (tier.size() < fan_in) continue;
            merge(tier);
            refresh();
        }
    }

    void merge(std::span<const Segment* const> segments) {
        std::vector<TextKey> keys;
        Buffer<std::int16_t> rows;
        const auto take = [&](const TextKey& key, const char* bytes) {
            keys.push_back(key);
            rows.resize(rows.size() + format_.width());
            std::memcpy(&rows[rows.size() - format_.width()], bytes, format_.row_bytes());
        };
        std::vector<Path> spent;
        for (const Segment* segment : segments) {
            if (format_.read(segment->path, segment->count, sequence(segment->count), take) !=
                SegmentFormat::Reading::unreadable) {
                spent.push_back(segment->path);
            }
        }
        write(keys, rows);
        if (failure_) return;
        for (const Path& path : spent) unlink(path.c_str());
    }

    /// Makes more than is asked for, since measuring a full cache takes as long as writing a batch.
    void make_room(std::size_t bytes) {
        if (!room_ || *room_ < bytes) {
            room_ = std::max(bytes, limit_ / 32);
            trim_to(limit_ - *room_);
        }
        *room_ -= bytes;
    }

    /// Drops the least recently used files of any encoder, and with them what dead writers left.
    void trim_to(std::size_t most_bytes) const {
        std::vector<std::tuple<std::time_t, long, std::size_t, Path>> files;
        std::size_t total = 0;
        for (auto& [path, name] : list()) {
            struct stat status{};
            if (stat(path.c_str(), &status) != 0) continue;
            files.emplace_back(status.st_mtim.tv_sec, status.st_mtim.tv_nsec, status.st_size,
                               std::move(path));
            total += status.st_size;
        }
        if (total > most_bytes) std::ranges::sort(files);
        for (const auto& [seconds, nanoseconds, size, path] : files) {
            if (total <= most_bytes) return;
            if (unlink(path.c_str()) == 0 || errno == ENOENT) total -= size;
        }
    }

    Path folder_;
    std::size_t limit_;
    SegmentFormat format_;
    /// The most vectors in a segment.
    std::size_t capacity_;
    Journal* journal_;
    std::map<std::string, Segment> segments_;
    /// What may be stored before the folder is measured again. Nothing until the first store.
    std::optional<std::size_t> room_;
    /// Once it is set, nothing more is stored.
    std::error_code failure_;
};

VectorCache::VectorCache(const std::string& encoder, std::size_t width, Journal& journal) {
    const std::string size = variable({"LEXATLAS_CACHE_SIZE"}).value_or("2G");
    const std::optional<std::size_t> limit = parse_bytes(size);
    if (!limit) {
        throw UsageError(
            fmt::format("LEXATLAS_CACHE_SIZE: \"{}\" is not a size; give one such as 512M or 8G, "
                        "or 0 for no cache",
                        printable(size)));
    }
    if (*limit == 0) return;
    try {
        const std::optional<Path> named = path_variable({"LEXATLAS_CACHE"});
        const Path folder = named ? *named : user_cache_folder() / "lexatlas";
        shelf_ = std::make_shared<Shelf>(folder / "vectors", *limit, SegmentFormat(encoder, width),
                                         journal);
    } catch (const std::runtime_error& error) {
        journal.warn(fmt::format("cannot cache encoded vectors: {}", error.what()));
    }
}

std::vector<std::uint8_t> VectorCache::look_up(std::span<const TextKey> keys,
                                               std::span<std::int16_t> rows) {
    std::vector<std::uint8_t> found(keys.size());
    if (shelf_ && !keys.empty()) shelf_->look_up(keys, rows, found);
    return found;
}

void VectorCache::store(std::span<const TextKey> keys, std::span<const std::int16_t> rows) {
    if (shelf_) shelf_->store(keys, rows);
}

}  // namespace lexatlas
