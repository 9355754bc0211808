#include "core/experiment/compare/programmatic.h"

#include "core/base/text/strings.h"
#include "core/base/text/text_edits.h"

#include <fmt/core.h>

namespace kernellab {

std::string programmaticName(Trigger trigger, std::string_view role) {
    return fmt::format("lab_{}_{}", trigger == Trigger::AtEnd ? "waiting" : "early", role);
}

std::string programmaticCopy(const Unit& unit, const ptx::Function& kernel, Trigger trigger,
                             std::string_view role) {
    const std::string& text = unit.output.ptx;
    TextEdits edits;
    edits.insert(kernel.bodyText.begin, "\n\tgriddepcontrol.wait;");
    if (trigger == Trigger::AfterWait)
        edits.insert(kernel.bodyText.begin, "\n\tgriddepcontrol.launch_dependents;");
    // ptxas takes what the non-coherent cache reads for constant, and may load it before the wait.
    for (const ptx::Instruction& instruction : kernel.instructions)
        if (instruction.mnemonic() == "ld" && contains(instruction.opcode, ".nc.")) {
            const std::size_t at = text.find(".nc.", instruction.text.begin);
            edits.erase(at, at + 3);
        }
    return fmt::format("\n.visible .entry {}{}\n", programmaticName(trigger, role),
                       edits.appliedTo(text, kernel.nameText.end, kernel.bodyText.end + 1));
}

}  // namespace kernellab
