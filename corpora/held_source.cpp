#include <fmt/format.h>

#include <algorithm>

#include "core/error.hpp"
#include "core/random.hpp"
#include "corpora/source.hpp"

namespace lexatlas {
namespace {

/// Features count from 1, as in LIBSVM data. Adding 0 turns -0 into 0.
DenseMatrix dense_rows(const HeldDocuments& held, std::size_t first, std::size_t last) {
    DenseMatrix rows{.width = held.dense_width + 1};
    rows.values.assign((last - first) * rows.width, 0.0F);
    for (std::size_t d = first; d < last; ++d) {
        std::ranges::transform(held.dense.subspan(d * held.dense_width, held.dense_width),
                               &rows.row(d - first)[1], [](float value) { return value + 0.0F; });
    }
    return rows;
}

/// Per feature field that is asked for: its place among those held.
std::vector<Index> places_of_fields(const HeldDocuments& held, Input& input) {
    const std::vector<std::string>& names = held.field_names;
    std::vector<Index> places;
    for (const std::string& name : input.feature_fields) {
        places.push_back(std::ranges::find(names, name) - names.begin());
        if (places.back() == names.size()) {
            throw Error(fmt::format(R"({}: has no field "{}"; give a table with {})", held_name,
                                    printable(name), quoted_list(input.feature_fields)));
        }
    }
    if (input.text_use == TextUse::optional && !places.empty() && held.texts.bytes.empty())
        input.text_use = TextUse::ignored;
    return places;
}

/// The same per kept field. Empty unless all are held, since they may also be the id and the label.
std::vector<Index> places_of_kept(const HeldDocuments& held, const Input& input) {
    const std::vector<std::string>& names = held.field_names;
    std::vector<Index> places;
    for (const std::string& name : input.keep_fields) {
        places.push_back(std::ranges::find(names, name) - names.begin());
        if (places.back() == names.size()) return {};
    }
    return places;
}

class HeldSource final : public Source {
public:
    explicit HeldSource(Reading& reading)
        : reading_(reading),
          held_(*reading.input.held),
          places_(places_of_fields(held_, reading.input)),
          kept_(places_of_kept(held_, reading.input)) {
        reading.stored_bytes_found +=
            held_.texts.bytes.size() + 8 * (held_.vectors.nonzeros() + held_.dense.size());
    }

    [[nodiscard]] std::string name() const override { return held_name; }
    [[nodiscard]] bool holds_vectors() const override { return held_.texts.empty(); }
    [[nodiscard]] bool has_fields() const override { return !kept_.empty(); }
    [[nodiscard]] std::optional<std::size_t> rows() const override { return size(); }
    [[nodiscard]] std::optional<std::size_t> columns() const override {
        return held_.dense.empty() ? held_.vectors.width() - 1 : held_.dense_width;
    }

    Chunk next() override {
        const std::size_t first = next_;
        std::size_t bytes = 0;
        for (; next_ < size() && bytes < chunk_bytes; ++next_) bytes += bytes_of(next_);
        reading_.stored_bytes_read += bytes;
        if (first == next_) return {};
        return [&held = held_, places = places_, kept = kept_, first, last = next_] {
            return copy(held, places, kept, first, last);
        };
    }

private:
    [[nodiscard]] std::size_t size() const {
        if (!held_.dense.empty()) return held_.dense.size() / held_.dense_width;
        return holds_vectors() ? held_.vectors.rows() : held_.texts.size();
    }
    [[nodiscard]] std::size_t bytes_of(std::size_t d) const {
        if (!holds_vectors()) return held_.texts[d].size();
        return 8 * (held_.dense.empty() ? held_.vectors.row(d).size() : held_.dense_width);
    }

    static ParsedChunk copy(const HeldDocuments& held, std::span<const Index> places,
                            std::span<const Index> kept, std::size_t first, std::size_t last) {
        ParsedChunk chunk;
        if (!held.dense.empty()) {
            chunk.documents.vectors = dense_rows(held, first, last);
        } else if (held.texts.empty()) {
            chunk.documents.vectors = select_rows(held.vectors, sequence(last - first, first));
        }
        for (std::size_t d = first; d < last; ++d) {
            if (!held.texts.empty()) chunk.documents.texts.push_back(held.texts[d]);
            const auto cell = [&](Index place) {
                return held.records.cells[d * held.field_names.size() + place];
            };
            for (const Index place : places) chunk.documents.records.cells.push_back(cell(place));
            for (const Index place : kept) chunk.documents.records.kept.push_back(cell(place));
            chunk.end_document({}, held.records.labels.empty() ? "" : held.records.labels[d]);
        }
        return chunk;
    }

    Reading& reading_;
    const HeldDocuments& held_;
    std::vector<Index> places_;
    std::vector<Index> kept_;
    std::size_t next_ = 0;
};

}  // namespace

Sources open_held(Reading& reading) {
    return [&reading, opened = false]() mutable -> std::unique_ptr<Source> {
        return std::exchange(opened, true) ? nullptr : std::make_unique<HeldSource>(reading);
    };
}

}  // namespace lexatlas
