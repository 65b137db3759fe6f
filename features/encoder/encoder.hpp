#pragma once

#include <optional>

#include "compute/schedule/work.hpp"
#include "core/journal.hpp"
#include "core/json.hpp"
#include "features/encoder/encoder_model.hpp"

namespace lexatlas {

/// All that a model must remember to get the same vectors again.
struct EncoderRecord {
    std::string name{};      ///< On the hub, or a folder's absolute path.
    std::string revision{};  ///< The hub's commit. Empty for a folder.
    /// The SHA-256 of the weights file,
    std::string weights{};
    /// and of how the encoder reads and pools: its tokenizer, its window and the like.
    std::string reading{};
    std::string prefix{};

    static EncoderRecord from_json(const Json& json);
    [[nodiscard]] Json to_json() const;
};

/// Texts as the transformer takes them.
struct CutTexts {
    Windows windows{};
    std::vector<Index> firsts{0};  ///< Per text, and one more: its first window.
};

/// A pretrained sentence encoder. Any number of threads may use one.
class Encoder {
public:
    /// A longer text is cut short.
    static constexpr std::size_t most_windows = 4;
    static constexpr std::size_t most_bytes = std::size_t{32} << 10;

    /// `name` is a folder or a name on the hub. Without a `prefix`, texts get the encoder's own.
    Encoder(const std::string& name, const std::optional<std::string>& prefix, Journal& journal);
    /// The one that a model was made with: from `place`, or else from where it was then.
    Encoder(const EncoderRecord& wanted, const std::string& place, Journal& journal);

    [[nodiscard]] const EncoderRecord& record() const { return record_; }
    [[nodiscard]] const std::shared_ptr<const Transformer>& transformer() const {
        return model_.transformer;
    }
    [[nodiscard]] std::size_t width() const { return model_.transformer->width; }

    /// Those of a whole text, between the encoder's marks and with no prefix.
    [[nodiscard]] std::vector<Index> ids_of(std::string_view text) const;
    /// On all threads. Each window has the marks and the prefix.
    [[nodiscard]] CutTexts cut(std::span<const std::string_view> texts) const;
    /// Of encoding these texts.
    [[nodiscard]] Work work(const StringList& texts) const;

private:
    Encoder(const std::string& name, const std::string& revision,
            const std::optional<std::string>& prefix, Journal& journal);

    void append_windows(std::string_view text, std::vector<Index>& ids, CutTexts& cut) const;

    EncoderRecord record_;
    EncoderModel model_;
    std::vector<Index> opening_;  ///< The marks and the prefix.
};

/// The encoder that suits the language of these texts.
std::string default_encoder(const StringList& texts);

/// A guess at the work of encoding so much text, before the encoder is known.
Work encoding_forecast(double bytes);

}  // namespace lexatlas
