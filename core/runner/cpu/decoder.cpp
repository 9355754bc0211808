#include "core/runner/cpu/decoder.h"

#include "core/base/text/demangle.h"
#include "core/runner/cpu/instructions.h"
#include "core/runner/cpu/warp.h"

#include <fmt/core.h>

namespace kernellab::cpu {
namespace {

Flow::Kind kindOfFlow(const ptx::Instruction& instruction, std::string_view mnemonic) {
    using Kind = Flow::Kind;
    static const std::map<std::string_view, Kind> kKinds{
        {"mov", Kind::Copies},   {"cvt", Kind::Copies},   {"shl", Kind::Copies},  {"shr", Kind::Copies},
        {"bfe", Kind::Copies},   {"cvta", Kind::Copies},  {"and", Kind::Merges},  {"or", Kind::Merges},
        {"xor", Kind::Merges},   {"prmt", Kind::Merges},  {"bfi", Kind::Merges},  {"shf", Kind::Merges},
        {"lop3", Kind::Merges},  {"selp", Kind::Selects}, {"bra", Kind::Decides}, {"brx", Kind::Decides},
        {"atom", Kind::Decides}, {"red", Kind::Decides},  {"ld", Kind::Other},    {"ldu", Kind::Other},
        {"st", Kind::Other},     {"shfl", Kind::Other},   {"vote", Kind::Other},  {"match", Kind::Other},
        {"redux", Kind::Other}};
    const std::vector<ptx::Operand>& operands = instruction.operands;
    if (mnemonic == "mov" && operands.size() == 2 && !operands[1].items.empty())
        return Kind::Merges;
    // A bit-field gets a constant, or is cleared.
    if (operands.size() > 2 && operands[2].kind == ptx::Operand::Kind::Integer &&
        (mnemonic == "or" || (mnemonic == "and" && operands[2].value < 0)))
        return Kind::Other;
    const auto found = kKinds.find(mnemonic);
    return found == kKinds.end() ? Kind::Computes : found->second;
}

}  // namespace

Binding addSharedVariable(Image& image, const ptx::Variable& variable) {
    const std::string name = demangle(variable.name);
    image.sharedVariables.push_back({"shared variable '" + name.substr(name.rfind(':') + 1) + "'",
                                     static_cast<std::uint32_t>(variable.bytes())});
    return {ptx::Space::Shared, sharedBase(image.sharedVariables.size() - 1)};
}

Value ConstantPool::uniform(std::uint64_t bits, bool isWide) {
    const auto [entry, added] = known_.try_emplace(
        {bits, isWide}, Value{static_cast<std::uint32_t>(slots_.size()), Bank::Constant, isWide});
    if (!added)
        return entry->second;
    Slot& slot = slots_.emplace_back();
    slot.pattern.first = isWide ? bits : static_cast<std::uint32_t>(bits);
    slot.patterned = kAllLanes;
    if (isWide)
        slot.wide.fill(bits);
    else
        slot.narrow.fill(static_cast<std::uint32_t>(bits));
    return entry->second;
}

Value ConstantPool::predicate(bool truth) {
    Value value = uniform(truth ? kAllLanes : 0, false);
    value.isPredicate = true;
    return value;
}

Value ConstantPool::byLane(std::uint32_t (*valueOf)(int)) {
    Slot& slot = slots_.emplace_back();
    forEachLane(kAllLanes, [&](int lane) { slot.narrow[lane] = valueOf(lane); });
    return {slots_.size() - 1, Bank::Constant};
}

Decoder::Decoder(Image& image, ConstantPool& constants, const LinkedUnit& unit, const ptx::Function& function,
                 Routine& routine)
    : image_(image), constants_(constants), unit_(unit), function_(function), routine_(routine),
      uses_(function) {}

void Decoder::layOut(const std::vector<ptx::Variable>& variables, ptx::Space space,
                     std::vector<FramePart>* parts) {
    for (const ptx::Variable& variable : variables) {
        if (variable.space != space)
            continue;
        const FramePart part{static_cast<std::uint32_t>(alignUp(routine_.frameBytes, variable.align())),
                             static_cast<std::uint32_t>(variable.bytes())};
        routine_.frameBytes = part.offset + part.size;
        locals_[{variable.scope, variable.name}] = {ptx::Space::Local, part.offset, nullptr, part.size};
        if (parts)
            parts->push_back(part);
    }
}

void Decoder::declare() {
    routine_.symbol = function_.name;
    routine_.isKernel = function_.isKernel;
    if (const auto bounds = function_.tuning.find("maxntid"); bounds != function_.tuning.end()) {
        routine_.maxThreads = 1;
        for (const std::int64_t extent : bounds->second)
            routine_.maxThreads *= static_cast<std::uint32_t>(extent);
    }
    layOut(function_.parameters, ptx::Space::Param, &routine_.parameters);
    if (function_.isKernel) {
        for (auto& local : locals_)
            local.second.space = ptx::Space::Param;
        routine_.frameBytes = 0;
    }
    layOut(function_.results, ptx::Space::Param, &routine_.results);
    layOut(function_.variables, ptx::Space::Param, nullptr);
    routine_.localsStart = routine_.frameBytes;
    // Local arrays come last, so that running off their end leaves the frame and is caught.
    layOut(function_.variables, ptx::Space::Local, nullptr);
    for (const ptx::Variable& variable : function_.variables) {
        if (variable.space == ptx::Space::Register)
            registers_[{variable.scope, variable.name}] = &variable;
        else if (variable.space == ptx::Space::Shared)
            locals_[{variable.scope, variable.name}] = addSharedVariable(image_, variable);
    }
    for (const ptx::Label& label : function_.labels)
        labels_[{label.scope, label.name}] = &label;
}

void Decoder::decode() {
    declare();
    if (unit_.debugInfo)
        return decodeForDebugging();
    std::vector<std::uint32_t> firstOps;
    for (const ptx::Instruction& instruction : function_.instructions) {
        firstOps.push_back(static_cast<std::uint32_t>(routine_.code.size()));
        decodeOrNoteUnsupported(instruction);
    }
    firstOps.push_back(static_cast<std::uint32_t>(routine_.code.size()));
    finish(firstOps);
}

void Decoder::decodeOrNoteUnsupported(const ptx::Instruction& instruction) {
    try {
        decodeInstruction(instruction);
    } catch (const Unsupported& unsupported) {
        const std::string what =
            unsupported.what.empty() ? "the instruction " + instruction.opcode : unsupported.what;
        routine_.unsupported.push_back(error(
            "unsupported-instruction"_id,
            fmt::format("The CPU simulator does not support {}, in {}.", what, shortName(function_.name)),
            image_.places[shared_.place]));
    }
}

/// `firstOps` has one for each instruction, and one for the end.
void Decoder::finish(const std::vector<std::uint32_t>& firstOps) {
    shared_.guard = {};
    emit([](Warp& warp) { warp.returnFromCall(); });
    for (const auto& [instruction, target] : jumps_)
        *target = firstOps[instruction];
}

/// Code that the compiler gives no line keeps that of the code before it.
int Decoder::placeOf(const ptx::Instruction& instruction) {
    const Location where = ptx::userLocation(unit_.module, instruction.place, unit_.userFiles);
    if (where.line == 0 || where == image_.places[shared_.place])
        return shared_.place;
    image_.places.push_back(where);
    return static_cast<int>(image_.places.size()) - 1;
}

void Decoder::decodeInstruction(const ptx::Instruction& instruction) {
    instruction_ = &instruction;
    temporariesInUse_ = {};
    const auto index = static_cast<std::size_t>(&instruction - function_.instructions.data());
    while (!scratchInUse_.empty() && scratchInUse_.begin()->first < index)
        freeScratch_.push_back(scratchInUse_.extract(scratchInUse_.begin()).mapped());
    shared_ = {.guardFlip = instruction.guardNegated ? kAllLanes : 0, .place = placeOf(instruction)};
    if (!instruction.guard.empty()) {
        shared_.guard = findRegister(instruction.guard).value_or(Value());
        if (!shared_.guard.isPredicate)
            throw Unsupported();
    }
    Opcode opcode(instruction.opcode);
    if (makeAlias(opcode))
        return;
    const std::size_t firstOp = routine_.code.size();
    for (const auto family : {decodeCommon, decodeControl, decodeCollective, decodeMemory, decodeMove,
                              decodeCompare, decodeReal, decodeInteger, decodeBits, decodeVideo}) {
        flow_ = {};
        if (!family(*this, opcode))
            continue;
        if (!opcode.isUnderstood())
            break;
        flow_.kind = kindOfFlow(instruction, opcode.mnemonic);
        if (firstOp > 0 && firstOp + 1 == routine_.code.size())
            fuseScaledIndex(routine_.code[firstOp - 1], routine_.code[firstOp], index);
        if (firstOp < routine_.code.size())
            routine_.code[firstOp].flow = &routine_.flows.emplace_back(std::move(flow_));
        return;
    }
    throw Unsupported();
}

/// `base + 4 * i` comes as two instructions, and is one shortcut if nothing else needs the product.
void Decoder::fuseScaledIndex(Op& product, const Op& sum, std::size_t instruction) {
    Shortcut& first = product.shortcut;
    const Shortcut& second = sum.shortcut;
    if (first.kind != Shortcut::Kind::Affine || second.kind != Shortcut::Kind::Sum || sum.guard.isPredicate ||
        first.b != Value() || first.result.bank != Bank::Scratch || second.b != first.result ||
        second.a == first.result || uses_.endOfShortLife(operand(2).name) != instruction)
        return;
    first.result = second.result;
    first.b = second.a;
    first.doesNextOp = true;
}

void Decoder::emitClosure(decltype(Op::run) run, std::shared_ptr<const void> closure) {
    Op& op = routine_.code.emplace_back(shared_);
    op.run = run;
    op.closure = routine_.closures.emplace_back(std::move(closure)).get();
}

void Decoder::emitLanewise(Value result, const std::array<Value, 4>& inputs, LaneFunction function) {
    emit([result, inputs, function = std::move(function)](Warp& warp) {
        const auto valueIn = [&](int lane) {
            return function(warp.get(inputs[0], lane), warp.get(inputs[1], lane), warp.get(inputs[2], lane),
                            warp.get(inputs[3], lane));
        };
        if (warp.isOneActive() ||
            std::ranges::all_of(inputs, [&](Value input) { return warp.isUniform(input); }))
            warp.fillActive(result, valueIn(warp.firstActive()));
        else
            forEachLane(warp.active(), [&](int lane) { warp.set(result, lane, valueIn(lane)); });
    });
}

std::vector<std::shared_ptr<const std::uint32_t>> Decoder::targetsOf(const std::string& label) {
    const ptx::Label* const* found = lookUp(labels_, label);
    if (!found)
        throw Unsupported();
    if ((*found)->targets.empty())
        return {jumps_.emplace((*found)->instruction, std::make_shared<std::uint32_t>())->second};
    std::vector<std::shared_ptr<const std::uint32_t>> targets;
    for (const std::string& target : (*found)->targets)
        targets.push_back(targetsOf(target)[0]);
    return targets;
}

}  // namespace kernellab::cpu
