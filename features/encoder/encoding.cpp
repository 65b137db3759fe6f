#include "features/encoder/encoding.hpp"

#include <fmt/format.h>

#include "compute/schedule/sharing.hpp"
#include "core/names.hpp"
#include "core/statistics.hpp"
#include "features/copies.hpp"
#include "features/encoder/digest.hpp"
#include "features/encoder/vector_cache.hpp"

namespace lexatlas {
namespace {

constexpr float code_scale = 32767;

/// The sum of a text's windows, at length 1.
void pool_windows(const DenseMatrix& states, Index first, Index last,
                  std::span<std::int16_t> code) {
    std::vector<float> sum(states.width);
    for (Index w = first; w < last; ++w)
        std::ranges::transform(sum, states.row(w), sum.begin(), std::plus{});
    const float squares = std::inner_product(sum.begin(), sum.end(), sum.begin(), 0.0F);
    if (!std::isfinite(squares)) {
        throw DeviceError(
            "the encoder's output is not finite; its weights are damaged, or too large for this "
            "device");
    }
    const float scale = squares > 0 ? code_scale / std::sqrt(squares) : 0;
    std::ranges::transform(sum, code.begin(), [&](float value) {
        return static_cast<std::int16_t>(value * scale + std::copysign(0.5F, value));
    });
}

/// Kinds of device round differently, so each has its own vectors.
VectorCache cache_for(const Encoder& encoder, DeviceKind kind, Journal& journal) {
    const EncoderRecord& record = encoder.record();
    return {sha256_of(fmt::format("{} {} {} {} {}", record.weights, record.reading,
                                  Encoder::most_windows, name_of(kind), record.prefix)),
            encoder.width(), journal};
}

}  // namespace

/// Texts that a device takes at once.
struct Encoding::Chunk {
    std::vector<Index> rows{};
    std::vector<std::string_view> texts{};
    std::size_t bytes = 0;
};

Encoding::Encoding(std::shared_ptr<const Encoder> encoder, const StringList& texts,
                   Context& context, TextsHeld held)
    : encoder_(std::move(encoder)),
      texts_(texts),
      context_(context),
      held_(held),
      work_(encoder_->work(texts)) {
    if (held == TextsHeld::in_shares)
        work_.core_seconds = sum_all(context.team, work_.core_seconds);
    context.coordinator.expect(work_);
}

double Encoding::seconds_on_cpu() const {
    const Worker& worker = context_.coordinator.choose(work_);
    return worker.is_cpu() ? work_.core_seconds / worker.speed(work_) : 0;
}

DenseMatrix Encoding::vectors_of(std::span<const Index> documents) {
    const auto text_of = [&](std::size_t i) {
        return trim(first_bytes(texts_[documents[i]], Encoder::most_bytes));
    };
    std::vector<std::uint64_t> hashes(documents.size());
    parallel_for(hashes.size(), [&](std::size_t i) { hashes[i] = hash_of(text_of(i)); });
    Copies copies;
    copies.add(hashes);

    Team alone;
    Team& team = held_ == TextsHeld::by_all ? context_.team : alone;
    const std::size_t distinct = copies.firsts().size();
    std::vector<std::string_view> own;
    for (std::size_t i = team.rank(); i < distinct; i += team.size())
        own.push_back(text_of(copies.firsts()[i]));
    const std::vector<Codes> by_rank = gather_all(team, codes_of(own));
    advance(documents.size() - own.size());

    const std::size_t width = encoder_->width();
    DenseMatrix vectors{.width = width, .values = Buffer<float>(documents.size() * width)};
    parallel_for(documents.size(), [&](std::size_t i) {
        const Index kind = copies.kinds()[i];
        std::ranges::transform(
            std::span(by_rank[kind % team.size()]).subspan(kind / team.size() * width, width),
            vectors.row(i).begin(),
            [](std::int16_t code) { return static_cast<float>(code) / code_scale; });
    });
    return vectors;
}

Encoding::Codes Encoding::codes_of(std::span<const std::string_view> texts) {
    for (;;) {
        Worker& worker = context_.coordinator.choose(work_);
        try {
            return codes_on(worker, texts);
        } catch (const DeviceError& error) {
            if (!context_.coordinator.give_up_on(worker, error)) throw;
        }
    }
}

Encoding::Codes Encoding::codes_on(Worker& worker, std::span<const std::string_view> texts) {
    const std::size_t width = encoder_->width();
    std::vector<TextKey> keys(texts.size());
    parallel_for(texts.size(), [&](std::size_t t) { keys[t] = key_of(texts[t]); });
    Codes codes(texts.size() * width);
    VectorCache cache = cache_for(*encoder_, worker.kind, context_.journal);
    const std::vector<std::uint8_t> found = cache.look_up(keys, codes);
    advance(texts.size() - std::ranges::count(found, 0));

    // A chunk takes the CPU a few seconds, and a GPU some hundredths of one.
    const std::size_t chunk_bytes = worker.is_cpu() ? thread_count() << 17 : std::size_t{2} << 20;
    std::vector<Chunk> chunks;
    for (Index t = 0; t < texts.size(); ++t) {
        if (found[t] != 0) continue;
        if (chunks.empty() || chunks.back().bytes >= chunk_bytes) chunks.emplace_back();
        chunks.back().rows.push_back(t);
        chunks.back().texts.push_back(texts[t]);
        chunks.back().bytes += texts[t].size() + 8;
    }
    encode(worker, chunks, codes, [&](const Chunk& chunk) {
        std::vector<TextKey> fresh_keys;
        Codes fresh(chunk.rows.size() * width);
        for (const Index t : chunk.rows) {
            std::copy_n(&codes[t * width], width, &fresh[fresh_keys.size() * width]);
            fresh_keys.push_back(keys[t]);
        }
        cache.store(fresh_keys, fresh);
        advance(chunk.rows.size());
    });
    return codes;
}

// While the device works on one chunk, the cores cut the next and put away the last.
void Encoding::encode(Worker& worker, std::span<const Chunk> chunks, Codes& codes,
                      const std::function<void(const Chunk&)>& finished) {
    if (chunks.empty()) return;
    const std::size_t width = encoder_->width();
    std::vector<CutTexts> cuts(chunks.size());
    std::vector<DenseMatrix> states(chunks.size());
    const auto put_away = [&](std::size_t c) {
        const std::vector<Index> firsts = std::exchange(cuts[c], {}).firsts;
        const DenseMatrix pooled = std::exchange(states[c], {});
        parallel_for(chunks[c].rows.size(), [&](std::size_t i) {
            pool_windows(pooled, firsts[i], firsts[i + 1],
                         std::span(codes).subspan(chunks[c].rows[i] * width, width));
        });
        finished(chunks[c]);
    };
    cuts.front() = encoder_->cut(chunks.front().texts);
    EncoderOps& device = worker.prepared_device().encoder();
    const double start = context_.journal.now();
    for (std::size_t c = 0; c < chunks.size(); ++c) {
        in_parallel({[&] { states[c] = device.encode(encoder_->transformer(), cuts[c].windows); },
                     [&] {
                         if (c + 1 < chunks.size())
                             cuts[c + 1] = encoder_->cut(chunks[c + 1].texts);
                     },
                     [&] {
                         if (c > 0) put_away(c - 1);
                     }});
    }
    put_away(chunks.size() - 1);
    context_.coordinator.record("encode", worker, chunks.size(), start);
}

void Encoding::advance(std::size_t texts) {
    if (texts == 0) return;
    done_ = std::min(done_ + texts, texts_.size());
    context_.journal.progress({.task = "encoding",
                               .done = static_cast<double>(done_),
                               .unit = "texts",
                               .share = ratio(done_, texts_.size())});
}

}  // namespace lexatlas
