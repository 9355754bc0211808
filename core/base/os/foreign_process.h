#pragma once

#include "core/base/os/descriptor.h"

#include <tl/expected.hpp>

#include <functional>
#include <vector>

namespace kernellab {

/// A program that we know nothing of. It runs in a session of its own, and nothing of that outlives the run.
struct ForeignProcess {
    std::vector<std::string> command;
    std::string folder;                 // Empty for ours.
    const Descriptor* input = nullptr;  // Null for ours.
    const Descriptor* third = nullptr;  // Its descriptor 3.
    /// Gets what it writes to descriptors 1, 2 and 4.
    std::function<void(int descriptor, std::string_view bytes)> onOutput;
    /// Asked every few milliseconds. Once it says so, the program gets SIGTERM, and soon after SIGKILL.
    std::function<bool()> giveUp;

    /// Its exit status, or minus the signal that ended it. The error is the system's text.
    tl::expected<int, std::string> run() const;
};

}  // namespace kernellab
