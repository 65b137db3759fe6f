#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace lexatlas {

/// The processes that run one job together, as ranks from 0. Each runs the same code, and rank 0,
/// the leader, alone speaks and writes. This class itself is a team of one.
class Team {
public:
    /// A rank's place among those that share something.
    struct Seat {
        std::size_t number = 0;
        std::size_t count = 1;
    };
    struct Seats {
        Seat job{};
        Seat host{};
        Seat cores{};
        Seat gpus{};
    };
    using Answerer = std::function<std::string(std::string question)>;

    explicit Team(const Seats& seats) : seats_(seats) {}
    Team() = default;
    virtual ~Team() = default;

    [[nodiscard]] const Seats& seats() const { return seats_; }
    void reseat_at_gpus(Seat seat) { seats_.gpus = seat; }
    [[nodiscard]] std::size_t rank() const { return seats_.job.number; }
    [[nodiscard]] std::size_t size() const { return seats_.job.count; }
    [[nodiscard]] bool leads() const { return rank() == 0; }
    [[nodiscard]] bool alone() const { return size() == 1; }

    /// Sends `parts[r]` to each rank r, and returns what each sent here. All ranks must call it, in
    /// the same order.
    virtual std::vector<std::string> exchange(std::span<const std::string_view> parts) {
        return {std::string(parts.front())};
    }

    /// To other ranks, by `exchange`.
    [[nodiscard]] virtual std::size_t bytes_sent() const { return 0; }

    /// Sets what the leader replies to `ask`, whatever else it is doing then.
    virtual void answer_with(Answerer answerer) { answerer_ = std::move(answerer); }
    /// From any thread.
    virtual std::string ask(std::string question) { return answerer_(std::move(question)); }

    /// Waits for all ranks, once the job has succeeded.
    virtual void leave() {}
    /// Ends all ranks with `status`, after `message` has been printed once. It returns only in a
    /// team of one, which has printed nothing.
    virtual void fail(int /*status*/, std::string_view /*message*/) {}

private:
    Seats seats_;
    Answerer answerer_;
};

/// What the MPI module exports as `lexatlas_team`. The caller owns the result.
using MakeTeam = Team*();

}  // namespace lexatlas
