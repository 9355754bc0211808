#include "core/experiment/compare/written_variables.h"

#include "core/experiment/compare/step_facts.h"

#include <algorithm>

namespace kernellab {
namespace {

bool namesAny(const ptx::Operand& operand, const std::set<std::string>& names) {
    return names.contains(operand.name) ||
           std::ranges::any_of(operand.items,
                               [&names](const ptx::Operand& item) { return namesAny(item, names); });
}

/// Follows the variable's address through the registers, to see whether it only ever reaches loads.
bool mayWrite(const ptx::Function& function, const std::string& variable) {
    std::set<std::string> holders{variable};
    const auto holdsAddress = [&holders](const ptx::Operand& operand) { return namesAny(operand, holders); };
    for (std::size_t known = 0; std::exchange(known, holders.size()) < holders.size();) {
        for (const ptx::Instruction& instruction : function.instructions) {
            const std::string_view name = instruction.mnemonic();
            if (name == "ld" || name == "ldu" || name == "setp" ||
                std::ranges::none_of(instruction.operands, holdsAddress))
                continue;
            const ptx::Operand& result = instruction.operands[0];
            if (name == "atom" || name == "call" || result.kind != ptx::Operand::Kind::Name)
                return true;
            holders.insert(result.name);
        }
    }
    return false;
}

}  // namespace

std::set<std::string> variablesWrittenBy(const Program& program, const Loop& loop) {
    std::set<std::string> written;
    for (const ptx::Function* function : functionsOfStep(program, loop)) {
        for (const std::string& name : program.references.reachedFrom(function->name)) {
            const Symbol* symbol = program.findSymbol(name);
            if (!symbol || symbol->kind != SymbolKind::Variable)
                continue;
            if (mayWrite(*function, name))
                written.insert(name);
            // A variable whose address another holds can be written through that.
            written.merge(program.references.reachedFrom(name));
        }
    }
    return written;
}

}  // namespace kernellab
