#include "core/experiment/compare/judge.h"

#include "core/analysis/logs/run_faults.h"
#include "core/base/text/demangle.h"
#include "core/base/text/strings.h"
#include "core/experiment/compare/step_facts.h"
#include "core/experiment/plan/loop.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace kernellab {
namespace {

/// A relative difference above this is not put down to rounding.
constexpr double kMostRounding = 1e-3;

bool addsRealsAtomically(const ptx::Instruction& instruction) {
    return (instruction.mnemonic() == "atom" || instruction.mnemonic() == "red") &&
           contains(instruction.opcode, ".add") &&
           (contains(instruction.opcode, ".f") || contains(instruction.opcode, ".bf"));
}

/// Whether the kernel uses what an atomic gives back, as a worklist does for its next free place.
bool usesResultOfAtomic(const ptx::Function& function, const ptx::Instruction& atomic) {
    if (atomic.mnemonic() != "atom")
        return false;
    return std::ranges::any_of(function.instructions, [&atomic](const ptx::Instruction& other) {
        return &other != &atomic &&
               std::ranges::count(other.operands, atomic.operands[0].name, &ptx::Operand::name) > 0;
    });
}

void stripTimes(Row& row, Row::State state, std::string reason) {
    row.state = state;
    row.reason = std::move(reason);
    row.samplesUs.clear();
    row.gpuSamplesUs.clear();
}

}  // namespace

void Judge::takeReference(const protocol::Outcome& outcome) {
    const Loop& loop = contest_->loop;
    if (loop.repeat.until && outcome.steps == loop.repeat.steps)
        findings_.push_back(untilNotReached(loop));
    append(findings_, outcome.failedChecks);
    if (!outcome.nonFinite)
        return;
    const protocol::NonFinite& found = *outcome.nonFinite;
    const std::string& name = contest_->buffers[found.buffer].name;
    const char* kind = found.isNan ? "NaN" : "infinite";
    findings_.push_back(warning(
        "not-finite"_id,
        fmt::format(
            "After the {}, {}[{}] is {} ({} in all){}. Such values look equal whatever a strategy did.",
            contest_->isOfLoop() ? "loop" : "launches", name, found.element, kind,
            counted(found.count, "value"),
            found.wasInInputs ? ", as some inputs were" : ", and no input was"),
        loop.where()));
    if (!found.wasInInputs)
        doubt_ = fmt::format("the {} made values of '{}' {}", contest_->isOfLoop() ? "loop" : "launches",
                             name, kind);
}

void Judge::takeVariation(const std::vector<protocol::Mismatch>& mismatches) {
    variations_.insert(variations_.end(), mismatches.begin(), mismatches.end());
    unsteady_.insert(unsteady_.end(), mismatches.begin(), mismatches.end());
}

void Judge::failRow(const Strategy& strategy, const Findings& why, Row& row) {
    stripTimes(row, Row::State::Failed, why.at(0).message);
    if (!isUsersOwn(strategy.name)) {
        findings_.push_back(warning("strategy-failed"_id,
                                    fmt::format("{} is left out. {}", strategy.name, why[0].message),
                                    contest_->loop.where()));
        return;
    }
    for (Finding finding : why) {
        finding.message = strategy.name + ": " + finding.message;
        if (finding.where.line == 0)
            finding.where = strategy.schedule.launches[0].where;
        findings_.push_back(std::move(finding));
    }
}

void Judge::judgeLaunches(const Strategy& strategy, const protocol::Outcome& outcome, Row& row) {
    if (!row.matches())
        return;
    if (!outcome.failedLaunches.empty())
        failRow(strategy, {outcome.failedLaunches[0]}, row);
    else if (outcome.lostLaunchError != 0)
        failRow(strategy, {lostLaunch(outcome.lostLaunchError)}, row);
}

std::string Judge::describe(const protocol::Mismatch& mismatch, std::string_view other) const {
    return fmt::format("{}[{}] is {}, where {} gives {} ({} in all).",
                       contest_->buffers[mismatch.buffer].name, mismatch.element, mismatch.found, other,
                       mismatch.expected, counted(mismatch.differing, "element differs", "elements differ"));
}

/// The simulator has tried another order. A GPU often keeps one order for one way of launching, so there the
/// step's atomics are evidence too.
bool Judge::mayComeFromOrder(const Strategy& strategy, const protocol::Mismatch& mismatch) const {
    const bool isOwn = isUsersOwn(strategy.name);
    if (!isOwn && referenceVaries())
        return true;
    for (const protocol::Mismatch& variation : variations_)
        if (variation.buffer == mismatch.buffer &&
            mismatch.largest <= std::max(kMostRounding, 100 * variation.largest))
            return true;
    if (device_ == DeviceKind::Cpu)
        return false;
    for (const ptx::Function* function : functionsOfStep(*contest_->program, contest_->loop))
        for (const ptx::Instruction& instruction : function->instructions)
            if ((addsRealsAtomically(instruction) && (!isOwn || mismatch.largest <= kMostRounding)) ||
                (!isOwn && usesResultOfAtomic(*function, instruction)))
                return true;
    return false;
}

void Judge::judgeOutput(const Strategy& strategy, const std::vector<protocol::Mismatch>& mismatches,
                        Row& row) {
    if (!row.matches() || mismatches.empty())
        return;
    // The lab's own assumption is no fault of the user's.
    if (strategy.name == kMergedIndependent)
        return stripTimes(row, Row::State::Unranked,
                          "Its assumption may not hold: " + describe(mismatches[0], contest_->reference()));
    const auto wrong = std::ranges::find_if_not(
        mismatches, [&](const protocol::Mismatch& mismatch) { return mayComeFromOrder(strategy, mismatch); });
    if (wrong == mismatches.end()) {
        stripTimes(row, Row::State::Unranked,
                   describe(mismatches[0], contest_->reference()) +
                       " That may come from the order of its threads.");
        unsteady_.insert(unsteady_.end(), mismatches.begin(), mismatches.end());
        return;
    }
    stripTimes(row, Row::State::Differs, describe(*wrong, contest_->reference()));
    findings_.push_back(
        error("output-mismatch"_id, strategy.name + ": " + row.reason, strategy.schedule.launches[0].where));
}

void Judge::judgeCounts(const Strategy& strategy, const GridCounts& ofLoop, const GridCounts& ofParent,
                        Row& row) {
    const auto countIn = [](const GridCounts& counts, const std::string& kernel) {
        return counts.contains(kernel) ? counts.at(kernel) : 0;
    };
    for (const std::string& kernel : strategy.countedKernels) {
        const std::uint64_t wanted = countIn(ofLoop, kernel);
        const std::uint64_t ran = countIn(ofParent, kernel);
        if (ran == wanted)
            continue;
        if (wanted > 0)
            row.steps = std::llround(static_cast<double>(row.steps) * static_cast<double>(ran) /
                                     static_cast<double>(wanted));
        const std::string reason = fmt::format("It ran {} of {}, where the loop runs {}.",
                                               counted(ran, "grid"), shortName(kernel), withCommas(wanted));
        if (row.state != Row::State::Failed)
            findings_.push_back(warning("other-steps"_id, strategy.name + ": " + reason,
                                        strategy.schedule.launches[0].where));
        if (row.matches())
            stripTimes(row, Row::State::Unranked, reason);
        return;
    }
}

std::optional<LoopSetting> Judge::chooseAdvice(const std::set<int>& changed) const {
    const double largest = std::ranges::max(unsteady_, {}, &protocol::Mismatch::largest).largest;
    // The next run may differ by more than those seen.
    if (largest <= kMostRounding)
        return LoopSetting{"tolerance",
                           fmt::format("1e{}", static_cast<int>(std::ceil(std::log10(largest))) + 1)};
    std::vector<std::string> steady;
    for (const int index : contest_->outputs)
        if (const BufferSpec& buffer = contest_->buffers[index];
            !buffer.internal && changed.contains(index) &&
            std::ranges::count(unsteady_, index, &protocol::Mismatch::buffer) == 0)
            steady.push_back("\"" + buffer.name + "\"");
    if (steady.empty())
        return std::nullopt;
    return LoopSetting{"outputs", "[" + join(steady, ", ") + "]"};
}

void Judge::conclude(const std::set<int>& changed) {
    advice_ = chooseAdvice(changed);
    const char* secondRun =
        device_ == DeviceKind::Cpu ? "with its threads in another order" : "when it runs again";
    const std::string message =
        referenceVaries()
            ? fmt::format("{} differs from itself {}: {}", contest_->reference(), secondRun,
                          describe(variations_[0], "the first run"))
            : fmt::format("Some strategies differ from {} in '{}'. Atomics are the likely cause, though "
                          "that is a guess: {} gave one result each time.",
                          contest_->reference(), contest_->buffers[unsteady_[0].buffer].name,
                          contest_->reference());
    findings_.push_back(warning("output-varies"_id, message, contest_->loop.where()));
    doubt_ = fmt::format("'{}' {} on the order of the threads, so the outputs cannot be compared",
                         contest_->buffers[unsteady_[0].buffer].name,
                         referenceVaries() ? "depends" : "seems to depend");
}

}  // namespace kernellab
