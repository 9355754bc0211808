#include "core/compare/step_function.h"

#include "core/base/demangle.h"
#include "core/base/strings.h"
#include "core/compare/generated_code.h"

#include <fmt/core.h>

#include <algorithm>

namespace kernellab {
namespace {

std::string_view textIn(const Unit& unit, ptx::TextRange range) {
    return std::string_view(unit.output.ptx).substr(range.begin, range.end - range.begin);
}

bool isBlockBarrier(const ptx::Instruction& instruction) {
    return (instruction.mnemonic() == "bar" || instruction.mnemonic() == "barrier") &&
           !contains(instruction.opcode, ".warp");
}

bool isReducingBarrier(const ptx::Instruction& instruction) {
    return isBlockBarrier(instruction) && contains(instruction.opcode, ".red.");
}

/// __syncthreads and its reducing forms.
bool isPlainBarrier(const ptx::Instruction& instruction) {
    const std::size_t id = isReducingBarrier(instruction) ? 1 : 0;
    return !contains(instruction.opcode, ".arrive") && !contains(instruction.opcode, ".cluster") &&
           instruction.operands.size() == 2 * id + 1 &&
           instruction.operands[id].kind == ptx::Operand::Kind::Integer &&
           instruction.operands[id].value == 0;
}

std::string whyNotInKernel(const ptx::Function& kernel) {
    for (const ptx::Instruction& instruction : kernel.instructions) {
        if (isBlockBarrier(instruction) && !isPlainBarrier(instruction))
            return "The step uses named barriers.";
        for (const ptx::Operand& operand : instruction.operands)
            if (operand.kind == ptx::Operand::Kind::Name &&
                std::ranges::count(kernel.parameters, operand.name, &ptx::Variable::name) > 0)
                return "The step indexes into one of its parameters, or takes its address.";
    }
    return {};
}

/// A thread that has returned from the function is still there, so it must take part in the barriers that
/// the others go on to. Each barrier therefore starts with a vote on whether anyone is still in the step.
class BodyRewriter {
public:
    BodyRewriter(const Unit& unit, const ptx::Function& step)
        : unit_(unit), step_(step), reduces_(std::ranges::any_of(step.instructions, isReducingBarrier)) {}

    std::string body() const {
        std::string text;
        std::size_t copied = step_.bodyText.begin;
        for (const ptx::Instruction& instruction : step_.instructions) {
            text.append(textIn(unit_, {copied, instruction.text.begin})).append(rewritten(instruction));
            copied = instruction.text.end;
        }
        return text.append(textIn(unit_, {copied, step_.bodyText.end}));
    }

    /// It also keeps the next block from reusing shared memory too early.
    std::string ending() const {
        return "\tbarrier.red.or.pred %lab_busy, 0, !%lab_true;\n" +
               std::string(reduces_ ? "\tbarrier.red.popc.u32 %lab_count, 0, !%lab_true;\n" : "") +
               "\t@%lab_busy bra $lab_returned;\n";
    }

private:
    std::string rewritten(const ptx::Instruction& instruction) const {
        const std::string guard =
            instruction.guard.empty()
                ? ""
                : fmt::format("@{}{} ", instruction.guardNegated ? "!" : "", instruction.guard);
        if (instruction.mnemonic() == "ret" || instruction.mnemonic() == "exit")
            return guard + "bra $lab_returned;";
        if (isBlockBarrier(instruction))
            return barrier(instruction, guard);
        // The buffers now change while the kernel runs, which the non-coherent cache would not notice.
        const std::string text = replaceAll(textIn(unit_, instruction.text), instruction.opcode,
                                            replaceAll(instruction.opcode, ".nc", ""));
        return replaceAll(replaceAll(text, "%ctaid.", "%lab_block_"), "%nctaid.", "%lab_grid_");
    }

    std::string barrier(const ptx::Instruction& instruction, const std::string& guard) const {
        std::string text = guard + "barrier.red.or.pred %lab_busy, 0, %lab_true;";
        if (!isReducingBarrier(instruction))
            return reduces_ ? text + "\n\t" + guard + "barrier.red.popc.u32 %lab_count, 0, !%lab_true;"
                            : text;
        // As a count, so that those who have returned can abstain. All agree if none is against.
        const bool asksAll = contains(instruction.opcode, ".and");
        const ptx::Operand& vote = instruction.operands[2];
        const char* finish = asksAll                               ? "setp.eq.u32"
                             : contains(instruction.opcode, ".or") ? "setp.ne.u32"
                                                                   : "add.u32";
        return text +
               fmt::format("\n\t{0}barrier.red.popc.u32 %lab_count, 0, {1}{2};\n\t{0}{3} {4}, %lab_count, 0;",
                           guard, vote.negated != asksAll ? "!" : "", vote.name, finish,
                           instruction.operands[0].name);
    }

    const Unit& unit_;
    const ptx::Function& step_;
    bool reduces_;
};

}  // namespace

std::string whyNotAFunction(const Program& program, const std::string& step) {
    const std::set<std::string> reached = program.references.reachedFrom(step);
    for (const auto& unit : program.units) {
        for (const ptx::Function& function : unit->module.functions) {
            if (const std::string why = function.name == step ? whyNotInKernel(function) : ""; !why.empty())
                return why;
            if (function.isKernel || !reached.contains(function.name))
                continue;
            const std::string_view text = textIn(*unit, function.bodyText);
            if (std::ranges::any_of(function.instructions, isBlockBarrier) || contains(text, "ctaid.") ||
                contains(text, "exit;") ||
                (contains(text, ".nc.") && !function.name.starts_with("__internal")))
                return fmt::format("The step calls {}, which is not inlined, and uses blockIdx, gridDim, a "
                                   "barrier or the read-only cache.",
                                   shortName(function.name));
        }
    }
    return {};
}

std::string withStepFunction(const Unit& unit, const std::string& step) {
    const ptx::Function& kernel = *unit.module.find(step);
    const ptx::Function& prototype = *unit.module.find(kStepFunction);
    const BodyRewriter rewriter(unit, kernel);
    std::string body = rewriter.body();
    // The last first, since _param_1 begins _param_10.
    for (std::size_t i = kernel.parameters.size(); i-- > 0;)
        body = replaceAll(body, kernel.parameters[i].name, prototype.parameters.at(i + 2).name);

    const std::string heading =
        fmt::format(".func {}({})", kStepFunction, textIn(unit, prototype.parameterText));
    std::string function =
        heading +
        "\n{\n\t.reg .pred %lab_true, %lab_busy;\n\t.reg .b32 %lab_count;\n\tsetp.eq.u32 %lab_true, 0, 0;\n";
    for (int axis = 0; axis < 3; ++axis)
        for (const auto& [name, parameter] : {std::pair("block", 0), std::pair("grid", 1)})
            function += fmt::format("\t.reg .b32 %lab_{0}_{1};\n\tld.param.u32 %lab_{0}_{1}, [{2}+{3}];\n",
                                    name, "xyz"[axis], prototype.parameters[parameter].name, 4 * axis);
    const bool sharesAnything =
        std::ranges::any_of(kernel.instructions, isBlockBarrier) || contains(unit.output.ptx, ".shared");
    function += body + "$lab_returned:\n" + (sharesAnything ? rewriter.ending() : "") + "\tret;\n}\n";

    std::string text = unit.output.ptx;
    text.insert(unit.module.functions.back().text.end, "\n" + function);
    return text.replace(prototype.text.begin, prototype.text.end - prototype.text.begin, heading + ";");
}

}  // namespace kernellab
