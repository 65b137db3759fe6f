#include "features/record_share.hpp"

#include "core/collectives.hpp"
#include "features/text_sample.hpp"

namespace lexatlas {
namespace {

using Pieces = std::span<const RecordShare::Piece>;

template <class Choose>
Records gather_rounds(Pieces pieces, Team& team, const Choose& choose) {
    std::size_t own = 0;
    for (const RecordShare::Piece& piece : pieces) own += piece.records.size();
    const std::size_t count = sum_all(team, own);
    Records all;
    if (team.leads()) {
        all.ids.ends.reserve(count);
        all.labels.ends.reserve(count);
    }
    for (const RecordShare::Piece& piece : pieces) {
        for (const Records& theirs : gather(team, choose(piece))) all.append(theirs);
    }
    return all;
}

std::size_t count_drawn(Pieces pieces, unsigned halvings) {
    std::size_t count = 0;
    for (const auto& [first, records] : pieces) {
        for (std::size_t d = 0; d < records.size(); ++d)
            count += TextSample::draws(first + d, halvings) ? 1 : 0;
    }
    return count;
}

}  // namespace

Records RecordShare::gather(Team& team) const {
    return gather_rounds(pieces, team, [](const Piece& piece) { return piece.records; });
}

Records RecordShare::gather_sample(Team& team) const {
    unsigned halvings = 0;
    while (sum_all(team, count_drawn(pieces, halvings)) > TextSample::most_texts) ++halvings;
    return gather_rounds(pieces, team, [&](const Piece& piece) {
        Records sample;
        for (std::size_t d = 0; d < piece.records.size(); ++d) {
            const bool drawn = TextSample::draws(piece.first + d, halvings);
            sample.ids.push_back(drawn ? piece.records.ids[d] : "");
            sample.labels.push_back(drawn ? piece.records.labels[d] : "");
        }
        return sample;
    });
}

}  // namespace lexatlas
