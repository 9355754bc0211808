#pragma once

#include "core/lab/session/jobs.h"

namespace kernellab {

/// What the user asks of the debugger.
struct DebugMove {
    enum class Kind : std::uint8_t {
        Continue,
        Over,
        Into,
        Out,
        Back,
        ContinueBack,
        Look,   // At `thread` and `across`, without moving.
        GoTo,   // The start of the line in which `sighting` was made.
        Fault,  // From the start to the fault, or to the race of `finding`.
        List    // The whole run, with its stops, writes and counts.
    };

    Kind kind{};
    std::vector<Breakpoint> breakpoints{};
    std::string across{};
    std::optional<ThreadId> thread{};
    Sighting sighting{};
    Finding finding{};
    std::vector<std::string> watches{};  // "BUFFER[INDEX]"
    bool countsLines = false;
    bool isLast = false;  // Of a List: no move follows, so the run needs no checkpoints.
};

/// Moves through a run of the `-G` build on the CPU device. Forwards, it resumes the paused runner;
/// backwards, it replays from one of the runner's checkpoints.
class Debugger {
public:
    /// A build of another program than the last starts afresh. The report's buffers are as they are at the
    /// stop.
    RunReport move(Session& session, const Build& build, const RunOptions& options, const DebugMove& move,
                   const Control& control = {});

private:
    class Trip;

    std::shared_ptr<const Program> origin_;
    std::shared_ptr<const Build> build_;
    RunOptions options_;  // Those of the start, so that each replay is the same.
    std::optional<DebugStop> stop_;
    bool hasEnded_ = false;
    std::optional<std::uint64_t> firstCheckpoint_;
    std::optional<std::uint64_t> pausedLoad_;
    std::vector<BufferHandle> buffers_;
    std::string printed_;
    Findings planWarnings_, warnings_;
};

/// "X", "X,Y" or "X,Y,Z". Nothing for an empty text.
Result<std::optional<Dim3>> parseCoordinates(std::string_view text);

/// Whether DebugMove::Kind::Fault can stop where the finding of a run arose.
bool canBeDebugged(const Finding& finding);

}  // namespace kernellab
