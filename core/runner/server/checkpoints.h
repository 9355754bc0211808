#pragma once

#include "core/base/os/process_copy.h"
#include "core/base/text/stopwatch.h"
#include "core/runner/protocol/messages.h"

namespace kernellab {

/// Moments that a debugged run can go back to without a replay from its start. Each is a process that waits
/// while a copy of it goes on. The first is the runner that the lab started.
class Checkpoints {
public:
    std::optional<std::uint64_t> firstMoment() const {
        return process_.isCopy() ? std::optional(first_) : std::nullopt;
    }

    // What a replay would have to do again counts, from the load on. The time between requests does not.
    void noteLoad() { msBeforePause_ = 0; }
    void notePause() { msBeforePause_ += sinceLast_.ms(); }
    void noteMove() { sinceMove_ = sinceLast_ = {}; }

    /// A search leaves them closer together, since the next steps back will be near.
    void noteGoal(const DebugGoal& goal) { isSearching_ = goal.kind == DebugGoal::Kind::Last; }

    bool isDue() const;

    /// Makes one, unless memory is short. Gives nothing to the run that goes on, and later the request that
    /// comes back to this moment.
    std::optional<protocol::Request> make(std::uint64_t moment);

    /// Does not return if the request is for a checkpoint: it goes back in the run, or gives the run up.
    void divert(const protocol::Request& request) const;

private:
    void beginGap();

    ProcessCopy process_;
    std::uint64_t first_ = 0;
    bool isSearching_ = false;
    int count_ = 0;
    double msBeforePause_ = 0;
    Stopwatch sinceMove_, sinceLast_;
};

}  // namespace kernellab
