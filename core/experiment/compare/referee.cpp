#include "core/experiment/compare/referee.h"

#include "core/analysis/logs/run_faults.h"
#include "core/base/text/stopwatch.h"
#include "core/base/text/strings.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

namespace kernellab {
namespace {

constexpr int kMinRounds = 10;
constexpr int kMinLongRounds = 3;  // For a list of launches.
constexpr double kLongRoundSeconds = 0.25;
constexpr int kMaxRounds = 1000;
constexpr double kWantedNoise = 0.01;
constexpr double kBatchSeconds = 0.1;

/// Stands for a strategy's name while the simulator runs the reference in another order.
constexpr const char* kOtherOrder = "the other order";

bool isOfStrategy(const Findings& failure) {
    return !hasFinding(failure, "stopped"_id) && !hasFinding(failure, "remote-lost"_id);
}

}  // namespace

Referee::Referee(Venue venue, const Contest& contest, Params params, Observations observed)
    : venue_(std::move(venue)), contest_(contest), params_(std::move(params)), observed_(std::move(observed)),
      judge_(contest, venue_.device.kind), heats_(contest.furtherHeats) {
    heats_.insert(heats_.begin(), contest.ownHeat());
}

std::vector<Row> Referee::rows() const {
    std::vector<Row> known;
    for (std::size_t i = 0; i < rows_.size() && !unchecked_.contains(0); ++i)
        if (!unchecked_.contains(i))
            known.push_back(rows_[i]);
    return known;
}

Status Referee::hold(double budgetSeconds, const std::function<void()>& afterBatch) {
    // A fault or a hang takes the buffers with it, so the others start again without that strategy.
    for (;;) {
        running_.clear();
        Status status = holdHeats(budgetSeconds, afterBatch);
        if (status || running_.empty() || !isOfStrategy(status.error()))
            return status;
        if (running_ == contest_.reference()) {
            unchecked_.clear();
            rows_.assign({{.strategy = running_,
                           .params = params_,
                           .state = Row::State::Failed,
                           .reason = status.error()[0].message}});
            return status;
        }
        observed_.failed[running_] = std::move(status.error());
    }
}

protocol::Execute Referee::fromInputs(const Schedule& schedule) const {
    return {.schedule = schedule,
            .startFrom = protocol::kInputs,
            .outputs = {.buffers = contest_.outputs, .tolerance = contest_.loop.compared.tolerance}};
}

Result<protocol::Outcome> Referee::execute(const protocol::Execute& request) {
    auto outcome = venue_.runner.ask<protocol::Outcome>(request, venue_.timeoutSeconds, venue_.control);
    if (const std::string printed = venue_.runner.takePrinted(); request.loopName == contest_.reference())
        printed_ += printed;
    if (outcome && outcome->lostLaunchError == kNoRoomToMerge)
        return fail(lostLaunch(kNoRoomToMerge));
    return outcome;
}

Status Referee::holdHeats(double budgetSeconds, const std::function<void()>& afterBatch) {
    enterRows();
    for (std::size_t heat = 0; heat < heats_.size(); ++heat) {
        if (runnableIn(heat).empty() && heat > 0)
            continue;
        Status verified = verify(heat);
        while (!verified && hasFinding(verified.error(), "cannot-merge"_id) && heats_[heat].enlarged) {
            venue_.control.report({"Making more room for the merged launches"});
            KL_ASSIGN(heats_[heat], heats_[heat].enlarged());
            verified = verify(heat);
        }
        KL_CHECK(std::move(verified));
        // While the reference is still loaded, if nothing follows.
        if (heats_.size() == 1)
            KL_CHECK(concludeUnverified());
        KL_CHECK(measure(budgetSeconds, afterBatch));
    }
    return heats_.size() == 1 ? Status() : concludeUnverified();
}

/// Settles the rows that need no run.
void Referee::enterRows() {
    rows_.clear();
    unchecked_.clear();
    judge_ = Judge(contest_, venue_.device.kind);
    hasRepeatedMore_ = false;
    for (const Strategy& strategy : contest_.strategies) {
        Row& row = rows_.emplace_back(Row{.strategy = strategy.name, .params = params_});
        const auto failed = observed_.failed.find(strategy.name);
        if (!strategy.whyNot.empty() || !strategy.whyUnranked.empty()) {
            row.state = strategy.whyNot.empty() ? Row::State::Unranked : Row::State::NotApplicable;
            row.reason = strategy.whyNot + strategy.whyUnranked;
        } else if (!strategy.failure.empty() || failed != observed_.failed.end()) {
            judge_.failRow(strategy, strategy.failure.empty() ? failed->second : strategy.failure, row);
        } else {
            unchecked_.insert(rows_.size() - 1);
        }
    }
}

std::vector<std::size_t> Referee::runnableIn(std::size_t heat) const {
    std::vector<std::size_t> indices;
    std::ranges::copy_if(unchecked_, std::back_inserter(indices),
                         [&](std::size_t i) { return contest_.strategies[i].heat == heat; });
    return indices;
}

/// Where [[setup]] depends on the order of its threads, each heat must still start from the same inputs.
Status Referee::load(std::size_t heat) {
    constexpr const char* kFirstInputs = "the first inputs";
    const bool isFirst = unchecked_.contains(0);
    const Status loaded = venue_.load(heats_[loaded_ = heat], isFirst);
    if (std::string printed = venue_.runner.takePrinted(); isFirst)
        printed_ = std::move(printed);
    if (!loaded || heats_.size() == 1 || contest_.setup.empty())
        return loaded;
    KL_CHECK(execute(
        isFirst ? protocol::Execute{.schedule = {}, .keepAs = kFirstInputs, .keepsOnHost = true}
                : protocol::Execute{.schedule = {}, .startFrom = kFirstInputs, .keepAs = protocol::kInputs}));
    return {};
}

Status Referee::verify(std::size_t heat) {
    const std::vector<std::size_t> indices = runnableIn(heat);
    roundSeconds_ = 0;
    running_ = heat == 0 ? "" : rows_[indices.at(0)].strategy;
    KL_CHECK(load(heat));
    for (const std::size_t index : indices) {
        const Strategy& strategy = contest_.strategies[index];
        Row& row = rows_[index] = {.strategy = strategy.name, .params = params_};
        running_ = strategy.name;
        venue_.control.report({"Checking " + strategy.name});
        if (venue_.device.hasWatchdog && !whyTooLongForWatchdog(strategy, referenceUs_).empty()) {
            row.state = Row::State::NotApplicable;
            row.reason = whyTooLongForWatchdog(strategy, referenceUs_);
        } else if (index > 0 && !contest_.isOfLoop() && !rows_[0].matches()) {
            row.state = Row::State::Unranked;
            row.reason = "as-written failed, so there is nothing to check it against.";
        } else {
            KL_CHECK(index == 0 ? verifyReference(row) : verifyRival(strategy, row));
        }
        // A heat that is loaded again starts over.
        if (heat == 0)
            unchecked_.erase(index);
    }
    for (const std::size_t index : indices)
        unchecked_.erase(index);
    return {};
}

Status Referee::concludeUnverified() {
    if (!judge_.hasUnverifiedOutput())
        return {};
    running_ = contest_.reference();
    if (loaded_ != 0)
        KL_CHECK(load(0));
    protocol::Execute request = fromInputs(contest_.strategies[0].schedule);
    request.compareWith = protocol::kInputs;
    KL_ASSIGN(const protocol::Outcome outcome, execute(request));
    std::set<int> changed;
    for (const protocol::Mismatch& mismatch : outcome.mismatches)
        changed.insert(mismatch.buffer);
    judge_.conclude(changed);
    return {};
}

void Referee::takeRun(const Strategy& strategy, protocol::Outcome& outcome, Row& row) {
    row.counts = outcome.counts;
    if (const GridCounts& grids = observed_.gridCounts[strategy.name];
        !contest_.isOfLoop() && !row.counts.deviceLaunches) {
        const std::uint64_t all =
            std::accumulate(grids.begin(), grids.end(), std::uint64_t{0},
                            [](std::uint64_t sum, const auto& entry) { return sum + entry.second; });
        row.counts.deviceLaunches = std::max(all, row.counts.hostLaunches) - row.counts.hostLaunches;
    }
    row.steps = isOwnParent(strategy.name) ? rows_[0].steps : outcome.steps;
    if (outcome.timing && outcome.timing->setupUs > 0)
        row.setupUs = outcome.timing->setupUs;
    if (venue_.device.kind == DeviceKind::Cpu)
        observed_.gridCounts[strategy.name] = outcome.gridCounts;
    append(outcome.failedLaunches, observed_.lostLaunches[strategy.name]);
    judge_.judgeLaunches(strategy, outcome, row);
    judge_.judgeOutput(strategy, outcome.mismatches, row);
    judge_.judgeCounts(strategy, observed_.gridCounts[contest_.reference()],
                       observed_.gridCounts[strategy.name], row);
    if (outcome.timing && row.matches())
        roundSeconds_ += outcome.timing->wallUs * 1e-6;
}

Status Referee::verifyReference(Row& row) {
    const Strategy& reference = contest_.strategies[0];
    protocol::Execute request = fromInputs(reference.schedule);
    request.keepAs = request.loopName = reference.name;
    request.looksForNonFinite = true;
    request.checks = contest_.checks;
    request.keepsOnHost = heats_.size() > 1;
    KL_ASSIGN(protocol::Outcome outcome, execute(request));
    judge_.takeReference(outcome);
    referenceUs_ = outcome.timing ? outcome.timing->wallUs : 0;
    takeRun(reference, outcome, row);
    row.kernelTimes = observed_.kernelTimes;
    return repeatReference(1);
}

Status Referee::repeatReference(int times) {
    protocol::Execute request = fromInputs(contest_.strategies[0].schedule);
    request.compareWith = contest_.reference();
    // A step may count on the order of its blocks to end at all. That is for Run to show.
    const bool reorders = venue_.device.kind == DeviceKind::Cpu && !observed_.failed.contains(kOtherOrder);
    if (reorders)
        request.order = Order{.kind = venue_.order.kind == Order::Kind::Reverse ? Order::Kind::Forward
                                                                                : Order::Kind::Reverse};
    const std::string earlier = std::exchange(running_, reorders ? kOtherOrder : contest_.reference());
    for (int done = 0; done < times && !judge_.referenceVaries(); ++done) {
        KL_ASSIGN(const protocol::Outcome outcome, execute(request));
        judge_.takeVariation(outcome.mismatches);
    }
    running_ = earlier;
    return {};
}

/// Fewer blocks make the grid barrier cheaper, and more hide the latency of memory.
Result<Schedule> Referee::withBestResidency(Schedule schedule, Row& row) {
    constexpr std::size_t kMostTried = 4;
    std::vector<std::string> tried;
    std::tuple<double, int, std::uint32_t> best(INFINITY, 0, 0);
    for (int& limit = schedule.launches[0].mostBlocksPerSm; tried.size() < kMostTried;) {
        std::uint32_t blocks = 0;
        for (int run = 0; run < 3; ++run) {
            KL_ASSIGN(const protocol::Outcome outcome, execute(fromInputs(schedule)));
            blocks = outcome.residentBlocks;
            best = std::min(best, {outcome.timing.value_or(protocol::Timing()).wallUs, limit, blocks});
        }
        tried.push_back(std::to_string(blocks));
        limit = static_cast<int>(std::bit_floor((blocks - 1) / venue_.device.multiprocessors));
        if (limit == 0)
            break;
    }
    schedule.launches[0].mostBlocksPerSm = std::get<1>(best);
    if (tried.size() > 1)
        row.note =
            fmt::format("{} resident blocks were the fastest of {}.", std::get<2>(best), join(tried, ", "));
    return schedule;
}

/// The simulator has no times to choose by.
Result<Schedule> Referee::withBestShape(const Strategy& strategy, Row& row) {
    constexpr int kMostRuns = 5;
    constexpr double kHopeless = 2;
    const Shape* best = &strategy.shapes.at(0);
    double bestUs = INFINITY;
    for (const Shape& shape :
         venue_.device.kind == DeviceKind::Gpu ? std::span(strategy.shapes) : std::span<const Shape>()) {
        for (int run = 0; run < kMostRuns; ++run) {
            KL_ASSIGN(const protocol::Outcome outcome, execute(fromInputs(shape.schedule)));
            const double us = outcome.timing.value_or(protocol::Timing()).wallUs;
            if (us < bestUs && outcome.lostLaunchError == 0)
                std::tie(best, bestUs) = std::pair(&shape, us);
            if (run > 0 && us > kHopeless * bestUs)
                break;
        }
    }
    const bool wasChosen = venue_.device.kind == DeviceKind::Gpu && strategy.shapes.size() > 1;
    row.note = wasChosen
                   ? fmt::format("The fastest of {} shapes: {}.", strategy.shapes.size(), best->description)
                   : fmt::format("In {}.", best->description);
    if (strategy.name == kMergedIndependent)
        row.note.insert(0, "An assumption, which the race checker passed at the file's own params. ");
    return best->schedule;
}

Status Referee::verifyRival(const Strategy& strategy, Row& row) {
    constexpr int kFurtherRuns = 3;
    protocol::Execute request = fromInputs(strategy.schedule);
    if (strategy.schedule.launches[0].shrinksToFit && venue_.device.kind == DeviceKind::Gpu) {
        KL_ASSIGN(request.schedule, withBestResidency(strategy.schedule, row));
    }
    if (!strategy.shapes.empty()) {
        KL_ASSIGN(request.schedule, withBestShape(strategy, row));
    }
    request.compareWith = contest_.reference();
    request.keepAs = request.loopName = strategy.name;
    request.keepsOnHost = heats_.size() > 1;
    // There the grid barrier has fences, after which the checker would follow each of the step's atomics.
    request.skipsChecks =
        strategy.schedule.launches[0].shrinksToFit && contest_.program->options.arch.sm < 70;
    // merge.cu sets its flags from many threads at once.
    request.skipsChecks |= !strategy.shapes.empty();
    KL_ASSIGN(protocol::Outcome outcome, execute(request));
    if (!outcome.mismatches.empty() && venue_.device.kind == DeviceKind::Gpu && loaded_ == 0 &&
        !std::exchange(hasRepeatedMore_, true))
        KL_CHECK(repeatReference(kFurtherRuns));
    takeRun(strategy, outcome, row);
    return {};
}

Status Referee::sample(int rounds) {
    protocol::Sample request{.rounds = rounds};
    std::vector<std::size_t> timed;
    for (std::size_t i = 0; i < rows_.size(); ++i) {
        if (rows_[i].matches() && contest_.strategies[i].heat == loaded_) {
            request.loops.push_back(rows_[i].strategy);
            timed.push_back(i);
        }
    }
    const Control watching{venue_.control.stop,
                           [this](const Progress& progress) { running_ = progress.text; }};
    const Stopwatch clock;
    KL_ASSIGN(const auto samples, venue_.runner.ask<protocol::Samples>(
                                      request, venue_.timeoutSeconds + 2 * rounds * roundSeconds_, watching));
    roundSeconds_ = clock.seconds() / rounds;
    append(disturbances_, samples.disturbances);
    for (std::size_t i = 0; i < timed.size(); ++i) {
        Row& row = rows_[timed[i]];
        for (const protocol::Outcome& outcome : samples.byLoop.at(i)) {
            judge_.judgeLaunches(contest_.strategies[timed[i]], outcome, row);
            const auto steps = static_cast<double>(outcome.steps > 0 ? outcome.steps : row.steps);
            if (row.matches() && outcome.timing) {
                row.samplesUs.push_back(outcome.timing->wallUs / steps);
                row.gpuSamplesUs.push_back(outcome.timing->gpuUs / steps);
            }
        }
    }
    return {};
}

Status Referee::measure(double budgetSeconds, const std::function<void()>& afterBatch) {
    const auto isSettled = [](const Row& row) {
        return row.samplesUs.empty() || row.summary()->noise() < kWantedNoise;
    };
    const Stopwatch clock;
    for (int done = 0; roundSeconds_ > 0 && done < kMaxRounds;) {
        if (done >=
                (roundSeconds_ > kLongRoundSeconds && !contest_.isOfLoop() ? kMinLongRounds : kMinRounds) &&
            (std::ranges::all_of(rows_, isSettled) || clock.seconds() >= budgetSeconds))
            break;
        venue_.control.report({fmt::format("Timing: {}", counted(done, "sample")),
                               std::min(1.0 * done / kMinRounds, clock.seconds() / budgetSeconds)});
        const int rounds = static_cast<int>(std::clamp(kBatchSeconds / roundSeconds_, 1.0, 1.0 * kMinRounds));
        KL_CHECK(sample(rounds));
        done += rounds;
        afterBatch();
    }
    return measureSetup();
}

Status Referee::measureSetup() {
    running_.clear();
    for (Row& row : rows_) {
        if (!row.matches() || !row.setupUs)
            continue;
        const protocol::Sample request{.loops = {row.strategy}, .rounds = 0, .timesSetup = true};
        KL_ASSIGN(const auto samples,
                  venue_.runner.ask<protocol::Samples>(request, venue_.timeoutSeconds, venue_.control));
        row.setupUs = samples.setupUs.at(0);
    }
    return {};
}

}  // namespace kernellab
