#include "core/runner/cpu/checks/races.h"

#include "core/runner/cpu/checks/race_report.h"
#include "core/runner/cpu/checks/race_rules.h"
#include "core/runner/cpu/machine.h"
#include "core/runner/cpu/vectors.h"

namespace kernellab::cpu {
namespace {

std::string lineOf(const Location& where) {
    return describe(Location{where.file, where.line});
}

}  // namespace

void Races::judge(Record& record) const {
    const BlockNode& block = *record.block;
    record.verdictFor = clock_->lastBarrier();
    record.verdict = clock_->allFollow(block, record.tick) ? Verdict::Before
                     : block.isSealed() && clock_->node()->grid->isWithin(*block.grid->unit())
                         ? Verdict::StandsIn
                         : Verdict::Depends;
}

void Races::report(Cell cell, const Cells& cells) {
    const Record &earlier = ledger.records[recordOf(cell)], &later = ledger.records[record_];
    if (earlier.kind.isStrong() && earlier.kind.access != Access::Read && !kind_.isStrong() &&
        hasObserved(cells))
        return;
    // Within one of a library's own kernels, there is nothing that the user could change.
    if (earlier.place == 0 && later.place == 0 && earlier.block->grid == later.block->grid)
        return;
    const std::vector<Location>& places = machine_.image.places;
    if (!reportedPlaces_.insert(std::minmax(earlier.place, later.place)).second ||
        !reportedLines_.insert(std::minmax(lineOf(places[earlier.place]), lineOf(places[later.place])))
             .second)
        return;
    findings_.push_back(
        describeRace(machine_, {{earlier, threadOf(cell)},
                                {later, thread_},
                                address_,
                                clock_->wouldFollow(thread_, *earlier.block, threadOf(cell), earlier.tick)}));
    const GridNode& grid = *earlier.block->grid;
    machine_.announce(
        &Observer::onRace, findings_.back(), thread_,
        Sighting{.thread = {grid.record, earlier.block->index, coordinatesOf(threadOf(cell), grid.blockSize)},
                 .kernel = grid.kernel ? grid.kernel->symbol : "",
                 .where = places[earlier.place]});
}

bool Races::hasRaceAt(int place) const {
    const std::string line = lineOf(machine_.image.places[place]);
    return std::ranges::any_of(
        reportedLines_, [&](const auto& lines) { return lines.first == line || lines.second == line; });
}

void Races::makeRoom(int place) {
    lastRecords_.assign(machine_.image.places.size() * 2, 0);
    postponing_.assign(machine_.image.accessSites, {});
    if (ledger.needsSweep() && !ledger.sweep(hostFloor_) && !std::exchange(hasGivenUp_, true))
        findings_.push_back(
            note("checks-incomplete"_id,
                 "The race checker had too many unordered accesses to remember, and forgot them. "
                 "It may have missed races between those and later ones.",
                 machine_.image.places[place]));
}

void Races::begin(BlockClock& clock, std::uint32_t warp, const AccessSite& site, int place) {
    if (ledger.needsSweep() || lastRecords_.empty())
        makeRoom(place);
    clock_ = &clock;
    warp_ = warp;
    kind_ = {site.access, site.order.scope};
    seesOldValue_ = site.seesOldValue;
    hasOnlyBarriers_ = clock.hasOnlyBarriers();
    std::uint32_t& last = lastRecords_[std::min<std::size_t>(
        2 * place + (site.access == Access::Read ? 0 : 1), lastRecords_.size() - 1)];
    if (const Record& record = ledger.records[last];
        record.tick != clock.tick() || record.place != place || record.kind != kind_)
        last = ledger.add({clock.node(), clock.tick(), clock.lastBarrier(), 0, place, kind_});
    record_ = last;
}

/// Lanes that use one granule.
void Races::checkCell(Shadow& shadow, std::uint64_t index, Mask lanes, Mask changed) {
    Cells before;
    for (int plane = 0; plane < Shadow::kPlanes; ++plane)
        before[plane] = shadow.find(plane) ? shadow.find(plane)[index] : 0;
    Cells cells = before;
    address_ = base_ + (index << shadow.shift());
    for (bool isDone = false; lanes != 0 && !isDone; lanes &= lanes - 1) {
        thread_ = warp_ * kWarpSize + std::countr_zero(lanes);
        changes_ = (changed >> std::countr_zero(lanes) & 1) != 0;
        wasParticular_ = false;
        isDone = update(cells, lanes);
    }
    for (int plane = 0; plane < Shadow::kPlanes; ++plane)
        if (cells[plane] != before[plane])
            shadow.make(plane)[index] = cells[plane];
}

/// 32 granules from `index`, each for one lane, or all for `onlyLane` if that is not negative. The rules are
/// applied to one, and all with a like history follow it.
void Races::checkRun(Races& races, Shadow& shadow, std::int64_t index, Mask lanes, Mask changed,
                     int onlyLane) {
    static constexpr Lanes<Cell> kNone{};
    Lanes<Cell> own;
    for (int i = 0; i < kWarpSize; ++i)
        own[i] = (races.record_ << kThreadBits | races.warp_ * kWarpSize) + (onlyLane < 0 ? i : onlyLane);
    while (lanes != 0) {
        const int first = std::countr_zero(lanes);
        const Mask changing = (changed >> first & 1) != 0 ? changed : ~changed;
        Mask alike = lanes & changing;
        Cells before;
        for (int plane = 0; plane < Shadow::kPlanes; ++plane) {
            const Cell* cells = shadow.find(plane) ? shadow.find(plane) + index : kNone.data();
            const Cell cell = before[plane] = cells[first];
            if (cells == kNone.data())
                continue;
            alike &= lanesWhere([&](int i) { return recordOf(cells[i] ^ cell) == 0; });
            if (races.isOfThisInterval(cell)) {
                const Mask owned = lanesWhere([&](int i) { return threadOf(cells[i] ^ own[i]) == 0; });
                alike &= (owned >> first & 1) != 0 ? owned : ~owned;
            }
        }
        Cells after = before;
        races.thread_ = threadOf(own[first]);
        races.changes_ = (changed >> first & 1) != 0;
        races.address_ = races.base_ + (static_cast<Address>(index + first) << shadow.shift());
        races.wasParticular_ = ((before[1] | before[3]) & kSpilled) != 0;
        races.update(after, Mask{1} << races.thread_ % kWarpSize);
        if (races.wasParticular_)
            alike = Mask{1} << first;
        for (int plane = 0; plane < Shadow::kPlanes; ++plane) {
            if (after[plane] == before[plane])
                continue;
            Cell* cells = shadow.make(plane) + index;
            if (std::has_single_bit(alike))
                cells[first] = after[plane];
            else
                blendLanes(cells, after[plane] == 0 ? kNone : own, alike);
        }
        lanes &= ~alike;
    }
}

[[gnu::flatten]] void Races::checkTouch(Shadow& shadow, std::uint64_t offset, Mask lanes, bool isConsecutive,
                                        std::uint64_t size, Mask changed) {
    shadow.fit(offset, size);
    const std::uint64_t index = offset >> shadow.shift(), count = size >> shadow.shift();
    const int first = std::countr_zero(lanes);
    if (!isConsecutive && count <= 4) {
        for (std::uint64_t i = 0; i < count; ++i)
            checkCell(shadow, index + i, lanes, changed);
    } else if (count == 1) {
        vectorised<checkRun>(*this, shadow, static_cast<std::int64_t>(index) - first, lanes, changed, -1);
    } else {
        forEachLane(lanes, [&](int lane) {
            const std::uint64_t start = index + (isConsecutive ? (lane - first) * count : 0);
            for (std::uint64_t done = 0; done < count; done += kWarpSize)
                vectorised<checkRun>(*this, shadow, static_cast<std::int64_t>(start + done),
                                     count - done >= kWarpSize ? kAllLanes : (Mask{1} << (count - done)) - 1,
                                     0 - (changed >> lane & 1), lane);
        });
    }
}

void Races::allowPostponingAgain(const AccessSite& site, Shadow& shadow) {
    if (kind_ == AccessKind() && hasOnlyBarriers_ && shadow.writtenSince != floor_ &&
        site.number < postponing_.size())
        postponing_[site.number] = {clock_->tick(), &shadow, base_, record_};
}

void Races::checkPostponed(Shadow& shadow) {
    const auto access = std::tuple(clock_, record_, warp_, kind_, seesOldValue_, hasOnlyBarriers_);
    kind_ = {};
    seesOldValue_ = false;
    hasOnlyBarriers_ = true;
    Tick unused = 0;
    std::optional<BlockClock> then;
    for (const Shadow::Postponed& read : shadow.postponed) {
        if (const Record& record = ledger.records[read.record];
            !then || then->lastBarrier() != record.lastBarrier)
            clock_ = &then.emplace(unused, record.block, record.lastBarrier);
        record_ = read.record;
        warp_ = read.warp;
        checkTouch(shadow, read.offset, read.lanes, read.isConsecutive, read.size, 0);
    }
    shadow.postponed.clear();
    std::tie(clock_, record_, warp_, kind_, seesOldValue_, hasOnlyBarriers_) = access;
}

void Races::check(Shadow& shadow, std::uint64_t offset, const Touch& touch, std::uint64_t size,
                  Mask changed) {
    base_ = touch.address - offset;
    floor_ = regionOf(touch.address) == Region::Shared ? clock_->lastBarrier() : hostFloor_;
    if (shadow.writtenSince != floor_) {
        if (std::exchange(shadow.postponedSince, floor_) != floor_)
            shadow.postponed.clear();
        const bool hasRoom = shadow.mayPostponeMore();
        if (kind_ == AccessKind() && hasOnlyBarriers_ && hasRoom)
            return shadow.postpone(record_, warp_, offset, size, touch);
        if (kind_.access != Access::Read || !hasRoom) {
            shadow.writtenSince = floor_;
            checkPostponed(shadow);
        }
    }
    checkTouch(shadow, offset, touch.lanes, touch.isConsecutive, size, changed);
}

}  // namespace kernellab::cpu
