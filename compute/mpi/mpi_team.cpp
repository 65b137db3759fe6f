// A team on MPI: the modules mpi.so for Open MPI, and mpich.so for MPICH, whose ABIs differ.

#include <mpi.h>
#include <sched.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <thread>
#include <utility>

#include "compute/mpi/binding.hpp"
#include "core/error.hpp"
#include "core/team.hpp"

namespace lexatlas {
namespace {

using namespace std::chrono_literals;

enum Tag : std::uint8_t { size_tag, part_tag, question_tag, answer_tag, failure_tag };

/// MPI counts in ints.
constexpr std::size_t piece_bytes = std::size_t{1} << 30;

/// MPI's own waits spin, which would take a core from the ranks that still work.
template <class Test>
void wait_until(const Test& done) {
    for (int tries = 0; !done(); ++tries) {
        if (tries > 200) std::this_thread::sleep_for(100us);
    }
}

void wait_for(std::span<MPI_Request> requests) {
    std::vector<MPI_Status> statuses(requests.size());
    wait_until([&] {
        int done = 0;
        MPI_Testall(static_cast<int>(requests.size()), requests.data(), &done, statuses.data());
        return done != 0;
    });
}

/// This rank's seat among those of `ranks` that give the same `key`.
Team::Seat seat_in(MPI_Comm ranks, std::string_view key = {}) {
    MPI_Comm alike = MPI_COMM_NULL;
    MPI_Comm_split(ranks, static_cast<int>(std::hash<std::string_view>{}(key) >> 33), 0, &alike);
    int number = 0;
    int count = 0;
    MPI_Comm_rank(alike, &number);
    MPI_Comm_size(alike, &count);
    MPI_Comm_free(&alike);
    return {.number = static_cast<std::size_t>(number), .count = static_cast<std::size_t>(count)};
}

Team::Seats start_mpi() {
    // NOLINTNEXTLINE(concurrency-mt-unsafe): there is no other thread yet.
    setenv("OMPI_MCA_orte_execute_quiet", "1", 0);
    int level = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_MULTIPLE, &level);
    if (level < MPI_THREAD_MULTIPLE)
        throw Error("this MPI lacks MPI_THREAD_MULTIPLE; use a build that has it");
    undo_default_binding();

    MPI_Comm host = MPI_COMM_NULL;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
    cpu_set_t cores;
    sched_getaffinity(0, sizeof cores, &cores);
    return {.job = seat_in(MPI_COMM_WORLD),
            .host = seat_in(host),
            .cores = seat_in(host, {reinterpret_cast<const char*>(&cores), sizeof cores}),
            .gpus = seat_in(host)};
}

/// A thread of the leader's serves the other ranks' questions and failures.
class MpiTeam final : public Team {
public:
    MpiTeam() : Team(start_mpi()) {
        if (leads()) server_ = std::jthread([this](const std::stop_token& stop) { serve(stop); });
    }

    std::vector<std::string> exchange(std::span<const std::string_view> parts) override {
        std::vector<std::uint64_t> sent(size());
        std::vector<std::uint64_t> sizes(size());
        std::vector<MPI_Request> requests;
        for (int peer = 0; std::cmp_less(peer, size()); ++peer) {
            sent[peer] = parts[peer].size();
            bytes_sent_ += std::cmp_equal(peer, rank()) ? 0 : sent[peer];
            MPI_Irecv(&sizes[peer], 1, MPI_UINT64_T, peer, size_tag, MPI_COMM_WORLD,
                      &requests.emplace_back());
            MPI_Isend(&sent[peer], 1, MPI_UINT64_T, peer, size_tag, MPI_COMM_WORLD,
                      &requests.emplace_back());
        }
        wait_for(requests);

        requests.clear();
        std::vector<std::string> received(size());
        const auto in_pieces = [&](auto transfer, auto* bytes, std::size_t count, int peer) {
            for (std::size_t done = 0; done < count; done += piece_bytes)
                transfer(bytes + done, static_cast<int>(std::min(piece_bytes, count - done)),
                         MPI_BYTE, peer, part_tag, MPI_COMM_WORLD, &requests.emplace_back());
        };
        for (int peer = 0; std::cmp_less(peer, size()); ++peer) {
            received[peer].resize(sizes[peer]);
            in_pieces(MPI_Irecv, received[peer].data(), sizes[peer], peer);
            in_pieces(MPI_Isend, std::to_address(parts[peer].begin()), sent[peer], peer);
        }
        // All ranks have arrived by now, so it pays to spin.
        std::vector<MPI_Status> statuses(requests.size());
        MPI_Waitall(static_cast<int>(requests.size()), requests.data(), statuses.data());
        return received;
    }

    [[nodiscard]] std::size_t bytes_sent() const override { return bytes_sent_; }

    void answer_with(Answerer answerer) override {
        const std::scoped_lock lock(mutex_);
        Team::answer_with(std::move(answerer));
    }

    std::string ask(std::string question) override {
        const std::scoped_lock lock(mutex_);
        if (leads()) return Team::ask(std::move(question));
        send(question, 0, question_tag);
        MPI_Status status;
        wait_until([&] { return has_come(answer_tag, status); });
        return receive(status);
    }

    void leave() override {
        exchange(std::vector<std::string_view>(size()));
        server_ = {};
#ifdef MPICH
        // Over UCX's TCP, a rank that is still in a call can answer another's farewell too early.
        // That one then stops listening, and this one's is never answered.
        MPI_Barrier(MPI_COMM_WORLD);
        std::this_thread::sleep_for(200ms);
#endif
        MPI_Finalize();
    }

    void fail(int status, std::string_view message) override {
        if (!leads()) {
            send(static_cast<char>(status) + std::string(message), 0, failure_tag);
            std::this_thread::sleep_for(30s);  // If this ends, the leader is gone.
        }
        failing_.lock();  // For good: one message is enough.
        std::fwrite(std::to_address(message.begin()), 1, message.size(), stderr);
        MPI_Abort(MPI_COMM_WORLD, status);
    }

private:
    static void send(const std::string& bytes, int peer, Tag tag) {
        MPI_Send(bytes.data(), static_cast<int>(bytes.size()), MPI_BYTE, peer, tag, MPI_COMM_WORLD);
    }

    static bool has_come(Tag tag, MPI_Status& status) {
        int found = 0;
        MPI_Iprobe(MPI_ANY_SOURCE, tag, MPI_COMM_WORLD, &found, &status);
        return found != 0;
    }

    static std::string receive(const MPI_Status& status) {
        int count = 0;
        MPI_Get_count(&status, MPI_BYTE, &count);
        std::string bytes(count, 0);
        MPI_Recv(bytes.data(), count, MPI_BYTE, status.MPI_SOURCE, status.MPI_TAG, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
        return bytes;
    }

    void serve(const std::stop_token& stop) {
        for (MPI_Status status; !stop.stop_requested();) {
            if (has_come(question_tag, status)) {
                send(ask(receive(status)), status.MPI_SOURCE, answer_tag);
            } else if (has_come(failure_tag, status)) {
                const std::string failure = receive(status);
                fail(failure.front(), std::string_view(failure).substr(1));
            } else {
                std::this_thread::sleep_for(1ms);
            }
        }
    }

    std::size_t bytes_sent_ = 0;
    std::mutex mutex_;
    std::mutex failing_;
    std::jthread server_;
};

}  // namespace
}  // namespace lexatlas

extern "C" [[gnu::visibility("default")]] lexatlas::MakeTeam lexatlas_team;

lexatlas::Team* lexatlas_team() {
    return new lexatlas::MpiTeam;
}
