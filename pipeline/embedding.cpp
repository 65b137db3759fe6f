#include "pipeline/embedding.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/random.hpp"
#include "corpora/vectors/npy_file.hpp"
#include "features/featurizer.hpp"
#include "pipeline/vectors.hpp"

namespace lexatlas {

Texts read_texts_to_encode(const Input& input, Context& context) {
    Reader reader(input, LabelUse::ignored, context.journal, context.seed);
    require_text(reader);
    Texts all;
    reader.stream([&](DocumentBatch batch) {
        batch.texts = texts_to_encode(batch.texts, {});
        return [&, batch = std::move(batch)] {
            context.coordinator.expect(encoding_forecast(reader.expected_size().bytes));
            all.records.append(batch.records);
            all.texts.append(batch.texts);
        };
    });
    if (all.texts.empty()) throw Error(reader.name() + ": holds no documents");
    return all;
}

void embed(const std::shared_ptr<const Encoder>& encoder, const StringList& texts,
           const std::function<void(const DenseMatrix&)>& sink, Context& context) {
    constexpr std::size_t slice = std::size_t{1} << 17;
    Encoding encoding(encoder, texts, context);
    for (std::size_t first = 0; first < texts.size(); first += slice)
        sink(encoding.vectors_of(sequence(std::min(slice, texts.size() - first), first)));
}

EmbeddingFiles::EmbeddingFiles(const Path& path, JobFiles& files)
    : vectors(files.writes(path)),
      ids(vectors.is_in_place() ? nullptr : &files.writes(path.string() + ".ids")) {}

EncoderRecord write_embeddings(const Input& input, const MeaningOptions& options,
                               const EmbeddingFiles& files, Context& context) {
    const auto [records, texts] = read_texts_to_encode(input, context);
    const std::shared_ptr<const Encoder> encoder = choose_encoder(options, texts, context.journal);
    const auto write = [&](const DenseMatrix& rows) {
        const double start = context.journal.now();
        files.vectors.write({reinterpret_cast<const char*>(rows.values.data()),
                             rows.values.size() * sizeof(float)});
        context.journal.record("write", "cpu", start);
    };
    files.vectors.write(npy_header("<f4", fmt::format("({}, {})", texts.size(), encoder->width())));
    embed(encoder, texts, write, context);
    if (files.ids) write_lines(records.ids, *files.ids);
    files.vectors.commit();
    if (files.ids) files.ids->commit();
    context.journal.note(fmt::format("wrote {}: {} x {}", files.vectors.path().string(),
                                     counted(texts.size(), "document"),
                                     counted(encoder->width(), "column")));
    return encoder->record();
}

void write_token_ids(const Input& input, const std::string& encoder_name, OutputFile& file,
                     Context& context) {
    Reader reader(input, LabelUse::ignored, context.journal, context.seed);
    require_text(reader);
    const Encoder encoder(encoder_name, std::nullopt, context.journal);
    reader.stream([&](const DocumentBatch& batch) {
        std::string text;
        for (std::size_t d = 0; d < batch.texts.size(); ++d) {
            text +=
                fmt::format("{{\"id\":{},\"token_ids\":[{}]}}\n", json_string(batch.records.ids[d]),
                            fmt::join(encoder.ids_of(batch.texts[d]), ","));
        }
        return [&file, text = std::move(text)] { file.write(text); };
    });
}

}  // namespace lexatlas
