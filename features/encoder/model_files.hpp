#pragma once

#include <exception>
#include <memory>
#include <optional>
#include <string>

#include "core/file.hpp"
#include "core/journal.hpp"

namespace lexatlas {

class Hub;
class HubCache;
struct HubEntry;

/// The files of a pretrained model: those in a folder, or those of one commit on the Hugging Face
/// hub, by way of the cache that huggingface_hub keeps. What is cached needs no network.
class ModelFiles {
public:
    /// `name` is a folder, or a name on the hub, whose owner is sentence-transformers if it names
    /// none. `revision` is a commit, or empty for main.
    ModelFiles(const std::string& name, const std::string& revision, Journal& journal);

    /// Downloads the file if need be. Nothing if the model has no such file.
    std::optional<Path> find(const std::string& file);

    /// The full name on the hub, or the folder's absolute path.
    [[nodiscard]] const std::string& name() const { return name_; }
    [[nodiscard]] bool is_folder() const { return is_folder_; }
    /// The commit, once a file was found. Empty for a folder.
    [[nodiscard]] const std::string& revision() const { return revision_; }

    /// Throws unless `sha256`, the digest of a file from `find`, is the one that the hub published.
    /// Does nothing for a folder.
    void verify(const Path& file, const std::string& sha256) const;

private:
    HubEntry describe(const HubCache& cache, const std::string& file);

    std::string name_;
    std::string revision_;
    bool is_folder_ = false;
    Journal* journal_;
    /// Null until the cache lacks something.
    std::shared_ptr<Hub> hub_;
    /// Kept, so that a dead network is waited for once.
    std::exception_ptr hub_failure_;
};

}  // namespace lexatlas
