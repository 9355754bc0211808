#pragma once

#include "app/commands/inputs.h"

namespace kernellab {

// The commands that build a program and run nothing.

struct BuildCommand {
    using Answer = BuildAnswer;

    std::string emitKind;
    std::string output;
    bool allSymbols = false;

    Status perform(const Inputs& inputs, Answer& answer) const;
};

struct DiffCommand {
    using Answer = DiffAnswer;

    std::vector<std::string> variants;  // Changes for the second build.
    std::string otherFile;
    std::string emitKind;

    Status perform(const Inputs& inputs, Answer& answer) const;
};

struct FixCommand {
    using Answer = FixAnswer;

    std::string output;
    bool verifies = false;

    Status perform(const Inputs& inputs, Answer& answer) const;
};

struct ExportCommand {
    using Answer = ExportAnswer;

    std::string target;
    std::string strategy;
    std::string folder;

    Status perform(const Inputs& inputs, Answer& answer) const;
};

}  // namespace kernellab
