#include "core/experiment/compare/without_launches.h"

#include "core/base/text/text_edits.h"
#include "core/code/ptx/device_runtime.h"
#include "core/compiler/program/builder.h"
#include "core/compiler/program/compiler.h"

#include <algorithm>

namespace kernellab {

bool needsDeviceRuntime(const Program& program, const std::string& kernel) {
    return std::ranges::any_of(program.references.reachedFrom(kernel),
                               [](const std::string& name) { return !ptx::runtimeCallOf(name).empty(); });
}

std::shared_ptr<const Program> withoutDeviceLaunches(const Program& program) {
    const auto callsRuntime = [](const ptx::Instruction& instruction) {
        return !ptx::runtimeCallOf(instruction).empty();
    };
    std::vector<UnitPointer> units;
    for (const UnitPointer& unit : program.units) {
        TextEdits edits;
        for (const ptx::Function& function : unit->module.functions) {
            if (std::ranges::any_of(function.instructions, callsRuntime))
                edits.replace(function.bodyText.begin, function.bodyText.end, " trap; ");
            if (!function.hasBody && !ptx::runtimeCallOf(function.name).empty())
                edits.erase(function.text.begin, function.text.end);
        }
        units.push_back(withPtx(*unit, edits.appliedTo(unit->output.ptx)));
    }
    Program plain = program;
    plain.options.devrt = false;
    return relinked(plain, std::move(units));
}

}  // namespace kernellab
