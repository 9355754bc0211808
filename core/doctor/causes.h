#pragma once

#include "core/base/finding.h"
#include "core/source/source_file.h"

namespace kernellab {

enum class ExitStatus { Done = 0, CodeFailed = 1, WrongCall = 2, MachineLacks = 3 };

/// An entry of resources/causes.toml.
struct Cause {
    std::string id;
    std::string meaning;
    std::string fix;
    ExitStatus exit = ExitStatus::CodeFailed;
    std::vector<std::string> phrases;  // A tool's message that has one of them has this cause.
};

/// In the file's order.
const std::vector<Cause>& causes();

const Cause* findCause(std::string_view id);

/// The id for a message of the compiler or linker: that of the first cause that fits, or "compiler".
std::string causeOfMessage(std::string_view message);

ExitStatus exitStatusOf(const Findings& findings);

/// Readies findings for the user: fills in standard fixes, drops repeats, and puts errors first.
Findings presented(Findings findings);

/// Drops each warning and note whose line has a comment that names its id.
void dropSilenced(Findings& findings, const std::vector<SourceFile>& sources);

}  // namespace kernellab
