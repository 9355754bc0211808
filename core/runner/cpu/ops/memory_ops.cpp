#include "core/runner/cpu/access.h"
#include "core/runner/cpu/ops/integers.h"
#include "core/runner/cpu/ops/reals.h"

namespace kernellab::cpu {
namespace {

using ptx::Space;

Space takeSpace(Opcode& op) {
    const std::string_view name = op.takeAny(
        {"global", "shared", "shared::cta", "local", "const", "param", "param::entry", "param::func"});
    return name.empty()                 ? Space::Generic
           : name == "global"           ? Space::Global
           : name == "local"            ? Space::Local
           : name == "const"            ? Space::Const
           : name.starts_with("shared") ? Space::Shared
                                        : Space::Param;
}

std::vector<ptx::Operand> takeElements(Decoder& code, Opcode& op, std::size_t index) {
    op.takeAny({"v2", "v4", "v8"});
    const ptx::Operand& operand = code.operand(index);
    return operand.kind == ptx::Operand::Kind::Vector ? operand.items : std::vector{operand};
}

/// Calls `emit` with a value of the C++ type that extends as `type` does.
template <class Emit>
void withStorageType(Type type, Emit emit) {
    switch (type.isSigned() ? -type.width() : type.width()) {
    case -8: return emit(std::int8_t{});
    case 8: return emit(std::uint8_t{});
    case -16: return emit(std::int16_t{});
    case 16: return emit(std::uint16_t{});
    case -32: return emit(std::int32_t{});
    case 32: return emit(std::uint32_t{});
    default: return emit(std::uint64_t{});
    }
}

/// `Lanes` is the register's own array, so that the loop has no choice left to make.
template <class T, class Lanes>
void loadLanes(Mask active, const Locations& from, std::size_t offset, Lanes& to) {
    const auto load = [&](int lane) {
        to[lane] = static_cast<typename Lanes::value_type>(+loadAs<T>(from[lane] + offset));
    };
    if (active != kAllLanes)
        return forEachLane(active, load);
    for (int lane = 0; lane < kWarpSize; ++lane)
        load(lane);
}

bool decodeLoad(Decoder& code, Opcode& op) {
    const bool mayChange = op.takeMemoryHints();
    const MemoryOperand place = code.memory(1, takeSpace(op));
    std::vector<Value> results;
    for (const ptx::Operand& element : takeElements(code, op, 0))
        results.push_back(code.out(element));
    withStorageType(op.type(), [&]<class T>(T) {
        if (place.space == Space::Param)
            return code.emit([=](Warp& warp) {
                const std::uint8_t* from =
                    locateKernelParameter(warp, place.offset, sizeof(T) * results.size());
                for (const Value result : results) {
                    warp.fillActive(result, loadAs<T>(from));
                    from += sizeof(T);
                }
            });
        code.emit([=](Warp& warp) {
            Locations from;
            locate(warp, place, static_cast<std::uint32_t>(sizeof(T) * results.size()), Access::Read, from);
            for (std::size_t i = 0; i < results.size(); ++i) {
                Slot& slot = warp.slot(results[i]);
                results[i].isWide ? loadLanes<T>(warp.active(), from, i * sizeof(T), slot.wide)
                                  : loadLanes<T>(warp.active(), from, i * sizeof(T), slot.narrow);
            }
            if (const std::uint8_t* first = from[std::countr_zero(warp.active())]; mayChange)
                warp.notePoll(first, loadAs<T>(first));
        });
    });
    return true;
}

bool decodeStore(Decoder& code, Opcode& op) {
    op.takeMemoryHints();
    const MemoryOperand place = code.memory(0, takeSpace(op));
    std::vector<Value> values;
    for (const ptx::Operand& element : takeElements(code, op, 1))
        values.push_back(code.in(element, op.type()));
    withStorageType({Type::Kind::Bits, op.type().width()}, [&]<class T>(T) {
        code.emit([=](Warp& warp) {
            Locations to;
            locate(warp, place, static_cast<std::uint32_t>(sizeof(T) * values.size()), Access::Write, to);
            for (std::size_t i = 0; i < values.size(); ++i)
                warp.forEachLaneInOrder([&, &slot = warp.slot(values[i]), isWide = values[i].isWide,
                                         offset = i * sizeof(T)](int lane) {
                    storeAs(to[lane] + offset, static_cast<T>(isWide ? slot.wide[lane] : slot.narrow[lane]));
                });
        });
    });
    return true;
}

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

bool decodeAtomic(Decoder& code, Opcode& op) {
    op.takeMemoryHints();
    const Type type = op.type();
    const std::size_t at = op.is("atom") ? 1 : 0;
    const MemoryOperand place = code.memory(at, takeSpace(op));
    const Value third = code.operandCount() > at + 2 ? code.in(at + 2, type) : Value();
    std::vector<std::pair<Value, Value>> elements;  // Each one's result and operand.
    for (const ptx::Operand& operand : takeElements(code, op, at + 1))
        elements.emplace_back(at == 1 ? code.out(takeElements(code, op, 0).at(elements.size()))
                                      : code.temporary(true),
                              code.in(operand, type));
    code.emit([=, function = atomicFunction(op, type),
               size = static_cast<std::uint32_t>(type.width() / 8)](Warp& warp) {
        Locations where;
        locate(warp, place, size * static_cast<std::uint32_t>(elements.size()), Access::Atomic, where);
        bool changed = false;
        Bits old = 0;
        warp.forEachLaneInOrder([&](int lane) {
            std::uint8_t* bytes = where[lane];
            for (const auto& [result, operand] : elements) {
                old = 0;
                std::memcpy(&old, bytes, size);
                const Bits next = function(type.extend(old), type.extend(warp.get(operand, lane)),
                                           warp.get(third, lane), !warp.block().owns(bytes));
                changed |= type.extend(next) != type.extend(old);
                std::memcpy(std::exchange(bytes, bytes + size), &next, size);
                warp.set(result, lane, old);
            }
        });
        if (!changed)
            warp.notePoll(where[std::countr_zero(warp.active())], old);
    });
    return true;
}

bool decodeAddressConversion(Decoder& code, Opcode& op) {
    const bool toSpace = op.take("to");
    const Space space = takeSpace(op);
    if (space != Space::Shared && space != Space::Local)
        return emitPlain(code, {op.type()}, [](Bits a, auto...) { return a; });
    if (toSpace)
        return emitPlain(code, {op.type()}, [](Bits a, auto...) { return a & 0xFFFFFFFF; });
    code.emit([space, from = code.in(1, op.type()), to = code.out(0)](Warp& warp) {
        forEachLane(warp.active(), [&](int lane) {
            warp.set(to, lane, genericAddress(warp, lane, space, warp.get(from, lane)));
        });
    });
    return true;
}

/// Copies at once, which is one of the orders that an asynchronous copy may take.
bool decodeAsyncCopy(Decoder& code, Opcode& op) {
    if (!op.take("async"))
        return false;
    if (!op.takeAny({"commit_group", "wait_group", "wait_all"}).empty())
        return true;
    op.takeMemoryHints();
    const MemoryOperand to = code.memory(0, takeSpace(op));
    const MemoryOperand from = code.memory(1, takeSpace(op));
    const auto size = static_cast<std::uint32_t>(code.operand(2).value);
    code.emit([=, given = code.in(code.operandCount() > 3 ? 3 : 2, kU32)](Warp& warp) {
        Locations targets;
        locate(warp, to, size, Access::Write, targets);
        forEachLane(warp.active(), [&](int lane) {
            std::memset(targets[lane], 0, size);
            if (const Bits count = std::min<Bits>(warp.get(given, lane), size); count > 0)
                std::memcpy(
                    targets[lane],
                    locateGeneric(warp, lane, warp.get(from.base, lane) + from.offset, count, Access::Read),
                    count);
        });
    });
    return true;
}

}  // namespace

bool decodeMemory(Decoder& code, Opcode& op) {
    if (op.is("ld") || op.is("ldu"))
        return decodeLoad(code, op);
    if (op.is("st"))
        return decodeStore(code, op);
    if (op.is("atom") || op.is("red"))
        return decodeAtomic(code, op);
    if (op.is("cvta"))
        return decodeAddressConversion(code, op);
    if (op.is("cp"))
        return decodeAsyncCopy(code, op);
    if (op.is("isspacep")) {
        const Space space = takeSpace(op);
        const Region region = space == Space::Shared  ? Region::Shared
                              : space == Space::Local ? Region::Local
                                                      : Region::Global;
        return space != Space::Const && space != Space::Param &&
               emitPlain(code, {kU64}, [region](Bits a, auto...) -> Bits { return regionOf(a) == region; });
    }
    // A grid of the host starts only when the one before it has ended.
    if (op.is("griddepcontrol"))
        return !op.takeAny({"wait", "launch_dependents"}).empty();
    const bool hasNoEffect = op.is("membar") || op.is("fence") || op.is("prefetch") || op.is("prefetchu");
    if (hasNoEffect) {
        op.takeMemoryHints();
        takeSpace(op);
    }
    return hasNoEffect;
}

}  // namespace kernellab::cpu
