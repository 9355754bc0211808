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

std::uint64_t gridsOf(const Row& row) {
    return row.counts.hostLaunches + row.counts.deviceLaunches.value_or(0);
}

/// "; as-written beats variant:flat from about n = 3000"
std::string whereNestingPays(const Comparison& comparison) {
    const std::vector<Series> all = seriesOf(comparison);
    const auto launchesNothing = [](const Series::Point& point) {
        return point.row->counts.deviceLaunches == 0U;
    };
    std::string text;
    for (const Series& flat : all) {
        if (all[0].strategy != kAsWritten || !flat.strategy.starts_with(kVariantPrefix) ||
            comparison.swept.size() > 1 || !std::ranges::all_of(flat.points, launchesNothing))
            continue;
        const std::vector<Crossover> crossovers = findCrossovers({all[0], flat});
        const auto median = [](const Series& series) {
            return series.points[0].row->summary().value_or(Summary()).median;
        };
        if (crossovers.empty())
            text += fmt::format("; against {}, nesting as written {} at every size measured", flat.name,
                                median(all[0]) < median(flat) ? "pays" : "loses");
        else
            text += fmt::format("; against {}, nesting as written {} paying at about {} = {:.10g}", flat.name,
                                crossovers[0].after == kAsWritten ? "starts" : "stops", comparison.swept[0],
                                std::stod(fmt::format("{:.2g}", crossovers[0].x)));
    }
    return text;
}

/// `ranked` is in the order of the times.
std::string verdictOnLaunches(const std::vector<const Row*>& ranked, const Row& reference) {
    const Row& best = *ranked.front();
    const std::string grids = counted(gridsOf(best), "grid");
    std::string sentence =
        fmt::format("{} is fastest at {} µs", best.strategy, formatUs(best.summary()->median));
    if (&best == &reference) {
        const auto merged = std::ranges::find(ranked, kMergedFromHost, &Row::strategy);
        return merged == ranked.end()
                   ? sentence
                   : sentence + fmt::format(": its {} cost less than recording and sorting them", grids);
    }
    sentence += ", " + relative(best, reference);
    if (aboutTheSame(*best.summary(), *reference.summary()))
        return sentence;
    if (gridsOf(best) < gridsOf(reference))
        sentence +=
            fmt::format(": it launches {} in place of {}, and saves {} µs for each that it leaves out", grids,
                        withCommas(gridsOf(reference)),
                        formatUs((reference.summary()->median - best.summary()->median) /
                                 static_cast<double>(gridsOf(reference) - gridsOf(best))));
    else
        sentence += fmt::format(
            ": it launches {} for the {} as written, so the gain lies in how its threads share the work",
            grids, withCommas(gridsOf(reference)));
    const auto exact =
        std::ranges::find_if(ranked, [](const Row* row) { return row->strategy != kMergedIndependent; });
    if (*exact != &best)
        sentence += fmt::format(". That assumes independent threads; without the assumption, {} {}",
                                (*exact)->strategy,
                                *exact == &reference ? "is fastest" : "is " + relative(**exact, reference));
    return sentence;
}

/// "Merged, the 304 grids become 5. "
std::string describeMerging(const Comparison& comparison) {
    const auto merged = std::ranges::find(comparison.rows, kMergedFromHost, &Row::strategy);
    if (merged == comparison.rows.end() || !merged->matches())
        return {};
    return fmt::format("Merged, the {} become {}. ", counted(gridsOf(comparison.rows[0]), "grid"),
                       withCommas(gridsOf(*merged)));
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
    std::vector<std::string> parts{someOf(comparison.kernels), someOf(params),
                                   comparison.isOfLoop() ? describeSteps(comparison) : "",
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
        return describeMerging(comparison) + "The CPU simulator measures no times" + ending;
    if (!comparison.hasTimes())
        return describeMerging(comparison) +
               "Every strategy that applies gives the same output; the CPU simulator counts launches and "
               "measures no times.";
    if (ranked.empty())
        return "Nothing was timed" + ending;

    const Row& reference = *ranked.front();
    std::erase_if(ranked, [&reference](const Row* row) { return row->params != reference.params; });
    std::ranges::stable_sort(ranked, {}, [](const Row* row) { return row->summary()->median; });
    const Row& best = *ranked.front();
    if (!comparison.swept.empty())
        return sweepVerdict(comparison, best) + whereNestingPays(comparison) + ending;
    if (!comparison.isOfLoop())
        return verdictOnLaunches(ranked, reference) + ending;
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
