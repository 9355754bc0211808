#include "core/experiment/compare/divergence.h"

#include <algorithm>
#include <set>
#include <utility>

namespace kernellab {
namespace {

/// The registers whose value may differ between the threads of a warp.
class VaryingRegisters {
public:
    VaryingRegisters(const ptx::Function& kernel, bool hasWholeRows)
        : kernel_(kernel), hasWholeRows_(hasWholeRows), isDiverged_(kernel.instructions.size()) {
        for (std::size_t known = SIZE_MAX; std::exchange(known, names_.size()) != names_.size();)
            for (std::size_t index = 0; index < kernel.instructions.size(); ++index)
                follow(index);
    }

    bool contains(const std::string& name) const {
        return names_.contains(name) || name.starts_with("%tid") || name.starts_with("%lane") ||
               name == "%warpid";
    }

    std::size_t targetOf(const ptx::Instruction& branch) const {
        const auto label = std::ranges::find(kernel_.labels, branch.operands.at(0).name, &ptx::Label::name);
        return label == kernel_.labels.end() ? kernel_.instructions.size() : label->instruction;
    }

    bool isDiverged(std::size_t index) const { return isDiverged_[index]; }

private:
    bool varies(const ptx::Operand& operand) const {
        return contains(operand.name) ||
               std::ranges::any_of(operand.items, [this](const ptx::Operand& item) { return varies(item); });
    }

    /// As in threadIdx.x < 32.
    bool partsOnlyWarps(const ptx::Instruction& test) const {
        if (!hasWholeRows_ || test.mnemonic() != "setp" || test.operands.size() != 3 ||
            test.operands[2].kind != ptx::Operand::Kind::Integer)
            return false;
        for (const ptx::Instruction& other : kernel_.instructions)
            if (!other.operands.empty() && other.operands[0].name == test.operands[1].name &&
                other.mnemonic() != "st" && (other.mnemonic() != "mov" || other.operands[1].name != "%tid.x"))
                return false;
        const std::string_view relation = std::string_view(test.opcode).substr(5, 2);
        const std::int64_t lane = test.operands[2].value % 32;
        return (lane == 0 && (relation == "lt" || relation == "ge")) ||
               (lane == 31 && (relation == "gt" || relation == "le"));
    }

    void follow(std::size_t index) {
        const ptx::Instruction& instruction = kernel_.instructions[index];
        const std::string_view name = instruction.mnemonic();
        if (name == "bra" && contains(instruction.guard)) {
            const std::size_t target = targetOf(instruction);
            for (std::size_t at = std::min(index + 1, target); at < std::max(index, target); ++at)
                isDiverged_[at] = true;
        }
        if (instruction.operands.empty() || instruction.operands[0].kind == ptx::Operand::Kind::Address ||
            name == "bar" || name == "barrier")
            return;
        if (!isDiverged_[index] && instruction.guard.empty() && partsOnlyWarps(instruction))
            return;
        const bool isOwn = name == "atom" || name == "shfl" || name == "vote" ||
                           instruction.opcode.starts_with("ld.local") ||
                           (instruction.opcode.starts_with("ld.param") && instruction.scope != 0);
        if (isOwn || isDiverged_[index] || contains(instruction.guard) ||
            std::any_of(instruction.operands.begin() + 1, instruction.operands.end(),
                        [this](const ptx::Operand& operand) { return varies(operand); })) {
            names_.insert(instruction.operands[0].name);
            for (const ptx::Operand& item : instruction.operands[0].items)
                names_.insert(item.name);
            names_.erase("");
        }
    }

    const ptx::Function& kernel_;
    bool hasWholeRows_;
    std::set<std::string> names_;
    std::vector<bool> isDiverged_;
};

}  // namespace

bool mayLeaveBefore(const ptx::Function& kernel,
                    const std::function<bool(const ptx::Instruction&)>& isMeeting, bool hasWholeRows) {
    const VaryingRegisters varying(kernel, hasWholeRows);
    const std::vector<ptx::Instruction>& code = kernel.instructions;
    const std::size_t afterLast = code.rend() - std::find_if(code.rbegin(), code.rend(), isMeeting);
    for (std::size_t index = 0; index < afterLast; ++index) {
        const std::string_view name = code[index].mnemonic();
        const bool leaves =
            name == "ret" || name == "exit" || (name == "bra" && varying.targetOf(code[index]) >= afterLast);
        if (leaves && (varying.contains(code[index].guard) || varying.isDiverged(index)))
            return true;
    }
    return false;
}

}  // namespace kernellab
