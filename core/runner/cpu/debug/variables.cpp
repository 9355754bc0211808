#include "core/runner/cpu/debug/variables.h"

#include "core/base/text/demangle.h"
#include "core/runner/cpu/access.h"

#include <cmath>
#include <cstring>
#include <fmt/format.h>

namespace kernellab::cpu {
namespace {

class ValueReader {
public:
    ValueReader(Warp& warp, int lane, const Warp::Activation& call)
        : warp_(warp), lane_(lane), call_(call), types_(call.routine->source->info->types) {}

    /// `isOnItsLine` if the thread stands at the declaration.
    DebugValue read(const SourceMap::Variable& variable, bool isOnItsLine) {
        DebugValue value{.name = variable.name, .type = types_[variable.type].name, .text = "not known here"};
        value.isGlobal = variable.isGlobal && variable.space != ptx::Space::Shared;
        budget_ = kMostShownElements;
        std::uint64_t bits = 0;
        ByteView bytes;
        if (variable.copy && !(isOnItsLine && call_.op < variable.firstSetAt) &&
            (slotOf(variable.isSet).pattern.first >> lane_ & 1) != 0) {
            Slot& slot = slotOf(*variable.copy);
            bits = variable.copy->isPredicate ? slot.pattern.first >> lane_ & 1
                   : variable.copy->isWide    ? warp_.laneOf<std::uint64_t>(slot, lane_)
                                              : warp_.laneOf<std::uint32_t>(slot, lane_);
            bytes = {reinterpret_cast<const std::uint8_t*>(&bits), variable.copy->isWide ? 8U : 4U};
        } else if (variable.copy || (isOnItsLine && variable.space == ptx::Space::Local)) {
            value.text = "not set yet";
        } else if (variable.space == ptx::Space::Param) {
            bytes = warp_.block().parameters.subspan(variable.address);
        } else if (variable.space) {
            bytes = bytesAt(
                genericAddress(warp_, lane_, *variable.space,
                               variable.address + (variable.space == ptx::Space::Local ? call_.start : 0)));
        }
        const ptx::SourceType* type = &types_[variable.type];
        if (variable.pointsToShared) {
            type = &types_[type->target];
            value.type = "__shared__ " + type->name;
            bytes = bytes.size() < sizeof(Address) ? ByteView() : bytesAt(loadAs<Address>(bytes.data()));
        }
        fill(value, *type, bytes, true);
        return value;
    }

    /// The code names them as it does variables. A lambda's are what it captured.
    std::vector<DebugValue> membersOfThis(const SourceMap::Scope& function) {
        const auto self = std::ranges::find(function.variables, "this", &SourceMap::Variable::name);
        DebugValue pointer = self == function.variables.end() ? DebugValue() : read(*self, false);
        return pointer.parts.empty() ? std::vector<DebugValue>() : std::move(pointer.parts[0].parts);
    }

private:
    using Kind = ptx::SourceType::Kind;
    static constexpr int kMostIndirections = 3;  // References may go in a circle.

    Slot& slotOf(Value value) const { return call_.registers[value.offset / sizeof(Slot)]; }

    /// Up to the end of what the address lies in.
    ByteView bytesAt(Address address) const {
        const Address stack = genericAddress(warp_, lane_, ptx::Space::Local, 0);
        Extent extent{warp_.stackOf(lane_), stack, warp_.stackBytes()};
        if (regionOf(address) != Region::Local)
            extent = extentOf(warp_, lane_, address);
        return extent.holds(address, 1) ? ByteView(extent.bytes, extent.size).subspan(address - extent.start)
                                        : ByteView();
    }

    void fill(DebugValue& value, const ptx::SourceType& type, ByteView bytes, bool followsPointers) {
        if (bytes.empty() || bytes.size() < type.size || type.kind == Kind::Opaque)
            return;
        if (type.kind == Kind::Array)
            return fillArray(value, type, bytes);
        if (type.kind == Kind::Struct) {
            addMembers(value, type, bytes);
            return summarize(value, DebugValue::Kind::Struct, false);
        }
        std::uint64_t bits = 0;
        std::memcpy(&bits, bytes.data(), std::min<std::size_t>(type.size, sizeof bits));
        if (type.kind == Kind::Reference && indirections_ < kMostIndirections) {
            ++indirections_;
            fill(value, types_[type.target], bytesAt(bits), false);
            --indirections_;
        } else if (type.kind == Kind::Pointer || type.kind == Kind::Reference)
            fillPointer(value, type, bits, followsPointers);
        else if (type.size <= sizeof bits && type.size > 0)
            fillNumber(value, type, bits, 8 * type.size);
    }

    static void fillNumber(DebugValue& value, const ptx::SourceType& type, std::uint64_t bits,
                           std::uint32_t width) {
        const std::uint64_t high = bits << (64 - width);
        const std::uint64_t plain = high >> (64 - width);
        const std::int64_t extended = type.kind == Kind::Signed
                                          ? static_cast<std::int64_t>(high) >> (64 - width)
                                          : static_cast<std::int64_t>(plain);
        if (type.kind == Kind::Real || type.kind == Kind::Bfloat16) {
            const Scalar scalar = type.kind == Kind::Bfloat16 ? Scalar::BF16
                                  : width == 64               ? Scalar::F64
                                  : width == 32               ? Scalar::F32
                                                              : Scalar::F16;
            value.kind = DebugValue::Kind::Real;
            value.text = formatScalar(scalar, reinterpret_cast<const std::uint8_t*>(&bits));
        } else if (type.kind == Kind::Bool) {
            value.kind = DebugValue::Kind::Bool;
            value.text = high != 0 ? "true" : "false";
        } else {
            value.kind = DebugValue::Kind::Integer;
            value.text = type.kind == Kind::Signed ? std::to_string(extended) : std::to_string(plain);
        }
        value.number = value.text;
        if (const auto name = type.enumerators.find(extended); name != type.enumerators.end())
            value.text = name->second;
    }

    void fillPointer(DebugValue& value, const ptx::SourceType& type, Address address, bool follows) {
        value.kind = DebugValue::Kind::Pointer;
        value.text = address == 0 ? "null" : fmt::format("{:#x}", address);
        const Allocation* owner =
            regionOf(address) == Region::Global ? warp_.block().machine.memory.find(address) : nullptr;
        if (owner && owner->kind == Allocation::Kind::Buffer) {
            const auto offset = static_cast<std::int64_t>(address - owner->base);
            const std::int64_t size = owner->elementBytes;
            value.text = offset % size == 0 ? fmt::format("&{}[{}]", owner->name, offset / size)
                                            : fmt::format("byte {} of {}", offset, owner->name);
        }
        if (follows && address != 0 && types_[type.target].kind != Kind::Opaque) {
            ++indirections_;
            addPart(value, "*" + value.name, types_[type.target], bytesAt(address));
            --indirections_;
        }
    }

    DebugValue& addPart(DebugValue& whole, std::string name, const ptx::SourceType& type, ByteView bytes) {
        DebugValue& part = whole.parts.emplace_back(
            DebugValue{.name = std::move(name), .type = type.name, .text = "not known here"});
        budget_ -= type.kind == Kind::Array ? 0 : 1;
        fill(part, type, bytes, false);
        return part;
    }

    static void summarize(DebugValue& whole, DebugValue::Kind kind, bool isCut) {
        constexpr std::size_t kLongest = 60;
        whole.kind = kind;
        std::string text;
        for (const DebugValue& part : whole.parts) {
            if (text.size() > kLongest) {
                isCut = true;
                break;
            }
            text += (text.empty() ? "" : ", ") + (kind == DebugValue::Kind::Struct ? part.name + " = " : "") +
                    part.text;
        }
        whole.text = "{" + text + (isCut ? ", …}" : "}");
    }

    void fillArray(DebugValue& value, const ptx::SourceType& type, ByteView bytes) {
        const ptx::SourceType& element = types_[type.target];
        const std::uint64_t count = element.size == 0 ? 0
                                    : type.count > 0  ? type.count
                                                      : bytes.size() / element.size;
        for (std::uint64_t index = 0; index < count && budget_ > 0 && index * element.size < bytes.size();
             ++index)
            addPart(value, fmt::format("[{}]", index), element, bytes.subspan(index * element.size));
        summarize(value, DebugValue::Kind::Array, value.parts.size() < count);
    }

    /// Those of base classes and of unions without a name are listed as the code names them.
    void addMembers(DebugValue& value, const ptx::SourceType& type, ByteView bytes) {
        for (const ptx::SourceType::Member& member : types_[type.target].members) {
            const ByteView own = bytes.subspan(std::min<std::size_t>(member.offset, bytes.size()));
            if (member.name.empty()) {
                // What is pointed to may be part of a larger object, which has its virtual bases elsewhere.
                addMembers(value, types_[member.type],
                           member.isVirtualBase && indirections_ > 0 ? ByteView() : own);
                continue;
            }
            if (const auto hidden = std::ranges::find(value.parts, member.name, &DebugValue::name);
                hidden != value.parts.end())
                hidden->name += " (hidden)";
            DebugValue& part = addPart(value, member.name, types_[member.type], own);
            if (member.bits > 0 && member.bits <= 64 && !own.empty()) {
                __uint128_t bits = 0;  // A packed field may go on past its word.
                std::memcpy(&bits, own.data(), std::min(own.size(), sizeof bits));
                fillNumber(part, types_[member.type], static_cast<std::uint64_t>(bits >> member.shift),
                           member.bits);
            }
        }
    }

    Warp& warp_;
    int lane_;
    const Warp::Activation& call_;
    const std::vector<ptx::SourceType>& types_;
    std::int64_t budget_ = 0;
    int indirections_ = 0;
};

void addNumbers(const DebugValue& value, const std::string& name, Params& numbers) {
    if (value.kind == DebugValue::Kind::Bool)
        numbers.emplace(name, Number::ofInteger(value.number == "true" ? 1 : 0));
    else if (value.kind == DebugValue::Kind::Real)
        numbers.emplace(name, Number::ofReal(std::strtod(value.number.c_str(), nullptr)));
    else if (value.kind == DebugValue::Kind::Integer)
        numbers.emplace(name, Number::ofInteger(static_cast<std::int64_t>(
                                  std::strtoull(value.number.c_str(), nullptr, 10))));
    for (const DebugValue& part : value.parts)
        if (value.kind == DebugValue::Kind::Struct)
            addNumbers(part, name + "_" + part.name, numbers);
}

}  // namespace

std::vector<DebugFrame> framesOf(Warp& warp, int lane, const std::string& only) {
    constexpr std::size_t kMostFrames = 100;
    const std::vector<Location>& places = warp.block().machine.image.places;
    std::vector<DebugFrame> frames;
    for (const Warp::Activation& call : warp.standingOf(lane).calls) {
        const SourceMap& map = *call.routine->source;
        ValueReader reader(warp, lane, call);
        DebugFrame frame{.function = {}, .where = places[call.routine->code[call.op].place]};
        const auto isWanted = [&](const std::string& name) {
            return std::ranges::count(frame.variables, name, &DebugValue::name) == 0 &&
                   (only.empty() || name == only);
        };
        const auto add = [&](const SourceMap::Variable& variable, bool isOnItsLine) {
            if (isWanted(variable.name))
                frame.variables.push_back(reader.read(variable, isOnItsLine));
        };
        for (int index = map.scopeAt(call.op); index >= 0 && frames.size() < (only.empty() ? kMostFrames : 1);
             index = map.scopes[index].parent) {
            const SourceMap::Scope& scope = map.scopes[index];
            const bool isFunction = !scope.function.empty();
            const auto inner = std::ssize(frame.variables);
            for (const SourceMap::Variable& variable : scope.variables)
                if (isFunction || variable.line <= frame.where.line)
                    add(variable, !isFunction && variable.line == frame.where.line);
            // Outer variables are listed first.
            std::rotate(frame.variables.begin(), frame.variables.begin() + inner, frame.variables.end());
            if (!isFunction)
                continue;
            for (const DebugValue& member : reader.membersOfThis(scope))
                if (isWanted(member.name))
                    frame.variables.push_back(member);
            const bool isToolkits = scope.parent >= 0 ? scope.variables.empty() &&
                                                            (scope.callPlace == 0 ||
                                                             places[scope.callPlace].line == frame.where.line)
                                                      : map.marks.empty();
            for (const SourceMap::Variable& global : map.globals)
                if (global.space != ptx::Space::Shared ||
                    warp.block().sharedPart(global.address >> kSharedVariableShift).size > 0)
                    add(global, false);
            frame.function = scope.function;
            if (!isToolkits)
                frames.push_back(frame);
            frame = {.function = {}, .where = scope.callPlace != 0 ? places[scope.callPlace] : frame.where};
        }
    }
    return frames;
}

Params numbersIn(const std::vector<DebugValue>& variables) {
    Params numbers;
    for (const DebugValue& variable : variables)
        addNumbers(variable, variable.name, numbers);
    return numbers;
}

}  // namespace kernellab::cpu
