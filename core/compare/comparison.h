#pragma once

#include "core/compare/statistics.h"
#include "core/protocol/work.h"

namespace kernellab {

/// The strategy whose output the others must match.
constexpr std::string_view kReferenceStrategy = "host-sync";

struct Row {
    enum class State { Matches, Differs, Failed, NotApplicable };

    std::string strategy;
    Params params{};
    State state = State::Matches;
    std::string reason{};             // For any state but Matches.
    std::vector<double> samplesUs{};  // Wall time a step. Only a row that matches is timed.
    std::vector<double> gpuSamplesUs{};

    bool matches() const { return state == State::Matches; }
    std::optional<Summary> summary() const;
    std::optional<Summary> gpuSummary() const;
};

std::string_view nameOf(Row::State state);

struct Comparison {
    DeviceInfo device;
    std::vector<Row> rows;
    std::map<std::string, std::string> code;  // What was generated, by strategy.
};

/// One sentence on which strategy to use.
std::string verdict(const Comparison& comparison);

/// Who launches the steps.
enum class Family { Host, Device, Other };
Family familyOf(std::string_view strategy);

/// A line on how a strategy orders the steps.
std::string_view howItOrders(std::string_view strategy);

/// Three significant digits, with no exponent.
std::string formatUs(double us);

}  // namespace kernellab
