#include "pipeline/map_files/shared_documents.hpp"

#include <map>

#include "core/collectives.hpp"
#include "features/shared_rows.hpp"

namespace lexatlas {
namespace {

/// Documents that have one cluster and one label.
struct LabelCounts {
    std::vector<Index> clusters;
    StringList labels;
    std::vector<double> counts;

    void add(Index cluster, std::string_view label, double count) {
        clusters.push_back(cluster);
        labels.push_back(label);
        counts.push_back(count);
    }
    void serialize(auto& archive) { archive(clusters, labels, counts); }
};

}  // namespace

SharedDocuments::SharedDocuments(RecordShare records, const Placements& placements, Team& team)
    : records_(std::move(records)), team_(team) {
    for (const auto& [first, own] : records_.pieces) {
        std::vector<std::string_view> parts;
        for (const auto& [start, count] : gather(team, std::pair(first, own.size())))
            parts.push_back(bytes_of(std::span(placements).subspan(start, count)));
        parts.resize(team.size());
        copy_from_bytes(team.exchange(parts).front(), placements_.emplace_back(own.size()).data());
    }
}

std::vector<Mark> SharedDocuments::marks() const {
    std::vector<Index> places;
    std::vector<Mark> own;
    for (std::size_t i = 0; const auto& [first, records] : records_.pieces) {
        std::ranges::copy(sequence(records.size(), first), std::back_inserter(places));
        std::ranges::copy(marks_of(records.ids, placements_[i++]), std::back_inserter(own));
    }
    return collect(places, own, sum_all(team_, own.size()), Audience::leader, team_);
}

std::optional<Agreement> SharedDocuments::agreement() const {
    std::map<std::pair<Index, std::string_view>, double> counts;
    for (std::size_t i = 0; i < placements_.size(); ++i) {
        for (std::size_t d = 0; d < placements_[i].size(); ++d)
            ++counts[{placements_[i][d].cluster, records_.pieces[i].records.labels[d]}];
    }
    LabelCounts own;
    for (const auto& [key, count] : counts) own.add(key.first, key.second, count);
    LabelCounts all;
    for (const LabelCounts& theirs : gather(team_, std::move(own))) {
        for (std::size_t i = 0; i < theirs.counts.size(); ++i)
            all.add(theirs.clusters[i], theirs.labels[i], theirs.counts[i]);
    }
    return agreement_of_groups(all.clusters, all.labels, all.counts);
}

void SharedDocuments::write_rows(const PlacementFormat& format, OutputFile& file) const {
    const TableWriter writes_the_header(file, format.columns());
    write(Form::rows, format, &file);
}

void SharedDocuments::write_items(const PlacementFormat& format, OutputFile& file) const {
    write(Form::items, format, &file);
}

void SharedDocuments::help_to_write() const {
    write(Form::rows, {}, nullptr);
    write(Form::items, {}, nullptr);
}

void SharedDocuments::write(Form form, PlacementFormat format, OutputFile* file) const {
    format = from_leader(team_, [&] { return std::move(format); });
    const auto text_of = [&](const RecordShare::Piece& piece, const Placements& placements) {
        TableRows rows(TableFormat::csv);
        std::string items;
        for (std::size_t d = 0; d < placements.size(); ++d) {
            if (form == Form::rows) {
                format.add_cells(piece.records, d, placements[d], rows);
                rows.end();
            } else {
                items += piece.first + d == 0 ? "\n" : ",\n";
                format.append_json(piece.records.ids[d], placements[d], items);
                items += '}';
            }
        }
        return form == Form::rows ? rows.delimited() : items;
    };
    const std::size_t rounds_at_once = thread_count();
    for (std::size_t done = 0; done < placements_.size(); done += rounds_at_once) {
        std::vector<std::string> texts(std::min(rounds_at_once, placements_.size() - done));
        parallel_for(texts.size(), [&](std::size_t i) {
            texts[i] = text_of(records_.pieces[done + i], placements_[done + i]);
        });
        for (const std::string& text : texts) {
            std::vector<std::string_view> parts(team_.size());
            parts.front() = text;
            for (const std::string& theirs : team_.exchange(parts)) {
                if (file) file->write(theirs);
            }
        }
    }
}

}  // namespace lexatlas
