#pragma once

#include <cstdint>
#include <functional>
#include <vector>

namespace kernellab {

/// The calls that led here, innermost first, as offsets in the executable. Those in libraries are left out.
std::vector<std::uint64_t> callsInExecutable();

/// What a signal that ends the process tells.
struct FatalSignal {
    int number = 0;
    /// The address of a fault. Where the processor does not tell it, the registers, one of which held it.
    std::vector<std::uint64_t> addresses{};
};

/// `handler` runs on a crash and on SIGTERM, before the signal takes effect. It may hang, as on a lock that
/// the interrupted code holds, so someone must be ready to kill the process.
void onFatalSignal(std::function<void(const FatalSignal&)> handler);

void endWithParent();

}  // namespace kernellab
