#include "pipeline/vectors.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "corpora/vectors/libsvm_lines.hpp"
#include "corpora/vectors/npz_file.hpp"
#include "features/collection.hpp"
#include "tokenize/tokenizer.hpp"

namespace lexatlas {
namespace {

/// Labels that are all numbers stay as they are. Others are numbered from 0 in sorted order, and
/// then named in the result.
StringSet classes_to_number(const StringList& labels) {
    std::set<std::string_view> distinct;
    for (std::size_t d = 0; d < labels.size(); ++d) distinct.insert(labels[d]);
    StringSet classes;
    if (std::ranges::all_of(distinct, [](auto label) { return parse_number(label).has_value(); }))
        return classes;
    for (const std::string_view label : distinct) classes.insert(label);
    return classes;
}

void write_libsvm(const SparseMatrix& vectors, const StringList& labels, const StringSet& classes,
                  OutputFile& file) {
    file.write_items(vectors.rows(), [&](std::size_t d, std::string& text) {
        text +=
            classes.size() > 0 ? std::to_string(classes.find(labels[d])) : std::string(labels[d]);
        append_libsvm_entries(vectors.row(d), 1, text);
        text += '\n';
    });
}

}  // namespace

void write_lines(const StringList& lines, OutputFile& file) {
    file.write_items(lines.size(), [&](std::size_t i, std::string& text) {
        (text += printable(lines[i], SIZE_MAX)) += '\n';
    });
}

void write_tokens(const Input& input, OutputFile& file, Context& context) {
    Reader reader(input, LabelUse::ignored, context.journal, context.seed);
    require_text(reader);
    reader.stream([&](const DocumentBatch& batch) {
        Tokenizer tokenizer;
        std::string text;
        for (std::size_t d = 0; d < batch.texts.size(); ++d) {
            const StringList& words = tokenizer.words(batch.texts[d]);
            Json::Array tokens;
            for (std::size_t i = 0; i < words.size(); ++i) tokens.emplace_back(words[i]);
            text += Json(Json::Object{{"id", batch.records.ids[d]}, {"tokens", std::move(tokens)}})
                        .dump() +
                    '\n';
        }
        return [&file, text = std::move(text)] { file.write(text); };
    });
}

VectorFiles::VectorFiles(const Path& path, JobFiles& files) : vectors(files.writes(path)) {
    if (vectors.is_in_place()) return;
    for (const char* suffix : {".vocab", ".ids", ".classes"})
        lists.push_back(&files.writes(path.string() + suffix));
}

void write_vectors(const Input& input, const FeatureOptions& options, const Path& model,
                   const VectorFiles& files, Context& context) {
    Reader reader(input, LabelUse::optional, context.journal, context.seed);
    require_text(reader);
    const Collection collection =
        !model.empty() ? read_collection(reader, Featurizer::load_for_text(ModelReader(model)))
                       : read_collection(reader, options, {}, context);

    const double start = context.journal.now();
    const SparseMatrix& vectors = collection.vectors->host().sparse();
    StringList labels;
    std::size_t unlabelled = 0;
    for (std::size_t d = 0; d < vectors.rows(); ++d) {
        labels.push_back(shown_labels(collection.records.labels[d]));
        unlabelled += labels[d].empty() ? 1 : 0;
    }
    const StringSet classes = classes_to_number(labels);
    if (files.vectors.has_extension(".npz")) {
        write_npz(vectors, labels, files.vectors);
    } else {
        write_libsvm(vectors, labels, classes, files.vectors);
        if (unlabelled > 0 && unlabelled < vectors.rows()) {
            context.journal.warn(
                fmt::format("LIBSVM data needs labels, so class 0 is the {} without; .npz keeps "
                            "them unlabelled",
                            counted(unlabelled, "document")));
        }
    }
    if (!files.lists.empty()) {
        write_lines(collection.vectorizer.value().terms(), *files.lists[0]);
        write_lines(collection.records.ids, *files.lists[1]);
        write_lines(classes.strings(), *files.lists[2]);
    }
    files.vectors.commit();
    for (OutputFile* file : files.lists) file->commit();
    context.journal.record("write", "cpu", start);
    context.journal.note(fmt::format("wrote {}: {} x {}", files.vectors.path().string(),
                                     counted(vectors.rows(), "document"),
                                     counted(vectors.width, "term")));
}

}  // namespace lexatlas
