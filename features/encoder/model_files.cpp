#include "features/encoder/model_files.hpp"

#include <fmt/format.h>

#include "core/strings.hpp"
#include "features/encoder/digest.hpp"
#include "features/encoder/hub_download.hpp"

namespace lexatlas {

ModelFiles::ModelFiles(const std::string& name, const std::string& revision, Journal& journal)
    : name_(name.find('/') == npos ? "sentence-transformers/" + name : name), journal_(&journal) {
    std::error_code ignored;
    const std::filesystem::file_status status = std::filesystem::status(name, ignored);
    // Only the hub has commits, so a folder that happens to bear the name does not stand in for
    // one.
    if (is_directory(status) && (revision.empty() || !is_hub_name(name_))) {
        is_folder_ = true;
        name_ = std::filesystem::canonical(name);
        return;
    }
    if (is_regular_file(status) && revision.empty()) {
        throw Error(fmt::format("{}: is a file; give the folder that holds the model's config.json",
                                printable(name, 200)));
    }
    if (!is_hub_name(name_)) {
        throw Error(
            fmt::format("\"{}\": there is no such folder; give a model's folder, or its "
                        "name on the Hugging Face hub (owner/name)",
                        printable(name, 200)));
    }
    if (!revision.empty() && !is_git_name(revision)) {
        throw Error(
            fmt::format("{}: the revision \"{}\" is no commit; give its 40 hexadecimal digits",
                        name_, printable(revision)));
    }
    revision_ = revision.empty() ? HubCache(name_).main_commit() : revision;
}

std::optional<Path> ModelFiles::find(const std::string& file) {
    const Path inner = Path(file).lexically_normal();
    if (!inner.has_filename() || inner.is_absolute() || *inner.begin() == ".." || inner == "." ||
        printable(file, file.size()) != file) {
        throw Error(
            fmt::format("{}: names the file \"{}\", which is not within the model; use "
                        "another model, or a sound copy of this one",
                        name_, printable(file)));
    }
    if (is_folder_) {
        std::error_code ignored;
        const Path path = name_ / inner;
        return is_regular_file(path, ignored) ? std::optional(path) : std::nullopt;
    }
    const HubCache cache(name_);
    if (!revision_.empty()) {
        if (std::optional<Path> path = cache.find(revision_, inner)) return path;
        if (cache.is_absent(revision_, inner)) return std::nullopt;
    }
    HubEntry entry;
    try {
        if (hub_failure_) std::rethrow_exception(hub_failure_);
        entry = describe(cache, inner);
    } catch (const HubError&) {
        // huggingface_hub does not always record what a model lacks, and its copy must serve
        // offline.
        if (revision_.empty() || !cache.holds_any(revision_, ".safetensors")) throw;
        if (hub_ && !hub_failure_) {
            journal_->note(fmt::format(
                "{}: the hub did not say whether it has {}; going on with the files in the cache",
                name_, printable(file)));
        }
        hub_failure_ = std::current_exception();
        return std::nullopt;
    }
    if (entry.commit.empty()) return std::nullopt;
    if (revision_.empty()) cache.record_main(entry.commit);
    revision_ = entry.commit;
    if (!entry.digest.empty()) return download(*hub_, cache, inner, entry, *journal_);
    cache.record_absence(revision_, inner);
    return std::nullopt;
}

HubEntry ModelFiles::describe(const HubCache& cache, const std::string& file) {
    if (!hub_) hub_ = std::make_shared<Hub>(name_);
    HubEntry entry = hub_->describe(revision_, file);
    // A mirror's bare 404 may be about the file, the commit or the model. It is recorded only if
    // the mirror has a file that nearly every model has.
    if (entry.commit.empty()) entry.commit = hub_->describe(revision_, "config.json").commit;
    if (entry.commit.empty() && (revision_.empty() || !cache.holds_any(revision_, ".json"))) {
        hub_->refuse_name(revision_);
    }
    return entry;
}

void ModelFiles::verify(const Path& file, const std::string& sha256) const {
    if (is_folder_) return;
    // Just one link is followed: a blob may itself be a link into a store with other names. A
    // snapshot that holds copies does not say what was published.
    std::error_code ignored;
    const std::string published = read_symlink(file, ignored).filename();
    if (is_sha256(published)
            ? published == sha256
            : !is_git_name(published) || published == git_name_of(FileBytes(file).view())) {
        return;
    }
    throw Error(
        fmt::format("{}: the cached {} is truncated or altered, as its digest is not the one "
                    "that the hub published; delete {} and run again to download it",
                    name_, file.filename().string(), canonical(file).string()));
}

}  // namespace lexatlas
