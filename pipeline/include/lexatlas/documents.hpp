#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace lexatlas {

/// Compressed sparse rows, as SciPy has them. Columns count from 0 and ascend within a row; column
/// j is feature j + 1 of a LIBSVM file.
struct Vectors {
    std::size_t width = 0;
    std::vector<std::uint64_t> offsets{0};
    std::vector<std::uint32_t> columns{};
    std::vector<float> values{};
};

/// Rows of `width` numbers, one after another, as NumPy has them. They are not copied until they
/// are used, so they must last as long as the call that takes them.
struct DenseVectors {
    std::size_t width = 0;
    std::span<const float> values{};
};

/// A column of a table, with each document's number or category written out. Empty: missing.
struct Field {
    std::string name{};
    std::vector<std::string> values{};
};

/// How files are read. Each member means what the command's option of a like name does.
struct FileSettings {
    std::string format = "auto";
    std::string id_field{};
    std::vector<std::string> keep_fields{};
    std::string label_separator{};
    std::filesystem::path labels_file{};                       ///< --labels
    std::vector<std::pair<std::string, std::string>> where{};  ///< A field and a value.
    std::size_t sample = 0;
    bool header = true;
    std::string delimiter{};
    std::string quote = "\"";  ///< Empty: none.
    bool escapes = false;
    std::string sheet{};
    std::string decimal{};  ///< "." or ",".
    std::string encoding{};
    bool skip_bad = false;
};

/// Texts, vectors (sparse or dense) or files: only one of them.
struct Documents {
    std::vector<std::string> texts{};  ///< In UTF-8.
    Vectors vectors{};
    /// Empty, or for each text or vector its labels. For regression, the value written out.
    std::vector<std::vector<std::string>> labels{};

    /// Anything that the command reads, and its --text-field and --label-field.
    std::vector<std::filesystem::path> files{};
    std::vector<std::string> text_fields{};
    std::string label_field{};

    DenseVectors dense{};

    /// For training. Empty, or for each text or vector how many examples it counts as. Files have
    /// their --weight-field.
    std::vector<double> weights{};
    std::string weight_field{};

    /// Beside texts or files, in place of an encoder: --vectors, with a row for each document.
    DenseVectors embeddings{};

    /// Beside texts or in their place: what `feature_fields` and a stored model choose from.
    std::vector<Field> fields{};

    /// For a map's trends. Empty, or each document's date, such as "2024-03-09". Files have their
    /// --time-field.
    std::vector<std::string> times{};
    std::string time_field{};

    FileSettings reading{};

    /// In place of `texts`. Their bytes must last as long as the call that takes them.
    std::vector<std::string_view> text_views{};

    /// How many texts there are, in either form,
    [[nodiscard]] std::size_t text_count() const {
        return texts.empty() ? text_views.size() : texts.size();
    }
    /// and one of them.
    [[nodiscard]] std::string_view text(std::size_t number) const {
        return texts.empty() ? text_views[number] : texts[number];
    }
};

}  // namespace lexatlas
