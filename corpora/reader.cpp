#include "corpora/reader.hpp"

#include <fmt/format.h>
#include <tbb/parallel_pipeline.h>
#include <unistd.h>

#include "core/collectives.hpp"
#include "core/error.hpp"
#include "core/parallel.hpp"
#include "corpora/tables/asides.hpp"

namespace lexatlas {
namespace {

/// Repeats are looked for among this many ids, so that memory stays bounded.
constexpr std::size_t remembered_ids = 200'000;

/// A document with no id is known by its record's number in its file.
void fill_ids(ParsedChunk& chunk, std::size_t records_before) {
    StringList& ids = chunk.documents.records.ids;
    StringList filled;
    for (std::size_t i = 0; i < ids.size(); ++i) {
        const fmt::format_int number(records_before + chunk.record_numbers[i]);
        if (ids[i].empty()) filled.bytes += chunk.id_prefix;
        filled.push_back(ids[i].empty() ? std::string_view(number.data(), number.size()) : ids[i]);
    }
    ids = std::move(filled);
}

}  // namespace

/// What a chunk adds to the count of lines and records.
struct Reader::Extent {
    std::size_t source_number = 0;  ///< 0: there is no chunk.
    std::string source_name;
    std::size_t lines = 0;
    std::size_t records = 0;
    Trouble trouble;

    void serialize(auto& archive) { archive(source_number, source_name, lines, records, trouble); }
};

/// A chunk on its way through the stages.
struct Reader::Ticket {
    Extent extent;
    bool has_fields = false;
    std::shared_ptr<FeatureCells> cells;
    double share_read = 0;
    Chunk chunk;
    ParsedChunk parsed;
    std::size_t records_before = 0;
    std::optional<DocumentBatch> selected;
    InputSize size;
    StringList ids;
    Finish finish;
};

Reader::Reader(Input input, LabelUse labels, Journal& journal, std::uint64_t seed)
    : reading_{.input = std::move(input), .labels = labels, .journal = journal},
      filter_(reading_.input),
      seed_(seed) {
    const std::vector<Path>& paths = reading_.input.paths;
    if (paths.empty() && !reading_.input.held)
        throw UsageError("no input; name a file or a folder, or - for a pipe");
    for (const Path& path : paths) {
        if (path != "-" && access(path.c_str(), R_OK) != 0) throw_system_error(path, "open it");
        std::error_code error;
        const std::size_t size =
            std::filesystem::file_size(path == "-" ? "/dev/stdin" : path, error);
        reading_.stored_bytes_found += error ? 0 : size;
    }
    if (reading_.input.held) {
        sources_ = open_held(reading_);
        name_ = held_name;
    } else {
        name_ = paths.front() == "-" ? "standard input" : paths.front().string();
    }
    if (paths.size() > 1) name_ += fmt::format(" and {} more", paths.size() - 1);
    holds_vectors_ = open_next_source() && source_->holds_vectors();
    if (TextUse& use = reading_.input.text_use; use == TextUse::optional) use = TextUse::required;
    if (holds_vectors_) {
        rows_ = source_->rows();
        columns_ = source_->columns();
    }
    if (!columns_ && !reading_.input.labels_file.empty())
        throw UsageError("--labels is for .npy and .npz files; a table has --label-field");
}

bool Reader::open_next_source() {
    reading_.delimiter = 0;
    source_ = sources_ ? sources_() : nullptr;
    while (!source_ && next_path_ < reading_.input.paths.size()) {
        sources_ = open_input(reading_.input.paths[next_path_++], reading_);
        source_ = sources_();
    }
    if (!source_) return false;
    if (!source_->has_fields()) filter_.require_plain_fields(source_->name());
    if (!feature_fields().empty() && !reading_.input.held) {
        if (!source_->has_fields()) {
            throw FileError(source_->name(),
                            "has no fields, such as " + quoted_list(feature_fields()),
                            "give a table");
        }
        cells_ =
            std::make_shared<FeatureCells>(reading_.input, source_->name(), reading_.delimiter);
    }
    ++source_number_;
    return true;
}

InputSize Reader::expected_size() const {
    const double share = finished_share_ > 0 && reading_.input.sample == 0 ? finished_share_ : 1;
    return {.bytes = finished_.bytes / share, .documents = finished_.documents / share};
}

bool Reader::cut_chunk(Ticket& ticket) {
    while (source_) {
        ticket.chunk = source_->next();
        if (ticket.chunk) break;
        open_next_source();
    }
    if (!source_) return false;
    if (source_->holds_vectors() != holds_vectors_) {
        throw FileError(source_->name(), "texts and vectors cannot be mixed", "give one kind only");
    }
    ++chunks_cut_;
    ticket.extent.source_number = source_number_;
    ticket.extent.source_name = source_->name();
    ticket.has_fields = source_->has_fields();
    ticket.cells = cells_;
    if (reading_.stored_bytes_found > 0) {
        ticket.share_read = std::min(static_cast<double>(reading_.stored_bytes_read) /
                                         static_cast<double>(reading_.stored_bytes_found),
                                     1.0);
    }
    return true;
}

/// The ranks take the chunks in turn. Past the last, a rank's ticket is empty.
bool Reader::cut_round(Ticket& ticket) {
    for (std::size_t rank = 0; rank < team_->size(); ++rank) {
        Ticket foreign;
        if (!cut_chunk(rank == team_->rank() ? ticket : foreign)) return rank > 0;
    }
    return true;
}

std::size_t Reader::locate(const Extent& extent) {
    if (extent.source_number == 0) return 0;
    if (std::exchange(located_source_, extent.source_number) != extent.source_number) {
        lines_before_ = records_before_ = 0;
    }
    trouble_.add(extent.trouble, extent.source_name, lines_before_);
    if (const Incidents& bad = trouble_.bad_records; bad.count > 0 && !reading_.input.skip_bad) {
        throw FileError(bad.place(), bad.reason, "mend it, or go on with --skip-bad");
    }
    lines_before_ += extent.lines;
    return std::exchange(records_before_, records_before_ + extent.records);
}

/// Every rank follows the count through the others' chunks, so ids and messages are those of one
/// process.
void Reader::locate_round(Ticket& ticket) {
    for (std::size_t rank = 0; const Extent& extent : gather_all(*team_, ticket.extent)) {
        const std::size_t records_before = locate(extent);
        if (rank++ == team_->rank()) ticket.records_before = records_before;
    }
    DocumentBatch& batch = selection_of(ticket);
    for (std::size_t rank = 0; const std::size_t count : gather_all(*team_, batch.records.size())) {
        if (rank++ == team_->rank()) batch.first = documents_before_;
        documents_before_ += count;
    }
}

DocumentBatch& Reader::selection_of(Ticket& ticket) const {
    if (ticket.selected) return *ticket.selected;
    fill_ids(ticket.parsed, ticket.records_before);
    return ticket.selected.emplace(
        filter_.apply(std::move(ticket.parsed.documents), ticket.has_fields));
}

void Reader::note_finished(const Ticket& ticket) {
    for (std::size_t d = 0; d < ticket.ids.size() && first_ids_.size() < remembered_ids; ++d) {
        const std::size_t known = first_ids_.size();
        if (first_ids_.insert(ticket.ids[d]) < known)
            repeated_ids_.add({.count = 1, .reason = printable(ticket.ids[d])});
    }
    const auto ranks = static_cast<double>(team_ ? team_->size() : 1);
    finished_ = {.bytes = finished_.bytes + ranks * ticket.size.bytes,
                 .documents = finished_.documents + ranks * ticket.size.documents};
    finished_share_ = ticket.share_read;
    reading_.journal.progress({.task = "reading",
                               .done = finished_.documents,
                               .unit = "documents",
                               .share = finished_share_});
}

void Reader::stream_sources(const Step& work, double bytes, std::size_t chunks) {
    std::atomic<bool> enough = false;
    // TBB does not destroy what waits between stages when one throws, so the tickets are kept here.
    // They end in order, so a slot is free again by the time its turn comes.
    using Slot = std::unique_ptr<Ticket>;
    // There are enough for the other threads to go on while the last stage has a shard counted.
    std::vector<Slot> slots(thread_count() == 1 ? 1 : 6 * (thread_count() - 1));
    std::size_t turn = 0;
    constexpr auto in_order = tbb::filter_mode::serial_in_order;
    constexpr auto any_order = tbb::filter_mode::parallel;
    const auto stage = [](tbb::filter_mode mode, auto step) {
        return tbb::make_filter<Slot*, Slot*>(mode, [step](Slot* slot) {
            step(**slot);
            return slot;
        });
    };
    const auto cut = [&](tbb::flow_control& flow) {
        Slot& ticket = slots[turn++ % slots.size()] = std::make_unique<Ticket>();
        if (enough || chunks_cut_ >= chunks || !(team_ ? cut_round(*ticket) : cut_chunk(*ticket)))
            flow.stop();
        return &ticket;
    };
    const auto parse = [&](Ticket& ticket) {
        if (ticket.chunk) ticket.parsed = std::exchange(ticket.chunk, {})();
        if (reading_.input.blank_placeholders) blank_placeholders(ticket.parsed);
        ticket.extent.lines = ticket.parsed.lines;
        ticket.extent.records = ticket.parsed.records;
        ticket.extent.trouble = std::move(ticket.parsed.trouble);
    };
    const auto place = [&](Ticket& ticket) {
        if (ticket.cells) ticket.cells->take(ticket.parsed.documents.records, reading_.journal);
        if (team_) {
            locate_round(ticket);
        } else {
            ticket.records_before = locate(ticket.extent);
        }
    };
    const auto start_work = [&](Ticket& ticket) {
        DocumentBatch batch = std::move(selection_of(ticket));
        ticket.ids = batch.records.ids;
        ticket.size = {
            .bytes = static_cast<double>(batch.texts.bytes.size() + 8 * batch.vectors.nonzeros()),
            .documents = static_cast<double>(batch.records.size())};
        if (holds_vectors_) batch.vectors = in_smaller_form(std::move(batch.vectors));
        ticket.finish = work(std::move(batch));
    };
    const auto finish = [&](Slot* slot) {
        const Slot ticket = std::move(*slot);
        note_finished(*ticket);
        ticket->finish();
        enough = finished_.bytes >= bytes;
    };
    tbb::parallel_pipeline(slots.size(), tbb::make_filter<void, Slot*>(in_order, cut) &
                                             stage(any_order, parse) & stage(in_order, place) &
                                             stage(any_order, start_work) &
                                             tbb::make_filter<Slot*, void>(in_order, finish));
    stop_if_asked();
}

void Reader::draw_sample() {
    if (reading_.input.sample == 0 || !source_) return;
    Reservoir reservoir(reading_.input.sample, seed_);
    stream_sources([&](DocumentBatch batch) {
        return [&, batch = std::move(batch)] { reservoir.offer(batch); };
    });
    const double share = std::min(
        static_cast<double>(reading_.input.sample) / std::max(finished_.documents, 1.0), 1.0);
    finished_ = {.bytes = finished_.bytes * share, .documents = finished_.documents * share};
    held_ = reservoir.batches();
}

std::vector<std::string_view> Reader::preview(std::size_t bytes,
                                              const std::function<void()>& on_batch) {
    const double start = reading_.journal.now();
    draw_sample();
    stream_sources(
        [&](DocumentBatch batch) {
            return [&, batch = std::move(batch)]() mutable {
                held_.push_back(std::move(batch));
                on_batch();
            };
        },
        static_cast<double>(bytes));
    reading_.journal.record("read", "cpu", start);

    std::vector<std::string_view> texts;
    std::size_t taken = 0;
    for (const DocumentBatch& batch : held_) {
        for (std::size_t d = 0; d < batch.texts.size() && taken < bytes; ++d)
            taken += texts.emplace_back(batch.texts[d]).size();
    }
    return texts;
}

void Reader::deal(Team& team) {
    draw_sample();
    // How far a preview reads ahead depends on timing.
    stream_sources(
        [&](DocumentBatch batch) {
            return [&, batch = std::move(batch)]() mutable { held_.push_back(std::move(batch)); };
        },
        INFINITY, std::ranges::max(gather_all(team, chunks_cut_)));
    for (std::size_t i = 0; i < held_.size(); ++i) {
        held_[i].first =
            std::exchange(documents_before_, documents_before_ + held_[i].records.size());
        if (i % team.size() != team.rank()) held_[i] = {};
    }
    team_ = &team;
}

void Reader::stream(const Step& work) {
    const double start = reading_.journal.now();
    draw_sample();
    std::vector<Finish> finishes(held_.size());
    parallel_for(held_.size(), [&](std::size_t i) { finishes[i] = work(std::move(held_[i])); });
    held_.clear();
    for (Finish& finish : finishes) std::exchange(finish, {})();
    stream_sources(work);
    reading_.journal.progress({.task = "reading", .done = 0, .unit = "", .share = 1});
    reading_.journal.record("read", "cpu", start);
    trouble_.report(reading_.journal);
    if (!reading_.input.where.empty() && finished_.documents == 0 && documents_before_ == 0)
        reading_.journal.warn("no document has the values that --where asks for");
    if (repeated_ids_.count > 0) {
        reading_.journal.warn(
            fmt::format("ids are repeated, such as \"{}\"; join the results by their order, or "
                        "choose --id-field",
                        repeated_ids_.reason));
    }
}

}  // namespace lexatlas
