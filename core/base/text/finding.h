#pragma once

#include "core/base/text/finding_id.h"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kernellab {

enum class Severity { Error, Warning, Note };

/// Lines and columns count from 1, columns in characters; 0 means unknown.
struct Location {
    std::string file{};
    int line = 0;
    int column = 0;

    bool operator==(const Location&) const = default;
};

struct Related {
    Location where;
    std::string message;
};

/// A fix that the window can apply in one click.
struct Remedy {
    enum class Kind {
        SetArch,
        EnableRdc,
        EnableDevrt,
        AppendText,
        OpenText,
        ReplaceText,
        ReplayOnCpu,
        FetchToolkit,
        FreeToolkit  // Takes back the choice of a CUDA version.
    };
    Kind kind{};
    std::string label;
    std::string value{};
};

struct Finding {
    FindingId id;
    Severity severity = Severity::Error;
    std::string message;
    Location where{};
    std::string fix{};  // Where empty, the cause's standard fix is filled in before the user sees it.
    std::vector<Related> related{};
    std::optional<Remedy> remedy{};

    // What the message says, for code that must act on it.
    std::string subject{};     // The kernel or function, as the user names it.
    std::uint64_t count = 0;   // How often it happened; 0 where that is not known.
    std::vector<int> grids{};  // Those that took part, as the runner logged them for a trace.

    Finding about(std::string name) && {
        subject = std::move(name);
        return std::move(*this);
    }
};

using Findings = std::vector<Finding>;

Finding error(FindingId id, std::string message, Location where = {}, std::string fix = {});
Finding warning(FindingId id, std::string message, Location where = {}, std::string fix = {});
Finding note(FindingId id, std::string message, Location where = {}, std::string fix = {});

bool hasErrors(const Findings& findings);
bool hasFinding(const Findings& findings, FindingId id);
void append(Findings& to, const Findings& more);
Findings withSeverity(Findings findings, Severity severity);
std::string_view nameOf(Severity severity);

/// "file:line:column", as far as they are known.
std::string describe(const Location& where);

}  // namespace kernellab
