#pragma once

#include "apps/serve/models/batcher.hpp"

namespace lexatlas::serve {

struct ModelSource {
    std::string name{};
    Path path{};  ///< A model, or a map's folder.

    /// From NAME=PATH, or from a path alone, whose last part is then the name, less any ".model".
    static ModelSource of(const std::string& argument);
};

/// The latest sound version of the model at a path, and the queue for it.
class WatchedModel {
public:
    WatchedModel(ModelSource source, const ServiceOptions& options, Journal& journal);

    [[nodiscard]] const std::string& name() const { return source_.name; }
    [[nodiscard]] std::shared_ptr<LoadedModel> current() const;
    [[nodiscard]] Tallies tallies() const;
    Batcher& queue() { return queue_; }

    /// Takes up a file that has changed, and has then stood still since the last call. Until that
    /// is ready, and if it never is, the old version answers.
    void refresh();

private:
    /// A file's device, number, size and time of change. All 0 while there is none.
    using Stamp = std::array<std::int64_t, 5>;

    [[nodiscard]] Stamp stamp() const;

    ModelSource source_;
    const ServiceOptions& options_;
    Journal& journal_;
    Stamp tried_ = stamp();
    Stamp seen_ = tried_;
    mutable std::mutex mutex_;
    std::shared_ptr<LoadedModel> current_;
    std::weak_ptr<LoadedModel> retired_;
    bool untrimmed_ = false;
    std::atomic<std::uint64_t> reloads_ = 0;
    std::atomic<std::uint64_t> failed_reloads_ = 0;
    Batcher queue_;
};

}  // namespace lexatlas::serve
