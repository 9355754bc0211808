#include "core/experiment/compare/step_function.h"

#include "core/base/text/demangle.h"
#include "core/base/text/strings.h"
#include "core/base/text/text_edits.h"
#include "core/experiment/compare/argument_registers.h"
#include "core/experiment/compare/block_in_turn.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>

namespace kernellab {
namespace {

std::string_view textIn(const Unit& unit, ptx::TextRange range) {
    return std::string_view(unit.output.ptx).substr(range.begin, range.end - range.begin);
}

std::string whyNoHelperInTurn(const Unit& unit, const ptx::Function& helper, bool isReshaped) {
    const std::string_view text = textIn(unit, helper.bodyText);
    if (std::ranges::any_of(helper.instructions, isBlockBarrier) || contains(text, "ctaid.") ||
        contains(text, "exit;") || (contains(text, ".nc.") && !helper.name.starts_with("__internal")))
        return fmt::format("The step calls {}, which is not inlined, and uses blockIdx, gridDim, a "
                           "barrier or the read-only cache.",
                           shortName(helper.name));
    if (isReshaped && contains(text, "tid."))
        return fmt::format(
            "The step's blocks differ in shape, and it calls {}, which is not inlined, and uses "
            "threadIdx or blockDim.",
            shortName(helper.name));
    return {};
}

/// The kernel as a { } that finds its arguments in the registers of declareArgument, and leaves out its
/// shared variables.
std::string inlinedBody(const Unit& unit, const ptx::Function& kernel, std::optional<BlockInTurn> inTurn) {
    TextEdits edits;
    for (std::size_t index = 0; index < kernel.instructions.size(); ++index) {
        const ptx::Instruction& instruction = kernel.instructions[index];
        std::string text = inTurn ? inTurn->rewritten(index) : std::string(textIn(unit, instruction.text));
        for (std::size_t i = 0; instruction.opcode.starts_with("ld.param") && i < kernel.parameters.size();
             ++i)
            if (instruction.operands[1].name == kernel.parameters[i].name)
                text = throughRegisters(instruction, i + (inTurn ? kPlaceArguments : 0));
        edits.replace(instruction.text.begin, instruction.text.end, std::move(text));
    }
    for (const ptx::Variable& variable : kernel.variables)
        if (variable.space == ptx::Space::Shared)
            edits.erase(variable.text.begin, variable.text.end + 1);
    return fmt::format("{{ // {}\n{}{}{}\t}}", shortName(kernel.name), inTurn ? inTurn->beginning() : "",
                       edits.appliedTo(unit.output.ptx, kernel.bodyText.begin, kernel.bodyText.end),
                       inTurn ? inTurn->ending() : "");
}

/// ptxas does not inline calls in relocatable code, which cost a small step half its time again.
void replaceCall(const ptx::Function& function, const ptx::Instruction& call, const std::string& block,
                 TextEdits& edits) {
    const std::vector<ptx::Operand>& arguments = call.operands.back().items;
    for (std::size_t i = 0; i < arguments.size(); ++i) {
        for (const ptx::Variable& variable : function.variables)
            if (variable.scope == call.scope && variable.name == arguments[i].name)
                edits.replace(variable.text.begin, variable.text.end + 1,
                              declareArgument(i, variable.bytes()));
        for (const ptx::Instruction& store : function.instructions)
            if (store.scope == call.scope && store.opcode.starts_with("st.param") &&
                store.operands[0].name == arguments[i].name)
                edits.replace(store.text.begin, store.text.end, throughRegisters(store, i));
    }
    edits.replace(call.text.begin, call.text.end, block);
}

struct Replacement {
    const ptx::Function* kernel;
    std::string text;
};

void replaceCallsIn(const Unit& unit, const ptx::Function& function,
                    const std::map<std::string, Replacement>& byCallee, TextEdits& edits) {
    // Each once, however many copies of a kernel the compiler has asked for.
    std::set<std::string_view> sharedVariables;
    for (const ptx::Instruction& call : function.instructions) {
        const ptx::Operand* callee = ptx::calleeOf(call);
        const auto found = callee ? byCallee.find(callee->name) : byCallee.end();
        if (found == byCallee.end())
            continue;
        replaceCall(function, call, found->second.text, edits);
        for (const ptx::Variable& variable : found->second.kernel->variables)
            if (variable.space == ptx::Space::Shared)
                sharedVariables.insert(textIn(unit, variable.text));
    }
    for (const std::string_view declaration : sharedVariables)
        edits.insert(function.bodyText.begin, fmt::format("\n\t{};", declaration));
}

}  // namespace

std::string whyNotInlined(const Program& program, const std::string& kernel) {
    for (const auto& unit : program.units) {
        const ptx::Function* function = unit->module.find(kernel);
        for (const ptx::Instruction& instruction :
             function ? std::span(function->instructions) : std::span<const ptx::Instruction>())
            for (const ptx::Operand& operand : instruction.operands)
                if (operand.kind == ptx::Operand::Kind::Name &&
                    std::ranges::count(function->parameters, operand.name, &ptx::Variable::name) > 0)
                    return "The step indexes into one of its parameters, or takes its address.";
    }
    return {};
}

std::string whyNotBlockByBlock(const Program& program, const std::string& kernel, bool isReshaped) {
    const auto isNamedBarrier = [](const ptx::Instruction& instruction) {
        return isBlockBarrier(instruction) && !isPlainBarrier(instruction);
    };
    const std::set<std::string> reached = program.references.reachedFrom(kernel);
    for (const auto& unit : program.units) {
        for (const ptx::Function& function : unit->module.functions) {
            if (function.name == kernel && std::ranges::any_of(function.instructions, isNamedBarrier))
                return "The step uses named barriers.";
            if (function.isKernel || !reached.contains(function.name))
                continue;
            if (std::string why = whyNoHelperInTurn(*unit, function, isReshaped); !why.empty())
                return why;
        }
    }
    return {};
}

std::string withStepInlined(const Unit& unit, const std::vector<const ptx::Function*>& kernels,
                            bool isReshaped) {
    TextEdits edits;
    std::map<std::string, Replacement> byCallee;
    for (std::size_t i = 0; i < kernels.size(); ++i) {
        for (const bool isInTurn : {false, true}) {
            const ptx::Function* declared =
                unit.module.find(fmt::format("lab_{}{}", isInTurn ? "block" : "body", i));
            if (!declared || !kernels[i])
                continue;
            edits.erase(declared->text.begin, declared->text.end);
            auto inTurn =
                isInTurn ? std::make_optional<BlockInTurn>(unit, *kernels[i], isReshaped) : std::nullopt;
            byCallee[declared->name] = {kernels[i], inlinedBody(unit, *kernels[i], inTurn)};
        }
    }
    // At the end, everything that the inlined code names has been declared.
    std::string moved;
    for (const ptx::Function& function : unit.module.functions) {
        TextEdits own;
        replaceCallsIn(unit, function, byCallee, function.isKernel ? own : edits);
        if (own.size() == 0)
            continue;
        moved += "\n" + own.appliedTo(unit.output.ptx, function.text.begin, function.text.end) + "\n";
        edits.erase(function.text.begin, function.text.end);
    }
    return edits.appliedTo(unit.output.ptx) + moved;
}

}  // namespace kernellab
