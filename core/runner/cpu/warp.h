#pragma once

#include "core/runner/cpu/image.h"
#include "core/runner/cpu/registers.h"

namespace kernellab::cpu {

class Block;

/// Thrown to end a run. The device catches it.
struct Fault {
    Finding finding;
};

struct CallSite {
    std::vector<FramePart> arguments, results;  // In the caller's frame.
};

struct BarrierSite {
    enum Reduction : std::uint8_t { None, Count, All, Any };

    Value id, threads;  // 0 threads means all of the block's.
    bool waits = true;
    Reduction reduction = None;
    Value vote{}, result{};
};

/// What each lane brings to a shuffle, vote or reduction.
using Offers = std::array<std::uint64_t, kWarpSize>;

struct CollectiveSite {
    char kind = 0;  // Lanes at different instructions of one kind may meet.
    Value members, offer;
    std::function<void(Warp&, int lane, Mask group, const Offers&)> finish;
};

/// 32 threads, run together for as long as they agree. Lanes that part become separate paths. The deepest
/// call and then the earliest instruction runs first, which brings them together again where their ways meet.
class Warp : public Registers {
public:
    enum class Stop { Finished, Waiting, Spinning, Paused };

    /// So that no local variable has the address 0.
    static constexpr std::uint32_t kFirstFrameStart = 64;

    void start(Block& block, int index);

    /// Until all lanes have ended or wait, or it is another warp's turn.
    Stop run();
    bool canRun() const;

    Mask runnableLanes() const;

    /// A call that a lane is in.
    struct Activation {
        const Routine* routine;
        std::uint32_t op;  // That it runs, waits at, or runs next.
        Slot* registers;
        std::uint32_t start;
    };
    struct Standing {
        std::vector<Activation> calls;  // The innermost first. None once it has ended.
        bool waits = false;
    };
    Standing standingOf(int lane) const;

    /// Of the running lanes. Inlined calls fit in between.
    static constexpr int kDepthOfACall = 256;
    int depth() const { return kDepthOfACall * static_cast<int>(frame_->depth); }

    /// Of where its lanes stand and all that they hold.
    std::uint64_t fingerprint() const;
    void announceSteps(bool announces) {
        announcesSteps_ = announces;
        stopAt_ = 0;
    }

    /// Lets the lanes that wait at a barrier go on, and gives them. `yes` of `voters` threads voted true.
    Mask releaseBarrier(std::uint32_t id, std::uint32_t yes, std::uint32_t voters);

    /// For a warp that cannot run: faults at the first place where it waits, and relates the others.
    [[noreturn]] void faultAsDeadlocked(const std::vector<Related>& waiting);
    void describeWaiting(std::vector<Related>& waiting) const;
    /// Adds a thread for each line where some could go on, unless `places` has that line.
    void describeRunning(std::vector<Related>& places) const;

    // What ops use.
    Block& block() const { return *block_; }
    bool isObserved() const { return isObserved_; }
    /// While it stays the same, so does the meaning of each global and shared address.
    std::uint64_t memoryVersion() const { return memoryVersion_; }
    /// It may have set errors, freed memory and run other blocks.
    void noteRuntimeCall();
    std::uint32_t index() const { return index_; }
    std::uint32_t threadRank(int lane) const { return index_ * kWarpSize + lane; }

    /// For effects on memory, where CUDA leaves the order of the lanes open.
    template <class Visit>
    void forEachLaneInOrder(Visit visit) const {
        if (const Mask lanes = active_; laneFlip_ == 0)
            forEachLane(lanes, visit);
        else
            for (int i = 0; i < kWarpSize; ++i)
                if ((lanes >> (i ^ laneFlip_) & 1) != 0)
                    visit(i ^ laneFlip_);
    }

    std::uint32_t frameStart() const { return frame_->start; }
    std::uint32_t frameEnd() const { return frame_->end; }
    std::uint32_t stackBytes() const { return stackBytes_; }
    std::uint8_t* stackOf(int lane) { return stacks_.data() + std::size_t{stackBytes_} * lane; }

    /// Gives each active lane that much more of its stack, at the address returned.
    std::uint32_t growFrame(std::uint64_t bytes);
    /// Gives back what growFrame() gave since frameEnd() was `end`, unless other lanes may still use it.
    void shrinkFrame(std::uint32_t end);

    void jump(Mask lanes, std::uint32_t target) {
        branch(lanes, target);
        stopAt_ = 0;
    }
    void call(const Routine& callee, const CallSite& site, Mask lanes);
    void returnFromCall();
    void exitLanes();
    void arriveAtBarrier(const BarrierSite& site);
    void arriveAtCollective(const CollectiveSite& site);
    /// Whether the active lanes name the same members, and are all of them that live.
    bool areAllMembersHere(Value members) const {
        return isUniform(members) && (get(members, firstActive()) & live_) == active_;
    }
    Offers& offers() { return offers_; }

    /// Told of each read that may be waiting for another thread. Lanes that see the same again step aside.
    void notePoll(const void* address, std::uint64_t value);

    /// The user's line that the running op belongs to.
    int place() const { return op_->place != 0 ? op_->place : placeOf(frame_, op_); }
    bool hasPlaceOfItsOwn() const { return op_->place != 0; }
    std::string describeThread(int lane) const;

    /// `what` goes on from the thread's name: "reads 4 bytes at ...".
    [[noreturn]] void fault(int lane, FindingId id, std::string_view what,
                            std::vector<Related> related = {}) const;

    std::array<int, kWarpSize> lastErrors{};

private:
    struct Frame {
        const Routine* routine = nullptr;
        std::vector<Slot> registers;
        std::uint32_t start = 0;  // In each lane's stack.
        std::uint32_t end = 0;    // Grows with alloca.
        std::uint32_t depth = 0;
        Mask lanes = 0;  // Those that have not returned.
        Frame* caller = nullptr;
        const CallSite* site = nullptr;
        std::uint32_t returnTo = 0;
    };

    struct Path {
        enum class State : std::uint8_t { Ready, SteppedAside, AtBarrier, AtCollective };
        Frame* frame = nullptr;
        std::uint32_t next = 0;
        Mask lanes = 0;
        State state = State::Ready;
        std::uint32_t barrierId = 0;
        const BarrierSite* barrier = nullptr;
        const CollectiveSite* collective = nullptr;
    };

    Frame* openFrame(const Routine& routine, Frame* caller, Mask lanes);
    void reserveStacks(std::uint32_t end);
    void leaveFrame(Frame* frame, Mask lanes);
    void useFrame(Frame* frame);
    void setBlockSpecials();
    void setThreadIndices();
    void park(const Path& path);
    [[gnu::noinline]] void suspend(Path path);
    bool pickPath();
    template <bool AnnouncesSteps>
    static void runPath(Warp& warp);
    bool takeShortcut(const Op& op);
    void branch(Mask lanes, std::uint32_t target) {
        if (target < next_ && --loopsLeft_ <= 0)
            stopAt_ = 0;
        if (lanes == lanes_)
            next_ = target;
        else
            suspend({frame_, target, lanes});
    }
    void meetAtCollectives();
    void reportBarrierArrivals();
    int placeOf(const Frame* frame, const Op* op) const;

    // The running path.
    Frame* frame_ = nullptr;
    const Op* op_ = nullptr;
    std::uint32_t next_ = 0;
    std::uint32_t stopAt_ = 0;  // Where another path waits to be joined.
    Mask lanes_ = 0;
    bool announcesSteps_ = false;
    bool isObserved_ = false;
    bool hasCalledOrWaited_ = false;
    std::uint64_t memoryVersion_ = 0;

    Block* block_ = nullptr;
    std::uint32_t index_ = 0;
    int laneFlip_ = 0;
    int loopsLeft_ = 0;
    std::vector<Path> paths_;
    std::vector<std::unique_ptr<Frame>> frames_;
    std::vector<Frame*> spareFrames_;
    std::vector<std::uint8_t> stacks_;
    std::uint32_t stackBytes_ = 0;
    std::array<Slot, WarpSpecialCount> specials_{};
    std::vector<Slot> blockSpecials_;  // The first warp's serve the whole block.
    Dim3 specialsOfBlock_{};

    std::array<Mask, 16> atBarrier_{};
    Offers offers_{};
    std::array<Mask, kWarpSize> members_{};
    std::array<std::uint64_t, 8> recentPolls_{};
    std::uint32_t polls_ = 0;
};

/// What serves one block after another.
struct BlockStorage {
    std::vector<std::unique_ptr<Warp>> warps;
    std::vector<std::uint8_t> shared;
};

}  // namespace kernellab::cpu
