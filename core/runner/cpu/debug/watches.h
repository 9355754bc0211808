#pragma once

#include "core/runner/cpu/block.h"

namespace kernellab::cpu {

inline ThreadId idOf(const Warp& warp, int lane) {
    const Block& block = warp.block();
    return {block.grid.record, block.index, coordinatesOf(warp.threadRank(lane), block.grid.block)};
}

inline Sighting sightingOf(const Warp& warp, int lane, std::uint64_t moment, int place) {
    return {moment, idOf(warp, lane), warp.block().grid.kernel->symbol,
            warp.block().machine.image.places[place]};
}

/// Calls `visit` with each lane of an access and its address, in the order in which they took effect.
template <class Visit>
void forEachAddress(const MemoryEvent& event, Visit visit) {
    for (const Touch& touch : event.touches)
        forEachLane(touch.lanes, [&](int lane) {
            visit(lane, touch.address +
                            (touch.isConsecutive ? event.size * (lane - std::countr_zero(touch.lanes)) : 0));
        });
}

/// Lists the writes to one element of a buffer.
class Watch {
public:
    Watch(ElementWatch element, Address address, ByteView bytes)
        : element_(element), address_(address), now_(bytes), seen_(bytes.begin(), bytes.end()) {}

    void noteAccess(Warp& warp, const MemoryEvent& event, std::uint64_t moment);
    void noteCopy(Address address, std::uint64_t bytes, const Sighting& at);

    /// Takes in what the host wrote, and what the runtime announced before it wrote it.
    void catchUp();

    std::vector<WatchedWrite> writes;
    std::uint64_t unlisted = 0;

private:
    bool overlaps(Address address, std::uint64_t bytes) const {
        return address < address_ + now_.size() && address_ < address + bytes;
    }
    void add(const Sighting& at, Bytes after);

    ElementWatch element_;
    Address address_;
    ByteView now_;
    Bytes seen_;
    bool awaitsValue_ = false;
};

}  // namespace kernellab::cpu
