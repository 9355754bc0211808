#include "core/runner/cpu/debug/stops.h"

#include "core/base/text/demangle.h"
#include "core/base/text/strings.h"
#include "core/runner/cpu/debug/variables.h"
#include "core/runner/cpu/debug/watches.h"
#include <fmt/format.h>

namespace kernellab::cpu {
namespace {

/// The innermost of the user's lines that the thread is in.
int placeOfThread(const Warp::Standing& standing) {
    for (const Warp::Activation& call : standing.calls)
        if (const int place = call.routine->code[call.op].place; place != 0)
            return place;
    return 0;
}

}  // namespace

void StopWriter::noteQueued(const Task& task, const Submitter& by, std::uint64_t moment) {
    // A chain of tail launches has no end, so it is cut from time to time.
    constexpr int kLongestChain = 200;
    if (!task.kernel)
        return;
    ++grids_[task.kernel].queued;
    Launched launched{task.launcher, {}, task.place, moment, nullptr};
    if (by.warp) {
        launched.thread = idOf(*by.warp, by.lane);
        launched.earlier =
            task.depth % kLongestChain == 0 ? nullptr : launched_[by.warp->block().grid.serial];
    }
    launched_[task.serial] = std::make_shared<Launched>(std::move(launched));
}

void StopWriter::noteStart(const Task& task) {
    if (!task.kernel)
        return;
    --grids_[task.kernel].queued;
    ++grids_[task.kernel].running;
}

void StopWriter::noteEnd(const Task& task) {
    if (launched_.erase(task.serial) == 0)
        return;
    --grids_[task.kernel].running;
    ++grids_[task.kernel].done;
}

DebugStop StopWriter::describeThread(Warp& warp, int lane, std::uint64_t moment) {
    const Warp::Standing standing = warp.standingOf(lane);
    DebugStop stop{.at = sightingOf(warp, lane, moment, placeOfThread(standing)),
                   .frames = framesOf(warp, lane)};
    if (standing.calls.empty())
        return stop;
    const SourceMap& map = *standing.calls[0].routine->source;
    stop.depth = Warp::kDepthOfACall * (static_cast<int>(standing.calls.size()) - 1);
    for (int scope = map.scopeAt(standing.calls[0].op); scope > 0; scope = map.scopes[scope].parent)
        stop.depth += map.scopes[scope].function.empty() ? 0 : 1;
    return stop;
}

void StopWriter::addSurroundings(DebugStop& stop, Block& block, const std::string& across) const {
    using Kind = ThreadStanding::Kind;
    const std::vector<Location>& places = block.machine.image.places;
    for (const Launched* one = launched_.at(block.grid.serial).get(); one; one = one->earlier.get())
        stop.frames.push_back(
            {.function = one->by ? shortName(one->by->symbol) : "",
             .where = places[one->place],
             .launcher = one->by ? fmt::format("thread {} of block {}", describe(one->thread.thread),
                                               describe(one->thread.block))
                                 : "the host"});
    if (const Launched& own = *launched_.at(block.grid.serial); own.by)
        stop.launcher = {own.moment, own.thread, own.by->symbol, places[own.place]};
    stop.blockSize = block.grid.block;
    for (std::uint64_t rank = 0; rank < volume(block.grid.block); ++rank) {
        Warp& warp = *block.warps()[rank / kWarpSize];
        const int lane = static_cast<int>(rank % kWarpSize);
        const Warp::Standing standing = warp.standingOf(lane);
        const Location& where = places[placeOfThread(standing)];
        const bool isHere = where.line == stop.at.where.line && where.file == stop.at.where.file;
        ThreadStanding& thread =
            stop.threads.emplace_back(ThreadStanding{isHere ? Kind::Here : Kind::Elsewhere, where.line});
        if (standing.calls.empty())
            thread.kind = Kind::Ended;
        else if (standing.waits)
            thread.kind = Kind::Waiting;
        else if (standing.calls.back().op == 0)
            thread.kind = Kind::NotStarted;
        if (across.empty() || thread.kind == Kind::NotStarted)
            continue;
        const std::vector<DebugFrame> frames = framesOf(warp, lane, across);
        if (!frames.empty() && !frames[0].variables.empty() &&
            frames[0].variables[0].kind != DebugValue::Kind::Unknown)
            thread.value = frames[0].variables[0].text;
    }
    for (const auto& [kernel, standing] : grids_)
        stop.grids.emplace_back(standing).kernel = kernel->symbol;
    std::ranges::sort(stop.grids, {}, &GridStanding::kernel);
}

}  // namespace kernellab::cpu
