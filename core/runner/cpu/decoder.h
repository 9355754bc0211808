#pragma once

#include "core/code/ptx/references.h"
#include "core/runner/cpu/image.h"
#include "core/runner/cpu/opcode.h"
#include "core/runner/cpu/register_uses.h"
#include "core/runner/cpu/vectors.h"

namespace kernellab::cpu {

/// What a name in the PTX stands for. Locals and parameters have an offset as their address.
struct Binding {
    ptx::Space space{};
    Address address = 0;
    const Routine* routine = nullptr;
    std::uint32_t size = 0;
};

struct LinkedUnit {
    ptx::Module module;
    ptx::UserFiles userFiles;
    std::map<std::string, Binding> names;
    std::shared_ptr<const ptx::DebugInfo> debugInfo;  // If it is to be debugged.
};

Binding addSharedVariable(Image& image, const ptx::Variable& variable);

class ConstantPool {
public:
    explicit ConstantPool(std::vector<Slot>& slots) : slots_(slots) { uniform(0, false); }

    Value uniform(std::uint64_t bits, bool isWide);
    Value predicate(bool truth);
    Value byLane(std::uint32_t (*valueOf)(int lane));

private:
    std::vector<Slot>& slots_;
    std::map<std::pair<std::uint64_t, bool>, Value> known_;
};

/// The place that a memory operand names: base + offset, in a space.
struct MemoryOperand {
    ptx::Space space{};  // Param is the kernel's own parameters; those of calls are Local.
    Value base;
    std::int64_t offset = 0;
    bool isInFrame = false;  // The offset counts from the current frame's start.
    bool isObserved = true;  // Constants and the arguments of calls are not.
};

/// The raw bits of one lane's result, from those of its inputs.
using LaneFunction =
    std::function<std::uint64_t(std::uint64_t a, std::uint64_t b, std::uint64_t c, std::uint64_t d)>;

/// Turns one PTX function into a Routine. The families of instructions.h use it for their operands.
class Decoder {
public:
    Decoder(Image& image, ConstantPool& constants, const LinkedUnit& unit, const ptx::Function& function,
            Routine& routine);
    void decode();

    const ptx::Operand& operand(std::size_t index) const;
    std::size_t operandCount() const { return instruction_->operands.size(); }

    Value in(const ptx::Operand& operand, Type type);
    Value in(std::size_t index, Type type) { return in(operand(index), type); }
    Value out(const ptx::Operand& operand);
    Value out(std::size_t index) { return out(operand(index)); }

    /// The two results of `a|b`. Without a second, that one goes nowhere.
    std::pair<Value, Value> outPair(std::size_t index);

    MemoryOperand memory(std::size_t index, ptx::Space space);
    FramePart framePart(const ptx::Operand& operand) const;
    const Binding* findBinding(const std::string& name) const;

    /// A register that lives until the instruction ends.
    Value temporary(bool isWide);
    Value constant(std::uint64_t bits, bool isWide = false) { return constants_.uniform(bits, isWide); }
    Value carryFlag();

    /// Where the op of a label will be, once all is decoded. For a `.branchtargets` label, those of its
    /// targets.
    std::vector<std::shared_ptr<const std::uint32_t>> targetsOf(const std::string& label);

    const RegisterUses& uses() const { return uses_; }

    /// Gives a place of access its number.
    std::uint32_t countAccessSite() { return image_.accessSites++; }

    template <class Run>
    void emit(Run run) {
        emitClosure(runClosure<Run>, std::make_shared<const Run>(std::move(run)));
    }
    /// Compiled with all that it calls, so what is rare should be noinline.
    template <class Run>
    void emitVectorised(Run run) {
        emitClosure(widestVersion<runClosure<Run>>(), std::make_shared<const Run>(std::move(run)));
    }
    void emitLanewise(Value result, const std::array<Value, 4>& inputs, LaneFunction function);

    Flow& flow() { return flow_; }
    Routine& routine() { return routine_; }

private:
    class SourceMapper;
    void decodeForDebugging();

    template <class Run>
    static void runClosure(Warp& warp, const void* closure) {
        (*static_cast<const Run*>(closure))(warp);
    }
    void emitClosure(decltype(Op::run) run, std::shared_ptr<const void> closure);
    void declare();
    void layOut(const std::vector<ptx::Variable>& variables, ptx::Space space, std::vector<FramePart>* parts);
    void decodeOrNoteUnsupported(const ptx::Instruction& instruction);
    void finish(const std::vector<std::uint32_t>& firstOps);
    void decodeInstruction(const ptx::Instruction& instruction);
    int placeOf(const ptx::Instruction& instruction);
    void fuseScaledIndex(Op& product, const Op& sum, std::size_t instruction);
    Value newRegister(const std::string& name);
    bool makeAlias(Opcode op);
    std::optional<Value> findInvariant(const ptx::Operand& operand, Type type);
    const ptx::Variable* findDeclaration(const std::string& name) const;
    std::optional<Value> findRegister(const std::string& name);
    std::optional<Value> specialRegister(const std::string& name);
    Value addressOf(const ptx::Operand& operand, Type type);
    Address mention(const Binding& binding);

    /// Looks through the instruction's scope and those around it.
    template <class T>
    const T* lookUp(const std::map<std::pair<int, std::string>, T>& table, const std::string& name) const {
        for (int scope = instruction_->scope; scope >= 0; scope = function_.parentScope[scope])
            if (const auto found = table.find({scope, name}); found != table.end())
                return &found->second;
        return nullptr;
    }

    Image& image_;
    ConstantPool& constants_;
    const LinkedUnit& unit_;
    const ptx::Function& function_;
    Routine& routine_;
    RegisterUses uses_;
    const ptx::Instruction* instruction_ = nullptr;
    Op shared_;  // The guard and the place, which all ops of one instruction share.
    Flow flow_;
    std::multimap<std::size_t, std::uint32_t> scratchInUse_;  // By the last instruction that needs each.
    std::vector<std::uint32_t> freeScratch_;
    std::set<std::string> holdersOfVariables_;  // These registers are never scratch.
    std::map<std::pair<int, std::string>, const ptx::Variable*> registers_;
    std::map<std::pair<int, std::string>, Binding> locals_;
    std::map<std::pair<int, std::string>, const ptx::Label*> labels_;
    std::map<std::pair<const ptx::Variable*, std::string>, Value> slots_;
    std::multimap<std::size_t, std::shared_ptr<std::uint32_t>> jumps_;  // By the instruction that they go to.
    std::array<std::vector<Value>, 2> temporaries_;                     // By width.
    std::array<std::size_t, 2> temporariesInUse_{};
};

}  // namespace kernellab::cpu
