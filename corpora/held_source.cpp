#include "core/random.hpp"
#include "corpora/source.hpp"

namespace lexatlas {
namespace {

class HeldSource final : public Source {
public:
    explicit HeldSource(Reading& reading) : reading_(reading), held_(*reading.input.held) {
        reading.stored_bytes_found += held_.texts.bytes.size() + 8 * held_.vectors.nonzeros();
    }

    [[nodiscard]] std::string name() const override { return held_name; }
    [[nodiscard]] bool holds_vectors() const override { return held_.texts.empty(); }
    [[nodiscard]] std::optional<std::size_t> columns() const override {
        return held_.vectors.width - 1;
    }

    Chunk next() override {
        const std::size_t count = holds_vectors() ? held_.vectors.rows() : held_.texts.size();
        const std::size_t first = next_;
        std::size_t bytes = 0;
        for (; next_ < count && bytes < chunk_bytes; ++next_)
            bytes +=
                holds_vectors() ? 8 * held_.vectors.row(next_).size() : held_.texts[next_].size();
        reading_.stored_bytes_read += bytes;
        if (first == next_) return {};
        return [&held = held_, first, last = next_] { return copy(held, first, last); };
    }

private:
    static ParsedChunk copy(const DocumentBatch& held, std::size_t first, std::size_t last) {
        ParsedChunk chunk;
        if (held.texts.empty())
            chunk.documents.vectors = select_rows(held.vectors, sequence(last - first, first));
        for (std::size_t d = first; d < last; ++d) {
            if (!held.texts.empty()) chunk.documents.texts.push_back(held.texts[d]);
            chunk.end_document({}, held.records.labels.empty() ? "" : held.records.labels[d]);
        }
        return chunk;
    }

    Reading& reading_;
    const DocumentBatch& held_;
    std::size_t next_ = 0;
};

}  // namespace

Sources open_held(Reading& reading) {
    return [&reading, opened = false]() mutable -> std::unique_ptr<Source> {
        return std::exchange(opened, true) ? nullptr : std::make_unique<HeldSource>(reading);
    };
}

}  // namespace lexatlas
