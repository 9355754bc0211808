#pragma once

#include "core/base/control.h"
#include "core/protocol/work.h"

#include <variant>

namespace kernellab::protocol {

/// Raise it with any change to these structs, or to those of work.h.
constexpr int kVersion = 2;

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
};

/// Runs a schedule once. A snapshot is a named copy of all buffers; an empty name skips that part.
/// Answered by Outcome.
struct Execute {
    Schedule schedule;
    std::string startFrom{};
    std::string compareWith{};
    std::string keepAs{};
    double tolerance = 0;
};

/// Times each schedule in turn, `rounds` times over, each time from the inputs. Answered by Samples.
struct Sample {
    std::vector<Schedule> schedules;
    int rounds = 1;
};

/// Answered by Data.
struct Read {
    int buffer = 0;
    std::string snapshot;  // Empty for the buffer as it is now.
    std::uint64_t first = 0;
    std::uint64_t count = 0;  // In elements.
};

using Request = std::variant<Describe, Setup, Execute, Sample, Read>;

struct Machine {
    std::vector<DeviceInfo> devices;
    Findings whyNoGpu;
};

struct Mismatch {
    int buffer = 0;
    std::uint64_t element = 0;  // The first that differs.
    std::string expected, found;
    std::uint64_t differing = 0;  // In that buffer.
};

struct Timing {
    double wallUs = 0;
    double gpuUs = 0;
};

struct Outcome {
    std::optional<Timing> timing;  // Only a GPU has one.
    std::optional<Mismatch> mismatch;
    int lostLaunchError = 0;  // A cudaError_t.
    Findings failedLaunches;
    LaunchCounts counts;
};

struct Samples {
    std::vector<std::vector<Outcome>> bySchedule;
};

struct Data {
    Bytes bytes;
};

/// Any number of replies with Progress may come before the one that answers.
struct Reply {
    std::variant<std::monostate, Machine, Outcome, Samples, Data, Progress> body{};
    Findings findings{};
    std::string printed{};  // Device printf.
    bool isLast = false;    // The device is beyond use, and the runner ends.
};

}  // namespace kernellab::protocol
