#pragma once

#include "core/experiment/compare/judge.h"
#include "core/runner/client/runner_client.h"

namespace kernellab {

/// What is known of the strategies. On a GPU, most of it takes instrumented runs before the contest.
struct Observations {
    std::map<std::string, Findings> lostLaunches;  // By strategy.
    std::map<std::string, GridCounts> gridCounts;
    std::map<std::string, Findings> failed;  // Those that took the runner with them.
    std::vector<KernelTime> kernelTimes;
};

/// Checks and times the strategies of a contest.
class Referee {
public:
    struct Venue {
        RunnerClient& runner;
        DeviceInfo device;
        Order order;
        double timeoutSeconds = 0;
        const Control& control;
        /// Runs its [[setup]] too, and leaves the inputs in the snapshot protocol::kInputs. After the first
        /// heat, the runner keeps its snapshots on the host.
        std::function<Status(const Heat&, bool isFirst)> load;
    };

    Referee(Venue venue, const Contest& contest, Params params, Observations observed);

    /// Runs each strategy once, which also warms it up, and compares its output with the reference's. Then
    /// samples those that match, in turn, until their noise is under 1 % or `budgetSeconds` are spent.
    /// Calls `afterBatch` whenever the rows have new samples. It fails only if the reference does, or on
    /// Stop.
    Status hold(double budgetSeconds, const std::function<void()>& afterBatch);

    /// As far as the contest has come, also after a failure.
    std::vector<Row> rows() const;
    /// What the lab has generated for a strategy of a further heat.
    const std::string& codeOf(const Strategy& strategy) const { return heats_[strategy.heat].code; }
    const Judge& judge() const { return judge_; }
    const Findings& disturbances() const { return disturbances_; }
    const std::string& printed() const { return printed_; }

private:
    protocol::Execute fromInputs(const Schedule& schedule) const;
    Result<protocol::Outcome> execute(const protocol::Execute& request);
    Status holdHeats(double budgetSeconds, const std::function<void()>& afterBatch);
    void enterRows();
    std::vector<std::size_t> runnableIn(std::size_t heat) const;
    Status load(std::size_t heat);
    Status verify(std::size_t heat);
    Status concludeUnverified();
    Result<Schedule> withBestShape(const Strategy& strategy, Row& row);
    Status verifyReference(Row& row);
    Status repeatReference(int times);
    Status verifyRival(const Strategy& strategy, Row& row);
    Result<Schedule> withBestResidency(Schedule schedule, Row& row);
    void takeRun(const Strategy& strategy, protocol::Outcome& outcome, Row& row);
    Status measure(double budgetSeconds, const std::function<void()>& afterBatch);
    Status sample(int rounds);
    Status measureSetup();

    Venue venue_;
    const Contest& contest_;
    Params params_;
    Observations observed_;
    Judge judge_;
    std::vector<Heat> heats_;
    std::size_t loaded_ = 0;
    std::vector<Row> rows_;            // One for each strategy.
    std::set<std::size_t> unchecked_;  // Of those, the ones that have yet to run.
    Findings disturbances_;
    std::string printed_;
    std::string running_;  // The strategy to blame for a failure.
    double roundSeconds_ = 0;
    double referenceUs_ = 0;
    bool hasRepeatedMore_ = false;
};

}  // namespace kernellab
