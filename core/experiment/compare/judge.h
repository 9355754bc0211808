#pragma once

#include "core/experiment/compare/comparison.h"
#include "core/experiment/compare/strategies.h"
#include "core/runner/protocol/messages.h"

namespace kernellab {

/// A key of [loop] that would let the outputs be compared.
struct LoopSetting {
    std::string key, value;
};

/// Decides what the runs of one contest show, and words the findings.
class Judge {
public:
    Judge(const Contest& contest, DeviceKind device)
        : contest_(&contest), device_(device), doubt_(contest.doubt) {}

    void takeReference(const protocol::Outcome& outcome);
    /// Of a further run of the reference, against its first.
    void takeVariation(const std::vector<protocol::Mismatch>& mismatches);
    bool referenceVaries() const { return !variations_.empty(); }

    /// Each of these leaves a row that passes as it is.
    void judgeLaunches(const Strategy& strategy, const protocol::Outcome& outcome, Row& row);
    void judgeOutput(const Strategy& strategy, const std::vector<protocol::Mismatch>& mismatches, Row& row);
    void judgeCounts(const Strategy& strategy, const GridCounts& ofLoop, const GridCounts& ofParent,
                     Row& row);

    /// It is an error for the user's own parent, and a warning for what the lab wrote.
    void failRow(const Strategy& strategy, const Findings& why, Row& row);

    /// Whether some output could not be verified. Then conclude() needs the buffers that the loop changes.
    bool hasUnverifiedOutput() const { return !unsteady_.empty(); }
    void conclude(const std::set<int>& changed);

    const Findings& findings() const { return findings_; }
    const std::string& doubt() const { return doubt_; }
    const std::optional<LoopSetting>& advice() const { return advice_; }

private:
    bool mayComeFromOrder(const Strategy& strategy, const protocol::Mismatch& mismatch) const;
    std::string describe(const protocol::Mismatch& mismatch, std::string_view other) const;
    std::optional<LoopSetting> chooseAdvice(const std::set<int>& changed) const;

    const Contest* contest_;
    DeviceKind device_;
    std::vector<protocol::Mismatch> variations_;
    std::vector<protocol::Mismatch> unsteady_;  // Those, and the rows' that were put down to the same cause.
    Findings findings_;
    std::string doubt_;
    std::optional<LoopSetting> advice_;
};

}  // namespace kernellab
