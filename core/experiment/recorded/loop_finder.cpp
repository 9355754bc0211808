#include "core/experiment/recorded/loop_finder.h"

#include <algorithm>

namespace kernellab {
namespace {

/// Follows one guess at a step for as long as the recording agrees with it.
class LoopGuess {
public:
    LoopGuess(const Recording& recording, const Program& program, std::size_t first, std::size_t launches)
        : calls_(recording.calls),
          program_(program), loop_{.first = first, .launches = launches, .steps = 1} {}

    FoundLoop follow() && {
        if (!hasStep(1) || !learnFromSecondStep())
            return {};
        while (hasStep(loop_.steps) && followsItsForerunner(loop_.steps))
            ++loop_.steps;
        findZeroed();
        return std::move(loop_);
    }

private:
    bool hasStep(std::size_t step) const {
        return loop_.first + (step + 1) * loop_.launches <= calls_.size();
    }
    const Recording::Call& callAt(std::size_t step, std::size_t index) const {
        return calls_[loop_.first + step * loop_.launches + index];
    }

    static bool haveSameShape(const Launch& a, const Launch& b) {
        return a.kernel == b.kernel && a.grid == b.grid && a.block == b.block &&
               a.sharedBytes == b.sharedBytes &&
               std::ranges::equal(a.pointers, b.pointers, {}, &PointerSlot::offset, &PointerSlot::offset);
    }

    /// Nothing for a parameter that is no integer.
    static std::optional<std::int64_t> integerOf(const Parameter& parameter, const Launch& launch) {
        if (!parameter.scalar || isReal(*parameter.scalar) || parameter.scalar == Scalar::Pointer)
            return std::nullopt;
        return loadNumber(*parameter.scalar, &launch.parameters[parameter.offset]).integer;
    }

    bool learnFromSecondStep() {
        for (std::size_t index = 0; index < loop_.launches; ++index) {
            const Launch& before = callAt(0, index).launch;
            const Launch& after = callAt(1, index).launch;
            if (!haveSameShape(before, after))
                return false;
            for (std::size_t i = 0; i < before.pointers.size(); ++i)
                next_.emplace(before.pointers[i].buffer, after.pointers[i].buffer);
            const std::vector<Parameter>& parameters = program_.findSymbol(before.kernel)->parameters;
            for (std::size_t i = 0; i < parameters.size(); ++i)
                if (const auto was = integerOf(parameters[i], before); was != integerOf(parameters[i], after))
                    loop_.slopes[{index, i}] = difference(*integerOf(parameters[i], after), *was);
        }
        std::set<int> seen;
        for (const auto& [start, second] : next_) {
            std::vector<int> cycle;
            int buffer = start;
            for (; next_.contains(buffer) && seen.insert(buffer).second; buffer = next_.at(buffer))
                cycle.push_back(buffer);
            if (buffer != start)
                return false;
            if (cycle.size() > 1)
                loop_.rotations.push_back(std::move(cycle));
        }
        return true;
    }

    static std::int64_t difference(std::int64_t a, std::int64_t b) {
        return static_cast<std::int64_t>(static_cast<std::uint64_t>(a) - static_cast<std::uint64_t>(b));
    }

    bool followsItsForerunner(std::size_t step) const {
        for (std::size_t index = 0; index < loop_.launches; ++index) {
            const Launch& before = callAt(step - 1, index).launch;
            const Launch& after = callAt(step, index).launch;
            if (!haveSameShape(before, after))
                return false;
            for (std::size_t i = 0; i < before.pointers.size(); ++i)
                if (next_.at(before.pointers[i].buffer) != after.pointers[i].buffer)
                    return false;
            const std::vector<Parameter>& parameters = program_.findSymbol(before.kernel)->parameters;
            for (std::size_t i = 0; i < parameters.size(); ++i) {
                const Parameter& parameter = parameters[i];
                const auto slope = loop_.slopes.find({index, i});
                const auto bytesOf = [&parameter](const Launch& launch) {
                    return ByteView(launch.parameters).subspan(parameter.offset, parameter.size);
                };
                if (slope == loop_.slopes.end() ? !std::ranges::equal(bytesOf(before), bytesOf(after))
                                                : difference(*integerOf(parameter, after),
                                                             *integerOf(parameter, before)) != slope->second)
                    return false;
            }
        }
        return true;
    }

    /// `zero` clears a name before every step. So it must have been zeros at its first use in each, and the
    /// host may have cleared it nowhere else. The loop is cut where that ends.
    void findZeroed() {
        std::map<int, int> nameOf;
        std::set<int> zeroed, everFull;
        for (std::size_t step = 0; step < loop_.steps; ++step) {
            std::set<int> used;
            std::set<int> zeroedNow = zeroed;
            bool fits = true;
            for (std::size_t index = 0; index < loop_.launches; ++index) {
                const Recording::Call& call = callAt(step, index);
                for (std::size_t i = 0; i < call.launch.pointers.size(); ++i)
                    nameOf[call.launch.pointers[i].buffer] = callAt(0, index).launch.pointers[i].buffer;
                for (const int buffer : call.cleared) {
                    fits &= !used.contains(buffer);
                    zeroedNow.insert(nameOf.try_emplace(buffer, buffer).first->second);
                }
                for (const int buffer : call.filled)
                    if (!used.contains(buffer))
                        everFull.insert(nameOf.try_emplace(buffer, buffer).first->second);
                for (const PointerSlot& pointer : call.launch.pointers)
                    used.insert(pointer.buffer);
            }
            if (!fits ||
                std::ranges::any_of(zeroedNow, [&everFull](int name) { return everFull.contains(name); }))
                loop_.steps = step;
            else
                zeroed = std::move(zeroedNow);
        }
        loop_.zero.assign(zeroed.begin(), zeroed.end());
    }

    const std::vector<Recording::Call>& calls_;
    const Program& program_;
    FoundLoop loop_;
    std::map<int, int> next_;  // The buffer that takes another's place in the next step.
};

}  // namespace

std::optional<FoundLoop> findLoop(const Recording& recording, const Program& program) {
    constexpr std::size_t kMostBefore = 64;
    constexpr std::size_t kMostInStep = 64;
    constexpr std::size_t kFewestSteps = 3;
    const std::vector<Recording::Call>& calls = recording.calls;
    FoundLoop best;
    const auto lengthOf = [](const FoundLoop& loop) { return loop.steps * loop.launches; };
    for (std::size_t first = 0; first < std::min(kMostBefore, calls.size() - lengthOf(best)); ++first) {
        for (std::size_t launches = 1; launches <= kMostInStep && first + lengthOf(best) < calls.size();
             ++launches)
            if (FoundLoop loop = LoopGuess(recording, program, first, launches).follow();
                loop.steps >= kFewestSteps && lengthOf(loop) > lengthOf(best))
                best = std::move(loop);
        // [[setup]] cannot clear a buffer.
        if (!calls[first].cleared.empty())
            break;
    }
    if (lengthOf(best) == 0 || lengthOf(best) < calls.size() - best.first - lengthOf(best))
        return std::nullopt;
    return best;
}

}  // namespace kernellab
