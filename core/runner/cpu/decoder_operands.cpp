#include "core/base/text/demangle.h"
#include "core/base/text/strings.h"
#include "core/runner/cpu/block.h"
#include "core/runner/cpu/decoder.h"

namespace kernellab::cpu {

using OperandKind = ptx::Operand::Kind;

const ptx::Operand& Decoder::operand(std::size_t index) const {
    if (index >= operandCount())
        throw Unsupported();
    return instruction_->operands[index];
}

Value Decoder::temporary(bool isWide) {
    std::vector<Value>& pool = temporaries_[isWide];
    if (temporariesInUse_[isWide] == pool.size())
        pool.push_back({routine_.registers++, Bank::Frame, isWide});
    return pool[temporariesInUse_[isWide]++];
}

Value Decoder::carryFlag() {
    const auto [entry, added] =
        slots_.try_emplace({nullptr, "carry"}, Value{routine_.registers, Bank::Frame});
    routine_.registers += added ? 1 : 0;
    return entry->second;
}

const ptx::Variable* Decoder::findDeclaration(const std::string& name) const {
    const std::size_t stem = name.find_last_not_of("0123456789") + 1;
    const ptx::Variable* declared = nullptr;
    for (int scope = instruction_->scope; scope >= 0 && !declared; scope = function_.parentScope[scope]) {
        if (const auto plain = registers_.find({scope, name});
            plain != registers_.end() && plain->second->registerCount == 0)
            declared = plain->second;
        else if (const auto range = registers_.find({scope, name.substr(0, stem)});
                 range != registers_.end() && range->second->registerCount > 0)
            declared = range->second;
    }
    return declared;
}

/// Registers get their slots when first used, since `%r<500>` declares many that never are.
std::optional<Value> Decoder::findRegister(const std::string& name) {
    const ptx::Variable* declared = findDeclaration(name);
    if (!declared)
        return std::nullopt;
    if (declared->count != 1 || declared->bytes() > 8)
        throw Unsupported{"registers wider than 64 bits"};
    const auto [entry, added] = slots_.try_emplace({declared, name});
    if (added) {
        entry->second = newRegister(name);
        entry->second.isWide = declared->bytes() == 8;
        entry->second.isPredicate = parseType(declared->type) == kPredicate;
    }
    return entry->second;
}

Value Decoder::newRegister(const std::string& name) {
    const std::optional<std::size_t> end = uses_.endOfShortLife(name);
    if (!end || holdersOfVariables_.contains(name))
        return {routine_.registers++, Bank::Frame};
    if (freeScratch_.empty())
        freeScratch_.push_back(static_cast<std::uint32_t>(scratchInUse_.size()));
    const std::uint32_t index = scratchInUse_.emplace(*end, freeScratch_.back())->second;
    freeScratch_.pop_back();
    if (index >= image_.scratch.size())
        image_.scratch.emplace_back().preserved = 0;
    return {index, Bank::Scratch};
}

std::optional<Value> Decoder::specialRegister(const std::string& name) {
    // Without clusters, each block is a cluster of its own.
    static const std::map<std::string, std::uint32_t> kVarying{{"%tid", ThreadIndex},
                                                               {"%ntid", BlockSize},
                                                               {"%ctaid", BlockIndex},
                                                               {"%nctaid", GridSize},
                                                               {"%clusterid", BlockIndex},
                                                               {"%nclusterid", GridSize},
                                                               {"%warpid", WarpIndex},
                                                               {"%dynamic_smem_size", DynamicSharedBytes},
                                                               {"%total_smem_size", TotalSharedBytes},
                                                               {"%envreg1", GridWorkspaceHigh},
                                                               {"%envreg2", GridWorkspaceLow},
                                                               {"%gridid", GridSerial},
                                                               {"%laneid", LaneIndex},
                                                               {"%smid", Multiprocessor}};
    static const std::map<std::string, std::uint32_t> kFixed{
        {"WARP_SZ", kWarpSize},
        {"%nsmid", kMultiprocessors},
        {"%nwarpid", 64},
        {"%cluster_ctaid", 0},
        {"%cluster_nctaid", 1},
        {"%cluster_ctarank", 0},
        {"%cluster_nctarank", 1},
        {"%is_explicit_cluster", 0},
        {"%reserved_smem_offset_1", sharedBase(kReservedShared)}};
    static const std::map<std::string, std::uint32_t (*)(int)> kByLane{
        {"%lanemask_eq", [](int lane) { return 1U << lane; }},
        {"%lanemask_lt", [](int lane) { return (1U << lane) - 1; }},
        {"%lanemask_le", [](int lane) { return (2U << lane) - 1; }},
        {"%lanemask_ge", [](int lane) { return 0 - (1U << lane); }},
        {"%lanemask_gt", [](int lane) { return 0 - (2U << lane); }}};
    const std::string stem = name.substr(0, name.find('.'));
    if (const auto found = kVarying.find(stem); found != kVarying.end())
        return Value{found->second + (name.ends_with(".y")   ? 1
                                      : name.ends_with(".z") ? 2
                                                             : 0),
                     stem == "%tid" || stem == "%warpid" || stem == "%laneid" ? Bank::Warp : Bank::Block};
    routine_.usesReservedShared |= stem.starts_with("%reserved_smem");
    if (const auto found = kFixed.find(stem); found != kFixed.end())
        return constant(found->second);
    if (const auto found = kByLane.find(stem); found != kByLane.end())
        return constants_.byLane(found->second);
    if (name != "%clock" && name != "%clock64" && name != "%globaltimer" && name != "%globaltimer_lo")
        return std::nullopt;
    const Value now = temporary(true);
    emit([now](Warp& warp) { warp.fillActive(now, warp.block().machine.tick()); });
    return now;
}

/// A value that holds for the whole life of a thread.
std::optional<Value> Decoder::findInvariant(const ptx::Operand& operand, Type type) {
    const bool isWide = type.bits == 64;
    if (operand.kind == OperandKind::Address) {
        const Binding* binding = findBinding(operand.name);
        const Address offset = binding ? binding->address + operand.value : 0;
        if (!binding || binding->space != ptx::Space::Param || offset >= routine_.parameterBytes() ||
            offset + type.bits / 8 > routine_.parameterBytes())
            return std::nullopt;
        routine_.heldParameters.push_back({static_cast<std::uint32_t>(offset), isWide ? 8U : 4U});
        return Value{static_cast<std::uint32_t>(BlockSpecialCount + routine_.heldParameters.size() - 1),
                     Bank::Block, isWide};
    }
    if (operand.kind > OperandKind::Float64)
        return std::nullopt;
    const std::size_t before = routine_.code.size();
    const Value value = in(operand, type);
    routine_.code.resize(before);
    return !value.isRegister() && value.isWide == isWide ? std::optional(value) : std::nullopt;
}

/// A register that is only ever a copy of a constant, a special register or a parameter becomes another name
/// for that, and costs nothing.
bool Decoder::makeAlias(Opcode op) {
    const bool isCopy =
        op.is("mov") || (op.is("cvta") && op.take("global")) || (op.is("ld") && op.take("param"));
    op.take("to");
    if (!isCopy || !op.isUnderstood() || op.typeCount() != 1 || op.type().bits < 32 ||
        op.type() == kPredicate || !instruction_->guard.empty() || operand(0).kind != OperandKind::Name ||
        !uses_.isAssignedOnce(operand(0).name))
        return false;
    const ptx::Variable* declared = findDeclaration(operand(0).name);
    if (!declared || declared->bytes() * 8 != static_cast<std::uint64_t>(op.type().bits) ||
        slots_.contains({declared, operand(0).name}))
        return false;
    const std::optional<Value> value = findInvariant(operand(1), op.type());
    if (value)
        slots_[{declared, operand(0).name}] = *value;
    return value.has_value();
}

const Binding* Decoder::findBinding(const std::string& name) const {
    if (const Binding* local = lookUp(locals_, name))
        return local;
    const auto found = unit_.names.find(name);
    return found == unit_.names.end() ? nullptr : &found->second;
}

Address Decoder::mention(const Binding& binding) {
    if (binding.space == ptx::Space::Shared)
        routine_.sharedVariables.insert(binding.address >> kSharedVariableShift);
    if (binding.routine) {
        routine_.routines.insert(binding.routine);
        image_.addressTaken.insert(binding.routine);
    }
    return binding.address;
}

Value Decoder::addressOf(const ptx::Operand& operand, Type type) {
    const Binding* binding = findBinding(operand.name);
    if (!binding)
        throw Unsupported{"'" + demangle(operand.name) + "'"};
    const Address address = mention(*binding) + operand.value;
    if (binding->space != ptx::Space::Local && binding->space != ptx::Space::Param)
        return constant(address, type.width() == 64);
    const Value result = temporary(true);
    emit([result, address, isLocal = binding->space == ptx::Space::Local](Warp& warp) {
        warp.fillActive(result, address + (isLocal ? warp.frameStart() : warp.block().grid.parameters));
    });
    return result;
}

Value Decoder::in(const ptx::Operand& operand, Type type) {
    if (operand.kind == OperandKind::Integer || operand.kind == OperandKind::Float32 ||
        operand.kind == OperandKind::Float64)
        return flow_.inputs.emplace_back(type == kPredicate
                                             ? constants_.predicate(operand.value != 0)
                                             : constant(literalBits(operand, type), type.width() == 64));
    if (operand.kind != OperandKind::Name)
        throw Unsupported();
    std::optional<Value> value = findRegister(operand.name);
    flow_.inputs.push_back(value.value_or(Value()));
    if (!value)
        value = specialRegister(operand.name);
    if (!value)
        return addressOf(operand, type);
    if (!operand.negated && operand.value == 0)
        return *value;
    const Value adjusted = temporary(value->isWide);
    emitLanewise(adjusted, {*value},
                 [flip = operand.negated ? 1 : 0, offset = operand.value](std::uint64_t a, auto...) {
                     return (a ^ flip) + offset;
                 });
    return adjusted;
}

Value Decoder::out(const ptx::Operand& operand) {
    if (operand.name == "_")
        return temporary(true);
    if (const auto value = operand.kind == OperandKind::Name ? findRegister(operand.name) : std::nullopt)
        return flow_.outputs.emplace_back(*value);
    throw Unsupported();
}

std::pair<Value, Value> Decoder::outPair(std::size_t index) {
    const ptx::Operand& both = operand(index);
    if (both.kind == OperandKind::Pair)
        return {out(both.items[0]), out(both.items[1])};
    return {out(both), temporary(false)};
}

MemoryOperand Decoder::memory(std::size_t index, ptx::Space space) {
    const ptx::Operand& address = operand(index);
    if (address.kind != OperandKind::Address)
        throw Unsupported();
    // A parameter that is reached through a register: a kernel's is global memory here, and a function's
    // local.
    const ptx::Space indirect = space != ptx::Space::Param ? space
                                : function_.isKernel       ? ptx::Space::Generic
                                                           : ptx::Space::Local;
    if (address.name.empty())
        return {indirect, {}, address.value};
    if (const auto base = findRegister(address.name)) {
        flow_.address = *base;
        return {indirect, *base, address.value, false, space != ptx::Space::Const};
    }
    const Binding* binding = findBinding(address.name);
    if (!binding)
        throw Unsupported{"'" + demangle(address.name) + "'"};
    const bool isInFrame = binding->space == ptx::Space::Local;
    return {binding->space,
            {},
            static_cast<std::int64_t>(mention(*binding)) + address.value,
            isInFrame,
            isInFrame ? binding->address >= routine_.localsStart : binding->space != ptx::Space::Const};
}

FramePart Decoder::framePart(const ptx::Operand& operand) const {
    const Binding* binding = findBinding(operand.name);
    if (!binding || binding->space != ptx::Space::Local)
        throw Unsupported{"a call whose arguments are not in .param variables"};
    return {static_cast<std::uint32_t>(binding->address), binding->size};
}

}  // namespace kernellab::cpu
