#pragma once

#include "core/code/cpp/source_file.h"
#include "core/experiment/compare/statistics.h"
#include "core/experiment/compare/strategy_table.h"
#include "core/runner/protocol/work.h"

namespace kernellab {

struct KernelTime {
    std::string kernel;
    double us = 0;  // A step.
};

struct Row {
    /// Unranked is for one that is not known to be wrong, but cannot be set beside the others.
    enum class State { Matches, Differs, Failed, NotApplicable, Unranked };

    std::string strategy;
    Params params{};
    State state = State::Matches;
    std::string reason{};             // For any state but Matches.
    std::vector<double> samplesUs{};  // Wall time a step. Only a row that matches is timed.
    std::vector<double> gpuSamplesUs{};
    LaunchCounts counts{};
    std::int64_t steps = 0;                 // That it ran.
    std::optional<double> setupUs{};        // For building its graphs, which the samples leave out.
    std::string note{};                     // On a choice that the lab made by trying.
    std::vector<KernelTime> kernelTimes{};  // Only the reference has them.

    bool matches() const { return state == State::Matches; }
    bool wentWrong() const { return state == State::Differs || state == State::Failed; }
    std::optional<Summary> summary() const;
    std::optional<Summary> gpuSummary() const;
};

std::string_view nameOf(Row::State state);

struct Comparison {
    DeviceInfo device;
    std::vector<Row> rows;
    std::map<std::string, std::string> code;  // What was generated, by strategy.
    std::string date{};                       // YYYY-MM-DD
    std::vector<SourceFile> sources{};
    std::string options{};      // As a command line would give them.
    bool isOfOriginal = false;  // Recorded for a sample whose text or options have been changed since.
    bool isRecorded = false;    // It comes from a result file, not from a run just now.

    std::vector<std::string> swept{};    // The params that differ between rows.
    std::vector<std::string> kernels{};  // Of a step.
    std::string doubt{};  // Why equal outputs or times prove too little to name a winner, as a clause.

    /// Else it is of a list of launches, which counts as one step.
    bool isOfLoop() const { return rows.empty() || rows[0].strategy != kAsWritten; }
    bool hasTimes() const { return device.kind == DeviceKind::Gpu; }
};

/// Where the figures come from: the device, and for a recording its driver and date.
std::string provenance(const Comparison& comparison);

/// What was run: the kernels, the params, the steps and the options.
std::string describeWork(const Comparison& comparison);

/// The time that a step's kernels take by themselves, at a row's params.
std::optional<double> kernelUsAt(const Comparison& comparison, const Row& row);

/// "In kernels, a step: apply 2.10 µs, turn 1.30 µs". Empty where that is not known, and for a sweep.
std::string describeKernelTimes(const Comparison& comparison);

/// How many runs of the whole loop repay a row's set-up, against the fastest row at its params that needs
/// none. Nothing if it has no set-up, or is no faster.
std::optional<std::int64_t> repeatsToPayBack(const Comparison& comparison, const Row& row);

/// One sentence on which strategy to use.
std::string verdict(const Comparison& comparison);

}  // namespace kernellab
