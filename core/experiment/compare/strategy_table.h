#pragma once

#include "core/runner/protocol/schedule.h"

#include <span>
#include <string>

namespace kernellab {

struct StepFacts;
struct StrategyForm;

/// The strategy whose output the others must match.
constexpr std::string_view kReferenceStrategy = "host-sync";
/// Stands before the name of a parent that the user wrote.
constexpr std::string_view kOwnPrefix = "own:";

// The rows of a file that has only launches. The first is their reference.
constexpr std::string_view kAsWritten = "as-written";
constexpr std::string_view kVariantPrefix = "variant:";
constexpr std::string_view kMerged = "merged";
constexpr std::string_view kMergedFromHost = "merged-host";
constexpr std::string_view kMergedIndependent = "merged-independent";
constexpr std::string_view kMergedForms[] = {kMerged, kMergedFromHost, kMergedIndependent};

/// Who launches the steps.
enum class Launcher { Host, Device, Other };

struct StrategyKind {
    std::string_view name;
    std::string_view family{};  // Strategies that share one share a bar of the chart.
    Launcher launcher = Launcher::Other;
    Drive drive = Drive::InOrder;
    std::string (*whyNot)(const StepFacts&) = nullptr;  // Gives nothing where it applies.
    StrategyForm (*form)(const StepFacts&) = nullptr;
    std::string_view ordering{};  // A line on how it orders the steps.
};

/// Those of loops, but for the user's own parents. The reference comes first.
std::span<const StrategyKind> strategyKinds();

/// For any name that a row can have; for a family's, its first form. Only those of strategyKinds() have their
/// functions.
const StrategyKind& kindOfStrategy(std::string_view name);

/// Whether the user wrote it, so that its faults are theirs.
bool isUsersOwn(std::string_view strategy);

inline bool isOwnParent(std::string_view strategy) {
    return strategy.starts_with(kOwnPrefix);
}

}  // namespace kernellab
