#pragma once

#include "app/commands/build_commands.h"
#include "app/commands/debug_command.h"
#include "app/commands/doctor_commands.h"
#include "app/commands/exec_command.h"
#include "app/commands/grade_command.h"
#include "app/commands/machine_commands.h"
#include "app/commands/run_commands.h"

#include <variant>

namespace kernellab {

/// A call without a command.
struct OpenWindow {};

using Command = std::variant<OpenWindow, BuildCommand, DiffCommand, FixCommand, ExportCommand, RunCommand,
                             ExecCommand, TraceCommand, DebugCommand, CompareCommand, ReportCommand,
                             GradeCommand, ExplainCommand, InspectCommand, DevicesCommand, FetchCommand>;

/// A command line, understood.
struct Invocation {
    Command command;
    Inputs inputs;
    std::string info;   // The text of --help or --version, which is then all there is to do.
    Findings mistakes;  // What is wrong with the call.
};

Invocation parseCommandLine(int argc, const char* const* argv);

}  // namespace kernellab
