#pragma once

#include "core/runner/protocol/work.h"

// What passes between the lab and its library inside a user's program.

namespace kernellab {

/// What a kernel calls in place of the old cudaDeviceSynchronize. Only the CPU device has it.
constexpr const char* kOldWaitFunction = "__internal_kl_wait";

/// The library's function that each of nvcc's objects registers its kernels with.
constexpr const char* kRegisterFunction = "kernellabRegisterUnit";

/// A place in host code has this for its file, then the stack as offsets in the program, in hexadecimal.
constexpr std::string_view kStackMark = "@stack";

constexpr int kSetupDescriptor = 3;
constexpr int kNewsDescriptor = 4;

struct HostKernel {
    struct Slot {
        std::uint32_t offset = 0;
        std::uint32_t size = 0;
        bool isPointer = false;
    };

    std::vector<Slot> parameters{};
    bool isUsers = false;  // And not a library's.
};

struct HostSetup {
    ModuleImage module{};
    std::map<std::string, HostKernel> kernels{};  // By symbol.
    int units = 0;                                // The objects that will register.
    std::string runtimeLibrary{};                 // The name of NVIDIA's.
    int builtForSm = 0;
    int gpu = -1;  // The only one that the program is to see, by its index. -1 for all.
    bool waitsInKernels = false;
    bool records = false;
    std::uint64_t failureBytes = 0;  // On a GPU: the size of the counts of failed launches, if there are any.
    std::uint32_t hostRecords = 0;   // On a GPU that traces: how many of the records are the host's.
};

/// The user's kernels as the host launched them, and the memory that they were given.
struct Recording {
    struct Buffer {
        std::string variable{};  // Its symbol, if it is one.
        std::uint64_t size = 0;
        Bytes contents{};  // Before its first use. Empty for zeros.
    };
    struct Call {
        Launch launch{};             // Its pointers name the buffers.
        std::vector<int> filled{};   // Those of its buffers that held more than zeros before it.
        std::vector<int> cleared{};  // Those that the host had cleared since their last use.
    };

    std::vector<Buffer> buffers{};
    std::vector<Call> calls{};
    Findings whyEnded{};     // Set if the program went on in a way that run settings cannot say.
    bool watchedAll = true;  // If not, large buffers were not read for every launch.
};

/// A GPU's records since the start or the last reset, by the index of the first in each stretch.
struct GpuRecords {
    GridLog hostLog{};
    std::map<std::uint64_t, Bytes> records{}, ends{};
};

struct HostNews {
    Findings findings{};
    std::optional<Finding> standing{};  // Where the program is, in case it never ends.
    std::optional<GridLog> log{};       // The CPU device's.
    std::optional<GpuRecords> gpuRecords{};
    Bytes failureCounts{};           // A GPU's, since the last news that had them.
    std::uint64_t pendingLimit = 0;  // With those.
    std::optional<Recording> recording{};
};

/// How to start a program.
struct ProgramStart {
    std::vector<std::string> command{};
    std::string folder{};                // Empty for the caller's.
    std::optional<std::string> input{};  // Nothing for the caller's.
    HostSetup setup{};
    double timeoutSeconds = 0;
    /// For another machine, by path in a new folder. The program and its libraries lie beside `work`, where
    /// it runs.
    std::map<std::string, std::string> files{};
};

/// Something that a program wrote to descriptor 1, 2 or kNewsDescriptor.
struct ProgramOutput {
    int descriptor = 0;
    std::string bytes{};
};

struct ProgramEnd {
    int status = 0;  // Or minus the signal.
    bool timedOut = false;
    bool printedTooMuch = false;
};

}  // namespace kernellab
