#include "core/doctor/run_faults.h"

#include <fmt/core.h>

#include <algorithm>

namespace kernellab {
namespace {

/// Whether code that launches a child also makes a generic pointer with `conversion`, as it must to pass one.
bool launcherUses(const Program& program, std::string_view conversion) {
    const auto converts = [conversion](const ptx::Instruction& instruction) {
        return instruction.opcode.starts_with(conversion);
    };
    for (const auto& unit : program.units)
        for (const ptx::Function& function : unit->module.functions)
            if (std::ranges::any_of(function.instructions, converts) &&
                !program.references.kernelsLaunchedBy(function.name).empty())
                return true;
    return false;
}

}  // namespace

void explainFaults(Findings& findings, const Program& program) {
    Findings explained;
    for (const Finding& finding : findings) {
        const std::size_t before = explained.size();
        for (const std::string space : {"local", "shared"})
            if (finding.id == "invalid-address-space" && launcherUses(program, "cvta." + space))
                explained.push_back(error(
                    space + "-pointer-to-child",
                    fmt::format("{} Most likely a child was given a pointer into its parent's {} memory.",
                                finding.message, space),
                    finding.where));
        if (explained.size() == before)
            explained.push_back(finding);
    }
    findings = std::move(explained);
}

Finding lostLaunch(int cudaError) {
    switch (cudaError) {
    case -1: return error("gpu-error", "The chain of tail launches broke off before its last step.");
    case 9:
        return error("invalid-launch-config", "A device launch failed with cudaErrorInvalidConfiguration.");
    case 69: return error("pending-launch-limit", "A device launch failed: too many launches were pending.");
    case 701:
        return error("too-many-resources", "A device launch failed with cudaErrorLaunchOutOfResources.");
    default: return error("gpu-error", fmt::format("A device launch failed with cudaError {}.", cudaError));
    }
}

}  // namespace kernellab
