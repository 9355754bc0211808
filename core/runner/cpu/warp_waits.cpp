// How a warp's lanes wait: for each other at collectives, and for the block at barriers.
#include "core/base/text/strings.h"
#include "core/runner/cpu/block.h"

#include <fmt/core.h>

namespace kernellab::cpu {

void Warp::arriveAtCollective(const CollectiveSite& site) {
    bool allHere = true;
    forEachLane(active_, [&](int lane) {
        offers_[lane] = get(site.offer, lane);
        members_[lane] = (static_cast<Mask>(get(site.members, lane)) | Mask{1} << lane);
        allHere &= (members_[lane] & live_ & ~active_) == 0;
    });
    if (allHere)
        forEachLane(active_, [&](int lane) { site.finish(*this, lane, members_[lane] & live_, offers_); });
    else
        suspend({frame_, next_, active_, Path::State::AtCollective, 0, nullptr, &site});
}

/// A lane goes on when each of its members has ended, or waits at the same kind of instruction.
void Warp::meetAtCollectives() {
    for (std::size_t i = 0; i < paths_.size(); ++i) {
        if (paths_[i].state != Path::State::AtCollective)
            continue;
        const auto isFellow = [kind = paths_[i].collective->kind](const Path& path) {
            return path.state == Path::State::AtCollective && path.collective->kind == kind;
        };
        Mask waiting = 0;
        for (const Path& path : paths_)
            waiting |= isFellow(path) ? path.lanes : 0;
        Mask ready = 0;
        forEachLane(waiting,
                    [&](int lane) { ready |= Mask{(members_[lane] & live_ & ~waiting) == 0} << lane; });
        if (ready == 0)
            continue;
        for (Path path : std::exchange(paths_, {})) {
            if (const Mask going = isFellow(path) ? path.lanes & ready : 0; going != 0) {
                useFrame(path.frame);
                forEachLane(going, [&](int lane) {
                    path.collective->finish(*this, lane, members_[lane] & live_, offers_);
                });
                park({path.frame, path.next, going});
                path.lanes &= ~going;
            }
            if (path.lanes != 0)
                park(path);
        }
        return meetAtCollectives();
    }
}

void Warp::arriveAtBarrier(const BarrierSite& site) {
    const int first = std::countr_zero(active_);
    const auto id = static_cast<std::uint32_t>(get(site.id, first) % atBarrier_.size());
    Block::Barrier& barrier = block_->barriers[id];
    if ((block_->usedBarriers >> id & 1) == 0)
        barrier = {};
    block_->usedBarriers |= Mask{1} << id;
    barrier.wantedThreads = static_cast<std::uint32_t>(get(site.threads, first));
    if (site.reduction != BarrierSite::None) {
        barrier.voters += std::popcount(active_);
        forEachLane(active_, [&](int lane) { barrier.yes += get(site.vote, lane); });
    }
    if (barrier.wantedThreads != 0)
        block_->machine.announce(&Observer::onArrival, *this, id);
    atBarrier_[id] |= active_;
    hasCalledOrWaited_ = true;
    if (site.waits)
        suspend({frame_, next_, active_, Path::State::AtBarrier, id, &site});
    else
        reportBarrierArrivals();
}

/// Barriers count whole warps, and a thread that has ended counts as having arrived.
void Warp::reportBarrierArrivals() {
    forEachLane(block_->usedBarriers, [this](int id) {
        if (atBarrier_[id] != 0 && (live_ & ~atBarrier_[id]) == 0) {
            atBarrier_[id] = 0;
            block_->barriers[id].warps |= Mask{1} << index_;
        }
    });
}

Mask Warp::releaseBarrier(std::uint32_t id, std::uint32_t yes, std::uint32_t voters) {
    Mask released = 0;
    for (Path& path : paths_) {
        if (path.state != Path::State::AtBarrier || path.barrierId != id)
            continue;
        if (const BarrierSite& site = *path.barrier; site.reduction != BarrierSite::None) {
            useFrame(path.frame);
            active_ = path.lanes;
            fillActive(site.result, site.reduction == BarrierSite::Count ? yes
                                    : site.reduction == BarrierSite::All ? yes == voters
                                                                         : yes > 0);
        }
        path = {path.frame, path.next, path.lanes};
        released |= path.lanes;
    }
    return released;
}

void Warp::describeWaiting(std::vector<Related>& waiting) const {
    for (const Path& path : paths_) {
        if (path.state <= Path::State::SteppedAside)
            continue;
        const Location& where =
            block_->machine.image.places[placeOf(path.frame, &path.frame->routine->code[path.next - 1])];
        const std::uint32_t wanted = path.barrier ? block_->barriers[path.barrierId].wantedThreads : 0;
        const std::string what =
            path.state == Path::State::AtCollective
                ? fmt::format("the lanes {:#010x} of its warp", members_[std::countr_zero(path.lanes)])
            : wanted == 0 ? fmt::format("the whole block, at barrier {}", path.barrierId)
                          : fmt::format("{} threads, at barrier {}", wanted, path.barrierId);
        if (std::ranges::find(waiting, where, &Related::where) == waiting.end())
            waiting.push_back(
                {where, fmt::format("thread {} waits here for {}",
                                    describe(coordinatesOf(threadRank(std::countr_zero(path.lanes)),
                                                           block_->grid.block)),
                                    what)});
    }
}

Mask Warp::runnableLanes() const {
    Mask lanes = 0;
    for (const Path& path : paths_)
        lanes |= path.state <= Path::State::SteppedAside ? path.lanes : 0;
    return lanes;
}

Warp::Standing Warp::standingOf(int lane) const {
    Standing standing;
    if ((live_ >> lane & 1) == 0)
        return standing;
    const auto path =
        std::ranges::find_if(paths_, [lane](const Path& one) { return (one.lanes >> lane & 1) != 0; });
    const bool runs = path == paths_.end();
    standing.waits = !runs && path->state > Path::State::SteppedAside;
    std::uint32_t op = runs ? next_ - 1 : path->next - (standing.waits ? 1 : 0);
    for (Frame* frame = runs ? frame_ : path->frame; frame; frame = frame->caller) {
        standing.calls.push_back({frame->routine, op, frame->registers.data(), frame->start});
        op = frame->returnTo - 1;
    }
    return standing;
}

void Warp::faultAsDeadlocked(const std::vector<Related>& waiting) {
    const Path& path = paths_.front();
    frame_ = path.frame;
    op_ = &frame_->routine->code[path.next - 1];
    fault(std::countr_zero(path.lanes), "barrier-deadlock"_id,
          "waits at a barrier that can never complete: the threads that it waits for wait elsewhere",
          waiting);
}

}  // namespace kernellab::cpu
