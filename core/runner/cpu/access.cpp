#include "core/runner/cpu/access.h"

#include "core/base/os/system.h"
#include "core/base/text/strings.h"

#include <fmt/core.h>

namespace kernellab::cpu {
namespace {

/// The stretch of memory in whose range an address lies.
struct Extent {
    std::uint8_t* bytes = nullptr;
    Address start = 0;
    std::uint64_t size = 0;

    bool holds(Address address, std::uint64_t count) const {
        return address - start <= size && count <= size - (address - start) && bytes;
    }
};

Extent extentOf(Warp& warp, int lane, Address address) {
    Block& block = warp.block();
    const Address owner = address >> 32 << 32;
    if (regionOf(address) == Region::Global) {
        const Allocation* allocation = block.machine.memory.find(address);
        return allocation ? Extent{allocation->bytes.get(), allocation->base, allocation->size} : Extent();
    }
    if (owner == genericAddress(warp, lane, ptx::Space::Shared, 0)) {
        const std::uint32_t variable = static_cast<std::uint32_t>(address) >> kSharedVariableShift;
        const FramePart part = block.sharedPart(variable);
        return {block.shared.data() + part.offset, owner + sharedBase(variable), part.size};
    }
    return owner == genericAddress(warp, lane, ptx::Space::Local, 0)
               ? Extent{warp.stackOf(lane), owner, warp.frameEnd()}
               : Extent();
}

std::string outOfBounds(const std::string& action, const Extent& extent, Address address,
                        const std::string& name, std::uint32_t elementBytes) {
    const auto offset = static_cast<std::int64_t>(address - extent.start);
    const std::uint64_t count = extent.size / elementBytes;
    const std::string elements =
        elementBytes > 1 && count > 0
            ? fmt::format(": that is index {}, but the valid ones are 0 to {}",
                          (offset - (offset < 0 ? elementBytes - 1 : 0)) / elementBytes, count - 1)
            : "";
    return fmt::format("{} at offset {} of {}, which has {}{}", action, offset, name,
                       counted(extent.size, "byte"), elements);
}

[[noreturn]] void faultAt(Warp& warp, int lane, Address address, std::uint64_t size, Access access) {
    const std::string action = fmt::format("{} {}",
                                           access == Access::Read    ? "reads"
                                           : access == Access::Write ? "writes"
                                                                     : "atomically updates",
                                           counted(size, "byte"));
    Machine& machine = warp.block().machine;
    const Extent extent = extentOf(warp, lane, address);
    const Region region = regionOf(address);
    if (const Allocation* allocation = region == Region::Global ? machine.memory.find(address) : nullptr) {
        std::vector<Related> related;
        if (allocation->kind == Allocation::Kind::Heap)
            related.push_back({machine.image.places[allocation->place],
                               allocation->bytes ? "it was allocated here" : "it was freed here"});
        warp.fault(
            lane, "illegal-address"_id,
            allocation->bytes
                ? outOfBounds(action, extent, address, allocation->describe(), allocation->elementBytes)
                : fmt::format("{} at offset {} of {}, which has been freed", action,
                              static_cast<std::int64_t>(address - extent.start), allocation->describe()),
            related);
    }
    if (isHostAddress(address) && isReadable(address))
        warp.fault(lane, "host-pointer-in-kernel"_id,
                   action + " through a pointer into the host's own memory");
    if (region == Region::Global || region == Region::Wild)
        warp.fault(lane, "illegal-address"_id,
                   address < kFirstRoutineAddress
                       ? fmt::format("{} at offset {} of a null pointer", action, address)
                       : fmt::format("{} at {:#x}, which is in no buffer", action, address));
    const std::string space = region == Region::Shared ? "shared" : "local";
    const std::uint32_t variable = static_cast<std::uint32_t>(address) >> kSharedVariableShift;
    const auto& variables = machine.image.sharedVariables;
    const std::string name = region == Region::Shared && variable > 0 && variable < variables.size()
                                 ? variables[variable].name
                                 : space + " memory";
    if (extent.bytes)
        warp.fault(lane, "illegal-address"_id,
                   region == Region::Shared ? outOfBounds(action, extent, address, name, 1)
                                            : action + " past the end of its local variables");
    if (warp.block().grid.launcher)
        warp.fault(lane,
                   region == Region::Shared ? "shared-pointer-to-child"_id : "local-pointer-to-child"_id,
                   fmt::format("{} through a pointer into its parent's {}", action, name));
    warp.fault(lane, "invalid-address-space"_id,
               fmt::format("{} through a pointer into another {}'s {}", action,
                           region == Region::Shared ? "block" : "thread", name));
}

/// The usual case, in loops without branches: all lanes stay within the extent of the first.
template <class Bases>
bool locateTogether(const Bases& bases, Address offset, const Extent& extent, std::uint32_t size,
                    Locations& locations) {
    if (!extent.bytes || extent.size < size)
        return false;
    const std::uint64_t last = extent.size - size;
    const auto start = reinterpret_cast<std::uintptr_t>(extent.bytes);
    std::uint64_t outside = 0;
    std::uint64_t lowBits = 0;
    for (int lane = 0; lane < kWarpSize; ++lane) {
        const std::uint64_t at = bases[lane] + offset;
        outside |= at | (last - at);
        lowBits |= at;
        locations[lane] = reinterpret_cast<std::uint8_t*>(start + at);  // NOLINT(performance-no-int-to-ptr)
    }
    return outside >> 63 == 0 && (lowBits & (size - 1)) == 0;
}

}  // namespace

Address genericAddress(const Warp& warp, int lane, ptx::Space space, Address address) {
    const std::uint64_t block = warp.block().serial;
    if (space == ptx::Space::Shared)
        return window(Region::Shared, block) | (address & 0xFFFFFFFF);
    return space == ptx::Space::Local
               ? window(Region::Local, block << 10 | warp.threadRank(lane)) | (address & 0xFFFFFFFF)
               : address;
}

std::uint8_t* locateGeneric(Warp& warp, int lane, Address address, std::uint64_t size, Access access) {
    const Extent extent = extentOf(warp, lane, address);
    if (!extent.holds(address, size))
        faultAt(warp, lane, address, size, access);
    return extent.bytes + (address - extent.start);
}

const std::uint8_t* locateKernelParameter(Warp& warp, std::int64_t offset, std::uint64_t size) {
    return locateGeneric(warp, std::countr_zero(warp.active()), warp.block().grid.parameters + offset, size,
                         Access::Read);
}

void locate(Warp& warp, const MemoryOperand& operand, std::uint32_t size, Access access,
            Locations& locations) {
    const Address offset = operand.offset + (operand.isInFrame ? warp.frameStart() : 0);
    const auto addressOf = [&](int lane) {
        return genericAddress(warp, lane, operand.space, warp.get(operand.base, lane) + offset);
    };
    if (const Address first = addressOf(0); warp.active() == kAllLanes && regionOf(first) <= Region::Shared) {
        const Extent extent = extentOf(warp, 0, first);
        const Address shift = first - warp.get(operand.base, 0) - extent.start;
        const Slot& bases = warp.slot(operand.base);
        if (operand.base.isWide ? locateTogether(bases.wide, shift, extent, size, locations)
                                : locateTogether(bases.narrow, shift, extent, size, locations))
            return;
    }
    forEachLane(warp.active(), [&](int lane) {
        const Address address = addressOf(lane);
        locations[lane] = locateGeneric(warp, lane, address, size, access);
        if ((address & (size - 1)) != 0)
            warp.fault(lane, "misaligned-address"_id,
                       fmt::format("accesses {} at an address that is {} past a multiple of {}",
                                   counted(size, "byte"), address & (size - 1), size));
        if (access == Access::Atomic && regionOf(address) == Region::Local)
            warp.fault(lane, "invalid-address-space"_id, "uses an atomic on a local variable");
    });
}

}  // namespace kernellab::cpu
