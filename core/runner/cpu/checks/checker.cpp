// Takes what the interpreter announces to the three checks.
#include "core/runner/cpu/block.h"
#include "core/runner/cpu/checks/endless.h"
#include "core/runner/cpu/checks/launch_order.h"
#include "core/runner/cpu/checks/races.h"
#include "core/runner/cpu/checks/unwritten.h"

namespace kernellab::cpu {
namespace {

/// An allocation or a shared variable.
struct Watched {
    Watched(Ledger& ledger, std::uint64_t size) : shadow(ledger, size) {}

    Shadow shadow;
    Unwritten::Bytes bytes;
    Tick block = 0;  // That last used the shared variable.
};

/// By variable. What an earlier block left in them lies before the next one's first barrier.
using SharedWatches = std::vector<std::unique_ptr<Watched>>;

struct BlockState {
    BlockClock clock;
    std::vector<Unwritten::WarpState> warps;
    SharedWatches shared{};
    LaunchOrder::Launched launched{};
    Repetition repetition{};
};

class Checker final : public Observer {
public:
    explicit Checker(Machine& machine) : machine_(machine), races_(machine), unwritten_(machine) {}

    void onQueued(Task& task, const Submitter& by) override {
        ++changes_;
        if (by.warp)
            launches_.queueFromBlock(task, by, stateOf(*by.warp).clock, stateOf(*by.warp).launched);
        else
            launches_.queueFromHost(task, by.stream);
    }
    void onFollow(DeviceStream& to, DeviceStream& from, bool replaces) override {
        launches_.follow(to, from, replaces);
    }
    void onHostWait(DeviceStream* stream) override {
        launches_.awaitFromHost(stream);
        if (stream)
            return;
        races_.raiseFloor(++now_);
        releases_ = Releases();
    }
    void onChildrenAwaited(Warp& warp, int lane) override {
        BlockState& state = stateOf(warp);
        state.clock.learn(warp.threadRank(lane), launches_.awaitFromBlock(state.launched));
    }

    void onTaskStart(Task& task) override {
        LaunchOrder::start(task);
        if (!task.kernel)
            copying_.emplace(now_, LaunchOrder::nodeOf(task), Dim3{});
    }
    void onTaskEnd(Task& task) override {
        ++changes_;
        if (!task.kernel && copying_)
            copying_->node()->hasEnded = true;
        launches_.end(task);
    }
    void onBlockStart(Block& block) override {
        block.note = makeRecycled<BlockState>(
            BlockState{BlockClock(now_, LaunchOrder::nodeOf(block.grid), block.index),
                       std::vector<Unwritten::WarpState>(block.warps().size()), std::move(spareShared_)});
        spareShared_.clear();
    }
    void onBlockEnd(Block& block) override {
        stateOf(block).clock.node()->hasEnded = true;
        spareShared_ = std::move(stateOf(block).shared);
    }
    void onFrame(Warp& warp, const Routine& routine, std::uint32_t start, Mask lanes) override {
        Unwritten::openFrame(stateOf(warp).warps[warp.index()], routine, start, lanes);
    }

    void onAccess(Warp& warp, const MemoryEvent& event) override {
        if (!races_.postponeAgain(stateOf(warp).clock, warp.index(), event))
            checkAccess(warp, event);
    }
    void onCopy(Task& task, Address address, std::uint64_t bytes, Access access, bool changed) override {
        Watched* watched = watch(machine_.memory.find(address));
        if (!watched || !copying_)
            return;
        const std::uint64_t offset = address - machine_.memory.find(address)->base;
        races_.begin(*copying_, 0, {access}, task.place);
        races_.check(watched->shadow, offset, {address, 1, false}, bytes, changed ? 1 : 0);
        if (access == Access::Write && watched->bytes.unwritten != 0)
            watched->bytes.set(offset, bytes, Unwritten::kWritten);
    }

    void onFence(Warp& warp, Scope scope) override {
        stateOf(warp).clock.fence(warp.index(), warp.active(), scope);
    }
    void onWarpBarrier(Warp& warp, Mask lanes) override {
        stateOf(warp).clock.passWarpBarrier(warp.index(), lanes, lanes == warp.liveLanes());
    }
    void onBlockBarrier(Block& block) override { stateOf(block).clock.passBarrier(); }
    void onArrival(Warp& warp, std::uint32_t barrier) override {
        stateOf(warp).clock.arrive(barrier, warp.index(), warp.active());
    }
    void onDeparture(Warp& warp, std::uint32_t barrier, Mask lanes) override {
        stateOf(warp).clock.depart(barrier, warp.index(), lanes);
    }
    void onBarrierReset(Block& block, std::uint32_t barrier) override {
        stateOf(block).clock.resetBarrier(barrier);
    }
    void onStep(Warp& warp, const Op& op) override {
        unwritten_.step(warp, stateOf(warp).warps[warp.index()], op);
    }

    bool isStuck(Block& block) override { return stateOf(block).repetition.isStuck(block, changes_); }
    void onStandstill(const std::vector<Block*>& blocks, const Tasks& tasks) override {
        std::vector<StuckBlock> stuck;
        stuck.reserve(blocks.size());
        for (Block* block : blocks)
            stuck.push_back({*block, stateOf(*block).repetition.lastPoll});
        Finding endless = describeStandstill(machine_, stuck, tasks);
        const auto warps = blocks.at(0)->warps();
        if (const auto warp = std::ranges::find_if(warps, &Warp::runnableLanes); warp != warps.end())
            machine_.announce(&Observer::onFault, **warp, std::countr_zero((*warp)->runnableLanes()),
                              endless);
        throw Fault{std::move(endless)};
    }

    Findings takeFindings() override {
        Findings findings = races_.takeFindings();
        // A read that ran ahead of its writer is the race over again.
        for (auto& [place, finding] : unwritten_.takeFindings())
            if (!races_.hasRaceAt(place))
                findings.push_back(std::move(finding));
        return findings;
    }

private:
    static BlockState& stateOf(Block& block) { return *static_cast<BlockState*>(block.note.get()); }
    static BlockState& stateOf(Warp& warp) { return stateOf(warp.block()); }

    Watched* watch(Allocation* allocation);
    Watched* watchShared(Block& block, std::uint32_t variable);
    [[gnu::noinline]] void checkAccess(Warp& warp, const MemoryEvent& event);
    [[gnu::noinline]] void synchronise(Warp& warp, const MemoryEvent& event);

    Machine& machine_;
    Tick now_ = 1;
    std::uint64_t changes_ = 0;
    LaunchOrder launches_{now_};
    Releases releases_;
    Races races_;
    Unwritten unwritten_;
    SharedWatches spareShared_;
    std::optional<BlockClock> copying_;
};

/// Null for memory that kernels only read, or that only the runtime shares.
Watched* Checker::watch(Allocation* allocation) {
    if (!allocation || !allocation->bytes || allocation->isConstant ||
        allocation->kind == Allocation::Kind::Parameters)
        return nullptr;
    if (!allocation->note) {
        const auto watched = std::make_shared<Watched>(races_.ledger, allocation->size);
        watched->bytes.reset(allocation->kind == Allocation::Kind::Heap ? allocation->size : 0);
        allocation->note = watched;
    }
    return static_cast<Watched*>(allocation->note.get());
}

Watched* Checker::watchShared(Block& block, std::uint32_t variable) {
    if (variable == kReservedShared)
        return nullptr;
    BlockState& state = stateOf(block);
    if (variable >= state.shared.size())
        state.shared.resize(variable + 1);
    std::unique_ptr<Watched>& watched = state.shared[variable];
    if (const Tick serial = state.clock.node()->serial; !watched || watched->block != serial) {
        const std::uint32_t size = block.sharedPart(variable).size;
        if (!watched || watched->shadow.bytes() != size)
            watched = std::make_unique<Watched>(races_.ledger, size);
        watched->block = serial;
        watched->bytes.reset(size);
    }
    return watched.get();
}

/// The lanes of one atomic take turns, and each sees what those before it released.
void Checker::synchronise(Warp& warp, const MemoryEvent& event) {
    BlockClock& clock = stateOf(warp).clock;
    const AccessSite& site = event.site;
    if (site.order.releases)
        clock.advance();
    for (const Touch& touch : event.touches)
        forEachLane(regionOf(touch.address) == Region::Local ? 0 : touch.lanes, [&](int lane) {
            const Address address =
                touch.address +
                (touch.isConsecutive ? (lane - std::countr_zero(touch.lanes)) * event.size : 0);
            if (site.access == Access::Read || site.seesOldValue || site.order.acquires)
                clock.acquire(warp.threadRank(lane), address, site.order, releases_);
            const bool isFailedSwap =
                site.replacesValue && site.seesOldValue && (event.changed >> lane & 1) == 0;
            if (site.access != Access::Read && !isFailedSwap)
                clock.release(warp.threadRank(lane), address, site, releases_);
        });
}

[[gnu::flatten]] void Checker::checkAccess(Warp& warp, const MemoryEvent& event) {
    BlockState& state = stateOf(warp);
    Unwritten::WarpState& marks = state.warps[warp.index()];
    const bool storesMarks = event.site.access == Access::Write && !marks.registers.empty();
    bool hasBegun = false;
    // Lanes mostly stay within one buffer or variable.
    Address base = 0;
    std::uint64_t size = 0;
    Allocation* allocation = nullptr;
    Watched* watched = nullptr;
    for (const Touch& touch : event.touches) {
        if (regionOf(touch.address) == Region::Local) {
            unwritten_.accessLocal(warp, marks, event, touch);
            continue;
        }
        if (touch.address - base >= size) {
            const std::uint32_t variable = static_cast<std::uint32_t>(touch.address) >> kSharedVariableShift;
            allocation =
                regionOf(touch.address) == Region::Global ? machine_.memory.find(touch.address) : nullptr;
            watched = allocation ? watch(allocation) : watchShared(warp.block(), variable);
            base = allocation ? allocation->base : touch.address >> 32 << 32 | sharedBase(variable);
            size = watched ? watched->shadow.bytes() : 0;
            changes_ += event.changed != 0 ? 1 : 0;
        }
        if (watched) {
            if (!std::exchange(hasBegun, true))
                races_.begin(state.clock, warp.index(), event.site, warp.place());
            races_.check(watched->shadow, touch.address - base, touch, event.size, event.changed);
        }
        if (watched && (watched->bytes.unwritten != 0 || (storesMarks && !watched->bytes.marks.empty())))
            unwritten_.access(warp, marks, event, touch, watched->bytes, touch.address - base);
        else if (storesMarks && allocation)
            unwritten_.storeToBuffer(warp, marks, event, touch, *allocation);
    }
    // The place of a library's instruction is that of its caller, which may differ the next time.
    if (watched && watched->bytes.unwritten == 0 && !event.site.order.mayChange && warp.hasPlaceOfItsOwn() &&
        (!allocation || allocation->kind != Allocation::Kind::Heap))
        races_.allowPostponingAgain(event.site, watched->shadow);
    if (const Touch& touch = event.touches[0]; event.site.order.mayChange &&
                                               event.site.access != Access::Write &&
                                               regionOf(touch.address) != Region::Local)
        state.repetition.lastPoll = {touch.address, warp.place(),
                                     warp.threadRank(std::countr_zero(touch.lanes))};
    if (event.site.order.scope != Scope::None &&
        state.clock.maySynchronise(warp.index(), event.site, releases_))
        synchronise(warp, event);
}

}  // namespace

std::unique_ptr<Observer> makeChecker(Machine& machine) {
    return std::make_unique<Checker>(machine);
}

}  // namespace kernellab::cpu
