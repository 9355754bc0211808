#include "core/runner/cpu/debug/watches.h"

namespace kernellab::cpu {

void Watch::add(const Sighting& at, Bytes after) {
    if (writes.size() < kMostListedWrites)
        writes.push_back({at, element_, seen_, after});
    else
        ++unlisted;
    seen_ = std::move(after);
}

void Watch::catchUp() {
    seen_.assign(now_.begin(), now_.end());
    if (std::exchange(awaitsValue_, false) && unlisted == 0)
        writes.back().after = seen_;
}

void Watch::noteCopy(Address address, std::uint64_t bytes, const Sighting& at) {
    if (!overlaps(address, bytes))
        return;
    add(at, {now_.begin(), now_.end()});
    awaitsValue_ = true;
}

void Watch::noteAccess(Warp& warp, const MemoryEvent& event, std::uint64_t moment) {
    std::vector<std::pair<int, Address>> writers;
    forEachAddress(event, [&](int lane, Address address) {
        if (overlaps(address, event.size))
            writers.emplace_back(lane, address);
    });
    const AccessSite& site = event.site;
    for (auto writer = writers.begin(); writer != writers.end(); ++writer) {
        const auto [lane, address] = *writer;
        // Memory holds only what the last lane left. An atomic left what the next one found.
        const auto next =
            std::ranges::find(writer + 1, writers.end(), address, &std::pair<int, Address>::second);
        Bytes after = seen_;
        for (std::uint64_t byte = 0; byte < after.size(); ++byte) {
            const std::uint64_t offset = address_ + byte - address;
            if (offset >= event.size)
                continue;
            if (next == writers.end() ||
                (site.access == Access::Atomic ? offset >= 8 : site.registers.empty())) {
                after[byte] = now_[byte];
            } else if (site.access == Access::Atomic) {
                after[byte] = warp.get(site.oldValue, next->first) >> (8 * offset);
            } else {
                const std::uint64_t width = event.size / site.registers.size();
                after[byte] = warp.get(site.registers[offset / width], lane) >> (8 * (offset % width));
            }
        }
        add(sightingOf(warp, lane, moment, warp.place()), std::move(after));
        awaitsValue_ = site.access == Access::Write && site.registers.empty();
    }
}

}  // namespace kernellab::cpu
