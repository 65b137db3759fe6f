#include "compute/schedule/checkpoint.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/collectives.hpp"
#include "core/error.hpp"
#include "core/model_file.hpp"

namespace lexatlas {
namespace {

constexpr std::string_view file_kind = "checkpoint";
constexpr std::string_view extension = ".checkpoint";
constexpr const char* claim_name = "job";

std::string hex(std::uint64_t hash) {
    return fmt::format("{:016x}", hash);
}

/// What differs where the file is of another job, and else empty.
std::string_view difference(const ModelReader& file, const JobIdentity& job) {
    file.require(file.kind() == file_kind, "kind");
    if (file.settings()["options"].text() != hex(job.options)) return "options";
    return file.settings()["data"].text() != hex(job.data) ? "data, or other options for its terms"
                                                           : "";
}

}  // namespace

Checkpoint::Checkpoint(Path folder, Team& team, Journal& journal)
    : folder_(std::move(folder)), team_(team), journal_(journal) {
    if (!folder_.empty()) const OutputFile probe(path_of(claim_name));
}

Path Checkpoint::path_of(std::string_view name) const {
    return folder_ / fmt::format("{}{}", name, extension);
}

void Checkpoint::claim(const JobIdentity& job) {
    if (folder_.empty()) return;
    job_ = job;
    from_leader(team_, [&] {
        if (!exists(path_of(claim_name))) {
            write(claim_name, "");
            return true;
        }
        std::string fault;
        try {
            fault = difference(ModelReader(path_of(claim_name)), job);
            if (!fault.empty()) fault.insert(0, "was made with other ");
        } catch (const Error&) {
            fault = "is damaged, or from a later lexatlas";
        }
        if (!fault.empty()) {
            throw Error(fmt::format("{}: the checkpoint {}; remove it, or name another folder",
                                    folder_.string(), fault));
        }
        journal_.note(fmt::format("carrying on from {}", folder_.string()));
        return true;
    });
}

std::string Checkpoint::open_step() {
    std::string key = fmt::format("{}", fmt::join(places_, "."));
    places_.push_back(0);
    return key;
}

void Checkpoint::write(const std::string& name, std::string_view bytes) const {
    ModelWriter writer{std::string(file_kind)};
    writer.set("data", hex(job_.value().data));
    writer.set("options", hex(job_.value().options));
    writer.add("bytes", bytes);
    OutputFile file(path_of(name));
    writer.write(file);
    file.commit();
}

std::optional<std::string> Checkpoint::read(const std::string& name) const {
    if (!exists(path_of(name))) return std::nullopt;
    try {
        const ModelReader file(path_of(name));
        if (difference(file, job_.value()).empty()) return file.array<char, std::string>("bytes");
    } catch (const Error&) {
        journal_.warn(
            fmt::format("{} is damaged, so its work is done again", path_of(name).string()));
    }
    return std::nullopt;
}

std::vector<std::string> Checkpoint::names_after(const std::string& prefix) const {
    std::vector<std::string> names;
    for (const Path& path : std::filesystem::directory_iterator(folder_)) {
        if (path.extension() == extension && path.stem().string().starts_with(prefix))
            names.push_back(path.stem());
    }
    std::ranges::sort(names);
    return names;
}

std::optional<std::string> Checkpoint::load(const std::string& key) {
    return from_leader(team_, [&] { return read(key); });
}

void Checkpoint::save(const std::string& key, std::string_view bytes) const {
    write(key, bytes);
    for (const std::string& name : names_after(key + '.')) remove(path_of(name));
}

void Checkpoint::save_part(const std::string& key, Batch batch, std::string_view bytes) const {
    write(fmt::format("{}_{:010}_{:010}", key, batch.first, batch.last), bytes);
}

std::vector<Checkpoint::Part> Checkpoint::load_parts(const std::string& key, std::size_t tasks) {
    return from_leader(team_, [&] {
        std::vector<Part> parts;
        for (const std::string& name : names_after(key + '_')) {
            const std::vector<std::string_view> words = split(name, '_');
            const Batch batch{.first = parse_count(words[1]).value_or(tasks),
                              .last = parse_count(words.back()).value_or(0)};
            if (batch.first < (parts.empty() ? 0 : parts.back().first.last) ||
                batch.first >= batch.last || batch.last > tasks)
                continue;
            if (std::optional<std::string> bytes = read(name))
                parts.emplace_back(batch, std::move(*bytes));
        }
        return parts;
    });
}

}  // namespace lexatlas
