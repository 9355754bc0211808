#pragma once

#include "app/commands/inputs.h"

namespace kernellab {

struct DebugCommand {
    using Answer = DebugAnswer;
    std::vector<std::string> places;  // "LINE" or "FILE:LINE"
    std::string block, thread, condition;
    std::vector<std::string> watches;
    bool countsLines = false;

    Status perform(const Inputs& inputs, Answer& answer) const;
};

}  // namespace kernellab
