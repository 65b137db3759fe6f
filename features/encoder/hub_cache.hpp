#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/file.hpp"

namespace lexatlas {

/// HF_HOME, or its default.
Path hub_home();

bool is_hub_letter(char c);
/// "owner/name", by the hub's rules, which make it safe in a path and in an address.
bool is_hub_name(std::string_view name);

/// One model's part of the cache that huggingface_hub keeps:
///
///     models--OWNER--NAME/blobs/DIGEST              the bytes
///                         snapshots/COMMIT/FILE     a relative link to them
///                         .no_exist/COMMIT/FILE     empty: the commit has no such file
///                         refs/main                 a commit
///     .locks/models--OWNER--NAME/DIGEST.lock        held by whoever downloads the blob
///
/// Callers vouch for the commits, digests and file names. A failure to write is a
/// `std::system_error`.
class HubCache {
public:
    explicit HubCache(const std::string& model);

    [[nodiscard]] const Path& root() const { return root_; }
    [[nodiscard]] Path blob(const std::string& digest) const { return folder_ / "blobs" / digest; }

    /// Empty if it is not known.
    [[nodiscard]] std::string main_commit() const;
    [[nodiscard]] std::optional<Path> find(const std::string& commit,
                                           const std::string& file) const;
    [[nodiscard]] bool is_absent(const std::string& commit, const std::string& file) const;
    /// Whether the snapshot holds a file with this extension.
    [[nodiscard]] bool holds_any(const std::string& commit, std::string_view extension) const;

    // These two only save questions, so they let a cache be read-only.
    void record_main(const std::string& commit) const;
    void record_absence(const std::string& commit, const std::string& file) const;

    /// Open unless another holds the lock. It is released when it is closed.
    [[nodiscard]] Descriptor try_lock(const std::string& digest) const;
    /// Puts a blob in a snapshot, while its lock is held.
    [[nodiscard]] Path link(const std::string& commit, const std::string& file,
                            const std::string& digest) const;

private:
    Path root_;
    Path folder_;
};

}  // namespace lexatlas
