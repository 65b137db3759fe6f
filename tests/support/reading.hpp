#pragma once

#include <fmt/format.h>

#include "corpora/reader.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/workspace.hpp"
#include "tokenize/tokenizer.hpp"

namespace lexatlas::test {

/// Reads files in a workspace, and shows each document as "id|words|labels|kept fields".
class Reads : public testing::Test {
protected:
    using Documents = std::vector<std::string>;

    Documents read(std::initializer_list<Path> names, Input input = {}, std::uint64_t seed = 1) {
        for (const Path& name : names) input.paths.push_back(work / name);
        const std::size_t kept = input.keep_fields.size();
        messages.clear();
        Journal journal([&](std::string_view line) { (messages += line) += '\n'; });
        Documents documents;
        Reader(input, LabelUse::optional, journal, seed).stream([&](DocumentBatch batch) {
            return [&, batch = std::move(batch)] {
                for (std::size_t d = 0; d < batch.records.size(); ++d)
                    documents.push_back(show(batch, d, kept));
            };
        });
        return documents;
    }

    Documents read_content(const Path& name, std::string_view content, const Input& input = {}) {
        work.write(name, content);
        return read({name}, input);
    }

    std::string refusal(const Path& name, std::string_view content, const Input& input = {}) {
        return error_of([&] { read_content(name, content, input); });
    }

    Workspace work;
    std::string messages;

private:
    static std::string show(const DocumentBatch& batch, std::size_t d, std::size_t kept) {
        std::string body;
        if (batch.texts.empty()) {
            const SparseRow row = batch.vectors.row(d);
            for (std::size_t i = 0; i < row.size(); ++i) {
                if (row.values[i] != 0)
                    body += fmt::format("{}:{} ", row.columns[i], row.values[i]);
            }
        } else {
            Tokenizer tokenizer;
            const StringList& words = tokenizer.words(batch.texts[d]);
            for (std::size_t i = 0; i < words.size(); ++i) (body += words[i]) += ' ';
        }
        std::string text =
            fmt::format("{}|{}|{}", batch.records.ids[d], trim(body), batch.records.labels[d]);
        for (std::size_t k = 0; k < kept; ++k) (text += '|') += batch.records.kept[d * kept + k];
        std::ranges::replace(text, label_separator, '+');
        return text;
    }
};

}  // namespace lexatlas::test
