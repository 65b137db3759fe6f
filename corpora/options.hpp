#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace lexatlas {

enum class InputFormat : std::uint8_t { automatic, jsonl, lines, libsvm };

constexpr auto names_of(InputFormat /*format*/) {
    return std::to_array<std::string_view>({"auto", "jsonl", "lines", "libsvm"});
}

/// Where documents come from. Fields are given by name or by number from 1; those left empty are
/// found by their usual names.
struct Input {
    /// Files, plain or compressed, and folders. "-" is standard input.
    std::vector<std::filesystem::path> paths{};
    InputFormat format = InputFormat::automatic;
    /// Several are joined.
    std::vector<std::string> text_fields{};
    std::string label_field{};
    std::string id_field{};
    /// Copied to the results.
    std::vector<std::string> keep_fields{};
    /// Any name that ICU knows. Empty: the byte-order mark's, else UTF-8.
    std::string encoding{};
    /// Go on past records that cannot be read.
    bool skip_bad = false;
    /// Files and folders inside an input folder that are not documents, such as the output.
    std::vector<std::filesystem::path> excluded{};
};

}  // namespace lexatlas
