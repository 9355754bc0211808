#include "core/base/text/demangle.h"
#include "core/base/text/strings.h"
#include "core/runner/cpu/block.h"
#include "core/runner/cpu/vectors.h"

#include <fmt/core.h>

namespace kernellab::cpu {
namespace {

constexpr int kLoopsPerTurn = 20'000;
constexpr std::uint64_t kMostLocalBytes = 512 << 10;

std::uint64_t mixedWith(std::uint64_t hash, const void* bytes, std::size_t count) {
    return hash * 0x9E3779B97F4A7C15 +
           std::hash<std::string_view>()({static_cast<const char*>(bytes), count});
}

}  // namespace

void Warp::start(Block& block, int index) {
    block_ = &block;
    if (std::exchange(index_, index) != static_cast<std::uint32_t>(index))
        specialsOfBlock_ = {};
    const std::uint64_t threads = volume(block.grid.block) - threadRank(0);
    live_ = threads >= kWarpSize ? kAllLanes : (Mask{1} << threads) - 1;
    laneFlip_ = block.machine.order.laneFlip();
    if (std::exchange(hasCalledOrWaited_, false)) {
        lastErrors = {};
        atBarrier_ = {};
    }
    // A warp mostly gets the same place in a block of the same shape.
    if (std::exchange(specialsOfBlock_, block.grid.block) != block.grid.block)
        setThreadIndices();
    if (index == 0)
        setBlockSpecials();
    banks_ = {block.machine.image.constants.data(), nullptr, specials_.data(),
              block.warps()[0]->blockSpecials_.data(), block.machine.image.scratch.data()};
    isObserved_ = block.machine.isObserved();
    announcesSteps_ = false;
    paths_.clear();
    paths_.push_back({openFrame(*block.grid.kernel, nullptr, live_), 0, live_});
}

void Warp::setBlockSpecials() {
    const Task& grid = block_->grid;
    const std::vector<FramePart>& parameters = grid.kernel->heldParameters;
    if (blockSpecials_.size() < BlockSpecialCount + parameters.size())
        blockSpecials_.resize(BlockSpecialCount + parameters.size());
    Slot* slots = blockSpecials_.data();
    for (int d = 0; d < 3; ++d) {
        slots[BlockSize + d].setAll({grid.block[d]});
        slots[BlockIndex + d].setAll({block_->index[d]});
        slots[GridSize + d].setAll({grid.grid[d]});
    }
    slots[Multiprocessor].setAll({block_->multiprocessor});
    slots[DynamicSharedBytes].setAll({grid.sharedBytes});
    slots[TotalSharedBytes].setAll({grid.sharedBytes + grid.kernel->staticSharedBytes});
    slots[GridWorkspaceHigh].setAll({grid.workspace >> 32});
    slots[GridWorkspaceLow].setAll({static_cast<std::uint32_t>(grid.workspace)});
    slots[GridSerial].setAll({static_cast<std::uint32_t>(grid.serial)});
    slots += BlockSpecialCount;
    for (const FramePart& part : parameters) {
        const std::uint8_t* bytes = block_->parameters.data() + part.offset;
        slots++->setAll({part.size == 8 ? loadAs<std::uint64_t>(bytes) : loadAs<std::uint32_t>(bytes)});
    }
}

void Warp::setThreadIndices() {
    const Dim3& extent = block_->grid.block;
    const bool isOneRow = extent[0] % kWarpSize == 0 || volume(extent) == extent[0];
    const bool hasShortRows = !isOneRow && (extent[0] == 8 || extent[0] == 16) &&
                              (extent[2] == 1 || extent[0] * extent[1] % kWarpSize == 0);
    rowShift_ = std::countr_zero<std::uint32_t>(hasShortRows ? extent[0] : kWarpSize);
    specials_[WarpIndex].setAll({index_});
    specials_[LaneIndex].setAll({0, 1, hasShortRows ? extent[0] : 0});
    Dim3 thread = coordinatesOf(threadRank(0), extent);
    for (int d = 0; d < 3; ++d) {
        specials_[ThreadIndex + d].setAll(
            {thread[d], d == 0 && extent[0] > 1 ? 1U : 0, d == 1 && hasShortRows ? 1U : 0});
    }
    for (int lane = 0; lane < kWarpSize && !isOneRow && !hasShortRows; ++lane) {
        for (int d = 0; d < 3; ++d) {
            specials_[ThreadIndex + d].narrow[lane] = thread[d];
            specials_[ThreadIndex + d].patterned = specials_[ThreadIndex + d].stale = 0;
        }
        for (int d = 0; d < 3 && ++thread[d] == extent[d]; ++d)
            thread[d] = 0;
    }
}

Warp::Frame* Warp::openFrame(const Routine& routine, Frame* caller, Mask lanes) {
    if (spareFrames_.empty())
        spareFrames_.push_back(frames_.emplace_back(std::make_unique<Frame>()).get());
    Frame* frame = spareFrames_.back();
    spareFrames_.pop_back();
    frame->routine = &routine;
    frame->caller = caller;
    frame->lanes = lanes;
    frame->depth = caller ? caller->depth + 1 : 0;
    frame->start = caller ? static_cast<std::uint32_t>(alignUp(caller->end, 64)) : kFirstFrameStart;
    frame->end = frame->start + routine.frameBytes;
    if (frame->registers.size() < routine.registers)
        frame->registers.resize(routine.registers);
    reserveStacks(frame->end);
    return frame;
}

void Warp::reserveStacks(std::uint32_t end) {
    if (end <= stackBytes_)
        return;
    const std::uint32_t grown = std::bit_ceil(end);
    std::vector<std::uint8_t> stacks(std::size_t{grown} * kWarpSize);
    for (int lane = 0; lane < kWarpSize; ++lane)
        std::copy_n(stackOf(lane), stackBytes_, &stacks[std::size_t{grown} * lane]);
    stacks_ = std::move(stacks);
    stackBytes_ = grown;
}

std::uint32_t Warp::growFrame(std::uint64_t bytes) {
    const auto start = static_cast<std::uint32_t>(alignUp(frame_->end, 16));
    // A GPU sizes a stack for what the compiler knows of, and alloca gets at most the limit on top.
    const std::uint64_t limit = block_->machine.limits.stackBytes;
    if (bytes > limit || start + bytes > kMostLocalBytes)
        fault(std::countr_zero(active_), "stack-overflow"_id,
              fmt::format("asks alloca for {}, which a stack of {} cannot hold", describeBytes(bytes),
                          describeBytes(limit)));
    frame_->end = start + static_cast<std::uint32_t>(bytes);
    reserveStacks(frame_->end);
    return start;
}

void Warp::shrinkFrame(std::uint32_t end) {
    if (active_ == frame_->lanes)
        frame_->end = std::clamp(end, frame_->start + frame_->routine->frameBytes, frame_->end);
}

void Warp::leaveFrame(Frame* frame, Mask lanes) {
    if ((frame->lanes &= ~lanes) == 0)
        spareFrames_.push_back(frame);
}

void Warp::useFrame(Frame* frame) {
    frame_ = frame;
    banks_[static_cast<int>(Bank::Frame)] = frame->registers.data();
}

std::uint64_t Warp::fingerprint() const {
    std::uint64_t hash = mixedWith(live_, stacks_.data(), stacks_.size());
    for (const Path& path : paths_) {
        const std::array where{path.next, path.lanes, static_cast<std::uint32_t>(path.state)};
        hash = mixedWith(hash, where.data(), sizeof where);
        for (const Frame* frame = path.frame; frame; frame = frame->caller) {
            hash = mixedWith(hash + frame->returnTo, &frame->routine, sizeof(void*));
            for (const Slot& slot : std::span(frame->registers).first(frame->routine->registers))
                hash = mixedWith(hash, &slot, offsetof(Slot, stale) + sizeof slot.stale);
        }
    }
    return hash;
}

void Warp::park(const Path& path) {
    for (Path& other : paths_) {
        if (other.frame == path.frame && other.next == path.next && other.state == path.state &&
            other.barrierId == path.barrierId) {
            other.lanes |= path.lanes;
            return;
        }
    }
    paths_.push_back(path);
}

/// Takes some lanes out of the running path, which then looks again at whose turn it is.
void Warp::suspend(Path path) {
    lanes_ &= ~path.lanes;
    stopAt_ = 0;
    park(path);
}

bool Warp::canRun() const {
    return std::ranges::any_of(paths_,
                               [](const Path& path) { return path.state <= Path::State::SteppedAside; });
}

bool Warp::pickPath() {
    auto best = paths_.end();
    for (auto path = paths_.begin(); path != paths_.end(); ++path)
        if (path->state == Path::State::Ready &&
            (best == paths_.end() ||
             std::pair(path->frame->depth, best->next) > std::pair(best->frame->depth, path->next)))
            best = path;
    if (best == paths_.end())
        return false;
    useFrame(best->frame);
    next_ = best->next;
    lanes_ = best->lanes;
    paths_.erase(best);
    stopAt_ = UINT32_MAX;
    for (const Path& path : paths_)
        if (path.frame == frame_ && path.state == Path::State::Ready)
            stopAt_ = std::min(stopAt_, path.next);
    return true;
}

/// False if the op must be called after all.
[[gnu::always_inline]] inline bool Warp::takeShortcut(const Op& op) {
    using Kind = Shortcut::Kind;
    const Shortcut& shortcut = op.shortcut;
    // A switch would become a table of pointers.
    if (shortcut.kind <= Kind::Affine)
        return shortcut.kind == Kind::Sum ? shortcut.computeSum(*this)
                                          : shortcut.kind == Kind::Affine && shortcut.computeAffine(*this);
    if (shortcut.kind >= Kind::Float) {
        if (shortcut.kind == Kind::Float)
            return shortcut.computeFloats(*this);
        loadWord(*this, op.closure);
    } else if (shortcut.kind == Kind::Compare) {
        return shortcut.a.isWide ? shortcut.compare<std::uint64_t>(*this)
                                 : shortcut.compare<std::uint32_t>(*this);
    } else {
        shortcut.combine(*this);
    }
    return true;
}

/// The position stays in a register, so that the next op can be fetched while this one runs.
template <bool AnnouncesSteps>
void Warp::runPath(Warp& warp) {
    const Op* code = warp.frame_->routine->code.data();
    std::uint32_t next = warp.next_;
    do {
        const Op& op = code[next];
        warp.next_ = ++next;
        warp.op_ = &op;
        warp.active_ = warp.lanes_;
        if constexpr (AnnouncesSteps)
            if (op.flow)
                warp.block_->machine.announce(&Observer::onStep, warp, op);
        if (op.guard.isPredicate && (warp.active_ &= warp.truthOf(op.guard) ^ op.guardFlip) == 0)
            continue;
        if (op.shortcut.kind == Shortcut::Kind::Jump) {
            warp.branch(warp.active_, *op.shortcut.target);
            next = warp.next_;
        } else if (AnnouncesSteps || !warp.takeShortcut(op)) {
            op.run(warp, op.closure);
        } else if (op.shortcut.doesNextOp) {
            warp.next_ = ++next;
        }
    } while (next < warp.stopAt_);
}

void Warp::noteRuntimeCall() {
    hasCalledOrWaited_ = true;
    memoryVersion_ = ++block_->machine.memoryVersion;
}

Warp::Stop Warp::run() {
    memoryVersion_ = block_->machine.memoryVersion;
    loopsLeft_ = kLoopsPerTurn;
    if (std::exchange(polls_, 0) != 0)
        recentPolls_ = {};
    while (loopsLeft_ > 0 && pickPath()) {
        announcesSteps_ ? runPath<true>(*this) : vectorised<runPath<false>>(*this);
        if (lanes_ != 0)
            park({frame_, next_, lanes_});
        if (!paths_.empty())
            meetAtCollectives();
    }
    if (hasCalledOrWaited_)
        reportBarrierArrivals();
    bool spins = false;
    for (const Path& path : paths_)
        spins |= path.state == Path::State::SteppedAside;
    if (spins)
        for (Path path : std::exchange(paths_, {})) {
            path.state = path.state == Path::State::SteppedAside ? Path::State::Ready : path.state;
            park(path);
        }
    return live_ == 0        ? Stop::Finished
           : loopsLeft_ <= 0 ? Stop::Paused
           : spins           ? Stop::Spinning
                             : Stop::Waiting;
}

void Warp::call(const Routine& callee, const CallSite& site, Mask lanes) {
    // PTX does not say how large the real frames are, but each holds at least a return address.
    const std::uint64_t stackBytes = std::max<std::uint64_t>(block_->machine.limits.stackBytes, 1024);
    if (frame_->depth >= std::min<std::uint64_t>(stackBytes / 4, 8192) ||
        frameEnd() + callee.frameBytes > kMostLocalBytes)
        fault(std::countr_zero(lanes), "stack-overflow"_id,
              fmt::format("is {} calls deep, which a stack of {} cannot hold", withCommas(frame_->depth),
                          describeBytes(stackBytes)));
    if (site.arguments.size() != callee.parameters.size() || site.results.size() > callee.results.size())
        fault(std::countr_zero(lanes), "prototype-mismatch"_id,
              fmt::format("calls {} with the wrong number of arguments", demangle(callee.symbol)));
    Frame* frame = openFrame(callee, frame_, lanes);
    frame->site = &site;
    frame->returnTo = next_;
    for (std::size_t i = 0; i < site.arguments.size(); ++i)
        forEachLane(lanes, [&, from = site.arguments[i], to = callee.parameters[i]](int lane) {
            std::memcpy(stackOf(lane) + frame->start + to.offset, stackOf(lane) + frame_->start + from.offset,
                        std::min(from.size, to.size));
        });
    block_->machine.announce(&Observer::onFrame, *this, callee, frame->start, lanes);
    --loopsLeft_;
    suspend({frame, 0, lanes});
}

void Warp::returnFromCall() {
    if (!frame_->caller)
        return exitLanes();
    for (std::size_t i = 0; i < frame_->site->results.size(); ++i)
        forEachLane(
            active_, [&, from = frame_->routine->results[i], to = frame_->site->results[i]](int lane) {
                std::memcpy(stackOf(lane) + frame_->caller->start + to.offset,
                            stackOf(lane) + frame_->start + from.offset, std::min(from.size, to.size));
            });
    suspend({frame_->caller, frame_->returnTo, active_});
    leaveFrame(frame_, active_);
}

void Warp::exitLanes() {
    for (Frame* frame = frame_; frame; frame = frame->caller)
        leaveFrame(frame, active_);
    live_ &= ~active_;
    lanes_ &= ~active_;
    stopAt_ = 0;
}

void Warp::notePoll(const void* address, std::uint64_t value) {
    constexpr std::uint32_t kPollsPerTurn = 4096;
    const std::uint64_t poll =
        (reinterpret_cast<std::uintptr_t>(address) * 0x9E3779B97F4A7C15 ^ value) * 0xBF58476D1CE4E5B9 + next_;
    const bool repeats = std::ranges::count(recentPolls_, poll) >= 2;
    recentPolls_[polls_++ % recentPolls_.size()] = poll;
    if (repeats || polls_ % kPollsPerTurn == 0)
        suspend({frame_, next_, lanes_, Path::State::SteppedAside});
}

int Warp::placeOf(const Frame* frame, const Op* op) const {
    // Within a toolkit function, the line is that of the call.
    for (; op->place == 0 && frame->caller; frame = frame->caller)
        op = &frame->caller->routine->code[frame->returnTo - 1];
    return op->place;
}

void Warp::describeRunning(std::vector<Related>& places) const {
    for (const Path& path : paths_) {
        if (path.state > Path::State::SteppedAside)
            continue;
        const Location& where =
            block_->machine.image.places[placeOf(path.frame, &path.frame->routine->code[path.next])];
        if (std::ranges::find(places, where, &Related::where) == places.end())
            places.push_back({where, describeThread(std::countr_zero(path.lanes)) + " was running here"});
    }
}

std::string Warp::describeThread(int lane) const {
    const Task& grid = block_->grid;
    return fmt::format("Thread {} of block {} of {}", describe(coordinatesOf(threadRank(lane), grid.block)),
                       describe(block_->index), shortName(grid.kernel->symbol));
}

void Warp::fault(int lane, FindingId id, std::string_view what, std::vector<Related> related) const {
    const std::vector<Location>& places = block_->machine.image.places;
    Finding finding = error(id, fmt::format("{} {}.", describeThread(lane), what), places[place()]);
    finding.related = std::move(related);
    if (const Task& grid = block_->grid; grid.launcher)
        finding.related.push_back(
            {places[grid.place],
             fmt::format("{} launched it here{}", shortName(grid.launcher->symbol),
                         finding.id.text().ends_with("-to-child") ? ", passing the pointer" : "")});
    block_->machine.announce(&Observer::onFault, *block_->warps()[index_], lane, finding);
    throw Fault{std::move(finding)};
}

}  // namespace kernellab::cpu
