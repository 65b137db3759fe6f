// A libFuzzer target for each parser, chosen by LEXATLAS_FUZZ. scripts/fuzz runs them all.
// Any input may be refused with an `Error`; anything else is a fault.
#include <archive.h>
#include <archive_entry.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>

#include "core/names.hpp"
#include "core/parallel.hpp"
#include "corpora/io/text.hpp"
#include "corpora/reader.hpp"
#include "corpora/tables/series.hpp"
#include "pipeline/libsvm_scaling.hpp"
#include "pipeline/predictor.hpp"
#include "pipeline/topic_map.hpp"
#include "svm/libsvm/libsvm_model.hpp"
#include "tokenize/tokenizer.hpp"

namespace lexatlas {
namespace {

void require(bool holds) {
    if (!holds) std::abort();
}

void read_documents(const Path& path, InputFormat format) {
    Journal journal;
    Reader({.paths = {path}, .format = format, .skip_bad = true}, LabelUse::optional, journal, 1)
        .stream([](DocumentBatch batch) {
            const std::size_t documents = batch.records.size();
            require(batch.texts.size() + batch.vectors.rows() == documents &&
                    batch.records.labels.size() == documents);
            require(repair_utf8(batch.texts.bytes) + repair_utf8(batch.records.ids.bytes) +
                        repair_utf8(batch.records.labels.bytes) ==
                    0);
            return [] {};
        });
}

void tokenize(std::string text) {
    static Tokenizer tokenizer(
        {.max_ngram = 2, .min_characters = 1, .max_characters = 3, .stemmer = "en"});
    repair_utf8(text);
    std::string terms = tokenizer.terms(text).bytes;
    require(repair_utf8(terms) == 0);
    Spellings spellings;
    const std::size_t words = tokenizer.words(text, spellings).size();
    require(spellings.words.size() == words && spellings.gaps.size() == words);
}

/// Packs what lies between the NULs under these names, so that changes reach the XML.
std::string packed(std::string_view parts, std::string_view names) {
    std::string zip(parts.size() + 16'384, 0);
    std::size_t size = 0;
    const std::unique_ptr<archive, int (*)(archive*)> writer(archive_write_new(),
                                                             archive_write_free);
    archive_write_set_format_zip(writer.get());
    archive_write_set_bytes_in_last_block(writer.get(), 1);
    archive_write_open_memory(writer.get(), zip.data(), zip.size(), &size);
    for (const std::string_view name : split(names, ' ')) {
        const std::string_view part = parts.substr(0, parts.find('\0'));
        parts.remove_prefix(std::min(part.size() + 1, parts.size()));
        archive_entry* const entry = archive_entry_new();
        archive_entry_set_pathname(entry, std::string(name).c_str());
        archive_entry_set_filetype(entry, AE_IFREG);
        archive_write_header(writer.get(), entry);
        archive_write_data(writer.get(), std::to_address(part.begin()), part.size());
        archive_entry_free(entry);
    }
    archive_write_close(writer.get());
    return zip.substr(0, size);
}

void parse(std::string_view target, std::string bytes) {
    if (target == "tokenizer") {
        tokenize(std::move(bytes));
        return;
    }
    if (target == "model" && bytes.size() > 8) {
        // With a true checksum, so that what lies behind it is reached.
        bytes.resize(bytes.size() - 8);
        const std::uint64_t checksum = hash_of(bytes);
        bytes.append(reinterpret_cast<const char*>(&checksum), 8);
    }
    if (target == "xlsx") bytes = packed(bytes, "_rels/.rels _rels/w.rels w a b c");
    if (target == "ods") bytes = packed(bytes, "content.xml");
    const Descriptor file(memfd_create("input", 0));
    require(write(file.get(), bytes.data(), bytes.size()) == std::ssize(bytes));
    const Path path = "/proc/self/fd/" + std::to_string(file.get());
    if (target == "model") {
        const ModelReader model(path);
        std::ignore = model.kind() == TopicMap::kind ? TopicMap::load(model).describe()
                                                     : Predictor::load(model).describe();
    } else if (target == "libsvm-model") {
        LibsvmModel::read(path);
    } else if (target == "series") {
        Journal journal;
        const Series series = read_series({.table = {.paths = {path}}}, journal);
        std::ignore = series.times.label(series.values.size());
    } else if (target == "ranges") {
        Journal journal;
        RangeScaling().restore(path, journal);
    } else {
        read_documents(path, parse_name<InputFormat>(target, "LEXATLAS_FUZZ"));
    }
}

}  // namespace
}  // namespace lexatlas

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    static const lexatlas::ThreadLimit one_thread(1);
    static const char* const target = secure_getenv("LEXATLAS_FUZZ");
    try {
        lexatlas::parse(target ? target : "auto", {reinterpret_cast<const char*>(data), size});
    } catch (const lexatlas::Error&) {  // NOLINT(bugprone-empty-catch): a refusal is an answer.
    }
    return 0;
}
