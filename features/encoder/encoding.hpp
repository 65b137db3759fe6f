#pragma once

#include "compute/context.hpp"
#include "features/encoder/encoder.hpp"

namespace lexatlas {

/// Whether all ranks have the same texts, or each has its own share.
enum class TextsHeld : std::uint8_t { by_all, in_shares };

/// One job's use of an encoder. However its texts are asked for, the same device encodes them all.
/// Copies are encoded once, and what is in the cache not at all.
class Encoding {
public:
    /// `texts` must outlive it.
    Encoding(std::shared_ptr<const Encoder> encoder, const StringList& texts, Context& context,
             TextsHeld held = TextsHeld::by_all);

    /// Those of some of the texts, with length 1. Where all ranks hold them, all must ask, and each
    /// encodes a part.
    DenseMatrix vectors_of(std::span<const Index> documents);

    [[nodiscard]] const Encoder& encoder() const { return *encoder_; }
    /// How long all the texts would take, if no accelerator is to encode them; else 0.
    [[nodiscard]] double seconds_on_cpu() const;

private:
    /// Texts x width. A vector is kept to 16 bits, so that it is the same from the cache.
    using Codes = Buffer<std::int16_t>;
    struct Chunk;

    Codes codes_of(std::span<const std::string_view> texts);
    Codes codes_on(Worker& worker, std::span<const std::string_view> texts);
    /// Fills the rows of `codes` for the chunks' texts, and calls `finished` after each chunk.
    void encode(Worker& worker, std::span<const Chunk> chunks, Codes& codes,
                const std::function<void(const Chunk&)>& finished);
    void advance(std::size_t texts);

    std::shared_ptr<const Encoder> encoder_;
    const StringList& texts_;
    Context& context_;
    TextsHeld held_;
    Work work_;  ///< Of all ranks.
    std::size_t done_ = 0;
};

}  // namespace lexatlas
