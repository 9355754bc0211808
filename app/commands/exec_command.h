#pragma once

#include "app/commands/inputs.h"

namespace kernellab {

struct ExecCommand {
    using Answer = ExecAnswer;

    Status perform(const Inputs& inputs, Answer& answer) const;
};

/// Runs the main of the build's sources, and again with `fixed` for the first, on the CPU simulator. Gives a
/// sentence if they print and exit alike.
Result<std::string> compareMains(const Inputs& inputs, BuildRequest request, const std::string& fixed);

}  // namespace kernellab
