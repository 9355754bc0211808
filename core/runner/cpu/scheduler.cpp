#include "core/runner/cpu/block.h"
#include "core/runner/cpu/builtins.h"

#include <utility>

namespace kernellab::cpu {
namespace {

enum StreamHandle : std::uint64_t { Null, Legacy, PerThread, Tail, FireAndForget };

// Children that run within their parent's launch call do so on our own stack.
constexpr std::size_t kMaxNesting = 200;

}  // namespace

Task& Scheduler::add(Task&& task) {
    Task& added = tasks_.emplace_back(std::move(task));
    added.self = std::prev(tasks_.end());
    added.serial = ++serial_;
    added.blocks = machine_.order.walk(volume(added.grid));
    added.unfinished = volume(added.grid);
    added.completion = makeRecycled<Completion>();
    added.waitingFor = 1;  // For release().
    return added;
}

void Scheduler::waitFor(Task& task, const std::shared_ptr<Completion>& completion) {
    task.mayStartAt = std::max(task.mayStartAt, completion->doneAt);
    if (!completion->isDone) {
        if (completion->firstWaiter)
            completion->otherWaiters.push_back(&task);
        else
            completion->firstWaiter = &task;
        ++task.waitingFor;
    }
}

void Scheduler::release(Task& task, Moment at) {
    task.doneAt = task.mayStartAt = std::max(task.mayStartAt, at);
    if (--task.waitingFor == 0)
        ready_.push({task.depth, machine_.order.rank(task.serial), &task});
}

bool Scheduler::isLaunchOnly(std::uint64_t handle) {
    return handle == Tail || handle == FireAndForget;
}

DeviceStream* Scheduler::findStream(Warp& warp, int lane, std::uint64_t handle) {
    Block& block = warp.block();
    if ((handle == Null || handle == Legacy) && !block.machine.order.splitsNullStream())
        return &block.nullStream;
    if (handle <= PerThread)
        return &block.threadStreams[warp.threadRank(lane)];
    const auto found = block.grid.streamsAndEvents().find(handle);
    return found == block.grid.streamsAndEvents().end() ? nullptr : &found->second;
}

/// On the GPU, the launches of one thread's loop finish about as fast as it makes them. Launches from
/// many threads at once outrun the GPU, and tail launches cannot start at all.
bool Scheduler::makeRoom(Block& block) {
    constexpr int kLaunchesOfALoop = 16;
    const std::uint64_t limit = machine_.limits.pendingLaunches;
    if (pending_ >= limit && !block.hasOtherLaunchers && *block.backlog >= kLaunchesOfALoop &&
        spinning_.size() < kMaxNesting)
        runDeeperThan(
            block.grid.depth, [&block] { return *block.backlog == 0; }, true);
    return pending_ < limit;
}

int Scheduler::submit(Task&& task, Warp& warp, int lane, std::uint64_t streamHandle) {
    Block& block = warp.block();
    Task& parent = block.grid;
    DeviceStream* stream = findStream(warp, lane, streamHandle);
    if (!stream && !isLaunchOnly(streamHandle))
        return kInvalidHandle;
    if (!block.backlog)
        block.backlog = std::make_shared<int>();
    if (!block.firstLauncher)
        block.firstLauncher = warp.threadRank(lane);
    block.hasOtherLaunchers |= block.firstLauncher != warp.threadRank(lane);
    if (!makeRoom(block))
        return kTooManyPending;

    ++pending_;
    Task& child = add(std::move(task));
    child.launcher = parent.kernel;
    child.place = warp.place();
    child.depth = parent.depth + 1;
    ++block.moment;
    machine_.announce(&Observer::onQueued, child, Submitter{&warp, lane, stream, streamHandle == Tail});
    if (streamHandle == Tail) {
        if (!parent.tails.empty())
            waitFor(child, parent.tails.back()->completion);
        parent.tails.push_back(&child);
        return kSuccess;
    }
    child.completion->parent = &parent;
    child.completion->blockBacklog = block.backlog;
    ++*block.backlog;
    ++parent.unfinished;
    if (stream) {
        for (const auto& earlier : stream->awaited)
            waitFor(child, earlier);
        stream->awaited.assign(1, child.completion);
    }
    release(child, block.moment + 1);
    if (machine_.order.startsChildAtOnce() && spinning_.size() < kMaxNesting)
        runDeeperThan(
            parent.depth, [done = child.completion] { return done->isDone; }, true);
    return kSuccess;
}

/// A block or a child of `task` is done. That may complete it, and so its ancestors.
void Scheduler::finishPart(Task* task) {
    while (task && --task->unfinished == 0) {
        machine_.announce(&Observer::onTaskEnd, *task);
        const std::shared_ptr<Completion> completion = std::move(task->completion);
        const std::vector<Task*> tails = std::move(task->tails);
        const Moment doneAt = task->doneAt + 1;
        hostMoment_ = std::max(hostMoment_, doneAt);
        pending_ -= task->launcher ? 1 : 0;
        machine_.memory.release(task->parameters);
        if (task->workspace != 0)
            machine_.memory.release(task->workspace);
        tasks_.erase(task->self);
        if (!tails.empty()) {
            // The last tail launch stands in for the grid, so that a chain of them takes no memory.
            tails.back()->completion = completion;
            for (Task* tail : tails)
                release(*tail, doneAt);
            return;
        }
        completion->isDone = true;
        completion->doneAt = doneAt;
        if (completion->blockBacklog)
            --*completion->blockBacklog;
        if (completion->firstWaiter)
            release(*completion->firstWaiter, doneAt);
        for (Task* waiter : completion->otherWaiters)
            release(*waiter, doneAt);
        task = completion->parent;
        if (task)
            task->doneAt = std::max(task->doneAt, doneAt - 1);
    }
}

/// The grid that has the next block to start, among those of at least that depth.
Task* Scheduler::nextGrid(int minDepth) {
    if (!started_.empty() && started_.back()->depth >= minDepth)
        return started_.back();
    while (!ready_.empty() && ready_.top().depth >= minDepth) {
        Task* task = ready_.top().task;
        ready_.pop();
        machine_.announce(&Observer::onTaskStart, *task);
        if (task->kernel)
            return started_.emplace_back(task);
        task->transfer(*task);
        finishPart(task);
    }
    return nullptr;
}

void Scheduler::announceStandstill(const Blocks& spinning) {
    std::vector<Block*> blocks;
    for (const auto& block : spinning)
        blocks.push_back(block.get());
    machine_.announce(&Observer::onStandstill, blocks, tasks_);
}

void Scheduler::runDeeperThan(int depth, const std::function<bool()>& isEnough, bool mayGiveUp) {
    constexpr std::size_t kTurnsBeforeGivingUp = 64;
    Blocks spinning;
    spinning_.push_back(&spinning);
    std::size_t idleTurns = 0, stuckTurns = 0;
    const auto isMidGrid = [&] { return !started_.empty() && started_.back()->depth > depth; };
    while (!isEnough() || !spinning.empty() || isMidGrid()) {
        const bool hasRoom = spinning.empty() || spinning.size() < maxResidentBlocks(spinning.back()->grid);
        std::unique_ptr<Block> block;
        if (Task* grid = hasRoom ? nextGrid(depth + 1) : nullptr) {
            block = std::make_unique<Block>(machine_, *grid, spareStorage_);
            if (grid->blocksStarted == volume(grid->grid))
                started_.pop_back();
            idleTurns = 0;
        } else if (!spinning.empty() && !(mayGiveUp && idleTurns > kTurnsBeforeGivingUp * spinning.size())) {
            if (stuckTurns >= spinning.size() && spinning_.size() == 1) {
                stuckTurns = 0;
                announceStandstill(spinning);
            }
            block = std::move(spinning.front());
            spinning.pop_front();
            ++idleTurns;
        } else {
            break;
        }
        const Block::Stop stop = block->run();
        machine_.logActivity(*block);
        block->grid.doneAt = std::max(block->grid.doneAt, block->moment + kMomentsOfAGrid);
        stuckTurns = stop == Block::Stop::Stuck ? stuckTurns + 1 : 0;
        if (stop == Block::Stop::Ended)
            finishPart(&block->grid);
        else
            spinning.push_back(std::move(block));
    }
    spinning_.pop_back();
    if (!spinning.empty())
        spinning_.back()->splice(spinning_.back()->end(), spinning);
}

bool Scheduler::runChildrenOf(Block& block) {
    if (spinning_.size() >= kMaxNesting)
        return false;
    if (block.backlog)
        runDeeperThan(
            block.grid.depth, [&block] { return *block.backlog == 0; }, false);
    block.moment = std::max(block.moment, block.grid.doneAt);
    return true;
}

void Scheduler::runFromHost(Task grid, DeviceStream* stream) {
    spinning_.clear();
    Task& added = add(std::move(grid));
    machine_.announce(&Observer::onQueued, added, Submitter{.stream = stream});
    release(added, hostMoment_);
    runDeeperThan(
        -1, [] { return false; }, false);
}

double Scheduler::hostGridFraction() const {
    if (started_.empty() || started_[0]->launcher)
        return -1;
    return static_cast<double>(started_[0]->blocksStarted) / static_cast<double>(volume(started_[0]->grid));
}

}  // namespace kernellab::cpu
