#include "core/runner/cpu/ops/accesses.h"
#include "core/runner/cpu/ops/integers.h"
#include "core/runner/cpu/ops/reals.h"

namespace kernellab::cpu {
namespace {

/// The new value from the old one and the operands. Its last input says whether the memory is global.
LaneFunction atomicFunction(Opcode& op, Type type) {
    const std::string_view name =
        op.takeAny({"add", "min", "max", "and", "or", "xor", "inc", "dec", "exch", "cas"});
    op.take("noftz");
    const bool largest = name == "max";
    if (type.isReal() && (name == "add" || name == "min" || largest))
        return onEachElement(type, [adds = name == "add", largest,
                                    element = type.element()](Bits old, Bits b, Bits, Bits isGlobal) {
            const RealFormat format{element, element == kF32 && isGlobal != 0};
            return format.write(adds ? format.read(old) + format.read(b)
                                     : extreme(largest, format.read(old), format.read(b)));
        });
    if (name == "min" || largest)
        return [=](Bits old, Bits b, auto...) {
            return (numberOf(old, type) < numberOf(b, type)) == largest ? b : old;
        };
    static const std::map<std::string_view, Bits (*)(Bits, Bits, Bits, Bits)> kFunctions{
        {"add", [](Bits old, Bits b, Bits, Bits) { return old + b; }},
        {"and", [](Bits old, Bits b, Bits, Bits) { return old & b; }},
        {"or", [](Bits old, Bits b, Bits, Bits) { return old | b; }},
        {"xor", [](Bits old, Bits b, Bits, Bits) { return old ^ b; }},
        {"inc", [](Bits old, Bits b, Bits, Bits) { return old >= b ? 0 : old + 1; }},
        {"dec", [](Bits old, Bits b, Bits, Bits) { return old == 0 || old > b ? b : old - 1; }},
        {"exch", [](Bits, Bits b, Bits, Bits) { return b; }},
        {"cas", [](Bits old, Bits b, Bits c, Bits) { return old == b ? c : old; }}};
    if (name.empty())
        throw Unsupported();
    return kFunctions.at(name);
}

struct Atomic {
    MemoryOperand place;
    AccessSite site;
    Type type;
    std::vector<std::pair<Value, Value>> elements;  // Each one's result and operand.
    Value third;
    LaneFunction function;
    bool addsWords;  // The commonest kind, which has a loop of its own.

    Mask addWords(Warp& warp, const Locations& where) const {
        const Lanes<std::uint32_t>& operands = warp.lanesOf<std::uint32_t>(warp.slot(elements[0].second));
        const Mask changed = warp.active() & lanesWhere([&](int lane) { return operands[lane] != 0; });
        Lanes<std::uint32_t> old{};
        warp.forEachLaneInOrder([&](int lane) {
            old[lane] = loadAs<std::uint32_t>(where[lane]);
            storeAs(where[lane], old[lane] + operands[lane]);
        });
        warp.setLanes(warp.slot(elements[0].first), old);
        return changed;
    }

    Mask update(Warp& warp, const Locations& where, std::uint32_t size) const {
        Mask changed = 0;
        warp.forEachLaneInOrder([&](int lane) {
            std::uint8_t* bytes = where[lane];
            for (const auto& [result, operand] : elements) {
                Bits old = 0;
                std::memcpy(&old, bytes, size);
                const Bits next = function(type.extend(old), type.extend(warp.get(operand, lane)),
                                           warp.get(third, lane), !warp.block().owns(bytes));
                changed |= Mask{type.extend(next) != type.extend(old)} << lane;
                std::memcpy(std::exchange(bytes, bytes + size), &next, size);
                warp.set(result, lane, old);
            }
        });
        return changed;
    }

    void operator()(Warp& warp) const {
        const auto size = static_cast<std::uint32_t>(type.width() / 8);
        const auto allBytes = static_cast<std::uint32_t>(size * elements.size());
        Locations where;
        locate(warp, place, allBytes, Access::Atomic, where);
        const bool isObserved = warp.isObserved();
        const Lanes<Address> addresses = isObserved ? addressesOf(warp, place) : Lanes<Address>();
        const Mask changed = addsWords ? addWords(warp, where) : update(warp, where, size);
        if (isObserved)
            announceLanes(warp, site, allBytes, addresses, changed);
        if (const int lane = warp.firstActive(); changed == 0)
            warp.notePoll(where[lane], warp.get(elements[0].first, lane));
    }
};

}  // namespace

void emitAtomic(Decoder& code, Opcode& op) {
    const std::size_t at = op.is("atom") ? 1 : 0;
    Atomic atomic{.site = describeSite(code, op, Access::Atomic), .type = op.type()};
    atomic.place = code.memory(at, takeSpace(op));
    atomic.third = code.operandCount() > at + 2 ? code.in(at + 2, atomic.type) : Value();
    for (const ptx::Operand& operand : takeElements(code, op, at + 1)) {
        const ptx::Operand result =
            at == 1 ? takeElements(code, op, 0).at(atomic.elements.size()) : ptx::Operand();
        atomic.elements.emplace_back(at == 1 ? code.out(result) : code.temporary(atomic.type.width() == 64),
                                     code.in(operand, atomic.type));
        atomic.site.seesOldValue |=
            at == 1 && result.name != "_" && code.uses().isMentionedTwice(result.name);
    }
    atomic.site.oldValue = atomic.elements.at(0).first;
    Opcode probe = op;
    atomic.addsWords = probe.take("add") && (atomic.type == kU32 || atomic.type == kS32) &&
                       atomic.elements.size() == 1 && !atomic.elements[0].first.isWide &&
                       !atomic.elements[0].second.isWide;
    atomic.site.replacesValue = !probe.takeAny({"exch", "cas"}).empty();
    atomic.function = atomicFunction(op, atomic.type);
    code.emit(std::move(atomic));
}

}  // namespace kernellab::cpu
