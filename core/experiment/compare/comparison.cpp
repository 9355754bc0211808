#include "core/experiment/compare/comparison.h"

#include "core/base/text/strings.h"
#include "core/experiment/compare/sweep.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

namespace kernellab {
namespace {

/// "2.5 times as fast as host-sync"
std::string relative(const Row& row, const Row& other) {
    const Summary own = *row.summary();
    const Summary theirs = *other.summary();
    if (aboutTheSame(own, theirs))
        return "about the same as " + other.strategy;
    const bool faster = own.median < theirs.median;
    const double ratio = faster ? theirs.median / own.median : own.median / theirs.median;
    if (ratio < 1.15)
        return fmt::format("{:.0f} % {} than {}", (ratio - 1) * 100, faster ? "faster" : "slower",
                           other.strategy);
    return fmt::format("{:.1f} times as {} as {}", ratio, faster ? "fast" : "slow", other.strategy);
}

std::string sweepVerdict(const Comparison& comparison, const Row& fastestAtFirst) {
    const std::string& name = comparison.swept[0];
    const std::vector<Crossover> crossovers = findCrossovers(seriesOf(comparison));
    if (crossovers.empty())
        return fmt::format("{} is fastest, or within the noise of it, for every {} measured",
                           fastestAtFirst.strategy, name);
    std::string sentence = crossovers[0].before + " is fastest";
    for (const Crossover& crossover : crossovers)
        sentence += fmt::format(" up to about {} = {:.10g}, then {}", name,
                                std::stod(fmt::format("{:.2g}", crossover.x)), crossover.after);
    return sentence;
}

/// "; graph went wrong and is not ranked."
std::string endingOfVerdict(const Comparison& comparison) {
    std::vector<std::string> wrong;
    std::vector<std::string> unranked;
    for (const Row& row : comparison.rows) {
        std::vector<std::string>& names = row.wentWrong() ? wrong : unranked;
        if ((row.wentWrong() || row.state == Row::State::Unranked) &&
            std::ranges::count(names, row.strategy) == 0)
            names.push_back(row.strategy);
    }
    std::string ending;
    if (!wrong.empty())
        ending += fmt::format("; {} went wrong and {} not ranked", join(wrong, ", "),
                              wrong.size() == 1 ? "is" : "are");
    if (!unranked.empty() && comparison.doubt.empty())
        ending += fmt::format("; {} cannot be ranked", join(unranked, ", "));
    return ending + ".";
}

/// The first few, where a file has very many.
std::string someOf(std::vector<std::string> parts) {
    constexpr std::size_t kMostShown = 8;
    if (const std::size_t count = parts.size(); count > kMostShown) {
        parts.resize(kMostShown - 1);
        parts.push_back(fmt::format("and {} more", withCommas(count - parts.size())));
    }
    return join(parts, ", ");
}

std::string describeSteps(const Comparison& comparison) {
    std::set<std::int64_t> counts;
    for (const Row& row : comparison.rows)
        if (row.matches())
            counts.insert(row.steps);
    if (counts.size() < 2)
        return counts.empty() ? "" : counted(*counts.begin(), "step");
    return fmt::format("{} to {} steps", withCommas(*counts.begin()), withCommas(*counts.rbegin()));
}

}  // namespace

std::string describeWork(const Comparison& comparison) {
    std::vector<std::string> params;
    for (const auto& [name, value] : comparison.rows.empty() ? Params() : comparison.rows[0].params)
        if (std::ranges::count(comparison.swept, name) == 0)
            params.push_back(name + " = " + value.text());
    // What --set gave is among the params.
    std::vector<std::string> parts{someOf(comparison.kernels), someOf(params), describeSteps(comparison),
                                   comparison.options.substr(0, comparison.options.find(" --set "))};
    std::erase(parts, "");
    return join(parts, "; ");
}

std::optional<double> kernelUsAt(const Comparison& comparison, const Row& row) {
    for (const Row& other : comparison.rows) {
        if (other.kernelTimes.empty() || other.params != row.params)
            continue;
        double us = 0;
        for (const KernelTime& time : other.kernelTimes)
            us += time.us;
        return us;
    }
    return std::nullopt;
}

std::string describeKernelTimes(const Comparison& comparison) {
    if (!comparison.swept.empty() || comparison.rows.empty() || comparison.rows[0].kernelTimes.empty())
        return {};
    std::vector<std::string> parts;
    for (const KernelTime& time : comparison.rows[0].kernelTimes)
        parts.push_back(fmt::format("{} {} µs", time.kernel, formatUs(time.us)));
    return "In kernels, a step: " + someOf(parts);
}

std::optional<std::int64_t> repeatsToPayBack(const Comparison& comparison, const Row& row) {
    double rival = INFINITY;
    for (const Row& other : comparison.rows)
        if (other.params == row.params && !other.setupUs && other.summary())
            rival = std::min(rival, other.summary()->median);
    if (!row.setupUs || !row.summary() || std::isinf(rival) || rival <= row.summary()->median ||
        row.steps < 1)
        return std::nullopt;
    return static_cast<std::int64_t>(
        std::ceil(*row.setupUs / ((rival - row.summary()->median) * static_cast<double>(row.steps))));
}

std::optional<Summary> Row::summary() const {
    return samplesUs.empty() ? std::nullopt : std::optional(summarize(samplesUs));
}

std::optional<Summary> Row::gpuSummary() const {
    return gpuSamplesUs.empty() ? std::nullopt : std::optional(summarize(gpuSamplesUs));
}

std::string_view nameOf(Row::State state) {
    constexpr std::string_view kNames[] = {"equal", "wrong", "failed", "not applicable", "not ranked"};
    return kNames[static_cast<int>(state)];
}

std::string provenance(const Comparison& comparison) {
    const DeviceInfo& device = comparison.device;
    if (!comparison.isRecorded)
        return device.name;
    return fmt::format(
        "Recorded on {}{}, {}", device.name,
        device.driver.empty() ? "" : ", driver " + device.driver.substr(0, device.driver.find(" (")),
        comparison.date);
}

std::string verdict(const Comparison& comparison) {
    std::vector<const Row*> ranked;
    for (const Row& row : comparison.rows)
        if (row.matches() && !row.samplesUs.empty())
            ranked.push_back(&row);
    const std::string ending = endingOfVerdict(comparison);
    if (!comparison.doubt.empty())
        return "No winner is named, since " + comparison.doubt + ending;
    if (!comparison.hasTimes() && ending != ".")
        return "The CPU simulator measures no times" + ending;
    if (!comparison.hasTimes())
        return "Every strategy that applies gives the same output; the CPU simulator counts launches and "
               "measures no times.";
    if (ranked.empty())
        return "Nothing was timed" + ending;

    const Row& reference = *ranked.front();
    std::erase_if(ranked, [&reference](const Row* row) { return row->params != reference.params; });
    std::ranges::stable_sort(ranked, {}, [](const Row* row) { return row->summary()->median; });
    const Row& best = *ranked.front();
    if (!comparison.swept.empty())
        return sweepVerdict(comparison, best) + ending;
    std::string sentence =
        fmt::format("{} is fastest at {} µs a step", best.strategy, formatUs(best.summary()->median));
    if (&best != &reference)
        sentence += ", " + relative(best, reference);
    if (ranked.size() > 1 && ranked[1] != &reference && aboutTheSame(*best.summary(), *ranked[1]->summary()))
        sentence += " and " + relative(best, *ranked[1]);
    const auto fromDevice = std::ranges::find_if(
        ranked, [](const Row* row) { return kindOfStrategy(row->strategy).launcher == Launcher::Device; });
    if (fromDevice != ranked.end() && *fromDevice != &best)
        sentence += fmt::format("; the best device-launched loop, {}, is {}", (*fromDevice)->strategy,
                                relative(**fromDevice, reference));
    return sentence + ending;
}

}  // namespace kernellab
