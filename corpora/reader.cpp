#include "corpora/reader.hpp"

#include <fmt/format.h>
#include <tbb/parallel_pipeline.h>

#include "core/error.hpp"
#include "core/parallel.hpp"
#include "corpora/byte_stream.hpp"

namespace lexatlas {
namespace {

std::string place_of(const Incidents& incidents) {
    return incidents.line > 0 ? fmt::format("{}, line {}", incidents.file, incidents.line)
                              : incidents.file;
}

/// A document with no id is known by its record's number in its file.
void fill_ids(ParsedChunk& chunk, std::size_t records_before) {
    StringList& ids = chunk.documents.records.ids;
    StringList filled;
    for (std::size_t i = 0; i < ids.size(); ++i) {
        const fmt::format_int number(records_before + chunk.record_numbers[i]);
        filled.push_back(ids[i].empty() ? std::string_view(number.data(), number.size()) : ids[i]);
    }
    ids = std::move(filled);
}

}  // namespace

/// A chunk on its way through the stages.
struct Reader::Ticket {
    std::size_t source_number = 0;
    std::string source_name;
    Chunk chunk;
    ParsedChunk parsed;
    std::size_t records_before = 0;
    Finish finish;
};

Reader::Reader(Input input, LabelUse labels, Journal& journal)
    : input_(std::move(input)),
      labels_(labels),
      journal_(journal),
      source_(open(0)),
      name_(source_->name()),
      holds_vectors_(source_->holds_vectors()),
      expected_bytes_(source_->expected_bytes()) {
    for (const Path& path : std::span(input_.paths).subspan(1)) {
        if (path != "-" && !std::filesystem::exists(path)) throw_system_error(path, "open it");
        expected_bytes_ += content_size(path);
    }
    if (input_.paths.size() > 1) name_ += fmt::format(" and {} more", input_.paths.size() - 1);
}

std::unique_ptr<Source> Reader::open(std::size_t number) {
    if (input_.paths.empty())
        throw UsageError("no input; name a file or a folder, or - for a pipe");
    const Path& path = input_.paths[number];
    std::error_code ignored;
    return std::filesystem::is_directory(path, ignored)
               ? open_folder(path, input_)
               : open_file(path, input_, labels_, journal_);
}

InputSize Reader::expected_size() const {
    const double bytes = std::max(static_cast<double>(expected_bytes_), finished_.bytes);
    return {.bytes = bytes,
            .documents = finished_.documents * bytes / std::max(finished_.bytes, 1.0)};
}

bool Reader::cut_chunk(Ticket& ticket) {
    for (ticket.chunk = source_->next(); !ticket.chunk.parse; ticket.chunk = source_->next()) {
        if (source_number_ + 1 == input_.paths.size()) return false;
        source_ = open(++source_number_);
        if (source_->holds_vectors() != holds_vectors_ && source_->expected_bytes() > 0) {
            throw Error(fmt::format("{}: texts and vectors cannot be mixed; give one kind only",
                                    source_->name()));
        }
    }
    ticket.source_number = source_number_;
    ticket.source_name = source_->name();
    return true;
}

void Reader::locate(Ticket& ticket) {
    if (std::exchange(located_source_, ticket.source_number) != ticket.source_number) {
        lines_before_ = records_before_ = 0;
    }
    const auto add = [&](Incidents& total, Incidents incidents) {
        if (incidents.file.empty()) incidents.file = ticket.source_name;
        if (incidents.line > 0) incidents.line += lines_before_;
        total.add(incidents);
    };
    add(bad_records_, ticket.parsed.bad_records);
    add(bad_bytes_, ticket.parsed.bad_bytes);
    add(skipped_files_, ticket.parsed.skipped_files);
    if (bad_records_.count > 0 && !input_.skip_bad) {
        throw Error(fmt::format("{}: {}; mend it, or go on with --skip-bad", place_of(bad_records_),
                                bad_records_.reason));
    }
    ticket.records_before = records_before_;
    lines_before_ += ticket.parsed.lines;
    records_before_ += ticket.parsed.records;
}

void Reader::stream(const std::function<Finish(DocumentBatch)>& work) {
    using Shared = std::shared_ptr<Ticket>;
    constexpr auto in_order = tbb::filter_mode::serial_in_order;
    constexpr auto any_order = tbb::filter_mode::parallel;
    const auto stage = [](tbb::filter_mode mode, auto step) {
        return tbb::make_filter<Shared, Shared>(mode, [step](Shared ticket) {
            step(*ticket);
            return ticket;
        });
    };
    const auto cut = [&](tbb::flow_control& flow) {
        Shared ticket = std::make_shared<Ticket>();
        if (!cut_chunk(*ticket)) flow.stop();
        return ticket;
    };
    const auto parse = [](Ticket& ticket) {
        ticket.parsed = std::exchange(ticket.chunk.parse, {})();
    };
    const auto start_work = [&](Ticket& ticket) {
        fill_ids(ticket.parsed, ticket.records_before);
        ticket.finish = work(std::move(ticket.parsed.documents));
    };
    const auto finish = [&](const Shared& ticket) {
        finished_.bytes += static_cast<double>(ticket->chunk.bytes);
        finished_.documents += static_cast<double>(ticket->parsed.records);
        ticket->finish();
    };

    const double start = journal_.now();
    tbb::parallel_pipeline(thread_count() == 1 ? 1 : 3 * thread_count(),
                           tbb::make_filter<void, Shared>(in_order, cut) & stage(any_order, parse) &
                               stage(in_order, [&](Ticket& ticket) { locate(ticket); }) &
                               stage(any_order, start_work) &
                               tbb::make_filter<Shared, void>(in_order, finish));
    journal_.record("read", "cpu", start);
    report();
}

void Reader::report() const {
    if (bad_records_.count > 0) {
        journal_.warn(fmt::format("skipped {}; the first is {}: {}",
                                  counted(bad_records_.count, "bad record"), place_of(bad_records_),
                                  bad_records_.reason));
    }
    if (bad_bytes_.count > 0) {
        journal_.warn(
            fmt::format("replaced {} that UTF-8 does not allow, first in {}; if the text "
                        "has another encoding, name it with --encoding",
                        counted(bad_bytes_.count, "byte sequence"), place_of(bad_bytes_)));
    }
    if (skipped_files_.count > 0) {
        journal_.note(fmt::format("skipped {} that cannot be taken for documents, such as {}",
                                  counted(skipped_files_.count, "file"), place_of(skipped_files_)));
    }
}

}  // namespace lexatlas
