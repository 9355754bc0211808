#include "core/compare/comparison.h"

#include "core/base/strings.h"

#include <fmt/core.h>

#include <algorithm>

namespace kernellab {
namespace {

constexpr std::pair<std::string_view, std::string_view> kOrderings[] = {
    {"host-sync", "The host launches a step and waits for it before it launches the next."},
    {"host-queued", "The host queues every step in one stream, which runs them in order, and waits once."},
    {"device-loop",
     "A one-thread parent launches every step into its NULL stream, which runs them in order."},
    {"device-tail-chain",
     "A one-thread parent launches one step, then tail-launches itself; a tail launch waits for the step."},
    {"device-chunked", "A one-thread parent launches 64 steps into its NULL stream, then tail-launches "
                       "itself for the next 64."}};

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

}  // namespace

std::optional<Summary> Row::summary() const {
    return samplesUs.empty() ? std::nullopt : std::optional(summarize(samplesUs));
}

std::optional<Summary> Row::gpuSummary() const {
    return gpuSamplesUs.empty() ? std::nullopt : std::optional(summarize(gpuSamplesUs));
}

std::string_view nameOf(Row::State state) {
    constexpr std::string_view kNames[] = {"equal", "wrong", "failed", "not applicable"};
    return kNames[static_cast<int>(state)];
}

std::string formatUs(double us) {
    return fmt::format("{:.{}f}", us, us >= 100 ? 0 : us >= 10 ? 1 : 2);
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
    std::vector<std::string> wrong;
    for (const Row& row : comparison.rows) {
        if (row.matches() && !row.samplesUs.empty())
            ranked.push_back(&row);
        else if (row.state == Row::State::Differs || row.state == Row::State::Failed)
            wrong.push_back(row.strategy);
    }
    const std::string ending = wrong.empty()
                                   ? "."
                                   : fmt::format("; {} went wrong and {} not ranked.", join(wrong, ", "),
                                                 wrong.size() == 1 ? "is" : "are");
    if (!comparison.hasTimes())
        return wrong.empty() ? "Every strategy gives the same output; the CPU simulator counts launches and "
                               "measures no times."
                             : "The CPU simulator measures no times" + ending;
    if (ranked.empty())
        return "Nothing was timed" + ending;

    const Row& reference = *ranked.front();
    std::ranges::stable_sort(ranked, {}, [](const Row* row) { return row->summary()->median; });
    const Row& best = *ranked.front();
    std::string sentence =
        fmt::format("{} is fastest at {} µs a step", best.strategy, formatUs(best.summary()->median));
    if (&best != &reference)
        sentence += ", " + relative(best, reference);
    if (ranked.size() > 1 && ranked[1] != &reference && aboutTheSame(*best.summary(), *ranked[1]->summary()))
        sentence += " and " + relative(best, *ranked[1]);
    const auto fromDevice = std::ranges::find_if(
        ranked, [](const Row* row) { return familyOf(row->strategy) == Family::Device; });
    if (fromDevice != ranked.end() && *fromDevice != &best)
        sentence += fmt::format("; the best device-launched loop, {}, is {}", (*fromDevice)->strategy,
                                relative(**fromDevice, reference));
    return sentence + ending;
}

Family familyOf(std::string_view strategy) {
    if (strategy.starts_with("host-"))
        return Family::Host;
    return strategy.starts_with("device-") || strategy.starts_with("own:") ? Family::Device : Family::Other;
}

std::string_view howItOrders(std::string_view strategy) {
    for (const auto& [name, ordering] : kOrderings)
        if (name == strategy)
            return ordering;
    return "Your own parent, launched as its [[launch]] says, orders the steps.";
}

}  // namespace kernellab
