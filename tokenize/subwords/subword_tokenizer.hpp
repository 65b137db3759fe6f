#pragma once

#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "core/file.hpp"
#include "core/strings.hpp"

namespace lexatlas {

/// Text to an encoder's token ids, which equal those of Hugging Face's `tokenizers` package. It is
/// cheap to copy, and any number of threads may use it.
class SubwordTokenizer {
public:
    /// From a tokenizer.json. Throws Error naming the file and the part that is not supported.
    explicit SubwordTokenizer(const Path& file);

    /// Appends the ids of valid UTF-8 text, without the marks around it: the first `most` of them.
    void append_ids(std::string_view text, std::vector<Index>& ids, std::size_t most = npos) const;

    /// The marks that go before and after a text, such as [CLS] and [SEP].
    [[nodiscard]] std::span<const Index> opening() const;
    [[nodiscard]] std::span<const Index> closing() const;
    /// One more than the highest id.
    [[nodiscard]] std::size_t size() const;

private:
    struct Parts;
    std::shared_ptr<const Parts> parts_;
};

}  // namespace lexatlas
