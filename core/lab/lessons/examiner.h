#pragma once

#include "core/lab/lessons/outcome.h"
#include "core/lab/session/jobs.h"

#include <set>

namespace kernellab {

struct Mark : Shortfall {
    /// The run that shows the fault, or else the one with the lesson's own params.
    AnyReport report{};
};

/// Checks answers to one lesson: with each trial, in several orders, and with the CPU device's checks.
class Examiner {
public:
    explicit Examiner(Lesson lesson) : lesson_(std::move(lesson)) {}

    /// Runs the solution, once. It fails if answers cannot be judged, and else gives warnings for the
    /// teacher.
    Result<Findings> prepare(Session& session, const RunOptions& options, const Control& control = {});

    Mark check(Session& session, const SourceFile& answer, const RunOptions& options,
               const Control& control = {});

    double buildSeconds = 20;

private:
    struct Attempt {
        Session& session;
        const Control& control;
        RunOptions options;
    };

    Attempt attemptWith(Session& session, const RunOptions& options, const Control& control) const;
    BuildRequest requestFor(const SourceFile& source, const GpuTarget& gpu) const;
    Result<std::shared_ptr<const Build>> buildAnswer(const SourceFile& answer, const GpuTarget& gpu,
                                                     const Control& control) const;
    AnyReport run(const Attempt& attempt, const Build& build, std::size_t index, const Order& order) const;
    Shortfall judge(const AnyReport& report, std::size_t index, const Order& order) const;
    std::vector<std::string> reasonsOf(const Findings& findings) const;
    Status runSolution(const Attempt& attempt, const GpuTarget& gpu);

    Lesson lesson_;
    std::optional<Findings> warnings_;
    std::vector<AnyReport> models_;  // The solution's, for each run.
    // What the solution does is not held against an answer.
    std::set<std::string_view> excusedIds_;
    bool dependsOnOrder_ = false, needsGpu_ = false, needsNvcc_ = false;
};

}  // namespace kernellab
