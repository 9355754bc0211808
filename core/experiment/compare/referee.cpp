#include "core/experiment/compare/referee.h"

#include "core/base/text/stopwatch.h"
#include "core/base/text/strings.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>

namespace kernellab {
namespace {

constexpr int kMinRounds = 10;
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
      judge_(contest, venue_.device.kind) {}

Status Referee::hold(double budgetSeconds, const std::function<void()>& afterBatch) {
    // A fault or a hang takes the buffers with it, so the others start again without that strategy.
    for (;;) {
        running_.clear();
        Status status = verify().and_then([&] { return measure(budgetSeconds, afterBatch); });
        if (status || running_.empty() || !isOfStrategy(status.error()))
            return status;
        if (running_ == kReferenceStrategy) {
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
            .outputs = {.buffers = contest_.outputs, .tolerance = contest_.loop.tolerance}};
}

Result<protocol::Outcome> Referee::execute(const protocol::Execute& request) {
    auto outcome = venue_.runner.ask<protocol::Outcome>(request, venue_.timeoutSeconds, venue_.control);
    if (const std::string printed = venue_.runner.takePrinted(); request.loopName == kReferenceStrategy)
        printed_ += printed;
    return outcome;
}

Status Referee::verify() {
    rows_.clear();
    judge_ = Judge(contest_, venue_.device.kind);
    roundSeconds_ = 0;
    hasRepeatedMore_ = false;
    const Status loaded = venue_.load();
    printed_ = venue_.runner.takePrinted();
    KL_CHECK(Status(loaded));
    for (const Strategy& strategy : contest_.strategies) {
        Row row{.strategy = strategy.name, .params = params_};
        row.reason = strategy.canRun() && venue_.device.hasWatchdog
                         ? whyTooLongForWatchdog(strategy, referenceUs_)
                         : strategy.whyNot;
        if (!row.reason.empty()) {
            row.state = Row::State::NotApplicable;
        } else if (!strategy.whyNotBuilt.empty()) {
            judge_.failRow(strategy, {error("compiler"_id, strategy.whyNotBuilt)}, row);
        } else if (const auto failure = observed_.failed.find(strategy.name);
                   failure != observed_.failed.end()) {
            judge_.failRow(strategy, failure->second, row);
        } else {
            running_ = strategy.name;
            venue_.control.report({"Checking " + strategy.name});
            KL_CHECK(strategy.name == kReferenceStrategy ? verifyReference(row) : verifyRival(strategy, row));
        }
        rows_.push_back(std::move(row));
    }
    if (!judge_.hasUnverifiedOutput())
        return {};
    running_ = kReferenceStrategy;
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
    row.steps = isOwnParent(strategy.name) ? rows_[0].steps : outcome.steps;
    if (outcome.timing && outcome.timing->setupUs > 0)
        row.setupUs = outcome.timing->setupUs;
    if (venue_.device.kind == DeviceKind::Cpu)
        observed_.gridCounts[strategy.name] = outcome.gridCounts;
    append(outcome.failedLaunches, observed_.lostLaunches[strategy.name]);
    judge_.judgeLaunches(strategy, outcome, row);
    judge_.judgeOutput(strategy, outcome.mismatches, row);
    judge_.judgeCounts(strategy, observed_.gridCounts[std::string(kReferenceStrategy)],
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
    KL_ASSIGN(protocol::Outcome outcome, execute(request));
    judge_.takeReference(outcome);
    referenceUs_ = outcome.timing ? outcome.timing->wallUs : 0;
    takeRun(reference, outcome, row);
    row.kernelTimes = observed_.kernelTimes;
    return repeatReference(1);
}

Status Referee::repeatReference(int times) {
    protocol::Execute request = fromInputs(contest_.strategies[0].schedule);
    request.compareWith = kReferenceStrategy;
    // A step may count on the order of its blocks to end at all. That is for Run to show.
    const bool reorders = venue_.device.kind == DeviceKind::Cpu && !observed_.failed.contains(kOtherOrder);
    if (reorders)
        request.order = Order{.kind = venue_.order.kind == Order::Kind::Reverse ? Order::Kind::Forward
                                                                                : Order::Kind::Reverse};
    const std::string earlier = std::exchange(running_, reorders ? kOtherOrder : kReferenceStrategy);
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

Status Referee::verifyRival(const Strategy& strategy, Row& row) {
    constexpr int kFurtherRuns = 3;
    protocol::Execute request = fromInputs(strategy.schedule);
    if (strategy.schedule.launches[0].shrinksToFit && venue_.device.kind == DeviceKind::Gpu) {
        KL_ASSIGN(request.schedule, withBestResidency(strategy.schedule, row));
    }
    request.compareWith = kReferenceStrategy;
    request.keepAs = request.loopName = strategy.name;
    // There the grid barrier has fences, after which the checker would follow each of the step's atomics.
    request.skipsChecks =
        strategy.schedule.launches[0].shrinksToFit && contest_.program->options.arch.sm < 70;
    KL_ASSIGN(protocol::Outcome outcome, execute(request));
    if (!outcome.mismatches.empty() && venue_.device.kind == DeviceKind::Gpu &&
        !std::exchange(hasRepeatedMore_, true))
        KL_CHECK(repeatReference(kFurtherRuns));
    takeRun(strategy, outcome, row);
    return {};
}

Status Referee::sample(int rounds) {
    protocol::Sample request{.rounds = rounds};
    std::vector<std::size_t> timed;
    for (std::size_t i = 0; i < rows_.size(); ++i) {
        if (rows_[i].matches()) {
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
        if (done >= kMinRounds && (std::ranges::all_of(rows_, isSettled) || clock.seconds() >= budgetSeconds))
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
