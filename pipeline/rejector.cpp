#include "pipeline/rejector.hpp"

#include <numeric>

#include "core/statistics.hpp"

namespace lexatlas {
namespace {

double deviation_of(std::span<const Familiarity> documents, double Familiarity::* part) {
    double sum = 0;
    for (const Familiarity& document : documents) sum += document.*part;
    const double mean = ratio(sum, documents.size());
    double squares = 0;
    for (const Familiarity& document : documents) squares += std::pow(document.*part - mean, 2);
    return std::sqrt(ratio(squares, documents.size()));
}

}  // namespace

double Familiarity::lead_of(std::span<const double> outputs) {
    if (outputs.size() == 1) return std::abs(outputs.front());
    return std::ranges::max(outputs) -
           ratio(std::accumulate(outputs.begin(), outputs.end(), 0.0), outputs.size());
}

Rejector::Rejector(std::span<const Familiarity> held_out)
    : nearness_weight_(ratio(deviation_of(held_out, &Familiarity::lead),
                             deviation_of(held_out, &Familiarity::nearness))) {
    for (const Familiarity& document : held_out) levels_.push_back(level_of(document));
    std::ranges::sort(levels_);
}

std::optional<Rejector> Rejector::load(const ModelReader& file) {
    const Json* settings = file.settings().find("reject");
    if (!settings) return std::nullopt;
    Rejector rejector;
    rejector.nearness_weight_ = (*settings)["nearness_weight"].number();
    rejector.levels_ = file.array<float>("reject.levels");
    file.require(!rejector.levels_.empty() && std::ranges::is_sorted(rejector.levels_), "reject");
    return rejector;
}

void Rejector::save(ModelWriter& file) const {
    file.set("reject", Json::Object{{"nearness_weight", nearness_weight_}});
    file.add("reject.levels", levels_);
}

float Rejector::level_of(Familiarity document) const {
    return static_cast<float>(document.lead + nearness_weight_ * document.nearness);
}

bool Rejector::rejects(Familiarity document, double rate) const {
    // A new document falls below the kth of n with probability k / (n + 1).
    const auto k = static_cast<std::size_t>(rate * static_cast<double>(levels_.size() + 1));
    return rate > 0 &&
           level_of(document) < levels_[std::clamp<std::size_t>(k, 1, levels_.size()) - 1];
}

}  // namespace lexatlas
