#include "pipeline/exemplars.hpp"

#include "features/neighbours/search.hpp"

namespace lexatlas {

Exemplars Exemplars::load(const ModelReader& file, std::size_t width) {
    Exemplars loaded;
    if (!file.settings().find("exemplars")) return loaded;
    loaded.ids_ = file.strings("exemplars.ids");
    loaded.labels_ = file.strings("exemplars.labels");
    loaded.texts_ = file.strings("exemplars.texts");
    loaded.guessed_ = file.array<std::uint8_t>("exemplars.guessed");
    loaded.codes_ = file.array<std::uint8_t>("exemplars.codes");
    const std::size_t count = loaded.size();
    file.require(width > 0 && loaded.labels_.size() == count && loaded.texts_.size() == count &&
                     loaded.guessed_.size() == count && loaded.codes_.size() == count * width,
                 "exemplars");
    return loaded;
}

void Exemplars::save(ModelWriter& file) const {
    if (size() == 0) return;
    file.set("exemplars", size());
    file.add("exemplars.ids", ids_);
    file.add("exemplars.labels", labels_);
    file.add("exemplars.texts", texts_);
    file.add("exemplars.guessed", guessed_);
    file.add("exemplars.codes", codes_);
}

void Exemplars::add(const Exemplar& exemplar, std::span<const float> vector) {
    constexpr std::size_t quoted_bytes = 160;
    float largest = 0;
    for (const float value : vector) largest = std::max(largest, std::abs(value));
    if (largest == 0) return;
    ids_.push_back(exemplar.id);
    labels_.push_back(exemplar.label);
    texts_.push_back(printable(trim(exemplar.text), quoted_bytes));
    guessed_.push_back(exemplar.guessed ? 1 : 0);
    for (const float value : vector) codes_.push_back(128 + std::lround(127 * value / largest));
}

Rows Exemplars::decoded() const {
    const std::scoped_lock lock(decoded_->mutex);
    if (decoded_->rows) return decoded_->rows;
    // On one thread, which a parallel loop could send to other work that wants the lock.
    DenseMatrix rows{.width = codes_.size() / size(), .values = Buffer<float>(codes_.size())};
    std::ranges::transform(codes_, rows.values.begin(),
                           [](std::uint8_t code) { return static_cast<float>(code - 128); });
    for (std::size_t r = 0; r < size(); ++r) set_length_to_one(rows.row(r));
    return decoded_->rows = host_rows(std::move(rows));
}

std::vector<std::vector<Exemplar>> Exemplars::nearest(const Matrix& vectors,
                                                      Context& context) const {
    constexpr std::size_t listed = 3;
    std::vector<std::vector<Exemplar>> lists(vectors.rows());
    if (size() == 0) return lists;
    const Neighbours found = nearest_rows(decoded(), vectors, listed, 0, context);
    for (std::size_t d = 0; d < lists.size(); ++d) {
        for (const auto [row, score] : found.of(d)) {
            lists[d].push_back({.id = ids_[row],
                                .label = labels_[row],
                                .text = texts_[row],
                                .guessed = guessed_[row] != 0,
                                .similarity = std::min(score, 1.0F)});
        }
    }
    return lists;
}

}  // namespace lexatlas
