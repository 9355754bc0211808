#include "core/experiment/compare/block_in_turn.h"

#include "core/base/text/strings.h"
#include "core/experiment/compare/argument_registers.h"

#include <fmt/core.h>

#include <algorithm>

namespace kernellab {
namespace {

/// In the order of the arguments.
constexpr std::pair<const char*, const char*> kPlaces[kPlaceArguments] = {{"%ctaid.", "%lab_block_"},
                                                                          {"%nctaid.", "%lab_grid_"},
                                                                          {"%tid.", "%lab_thread_"},
                                                                          {"%ntid.", "%lab_size_"}};

bool isReducingBarrier(const ptx::Instruction& instruction) {
    return isBlockBarrier(instruction) && contains(instruction.opcode, ".red.");
}

/// Its last operand is the mask of the lanes that take part.
bool isWarpCollective(const ptx::Instruction& instruction) {
    const std::string_view name = instruction.mnemonic();
    const bool exchanges =
        name == "shfl" || name == "vote" || name == "match" || name == "redux" || name == "elect";
    return (exchanges && contains(instruction.opcode, ".sync")) || instruction.opcode == "bar.warp.sync";
}

/// On Hopper, a warp whose lanes have parted can pass a barrier while one of them is still in a call. The
/// ballots that serve warp operations prevent that.
bool callsBetweenBarriers(const ptx::Function& kernel) {
    return std::ranges::any_of(kernel.instructions, isBlockBarrier) &&
           std::ranges::count(kernel.instructions, "call", &ptx::Instruction::mnemonic) > 0;
}

bool isAllOnes(const ptx::Operand& operand) {
    return operand.kind == ptx::Operand::Kind::Integer && static_cast<std::int32_t>(operand.value) == -1;
}

}  // namespace

std::string guardOf(const ptx::Instruction& instruction) {
    if (instruction.guard.empty())
        return {};
    return fmt::format("@{}{} ", instruction.guardNegated ? "!" : "", instruction.guard);
}

bool isBlockBarrier(const ptx::Instruction& instruction) {
    return (instruction.mnemonic() == "bar" || instruction.mnemonic() == "barrier") &&
           !contains(instruction.opcode, ".warp");
}

bool isMeetingOfThreads(const ptx::Instruction& instruction) {
    return isBlockBarrier(instruction) || isWarpCollective(instruction);
}

bool isPlainBarrier(const ptx::Instruction& instruction) {
    const std::size_t id = isReducingBarrier(instruction) ? 1 : 0;
    return !contains(instruction.opcode, ".arrive") && !contains(instruction.opcode, ".cluster") &&
           instruction.operands.size() == 2 * id + 1 &&
           instruction.operands[id].kind == ptx::Operand::Kind::Integer &&
           instruction.operands[id].value == 0;
}

BlockInTurn::BlockInTurn(const Unit& unit, const ptx::Function& kernel, bool isReshaped)
    : unit_(unit), kernel_(kernel), isReshaped_(isReshaped),
      reduces_(std::ranges::any_of(kernel.instructions, isReducingBarrier)),
      hasCollectives_(std::ranges::any_of(kernel.instructions, isWarpCollective) ||
                      callsBetweenBarriers(kernel)) {}

std::string BlockInTurn::beginning() const {
    std::string text = "\t.reg .pred %lab_true, %lab_busy;\n\t.reg .b32 %lab_count, %lab_live;\n"
                       "\tsetp.eq.u32 %lab_true, 0, 0;\n";
    for (std::size_t place = 0; place < kPlaceArguments; ++place)
        for (int axis = 0; axis < 3; ++axis)
            text += fmt::format("\t.reg .b32 {0}{1};\n\tmov.b32 {0}{1}, {2};\n", kPlaces[place].second,
                                "xyz"[axis], argumentWord(place, axis));
    if (isReshaped_)
        text += "\tsetp.ge.u32 %lab_busy, %lab_thread_z, %lab_size_z;\n\t@%lab_busy bra $lab_returned;\n";
    return text;
}

std::string BlockInTurn::rewritten(std::size_t index) {
    const ptx::Instruction& instruction = kernel_.instructions[index];
    const std::string_view name = instruction.mnemonic();
    if (name == "bra" || name == "brx" || name == "call" || name == "ret" || name == "exit" ||
        std::ranges::count(kernel_.labels, index, &ptx::Label::instruction) > 0)
        knowsLiveLanes_ = false;
    if (name == "ret" || name == "exit")
        return guardOf(instruction) + "bra $lab_returned;";
    if (isBlockBarrier(instruction))
        return barrier(instruction);
    std::string text =
        unit_.output.ptx.substr(instruction.text.begin, instruction.text.end - instruction.text.begin);
    if (isWarpCollective(instruction))
        return collective(instruction, text);
    // The buffers now change while the kernel runs, which the non-coherent cache would not notice.
    text = replaceAll(text, instruction.opcode, replaceAll(instruction.opcode, ".nc", ""));
    for (std::size_t place = 0; place < (isReshaped_ ? kPlaceArguments : 2); ++place)
        text = replaceAll(text, kPlaces[place].first, kPlaces[place].second);
    return text;
}

std::string BlockInTurn::ending() const {
    const auto calls = [](const ptx::Instruction& instruction) { return instruction.mnemonic() == "call"; };
    const std::string_view body =
        std::string_view(unit_.output.ptx)
            .substr(kernel_.bodyText.begin, kernel_.bodyText.end - kernel_.bodyText.begin);
    const bool sharesAnything =
        std::ranges::any_of(kernel_.instructions, isBlockBarrier) || contains(body, ".shared") ||
        (std::ranges::any_of(kernel_.instructions, calls) && contains(unit_.output.ptx, ".shared"));
    std::string text = "$lab_returned:\n";
    if (hasCollectives_)
        text += "\tvote.sync.ballot.b32 %lab_live, !%lab_true, -1;\n"
                "\tsetp.ne.u32 %lab_busy, %lab_live, 0;\n\t@%lab_busy bra $lab_returned;\n";
    if (sharesAnything)
        text += fmt::format(
            "\tbarrier.red.or.pred %lab_busy, 0, !%lab_true;\n{}\t@%lab_busy bra $lab_returned;\n",
            reduces_ ? "\tbarrier.red.popc.u32 %lab_count, 0, !%lab_true;\n" : "");
    return text;
}

std::string BlockInTurn::barrier(const ptx::Instruction& instruction) const {
    const std::string guard = guardOf(instruction);
    // An empty ballot sends the lanes that have returned to the barrier too.
    std::string text = hasCollectives_ ? guard + "vote.sync.ballot.b32 %lab_count, !%lab_true, -1;\n\t" : "";
    text += guard + "barrier.red.or.pred %lab_busy, 0, %lab_true;";
    if (!isReducingBarrier(instruction))
        return reduces_ ? text + "\n\t" + guard + "barrier.red.popc.u32 %lab_count, 0, !%lab_true;" : text;
    // As a count, so that those who have returned can abstain. All agree if none is against.
    const bool asksAll = contains(instruction.opcode, ".and");
    const ptx::Operand& vote = instruction.operands[2];
    const char* finish = contains(instruction.opcode, ".or") ? "setp.ne.u32" : "add.u32";
    return text +
           fmt::format("\n\t{0}barrier.red.popc.u32 %lab_count, 0, {1}{2};\n\t{0}{3} {4}, %lab_count, 0;",
                       guard, vote.negated != asksAll ? "!" : "", vote.name, asksAll ? "setp.eq.u32" : finish,
                       instruction.operands[0].name);
}

bool BlockInTurn::isFullMask(const ptx::Operand& mask) const {
    const auto setsOtherwise = [&mask](const ptx::Instruction& instruction) {
        if (instruction.operands.empty() || instruction.opcode == "bar.warp.sync")
            return false;
        const ptx::Operand& result = instruction.operands[0];
        const bool sets =
            result.name == mask.name || std::ranges::count(result.items, mask.name, &ptx::Operand::name) > 0;
        return sets && (instruction.mnemonic() != "mov" || !isAllOnes(instruction.operands[1]));
    };
    return mask.name.empty() ? isAllOnes(mask) : std::ranges::none_of(kernel_.instructions, setsOtherwise);
}

std::string BlockInTurn::collective(const ptx::Instruction& instruction, std::string_view text) {
    const ptx::Operand& mask = instruction.operands.back();
    const std::size_t maskBegin = instruction.operands.size() > 1
                                      ? text.rfind(',') + 1
                                      : text.find(instruction.opcode) + instruction.opcode.size();
    const auto withMask = [&](const char* name) {
        return fmt::format("{} {};", text.substr(0, maskBegin), name);
    };
    if (instruction.guard.empty() && isFullMask(mask))
        return (std::exchange(knowsLiveLanes_, true) ? ""
                                                     : "vote.sync.ballot.b32 %lab_live, %lab_true, -1;\n\t") +
               withMask("%lab_live");
    const std::string guard = guardOf(instruction);
    return fmt::format("mov.b32 %lab_count, {};\n\tsetp.eq{}.u32 %lab_busy, %lab_count, -1{};\n"
                       "\t@%lab_busy vote.sync.ballot.b32 %lab_count, %lab_true, -1;\n\t{}",
                       mask.name.empty() ? std::to_string(mask.value) : mask.name,
                       guard.empty() ? "" : ".and", guard.empty() ? "" : ", " + guard.substr(1),
                       withMask("%lab_count"));
}

}  // namespace kernellab
