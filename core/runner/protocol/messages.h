#pragma once

#include "core/base/text/control.h"
#include "core/runner/protocol/debug.h"
#include "core/runner/protocol/hosted.h"
#include "core/runner/protocol/schedule.h"

#include <variant>

namespace kernellab::protocol {

/// Raise it with any change to these structs, or to those of work.h, schedule.h, debug.h and hosted.h.
constexpr int kVersion = 12;

/// The runner's first output is this, the version, and a line end.
constexpr std::string_view kGreeting = "kernellab-runner protocol ";

/// The snapshot that Setup::keepInputs makes.
constexpr const char* kInputs = "inputs";

/// Answered by Machine.
struct Describe {};

/// Opens the device, loads the module and fills the buffers. Without a module it only warms the device up.
struct Setup {
    DeviceKind device{};
    Limits limits{};
    ModuleImage module{};
    std::vector<BufferSpec> buffers{};
    bool keepInputs = false;
    int gpu = 0;                      // DeviceInfo::index
    bool keepsHostSnapshots = false;  // Those of earlier loads, whose buffers this one begins with.
};

/// Which buffers count as a run's output.
struct Outputs {
    std::vector<int> buffers{};
    double tolerance = 0;  // The relative difference allowed between reals.
};

/// Runs a schedule once. A snapshot is a named copy of all buffers; an empty name skips that part.
/// So does a schedule without launches. Answered by Outcome.
struct Execute {
    Schedule schedule;
    std::string startFrom{};
    std::string compareWith{};
    std::string keepAs{};
    std::vector<int> clearFirst{};
    Outputs outputs{};
    bool looksForNonFinite = false;  // In the outputs.
    std::string loopName{};          // Keeps the readied schedule, with its graphs, for Sample.
    std::vector<Check> checks{};
    int readBack = -1;             // A small buffer to send along, which saves a round trip.
    std::optional<Order> order{};  // For the CPU device, in this run alone.
    bool keepsOnHost = false;      // `keepAs` then outlasts the load.
    bool skipsChecks = false;      // Of the CPU device, in this run alone.
    std::optional<DebugGoal> debug{};
};

/// Lets a paused run go on. Answered by Outcome. Any request but this and Read gives the run up.
struct Resume {
    DebugGoal goal;
    std::optional<std::uint64_t> notAfter{};  // First go back to the last checkpoint up to this moment.
};

/// Times each kept loop in turn, `rounds` times over, each time from the inputs. Before each, a Progress has
/// the loop's name. Answered by Samples.
struct Sample {
    std::vector<std::string> loops;
    int rounds = 1;
    bool timesSetup = false;  // After the rounds, and after any others.
};

/// Answered by Data.
struct Read {
    int buffer = 0;
    std::string snapshot;  // Empty for the buffer as it is now.
    ElementRange range{};
};

/// A ProgramStart is answered by ProgramEnd, after any number of replies with ProgramOutput.
using Request = std::variant<Describe, Setup, Execute, Sample, Read, ProgramStart, Resume>;

struct Machine {
    std::vector<DeviceInfo> devices;
    Findings whyNoGpu;
};

struct Mismatch {
    int buffer = 0;
    std::uint64_t element = 0;  // The first that differs.
    std::string expected, found;
    std::uint64_t differing = 0;  // In that buffer.
    double largest = 0;           // Of the relative differences. Infinite unless they are of finite reals.
};

/// The NaNs of a buffer, or else the infinities that no input had.
struct NonFinite {
    int buffer = 0;
    std::uint64_t element = 0;  // The first.
    std::uint64_t count = 0;
    bool isNan = false;
    bool wasInInputs = false;  // Of that kind, in any buffer.
};

struct Timing {
    double wallUs = 0;
    double gpuUs = 0;
    double setupUs = 0;  // For building the graphs, the first time.
};

struct Outcome {
    std::optional<Timing> timing;  // Only a GPU has one.
    std::vector<Mismatch> mismatches;
    std::optional<NonFinite> nonFinite;
    int lostLaunchError = 0;  // A cudaError_t.
    Findings failedLaunches, failedChecks;
    LaunchCounts counts;
    GridCounts gridCounts;             // A GPU does not tell.
    std::int64_t steps = 0;            // That a loop ran.
    std::uint32_t residentBlocks = 0;  // Of a launch that shrinks to fit.
    GridLog log;
    std::vector<std::uint64_t> addresses;  // Of the buffers.
    Bytes readBack;
    DebugNews debug;
};

struct Samples {
    std::vector<std::vector<Outcome>> byLoop;
    Findings disturbances;
    std::vector<double> setupUs;  // By loop: a median, or 0 without graphs.
};

struct Data {
    Bytes bytes;
};

/// Any number of replies with Progress may come before the one that answers. They bring what has been
/// printed so far, and as their finding where the threads stand, in case the run never ends.
struct Reply {
    std::variant<std::monostate, Machine, Outcome, Samples, Data, Progress, ProgramOutput, ProgramEnd> body{};
    Findings findings{};
    std::string printed{};  // Device printf.
    Findings warnings{};
    bool isLast = false;  // The device is beyond use, and the runner ends.
};

}  // namespace kernellab::protocol
