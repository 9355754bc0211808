#include "core/base/text/strings.h"
#include "core/runner/cpu/debug/breakpoints.h"
#include "core/runner/cpu/debug/stops.h"
#include "core/runner/cpu/debug/watches.h"
#include "core/runner/device/debuggee.h"
#include <fmt/format.h>

namespace kernellab::cpu {
namespace {

class Debugger final : public Observer, public Debuggee {
public:
    explicit Debugger(Machine& machine) : machine_(machine) {}

    void begin(std::vector<std::uint64_t> buffers, Pause pause, Pass pass) override {
        buffers_ = std::move(buffers);
        pause_ = std::move(pause);
        pass_ = std::move(pass);
        stops_ = {};
    }

    Status aim(DebugGoal goal) override {
        watches_.clear();
        for (const ElementWatch& watch : goal.watches) {
            const Allocation* buffer = machine_.memory.find(buffers_.at(watch.buffer));
            if (!buffer || watch.element >= buffer->size / watch.bytes)
                return fail("wrong-call"_id, "The element to watch is not in the device's memory.");
            watches_.emplace_back(watch, buffer->base + watch.element * watch.bytes,
                                  ByteView(buffer->bytes.get() + watch.element * watch.bytes, watch.bytes));
        }
        goal_ = std::move(goal);
        news_ = {.unsearched = moment_};
        counts_.clear();
        unlistedStops_ = 0;
        news_.findings = armBreakpoints(machine_.image, goal_.breakpoints);
        awaitedGrid_.reset();
        isBusy_ = goal_.mostDepth || goal_.moment != 0 || goal_.countsLines || !watches_.empty();
        return {};
    }

    DebugNews end() override {
        pause_ = nullptr;
        return takeNews();
    }

private:
    using Kind = DebugGoal::Kind;

    void onQueued(Task& task, const Submitter& by) override {
        stops_.noteQueued(task, by, moment_);
        if (goal_.entersLaunch && task.kernel && by.warp && idOf(*by.warp, by.lane) == goal_.thread &&
            !awaitedGrid_)
            awaitedGrid_ = task.serial;
    }

    void onTaskStart(Task& task) override {
        stops_.noteStart(task);
        std::ranges::for_each(watches_, &Watch::catchUp);
    }

    void onTaskEnd(Task& task) override { stops_.noteEnd(task); }

    void onBlockStart(Block& block) override {
        if (goal_.kind == Kind::Last && goal_.thread && rankIn(block, *goal_.thread))
            news_.unsearched = 0;
    }

    /// A step from a thread's last line goes to whatever runs next.
    void onBlockEnd(Block& block) override {
        if (goal_.kind == Kind::Next && goal_.thread && rankIn(block, *goal_.thread)) {
            goal_.thread.reset();
            goal_.mostDepth = INT32_MAX;
        }
    }

    void onLine(Warp& warp, const LineMark& mark) override {
        if (!pause_)
            return;
        if (moment_ % kLinesBetweenPasses == 0 && goal_.keepsCheckpoints && !pass_(moment_))
            giveUp();
        ++moment_;
        if (isBusy_ || !mark.breakpoints.empty())
            considerLine(warp, mark);
    }

    [[gnu::noinline]] void considerLine(Warp& warp, const LineMark& mark) {
        std::ranges::for_each(watches_, &Watch::catchUp);
        ++mark.executions;
        mark.lanes += std::popcount(warp.active());
        if (moment_ == goal_.moment)
            return pauseAt(warp, laneOfGoal(warp).value_or(warp.firstActive()), {}, false);
        Findings trouble;
        const Mask hits = mark.breakpoints.empty() ? 0 : lanesAtBreakpoint(warp, mark, trouble);
        if (goal_.kind == Kind::List)
            return list(warp, hits, trouble);
        std::optional<int> lane = laneThatSteps(warp, mark);
        if (!lane && hits != 0)
            lane = std::countr_zero(hits);
        if (lane && goal_.kind == Kind::Last)
            news_.last = sightingOf(warp, *lane, moment_, mark.place);
        else if (lane && goal_.kind == Kind::Next)
            pauseAt(warp, *lane, trouble, false);
    }

    Mask lanesAtBreakpoint(Warp& warp, const LineMark& mark, Findings& trouble) const {
        Mask hits = 0;
        for (const std::size_t index : mark.breakpoints) {
            const Breakpoint& breakpoint = goal_.breakpoints[index];
            if (breakpoint.block && breakpoint.block != warp.block().index)
                continue;
            forEachLane(warp.active(), [&](int lane) {
                const Result<bool> applies = appliesTo(breakpoint, warp, lane);
                if (!applies)
                    trouble = applies.error();
                hits |= Mask{applies.value_or(true)} << lane;
            });
        }
        return hits;
    }

    void list(Warp& warp, Mask lanes, const Findings& trouble) {
        if (!trouble.empty())
            return pauseAt(warp, warp.firstActive(), trouble, false);
        forEachLane(lanes, [&](int lane) {
            if (news_.stops.size() >= kMostListedStops || listedValues_ > kMostListedValues) {
                ++unlistedStops_;
                return;
            }
            DebugStop& stop = news_.stops.emplace_back(StopWriter::describeThread(warp, lane, moment_));
            stop.frames.resize(1);
            listedValues_ += countValues(stop.frames[0].variables);
        });
    }

    static std::size_t countValues(const std::vector<DebugValue>& values) {
        std::size_t count = values.size();
        for (const DebugValue& value : values)
            count += countValues(value.parts);
        return count;
    }

    static std::optional<std::uint32_t> rankIn(const Block& block, const ThreadId& id) {
        const Dim3& size = block.grid.block;
        if (block.grid.record != id.grid || block.index != id.block)
            return std::nullopt;
        return (id.thread[2] * size[1] + id.thread[1]) * size[0] + id.thread[0];
    }

    std::optional<int> laneOfGoal(const Warp& warp) const {
        const std::optional<std::uint32_t> rank =
            goal_.thread ? rankIn(warp.block(), *goal_.thread) : std::nullopt;
        if (!rank || *rank / kWarpSize != warp.index() || (warp.active() >> (*rank % kWarpSize) & 1) == 0)
            return std::nullopt;
        return *rank % kWarpSize;
    }

    std::optional<int> laneThatSteps(const Warp& warp, const LineMark& mark) const {
        if (awaitedGrid_)
            return warp.block().grid.serial == awaitedGrid_ ? std::optional(warp.firstActive())
                                                            : std::nullopt;
        if (!goal_.mostDepth || warp.depth() + mark.inlineDepth > *goal_.mostDepth)
            return std::nullopt;
        const Location& where = machine_.image.places[mark.place];
        if (goal_.kind == Kind::Last && goal_.racing[0].line != 0 && where.line != goal_.racing[0].line)
            return std::nullopt;
        return goal_.thread ? laneOfGoal(warp) : warp.firstActive();
    }

    void onAccess(Warp& warp, const MemoryEvent& event) override {
        if (!isBusy_ && !race_)
            return;
        if (event.site.access != Access::Read)
            for (Watch& watch : watches_)
                watch.noteAccess(warp, event, moment_);
        if (goal_.countsLines && regionOf(event.touches[0].address) == Region::Global)
            countSectors(warp, event);
        if (const std::optional<FoundRace> race = std::exchange(race_, std::nullopt))
            pauseAt(*warp.block().warps()[race->thread / kWarpSize],
                    static_cast<int>(race->thread % kWarpSize), {race->finding}, true, race->earlier);
    }

    void countSectors(Warp& warp, const MemoryEvent& event) {
        constexpr Address kSectorBytes = 32;
        if (const Allocation* allocation = machine_.memory.find(event.touches[0].address);
            allocation && allocation->kind == Allocation::Kind::Parameters)
            return;
        std::set<Address> sectors;
        forEachAddress(event, [&](int, Address address) { sectors.insert(address / kSectorBytes); });
        LineCount& count = countAt(machine_.image.places[warp.place()]);
        ++count.requests;
        count.sectors += sectors.size();
    }

    LineCount& countAt(const Location& where) {
        return counts_.try_emplace({where.file, where.line}, LineCount{{where.file, where.line}})
            .first->second;
    }

    void onCopy(Task& task, Address address, std::uint64_t bytes, Access access, bool /*changed*/) override {
        for (Watch& watch : watches_)
            if (access != Access::Read)
                watch.noteCopy(address, bytes,
                               {.moment = moment_, .where = machine_.image.places[task.place]});
    }

    void onRace(const Finding& race, std::uint32_t thread, const Sighting& earlier) override {
        const auto isAsked = [this](const Location& where) {
            return std::ranges::any_of(goal_.racing, [&](const Location& asked) {
                return asked.line == where.line && asked.file == where.file;
            });
        };
        if (pause_ && goal_.kind == Kind::Race && !race_ && isAsked(race.where) &&
            isAsked(race.related[0].where))
            race_ = {race, thread, earlier};
    }

    void onFault(Warp& warp, int lane, const Finding& fault) override {
        if (pause_)
            pauseAt(warp, lane, {fault}, true);
    }

    DebugNews takeNews() {
        for (Watch& watch : watches_) {
            watch.catchUp();
            news_.writes.insert(news_.writes.end(), watch.writes.begin(), watch.writes.end());
            noteUnlisted(watch.unlisted, "write");
        }
        std::ranges::stable_sort(news_.writes, {}, [](const WatchedWrite& write) { return write.at.moment; });
        noteUnlisted(unlistedStops_, "stop");
        forEachMark(machine_.image, [this](const LineMark& mark, const Location& where) {
            if (goal_.countsLines && mark.isEntry) {
                countAt(where).executions += mark.executions;
                countAt(where).lanes += mark.lanes;
            }
        });
        for (const auto& line : std::exchange(counts_, {}))
            news_.counts.push_back(line.second);
        return std::exchange(news_, {});
    }

    void noteUnlisted(std::uint64_t count, const char* what) {
        if (count > 0)
            news_.findings.push_back(
                warning("debug-full"_id,
                        fmt::format("The list is full, and leaves out the last {}.", counted(count, what))));
    }

    void pauseAt(Warp& warp, int lane, const Findings& cause, bool isWithinLine,
                 const std::optional<Sighting>& otherAccess = {}) {
        Block& block = warp.block();
        auto rank = warp.threadRank(lane);
        do {
            DebugNews news = takeNews();
            DebugStop& stop = news.pause.emplace(StopWriter::describeThread(
                *block.warps()[rank / kWarpSize], static_cast<int>(rank % kWarpSize), moment_));
            stops_.addSurroundings(stop, block, goal_.across);
            stop.cause = cause;
            stop.isWithinLine = isWithinLine;
            stop.otherAccess = otherAccess;
            if (!pause_(std::move(news), goal_.kind == Kind::List ? *machine_.log : GridLog()))
                giveUp();
            if (const auto chosen = goal_.thread ? rankIn(block, *goal_.thread) : std::nullopt;
                chosen && *chosen < volume(block.grid.block))
                rank = *chosen;
        } while (goal_.kind == Kind::Stay);
    }

    [[noreturn]] void giveUp() {
        pause_ = nullptr;
        throw Fault{error("stopped"_id, "The run was given up.")};
    }

    struct FoundRace {
        Finding finding;
        std::uint32_t thread;
        Sighting earlier;
    };

    static constexpr std::size_t kMostListedValues = 2'000'000;
    static constexpr std::uint64_t kLinesBetweenPasses = 512;

    Machine& machine_;
    std::vector<std::uint64_t> buffers_;
    Pause pause_;  // Null while [[setup]] runs.
    Pass pass_;
    DebugGoal goal_;
    bool isBusy_ = false;  // With more than breakpoints.
    std::uint64_t moment_ = 0;
    std::optional<std::uint64_t> awaitedGrid_;
    std::optional<FoundRace> race_;
    StopWriter stops_;
    std::vector<Watch> watches_;
    std::map<std::pair<std::string, int>, LineCount> counts_;
    std::uint64_t unlistedStops_ = 0, listedValues_ = 0;
    DebugNews news_;
};

}  // namespace

Debuggee& attachDebugger(Machine& machine) {
    auto debugger = std::make_unique<Debugger>(machine);
    Debuggee& debuggee = *debugger;
    machine.observers.push_back(std::move(debugger));
    return debuggee;
}

}  // namespace kernellab::cpu
