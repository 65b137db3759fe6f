#pragma once

#include "core/model_file.hpp"
#include "features/encoder/encoding.hpp"
#include "features/options.hpp"

namespace lexatlas {

/// The one that the options name, or else the one for the texts' language.
std::shared_ptr<const Encoder> choose_encoder(const MeaningOptions& options,
                                              const StringList& texts, Journal& journal);

/// Where the vectors for one job's texts come from: an encoder, or the user.
class VectorSource {
public:
    /// `texts` must outlive these.
    VectorSource(const MeaningOptions& options, const StringList& texts, Context& context,
                 TextsHeld held = TextsHeld::by_all);
    VectorSource(std::shared_ptr<const Encoder> encoder, const StringList& texts, Context& context,
                 TextsHeld held = TextsHeld::by_all);
    /// With a row for each text, which zeros fill up to `width`.
    VectorSource(Rows given, std::size_t width) : given_(std::move(given)), width_(width) {}

    /// With length 1. That of a blank text is all zeros.
    DenseMatrix vectors_of(std::span<const Index> documents);

    /// Null for the user's vectors.
    [[nodiscard]] const std::shared_ptr<const Encoder>& encoder() const { return encoder_; }
    /// See `Encoding`.
    [[nodiscard]] double seconds_on_cpu() const {
        return encoding_ ? encoding_->seconds_on_cpu() : 0;
    }

private:
    Rows given_;
    std::size_t width_ = 0;
    const StringList* texts_ = nullptr;
    std::shared_ptr<const Encoder> encoder_;
    std::optional<Encoding> encoding_;
};

/// The part of a model's features that stands beside the words. An encoder's vectors all lean one
/// way, which says nothing about any text, so the model sees them from their centre.
class Meaning {
public:
    /// Fitted to some of a source's vectors.
    Meaning(const VectorSource& source, const DenseMatrix& vectors);

    /// Nothing for a model of words alone. The encoder is not opened yet.
    static std::optional<Meaning> load(const ModelReader& file);
    void save(ModelWriter& file) const;
    [[nodiscard]] Json settings() const;
    /// Such as "384 columns from all-MiniLM-L6-v2".
    [[nodiscard]] std::string describe() const;

    [[nodiscard]] std::size_t width() const { return centre_.size(); }
    [[nodiscard]] bool has_encoder() const { return record_.has_value(); }
    /// Opened on first use: from `place`, or else from where it was when the model was made.
    [[nodiscard]] std::shared_ptr<const Encoder> encoder(const std::string& place,
                                                         Journal& journal) const;

    /// Throws if given vectors are wider than those that it was fitted to.
    void require_fits(const DeviceRows& given, const std::string& source) const;
    /// Centred, and with length 1 again. Rows of zeros stay so.
    [[nodiscard]] DenseMatrix apply(DenseMatrix vectors) const;

private:
    struct Opened;

    Meaning();

    std::optional<EncoderRecord> record_;
    std::vector<float> centre_;
    std::shared_ptr<Opened> opened_;
};

/// What an encoder is given of each text.
StringList texts_to_encode(const StringList& texts, const TermOptions& options);

}  // namespace lexatlas
