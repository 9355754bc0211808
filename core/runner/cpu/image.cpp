#include "core/runner/cpu/image.h"

#include "core/base/text/demangle.h"
#include "core/code/ptx/parser.h"
#include "core/runner/cpu/decoder.h"

#include <fmt/core.h>

namespace kernellab::cpu {
namespace {

class Linker {
public:
    Linker(Memory& memory, const std::set<std::string>& managed) : memory_(memory), managed_(managed) {
        image_.sharedVariables = {
            {}, {"dynamic shared memory"}, {"reserved shared memory", kReservedSharedBytes}};
    }

    Result<Image> link(const std::vector<PtxUnit>& units, bool isDebugged) && {
        units_.resize(units.size());
        for (std::size_t i = 0; i < units.size(); ++i) {
            KL_ASSIGN(units_[i].module, ptx::parse(units[i].text));
            units_[i].userFiles = units[i].userFiles;
            if (isDebugged)
                units_[i].debugInfo = std::make_shared<ptx::DebugInfo>(ptx::readDebugInfo(units[i].text));
        }
        // Weak definitions come second, so that a strong one wins.
        for (const bool weak : {false, true})
            for (LinkedUnit& unit : units_)
                KL_CHECK(define(unit, weak));
        for (LinkedUnit& unit : units_) {
            unit.names.insert(exported_.begin(), exported_.end());
            for (const auto& [alias, original] : unit.module.aliases)
                unit.names[alias] = unit.names[original];
        }
        for (const auto& [unit, variable] : variables_)
            KL_CHECK(initialize(*unit, *variable));
        ConstantPool constants(image_.constants);
        for (const auto& [unit, function, routine] : functions_)
            Decoder(image_, constants, *unit, *function, *routine).decode();
        if (image_.sharedVariables.size() > kMaxSharedVariables)
            return fail(
                "unsupported-instruction"_id,
                fmt::format("The CPU simulator takes at most {} shared variables.", kMaxSharedVariables));
        for (Routine& routine : image_.routines)
            if (routine.isKernel)
                finishKernel(routine);
        return std::move(image_);
    }

private:
    bool defines(const std::string& name, ptx::Linkage linkage, bool weak) const {
        return linkage != ptx::Linkage::External && (linkage == ptx::Linkage::Weak) == weak &&
               !(weak && exported_.contains(name));
    }

    Status define(LinkedUnit& unit, bool weak) {
        for (const ptx::Function& function : unit.module.functions) {
            if (!function.hasBody || !defines(function.name, function.linkage, weak))
                continue;
            const Address address = kFirstRoutineAddress + image_.routines.size() * kRoutineSpacing;
            Routine& routine = image_.routines.emplace_back();
            (function.linkage == ptx::Linkage::Internal ? unit.names : exported_)[function.name] = {
                ptx::Space::Generic, address, &routine};
            functions_.emplace_back(&unit, &function, &routine);
        }
        for (const ptx::Variable& variable : unit.module.variables) {
            auto& names = variable.linkage == ptx::Linkage::Internal ? unit.names : exported_;
            if (variable.space == ptx::Space::Shared && variable.count == 0) {
                unit.names[variable.name] = {variable.space, sharedBase(kDynamicShared)};
            } else if (!defines(variable.name, variable.linkage, weak)) {
                continue;
            } else if (variable.space == ptx::Space::Shared) {
                names[variable.name] = addSharedVariable(image_, variable);
            } else {
                const Address address =
                    managed_.contains(variable.name)
                        ? memory_.allocateOnHost(Allocation::Kind::Variable, variable.bytes(),
                                                 demangle(variable.name))
                        : memory_.allocate(Allocation::Kind::Variable, variable.bytes(),
                                           demangle(variable.name));
                if (address == 0)
                    return fail("out-of-memory"_id, fmt::format("There is no room for the variable '{}'.",
                                                                demangle(variable.name)));
                memory_.find(address)->isConstant =
                    variable.space == ptx::Space::Const || variable.name.starts_with("$str");
                names[variable.name] = {variable.space, address};
                image_.variables.emplace(variable.name, address);
                variables_.emplace_back(&unit, &variable);
            }
        }
        return {};
    }

    Status initialize(const LinkedUnit& unit, const ptx::Variable& variable) {
        const std::uint32_t size = std::min(8U, ptx::sizeOfType(variable.type));
        std::uint8_t* to = memory_.translate(unit.names.at(variable.name).address, variable.bytes());
        for (std::size_t i = 0; i < std::min<std::size_t>(variable.initializer.size(), variable.count); ++i) {
            const ptx::Operand& item = variable.initializer[i];
            std::uint64_t bits = literalBits(item, parseType(variable.type).value_or(Type()));
            if (item.kind == ptx::Operand::Kind::Name) {
                const auto target = unit.names.find(item.name);
                if (target == unit.names.end())
                    return fail("unsupported-instruction"_id,
                                fmt::format("The CPU simulator cannot take the address of '{}'.",
                                            demangle(item.name)));
                bits = target->second.address + item.value;
                if (target->second.routine)
                    image_.addressTaken.insert(target->second.routine);
            }
            bits >>= 8 * std::max(item.byte, 0);
            std::memcpy(to + i * size, &bits, size);
        }
        return {};
    }

    void finishKernel(Routine& kernel) const {
        kernel.sharedLayout.resize(image_.sharedVariables.size());
        for (const Routine* routine : image_.reachable(kernel, false)) {
            kernel.ordersSomeThreads |= routine->ordersSomeThreads;
            if (routine->usesReservedShared)
                kernel.sharedLayout[kReservedShared] = {0, kReservedSharedBytes};
            for (const std::uint32_t variable : routine->sharedVariables) {
                if (FramePart& part = kernel.sharedLayout[variable]; part.size == 0) {
                    part = {kReservedSharedBytes + kernel.staticSharedBytes,
                            image_.sharedVariables[variable].size};
                    kernel.staticSharedBytes += part.size;
                }
            }
        }
    }

    Memory& memory_;
    const std::set<std::string>& managed_;
    Image image_;
    std::vector<LinkedUnit> units_;
    std::map<std::string, Binding> exported_;
    std::vector<std::pair<const LinkedUnit*, const ptx::Variable*>> variables_;
    std::vector<std::tuple<const LinkedUnit*, const ptx::Function*, Routine*>> functions_;
};

}  // namespace

const Routine* Image::findKernel(const std::string& symbol) const {
    for (const Routine& routine : routines)
        if (routine.isKernel && routine.symbol == symbol)
            return &routine;
    return nullptr;
}

const Routine* Image::routineAt(Address address) const {
    const Address index = (address - kFirstRoutineAddress) / kRoutineSpacing;
    return index < routines.size() && address % kRoutineSpacing == 0 ? &routines[index] : nullptr;
}

std::set<const Routine*> Image::reachable(const Routine& from, bool throughLaunches) const {
    std::set<const Routine*> reached{&from};
    for (std::vector<const Routine*> open{&from}; !open.empty();) {
        std::set<const Routine*> next = open.back()->routines;
        if (open.back()->callsIndirectly)
            next.insert(addressTaken.begin(), addressTaken.end());
        open.pop_back();
        for (const Routine* routine : next)
            if ((throughLaunches || !routine->isKernel) && reached.insert(routine).second)
                open.push_back(routine);
    }
    return reached;
}

Findings Image::unsupportedIn(const Routine& kernel) const {
    const auto reached = reachable(kernel, true);
    Findings unsupported;
    for (const Routine& routine : routines)
        if (reached.contains(&routine))
            append(unsupported, routine.unsupported);
    return unsupported;
}

Result<Image> loadImage(const std::vector<PtxUnit>& units, Memory& memory,
                        const std::set<std::string>& managed, bool isDebugged) {
    return Linker(memory, managed).link(units, isDebugged);
}

}  // namespace kernellab::cpu
