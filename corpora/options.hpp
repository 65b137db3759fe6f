#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace lexatlas {

/// From `text` on, a file is one document.
enum class InputFormat : std::uint8_t {
    automatic,
    jsonl,
    json,
    csv,
    tsv,
    lines,
    fasttext,
    mbox,
    libsvm,
    npy,
    npz,
    xlsx,
    xls,
    ods,
    parquet,
    arrow,
    text,
    html,
    pdf,
    docx,
    mail,
    pptx,
    odt,
    epub,
    subtitles
};

constexpr auto names_of(InputFormat /*format*/) {
    return std::to_array<std::string_view>(
        {"auto", "jsonl", "json", "csv",  "tsv", "lines",   "fasttext", "mbox", "libsvm",
         "npy",  "npz",   "xlsx", "xls",  "ods", "parquet", "arrow",    "text", "html",
         "pdf",  "docx",  "mail", "pptx", "odt", "epub",    "subtitles"});
}

/// What a job does with a table's texts.
enum class TextUse : std::uint8_t {
    ignored,
    /// Beside feature fields, only a text that is named or has a usual name is read. With neither
    /// those nor a text, all fields that have no other part to play are taken for features.
    optional,
    required
};

struct HeldDocuments;

/// Where documents come from. Fields are given by name or by number from 1; those left empty are
/// found by their usual names.
struct Input {
    /// Files (plain or compressed), tar and zip archives, and folders. "-" is standard input.
    std::vector<std::filesystem::path> paths{};
    /// In place of `paths`: texts or vectors that are in memory, with labels or none.
    std::shared_ptr<const HeldDocuments> held{};
    InputFormat format = InputFormat::automatic;
    /// Several are joined.
    std::vector<std::string> text_fields{};
    /// Or several, joined by commas.
    std::string label_field{};
    std::string id_field{};
    /// Copied to the results.
    std::vector<std::string> keep_fields{};
    /// Whether a table need not have them. Its records then have fewer.
    bool kept_fields_may_lack = false;
    /// Numbers and categories to learn from.
    std::vector<std::string> feature_fields{};
    TextUse text_use = TextUse::required;
    /// '.' or ',', for numbers such as "15.051". Unset: the one that fits the file.
    std::optional<char> decimal_mark{};
    /// Splits a label field that holds several labels. A JSON list needs none.
    std::optional<char> label_separator{};
    /// One label a line, for .npy and .npz files.
    std::filesystem::path labels_file{};

    // For CSV and TSV.
    bool header = true;
    /// Unset: the one that fits the file.
    std::optional<char> delimiter{};
    /// Unset: fields are never quoted.
    std::optional<char> quote = '"';
    /// Whether cells have backslash escapes, as a database's dump does. Some dumps show it.
    bool escapes = false;
    /// Of a spreadsheet, by name or by number from 1. Empty: the first that has a table of texts.
    std::string sheet{};

    /// (field, value): a document must have one of the values given for each field.
    std::vector<std::pair<std::string, std::string>> where{};
    /// Keep this many documents, drawn at random and left in order. 0: all.
    std::size_t sample = 0;

    /// Whether a text such as "N/A" or "[deleted]" is read as an empty one.
    bool blank_placeholders = false;
    /// Whether a blank line of standard input is a document, since someone awaits its answer.
    bool answer_every_line = false;

    /// Any name that ICU knows. Empty: the byte-order mark's, else UTF-8.
    std::string encoding{};
    /// Go on past records that cannot be read.
    bool skip_bad = false;
    /// Files and folders inside an input folder that are not documents, such as the output.
    std::vector<std::filesystem::path> excluded{};
};

}  // namespace lexatlas
