#pragma once

#include <mutex>

#include "compute/context.hpp"
#include "core/model_file.hpp"

namespace lexatlas {

/// A training example, as an explanation shows it.
struct Exemplar {
    std::string_view id{};
    std::string_view label{};
    std::string_view text{};  ///< Its opening, or nothing.
    /// It had no label, and training gave it this one.
    bool guessed = false;
    float similarity = 0;
};

/// The training examples that a model keeps, so that it can say which a document is nearest to.
class Exemplars {
public:
    static constexpr std::size_t most = 20'000;

    /// Nothing unless the file has them.
    static Exemplars load(const ModelReader& file, std::size_t width);
    void save(ModelWriter& file) const;

    /// Not once `nearest` has been called.
    void add(const Exemplar& exemplar, std::span<const float> vector);
    [[nodiscard]] std::size_t size() const { return ids_.size(); }

    /// For each vector, the nearest three by their cosine. They last as long as this does.
    [[nodiscard]] std::vector<std::vector<Exemplar>> nearest(const Matrix& vectors,
                                                             Context& context) const;

private:
    /// The vectors as floats, made on first use and kept: a server asks again and again.
    struct Decoded {
        std::mutex mutex{};
        Rows rows{};
    };

    [[nodiscard]] Rows decoded() const;

    StringList ids_;
    StringList labels_;
    StringList texts_;
    std::vector<std::uint8_t> guessed_;
    /// Each vector's direction, with its largest entry at 128 + 127 or 128 - 127.
    std::vector<std::uint8_t> codes_;
    std::shared_ptr<Decoded> decoded_ = std::make_shared<Decoded>();
};

}  // namespace lexatlas
