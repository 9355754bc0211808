#include "core/experiment/merge/rewrite.h"

#include "core/base/text/demangle.h"
#include "core/base/text/strings.h"
#include "core/base/text/text_edits.h"
#include "core/code/ptx/device_runtime.h"
#include "core/experiment/compare/argument_registers.h"
#include "core/experiment/compare/block_in_turn.h"
#include "core/experiment/compare/step_facts.h"

#include <algorithm>
#include <fmt/core.h>

namespace kernellab {
namespace {

// The arguments of BlockInTurn.
constexpr std::size_t kBlockIndex = 0, kGridSize = 1, kThreadIndex = 2, kBlockSize = 3;

/// A child's address becomes its number, from 1. Nothing for any other instruction.
std::optional<std::string> withChildNumbered(const ptx::Instruction& instruction,
                                             const LaunchSurvey& survey) {
    const auto child =
        instruction.mnemonic() == "mov"
            ? std::ranges::find(survey.children, instruction.operands.back().name, &Child::symbol)
            : survey.children.end();
    if (child == survey.children.end())
        return std::nullopt;
    return fmt::format("{}mov.u64 {}, {};", guardOf(instruction), instruction.operands[0].name,
                       child - survey.children.begin() + 1);
}

/// Sets the three registers of an index from its rank. Most lie in the first row, and need no division.
std::string coordinates(const char* rank, std::size_t index, std::size_t size) {
    return fmt::format(
        "\tmov.b32 {1}, {0}; mov.b32 {2}, 0; mov.b32 {3}, 0;\n"
        "\tsetp.lt.u32 %lab_test, {0}, {4}; @%lab_test bra $lab_has_index{6};\n"
        "\tdiv.u32 {2}, {0}, {4}; rem.u32 {1}, {0}, {4}; div.u32 {3}, {2}, {5}; rem.u32 {2}, {2}, {5};\n"
        "$lab_has_index{6}:\n",
        rank, argumentWord(index, 0), argumentWord(index, 1), argumentWord(index, 2), argumentWord(size, 0),
        argumentWord(size, 1), index);
}

/// Writes lab_runN.
class RunFunction {
public:
    RunFunction(const Unit& unit, const LaunchSurvey& survey, std::size_t number)
        : unit_(unit), survey_(survey), number_(number), child_(survey.children[number]),
          kernel_(*unit.module.find(child_.symbol)), inTurn_(unit, kernel_, true) {}

    std::string write() {
        std::string text =
            head() +
            "$lab_block:\n\tsetp.ge.u32 %lab_test, %lab_rank, %lab_blocks; @%lab_test bra $lab_end;\n" +
            coordinates("%lab_rank", kBlockIndex, kGridSize) + "\tmov.b32 %lab_turn, %lab_first_thread;\n";
        if (child_.isPlain)
            text += "$lab_thread:\n\tsetp.ge.u32 %lab_test, %lab_turn, %lab_threads; @%lab_test bra "
                    "$lab_next_block;\n";
        text += coordinates("%lab_turn", kThreadIndex, kBlockSize) + "\t{\n" + inTurn_.beginning();
        text += body();
        text += (child_.isPlain ? "$lab_returned:\n\tadd.u32 %lab_turn, %lab_turn, %lab_thread_stride;\n"
                                : inTurn_.ending()) +
                "\t}\n";
        if (child_.isPlain)
            text += "\tbra $lab_thread;\n";
        return text + "$lab_next_block:\n\tadd.u32 %lab_rank, %lab_rank, %lab_block_stride;\n\tbra "
                      "$lab_block;\n$lab_end:\n\tret;\n}\n";
    }

private:
    std::string head() const {
        std::vector<std::string> targets;
        for (const std::size_t size : {kGridSize, kBlockSize})
            for (int axis = 0; axis < 3; ++axis)
                targets.push_back(argumentWord(size, axis));
        targets.insert(targets.end(),
                       {"%lab_rank", "%lab_block_stride", "%lab_first_thread", "%lab_thread_stride"});
        std::string parameters;
        std::string loads;
        for (std::size_t i = 0; i < targets.size(); ++i) {
            parameters += fmt::format(", .param .b32 lab_{}", i);
            loads += fmt::format("\t.reg .b32 {0}; ld.param.b32 {0}, [lab_{1}];\n", targets[i], i);
        }
        std::string text =
            fmt::format("\n// {}\n.visible .func lab_run{}(.param .b64 lab_record{})\n{{\n"
                        "\t.reg .pred %lab_test;\n\t.reg .b32 %lab_turn, %lab_blocks, %lab_threads;\n"
                        "\t.reg .b64 %lab_arguments; ld.param.b64 %lab_arguments, [lab_record]; "
                        "cvta.to.global.u64 %lab_arguments, %lab_arguments;\n{}\t{}{}\n",
                        shortName(kernel_.name), number_, parameters, loads, declareArgument(kBlockIndex, 12),
                        declareArgument(kThreadIndex, 12));
        for (const auto& [product, size] :
             {std::pair("%lab_blocks", kGridSize), {"%lab_threads", kBlockSize}})
            text += fmt::format("\tmul.lo.u32 {0}, {1}, {2}; mul.lo.u32 {0}, {0}, {3};\n", product,
                                argumentWord(size, 0), argumentWord(size, 1), argumentWord(size, 2));
        for (const ptx::Variable& variable : kernel_.variables)
            if (variable.space == ptx::Space::Shared)
                text +=
                    "\t" +
                    unit_.output.ptx.substr(variable.text.begin, variable.text.end - variable.text.begin) +
                    ";\n";
        return text;
    }

    std::optional<std::uint32_t> offsetOf(const std::string& name) const {
        const auto parameter = std::ranges::find(kernel_.parameters, name, &ptx::Variable::name);
        if (parameter == kernel_.parameters.end())
            return std::nullopt;
        return ptx::parameterOffsets(kernel_)[parameter - kernel_.parameters.begin()];
    }

    /// The kernel's parameters lie in the record, which does not change while it runs.
    std::string withParametersInRecord(const ptx::Instruction& instruction, const std::string& text) const {
        if (instruction.operands.size() != 2)
            return text;
        const ptx::Operand& source = instruction.operands[1];
        const std::optional<std::uint32_t> offset = offsetOf(source.name);
        const auto withOpcode = [&](const char* space) {
            return replaceAll(text, instruction.opcode, replaceAll(instruction.opcode, ".param", space));
        };
        if (instruction.opcode.starts_with("ld.param") && offset) {
            const std::string load = withOpcode(".global.nc");
            return fmt::format("{}[%lab_arguments+{}];", load.substr(0, load.find('[')),
                               *offset + source.value);
        }
        if (instruction.opcode.starts_with("ld.param") && source.name.starts_with('%'))
            return withOpcode(".global.nc");
        if (offset)
            return fmt::format("{}add.u64 {}, %lab_arguments, {};", guardOf(instruction),
                               instruction.operands[0].name, *offset + source.value);
        return instruction.mnemonic() == "cvta" ? withOpcode(".global") : text;
    }

    std::string body() {
        TextEdits edits;
        for (std::size_t index = 0; index < kernel_.instructions.size(); ++index) {
            const ptx::Instruction& instruction = kernel_.instructions[index];
            const std::string text = withParametersInRecord(instruction, inTurn_.rewritten(index));
            edits.replace(instruction.text.begin, instruction.text.end,
                          withChildNumbered(instruction, survey_).value_or(text));
        }
        for (const ptx::Variable& variable : kernel_.variables)
            if (variable.space == ptx::Space::Shared)
                edits.erase(variable.text.begin, variable.text.end + 1);
        return edits.appliedTo(unit_.output.ptx, kernel_.bodyText.begin, kernel_.bodyText.end);
    }

    const Unit& unit_;
    const LaunchSurvey& survey_;
    std::size_t number_;
    const Child& child_;
    const ptx::Function& kernel_;
    BlockInTurn inTurn_;
};

std::string withCallsRedirected(std::string ptx, const ptx::Module& module) {
    for (const auto& [call, replacement] : kMergedCalls)
        if (const std::string symbol = ptx::runtimeSymbolIn(module, call); module.find(symbol))
            ptx = replaceAll(ptx, symbol, replacement);
    return ptx;
}

}  // namespace

RewrittenUnit withLaunchesRecorded(const Program& program, const Unit& unit, const LaunchSurvey& survey) {
    const std::string& text = unit.output.ptx;
    TextEdits edits;
    edits.insert(std::min(text.find('\n', text.find(".address_size")), text.size()),
                 " .extern .func lab_begin_root();");
    for (const ptx::Function& function : unit.module.functions) {
        if (!function.hasBody || !survey.functions.contains(function.name))
            continue;
        if (survey.parents.contains(function.name))
            edits.insert(function.bodyText.begin, " call.uni lab_begin_root, (); ");
        for (const ptx::Instruction& instruction : function.instructions) {
            if (std::optional<std::string> numbered = withChildNumbered(instruction, survey))
                edits.replace(instruction.text.begin, instruction.text.end, std::move(*numbered));
            // In a chain, what one child reads may have been written by the one before it.
            else if (!function.isKernel && contains(instruction.opcode, ".nc."))
                edits.erase(text.find(".nc.", instruction.text.begin),
                            text.find(".nc.", instruction.text.begin) + 3);
        }
    }
    std::string added;
    for (std::size_t number = 0; number < survey.children.size(); ++number)
        if (program.units[homeOf(program, survey.children[number].symbol)].get() == &unit)
            added += RunFunction(unit, survey, number).write();
    added = withCallsRedirected(std::move(added), unit.module);
    return {.ptx = withCallsRedirected(edits.appliedTo(text), unit.module) + added, .addedFunctions = added};
}

}  // namespace kernellab
