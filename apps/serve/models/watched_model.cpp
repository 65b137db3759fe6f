#include "apps/serve/models/watched_model.hpp"

#include <fmt/format.h>
#include <malloc.h>
#include <sys/stat.h>

#include "corpora/io/text.hpp"

namespace lexatlas::serve {

ModelSource ModelSource::of(const std::string& argument) {
    ModelSource source{.path = argument};
    const std::size_t equals = argument.find('=');
    if (equals != npos && equals > 0 && equals < argument.find('/') && !exists(source.path)) {
        source = {.name = argument.substr(0, equals), .path = argument.substr(equals + 1)};
    } else {
        Path named = (absolute(source.path) / "").lexically_normal().parent_path();
        if (named.filename() == "map.model") named = named.parent_path();
        source.name = named.extension() == ".model" ? named.stem() : named.filename();
    }
    repair_utf8(source.name);
    source.name = printable(source.name, 200);
    return source;
}

WatchedModel::WatchedModel(ModelSource source, const ServiceOptions& options, Journal& journal)
    : source_(std::move(source)),
      options_(options),
      journal_(journal),
      current_(std::make_shared<LoadedModel>(model_path(source_.path), options, journal)) {}

std::shared_ptr<LoadedModel> WatchedModel::current() const {
    const std::scoped_lock lock(mutex_);
    return current_;
}

Tallies WatchedModel::tallies() const {
    Tallies all = queue_.tallies();
    all.model = name();
    all.reloads = reloads_;
    all.failed_reloads = failed_reloads_;
    return all;
}

WatchedModel::Stamp WatchedModel::stamp() const {
    struct stat status{};
    if (stat(model_path(source_.path).c_str(), &status) != 0) return {};
    return {static_cast<std::int64_t>(status.st_dev), static_cast<std::int64_t>(status.st_ino),
            status.st_size, status.st_ctim.tv_sec, status.st_ctim.tv_nsec};
}

void WatchedModel::refresh() {
    // The allocator would keep the old version's memory for good.
    if (retired_.expired() && std::exchange(untrimmed_, false)) malloc_trim(0);
    const Stamp now = stamp();
    if (std::exchange(seen_, now) != now || now == tried_ || now == Stamp()) return;
    tried_ = now;
    untrimmed_ = true;
    try {
        auto fresh = std::make_shared<LoadedModel>(model_path(source_.path), options_, journal_);
        if (fresh->is_map() != current()->is_map())
            throw Error(source_.path.string() +
                        ": a map and a classifier cannot replace each other");
        const std::scoped_lock lock(mutex_);
        current_.swap(fresh);
        retired_ = fresh;
    } catch (const std::exception& error) {
        ++failed_reloads_;
        journal_.warn(fmt::format("{} (the earlier version goes on answering)", error.what()));
        return;
    }
    ++reloads_;
    journal_.note(source_.path.string() + ": reloaded");
}

}  // namespace lexatlas::serve
