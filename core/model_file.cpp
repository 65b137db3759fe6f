#include "core/model_file.hpp"

#include <fmt/format.h>
#include <unistd.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "core/error.hpp"

namespace lexatlas {
namespace {

static_assert(std::endian::native == std::endian::little, "safetensors files are little-endian");

constexpr std::size_t word = sizeof(std::uint64_t);
constexpr std::string_view signature = R"({"__metadata__":{"format":"lexatlas-model")";

std::string_view bytes_of(const std::uint64_t& number) {
    return {reinterpret_cast<const char*>(&number), word};
}

std::uint64_t number_at(std::string_view bytes, std::size_t offset) {
    std::uint64_t number = 0;
    std::memcpy(&number, bytes.data() + offset, word);
    return number;
}

/// Not through a mapping, which would end the process if the file were cut short meanwhile.
std::string read_whole(const Path& path) {
    const Descriptor file = open_for_reading(path);
    std::string bytes;
    if (std::filesystem::is_regular_file(path)) bytes.reserve(std::filesystem::file_size(path));
    std::array<char, 65536> block{};
    while (const ssize_t count = read(file.get(), block.data(), block.size())) {
        if (count < 0) throw_system_error(path, "read it");
        bytes.append(block.data(), count);
    }
    return bytes;
}

}  // namespace

void ModelWriter::add(const std::string& name, const StringList& strings) {
    add(name + ".bytes", strings.bytes);
    add(name + ".ends", strings.ends);
}

void ModelWriter::add(const std::string& name, const SparseMatrix& matrix) {
    set(name + ".width", matrix.width);
    add(name + ".offsets", matrix.offsets);
    add(name + ".columns", matrix.columns);
    add(name + ".values", matrix.values);
}

void ModelWriter::add(const std::string& name, SparseMatrix&& matrix) {
    add(name, kept_.emplace_back(std::move(matrix)));
}

void ModelWriter::add(const std::string& name, const Matrix& matrix) {
    matrix.dense() ? add(name, sparse_copy(matrix)) : add(name, matrix.sparse());
}

void ModelWriter::write(OutputFile& file) const {
    // The layout allows no padding, so the widest items go first to keep all of them aligned.
    std::vector<Tensor> tensors = tensors_;
    std::ranges::stable_sort(tensors, std::greater{}, &Tensor::item_size);
    std::uint64_t checksum = 0;
    tensors.push_back(
        {.name = "checksum", .type = "U8", .item_size = 1, .bytes = bytes_of(checksum)});

    Json::Object header{{"__metadata__", Json::Object{{"format", "lexatlas-model"},
                                                      {"version", std::to_string(version_)},
                                                      {"kind", kind_},
                                                      {"settings", Json(settings_).dump()}}}};
    std::size_t offset = 0;
    for (const auto& [name, type, item_size, bytes] : tensors) {
        header.emplace_back(
            name, Json::Object{{"dtype", type},
                               {"shape", std::vector{bytes.size() / item_size}},
                               {"data_offsets", std::vector{offset, offset + bytes.size()}}});
        offset += bytes.size();
    }
    std::string text = Json(std::move(header)).dump();
    text.resize(round_up(text.size(), word), ' ');

    XXH3_state_t state{};
    XXH3_64bits_reset(&state);
    const auto put = [&](std::string_view bytes) {
        XXH3_64bits_update(&state, bytes.data(), bytes.size());
        file.write(bytes);
    };
    put(bytes_of(text.size()));
    put(text);
    tensors.pop_back();
    for (const Tensor& tensor : tensors) put(tensor.bytes);
    checksum = XXH3_64bits_digest(&state);
    file.write(bytes_of(checksum));
}

Path model_path(const Path& given) {
    std::error_code ignored;
    return std::filesystem::is_directory(given, ignored) ? given / "map.model" : given;
}

ModelReader::ModelReader(const Path& path, Holding holding) : path_(path) {
    std::string_view bytes;
    if (holding == Holding::copied) {
        const auto copy = std::make_shared<const std::string>(read_whole(path));
        bytes = *copy;
        owner_ = copy;
    } else {
        const auto file = std::make_shared<const FileBytes>(path);
        bytes = file->view();
        owner_ = file;
    }
    if (bytes.size() < word || !bytes.substr(word).starts_with(signature)) {
        throw Error(fmt::format(
            "{}: not a lexatlas model; give the model first, as `train` or `cluster` wrote it",
            path.string()));
    }
    const std::size_t end = bytes.size() - word;
    if (hash_of(bytes.substr(0, end)) != number_at(bytes, end)) {
        throw Error(fmt::format("{}: the model is truncated or altered; copy or train it again",
                                path.string()));
    }
    const std::size_t header_size = number_at(bytes, 0);
    require(header_size <= end - word && header_size % word == 0, "header");
    header_ = Json::parse(bytes.substr(word, header_size));
    data_ = bytes.substr(word + header_size);

    const Json& metadata = header_["__metadata__"];
    const std::string& version = metadata["version"].text();
    if (parse_count(version).value_or(SIZE_MAX) > model_format_version) {
        throw Error(
            fmt::format("{}: the model has format {}, and this lexatlas reads up to {}; "
                        "upgrade lexatlas",
                        path.string(), printable(version), model_format_version));
    }
    kind_ = metadata["kind"].text();
    settings_ = Json::parse(metadata["settings"].text());
}

void ModelReader::require(bool consistent, std::string_view part) const {
    if (consistent) return;
    throw Error(fmt::format("{}: the model is damaged ({}); train it again", path_.string(), part));
}

std::string_view ModelReader::tensor(const std::string& name, std::string_view type,
                                     std::size_t item_size) const {
    require(header_.find(name) != nullptr, name);
    const Json& entry = header_[name];
    const Json::Array& range = entry["data_offsets"].items();
    require(entry["dtype"].text() == type && range.size() == 2, name);
    const std::size_t first = range[0].count();
    const std::size_t last = range[1].count();
    require(first <= last && last <= data_.size() && first % item_size == 0, name);
    return data_.substr(first, last - first);
}

StringList ModelReader::strings(const std::string& name) const {
    StringList list{.bytes = array<char, std::string>(name + ".bytes"),
                    .ends = array<std::uint64_t>(name + ".ends")};
    require(std::ranges::is_sorted(list.ends) &&
                (list.empty() || list.ends.back() == list.bytes.size()),
            name);
    return list;
}

SparseMatrix ModelReader::matrix(const std::string& name) const {
    SparseMatrix matrix{.width = settings_[name + ".width"].count(),
                        .offsets = array<std::uint64_t, Buffer<std::uint64_t>>(name + ".offsets"),
                        .columns = array<Index, Buffer<Index>>(name + ".columns"),
                        .values = array<float, Buffer<float>>(name + ".values")};
    require(!matrix.offsets.empty() && std::ranges::is_sorted(matrix.offsets) &&
                matrix.offsets.back() == matrix.nonzeros() &&
                matrix.values.size() == matrix.nonzeros() &&
                std::ranges::all_of(matrix.columns, [&](Index c) { return c < matrix.width; }),
            name);
    return matrix;
}

}  // namespace lexatlas
