#include "core/runner/server/host_loop.h"

#include "core/base/text/stopwatch.h"

#include <algorithm>
#include <cstring>

namespace kernellab {
namespace {

/// A GPU fault has no line of its own, so it points at the launch that led to it.
template <class T>
Result<T> blame(Result<T> result, const Launch& launch) {
    if (!result)
        for (Finding& finding : result.error())
            if (finding.where.line == 0)
                finding.where = launch.where;
    return result;
}

}  // namespace

Result<std::unique_ptr<HostLoop>> HostLoop::prepare(Device& device, const Workspace& workspace,
                                                    Schedule schedule) {
    std::unique_ptr<HostLoop> loop(new HostLoop(device, workspace, std::move(schedule)));
    KL_CHECK(loop->bindAll());
    if (const Drive drive = loop->schedule_.drive; drive == Drive::Graph || drive == Drive::GraphWhile) {
        KL_ASSIGN(loop->setupUs_, blame(loop->buildAndTime(), loop->schedule_.launches.at(0)));
    }
    return loop;
}

Status HostLoop::bindAll() {
    const auto bind = [this](const Launch& launch) {
        return blame(StepLaunch::bind(launch, schedule_.repeat, workspace_), launch);
    };
    for (const auto& [from, to] : {std::pair(&schedule_.launches, &launches_), {&schedule_.body, &body_}}) {
        for (const Launch& launch : *from) {
            KL_ASSIGN(StepLaunch bound, bind(launch));
            to->push_back(std::move(bound));
        }
    }
    if (schedule_.between) {
        KL_ASSIGN(between_, bind(*schedule_.between));
    }
    if (schedule_.clearing) {
        KL_ASSIGN(clearing_, bind(*schedule_.clearing));
    }
    return {};
}

Result<double> HostLoop::buildAndTime() {
    graphs_.clear();
    const Stopwatch clock;
    KL_CHECK(schedule_.drive == Drive::Graph ? buildGraphs() : buildWhileGraph());
    return clock.us();
}

Result<double> HostLoop::medianSetupUs() {
    constexpr std::size_t kWanted = 5;
    constexpr double kEnoughSeconds = 1;
    std::vector<double> samplesUs{setupUs_};
    for (const Stopwatch total;
         !graphs_.empty() && samplesUs.size() < kWanted && total.seconds() < kEnoughSeconds;) {
        KL_ASSIGN(const double us, buildAndTime());
        samplesUs.push_back(us);
    }
    std::ranges::sort(samplesUs);
    return samplesUs[(samplesUs.size() - 1) / 2];
}

/// The steps that the host issues before it next waits, or launches a graph.
std::int64_t HostLoop::stepsPerStretch() const {
    if (schedule_.drive == Drive::HostSync)
        return 1;
    if (schedule_.drive == Drive::Graph)
        return schedule_.stepsPerGraph;
    return schedule_.repeat.until ? schedule_.repeat.every : schedule_.repeat.steps;
}

HostLoop::GraphKey HostLoop::keyOfStretch(std::int64_t first) const {
    const bool isLast = first + stepsPerStretch() >= schedule_.repeat.steps;
    const bool isUnique = std::ranges::any_of(schedule_.launches, &Launch::changesEachStep);
    return {isUnique ? first : first % schedule_.repeat.period(), isLast};
}

Status HostLoop::buildGraphs() {
    const std::int64_t steps = schedule_.repeat.steps;
    const std::int64_t length = stepsPerStretch();
    const auto add = [&](std::int64_t first) -> Status {
        const auto issue = [&] { return launchSteps(first, std::min(steps, first + length)); };
        KL_ASSIGN(graphs_[keyOfStretch(first)], stream_.buildGraph({.whileBody = {}, .rest = issue}));
        return {};
    };
    const std::int64_t last = (steps - 1) / length * length;
    for (std::int64_t first = 0; first < last && !graphs_.contains(keyOfStretch(first)); first += length)
        KL_CHECK(add(first));
    return add(last);
}

Status HostLoop::buildWhileGraph() {
    const auto body = [this](std::uint64_t condition) -> Status {
        storeAs(body_.back().bound().arguments.back(), condition);
        for (StepLaunch& node : body_)
            KL_CHECK(stream_.launch(node.bound()));
        return {};
    };
    const auto rest = [this] { return launchSteps(schedule_.stepsPerGraph, schedule_.repeat.steps); };
    KL_ASSIGN(graphs_[GraphKey()], stream_.buildGraph({.whileBody = body, .rest = rest}));
    return {};
}

void HostLoop::number(BoundLaunch& bound) {
    GridLog& log = outcome_.log;
    const bool fits = log.grids.size() < schedule_.numberedLaunches;
    if (fits)
        log.grids.push_back({.kernel = bound.launch->kernel,
                             .grid = bound.grid,
                             .block = bound.launch->block,
                             .sharedBytes = bound.launch->sharedBytes,
                             .where = bound.launch->where});
    else
        ++log.dropped;
    storeAs(bound.arguments.back(),
            static_cast<std::uint32_t>(fits ? log.grids.size() : kMaxTracedGrids + 1));
}

Status HostLoop::launch(StepLaunch& launch, std::int64_t step) {
    BoundLaunch& bound = launch.bound();
    outcome_.counts.hostWaits += launch.readsEachStep();
    KL_ASSIGN(const bool hasBlocks, blame(launch.moveTo(step), *bound.launch));
    if (!hasBlocks)
        return {};
    if (schedule_.numberedLaunches > 0)
        number(bound);
    if (bound.launch->shrinksToFit)
        outcome_.residentBlocks = bound.grid[0];
    ++outcome_.counts.hostLaunches;
    return blame(stream_.launch(bound), *bound.launch);
}

Status HostLoop::launchSteps(std::int64_t first, std::int64_t end) {
    for (std::int64_t step = first; step < end; ++step) {
        if (clearing_)
            KL_CHECK(launch(*clearing_, step));
        for (StepLaunch& one : launches_)
            KL_CHECK(launch(one, step));
        if (between_ && step + 1 < schedule_.repeat.steps)
            KL_CHECK(launch(*between_, step));
        else if (step + 1 < end)
            KL_CHECK(prepareOnHost(step + 1));
    }
    return {};
}

Status HostLoop::clearFor(std::int64_t step) {
    for (const int name : schedule_.repeat.zero)
        KL_CHECK(workspace_.zero(schedule_.repeat.storageOf(name, step)));
    return {};
}

/// What `between` would do before that step.
Status HostLoop::prepareOnHost(std::int64_t step) {
    if (const auto& until = schedule_.repeat.until; until && until->reset)
        KL_CHECK(workspace_.writeFirst(schedule_.repeat.storageOf(until->buffer, step),
                                       Number::ofReal(*until->reset)));
    return clearFor(step);
}

/// For the last step of a stretch that is not the last. Waits if the drive or `until` needs it.
Result<bool> HostLoop::goesOnAfter(std::int64_t step) {
    const Repetition& repeat = schedule_.repeat;
    if (!repeat.testsAfter(step) && schedule_.drive != Drive::HostSync)
        return true;
    ++outcome_.counts.hostWaits;
    if (!repeat.testsAfter(step))
        return stream_.synchronize().map([] { return true; });
    if (between_)
        return stream_.await(workspace_.addresses().at(schedule_.goesOnBuffer), sizeof(int))
            .map([](ByteView flag) { return loadAs<int>(flag.data()) != 0; });
    KL_ASSIGN(const Number value, workspace_.readFirst(repeat.storageOf(repeat.until->buffer, step)));
    return !repeat.until->holds(value.asReal());
}

Status HostLoop::issueList(const std::function<void()>& afterWaits) {
    for (StepLaunch& one : launches_) {
        KL_CHECK(launch(one, 0));
        if (&one == &launches_.back())
            break;
        ++outcome_.counts.hostWaits;
        KL_CHECK(blame(stream_.synchronize(), *one.bound().launch));
        if (afterWaits)
            afterWaits();
    }
    return {};
}

/// Gives whether they were the last.
Result<bool> HostLoop::followOrders(const Launch& giver) {
    ++outcome_.counts.hostWaits;
    KL_ASSIGN(const ByteView bytes,
              stream_.await(workspace_.addresses().at(giver.pointers.at(0).buffer), sizeof(LaunchOrders)));
    const auto orders = loadAs<LaunchOrders>(bytes.data());
    for (const LaunchOrders::Order& order :
         std::span(orders.list).first(std::min<std::size_t>(orders.count, orders.list.size()))) {
        BoundLaunch& bound = body_.at(order.kernel).bound();
        Launch& shape = schedule_.body[order.kernel];
        bound.grid = {order.blocks, 1, 1};
        shape.block = {order.threads, 1, 1};
        shape.sharedBytes = order.sharedBytes;
        std::memcpy(bound.parameters.data(), order.arguments.data(), bound.parameters.size());
        ++outcome_.counts.hostLaunches;
        KL_CHECK(stream_.launch(bound));
    }
    return orders.isLast != 0;
}

Status HostLoop::issueQueued() {
    for (std::size_t index = 0; index < launches_.size(); ++index) {
        KL_CHECK(launch(launches_[index], 0));
        const Launch& made = schedule_.launches[index];
        KL_ASSIGN(const bool goesOn, made.givesOrders ? blame(followOrders(made), made) : true);
        if (!goesOn)
            index -= 2;
    }
    return {};
}

Status HostLoop::issueLoop(const std::function<void()>& afterWaits) {
    constexpr double kMsBetweenNews = 50;
    if (schedule_.drive == Drive::Queued)
        return issueQueued();
    if (schedule_.drive == Drive::GraphWhile) {
        ++outcome_.counts.hostLaunches;
        return graphs_.at({})->launch();
    }
    const std::int64_t steps = schedule_.repeat.steps;
    Stopwatch sinceNews;
    for (std::int64_t first = 0;; first = outcome_.steps) {
        outcome_.steps = std::min(steps, first + stepsPerStretch());
        outcome_.counts.hostLaunches += graphs_.empty() ? 0 : 1;
        KL_CHECK(graphs_.empty() ? launchSteps(first, outcome_.steps)
                                 : graphs_.at(keyOfStretch(first))->launch());
        if (outcome_.steps == steps)
            return {};
        KL_ASSIGN(const bool goesOn, goesOnAfter(outcome_.steps - 1));
        if (!goesOn) {
            // That wait was the last; run()'s own waits for nothing.
            --outcome_.counts.hostWaits;
            return {};
        }
        if (!between_)
            KL_CHECK(prepareOnHost(outcome_.steps));
        if (afterWaits && schedule_.drive == Drive::HostSync && sinceNews.ms() > kMsBetweenNews) {
            afterWaits();
            sinceNews = {};
        }
    }
}

Status HostLoop::readState() {
    KL_ASSIGN(const Bytes bytes, workspace_.read({.buffer = schedule_.stateBuffer,
                                                  .snapshot = {},
                                                  .range = {.count = sizeof(LoopState) / sizeof(int)}}));
    const auto state = loadAs<LoopState>(bytes.data());
    outcome_.lostLaunchError = state.error;
    if (schedule_.drive == Drive::Queued)
        outcome_.counts.deviceLaunches = state.counter;
    outcome_.steps = schedule_.repeat.until && state.steps != 0 ? state.steps : schedule_.repeat.steps;
    return {};
}

Result<protocol::Outcome> HostLoop::run(const std::function<void()>& afterWaits) {
    outcome_ = {};
    if (schedule_.launches.empty())
        return outcome_;
    outcome_.steps = schedule_.drive == Drive::Queued ? 1 : 0;
    KL_CHECK(clearFor(0));
    KL_CHECK(stream_.synchronize());
    Timer* timer = stream_.timer();
    if (timer)
        timer->markStart();
    const Stopwatch clock;
    KL_CHECK(blame(schedule_.drive == Drive::InOrder ? issueList(afterWaits) : issueLoop(afterWaits),
                   schedule_.launches.back()));
    if (timer)
        timer->markEnd();
    KL_CHECK(blame(stream_.synchronize(), schedule_.launches.back()));
    const double wallUs = clock.us();

    ++outcome_.counts.hostWaits;
    if (observer_) {
        outcome_.counts.deviceLaunches = observer_->takeLaunchCount();
        outcome_.gridCounts = observer_->takeGridCounts();
        outcome_.failedLaunches = observer_->takeFailedLaunches();
        if (schedule_.numberedLaunches == 0)
            outcome_.log = observer_->takeGridLog();
    }
    if (const auto gpuUs = timer ? timer->usBetweenMarks() : std::nullopt)
        outcome_.timing = {.wallUs = wallUs, .gpuUs = *gpuUs, .setupUs = setupUs_};
    if (schedule_.stateBuffer >= 0)
        KL_CHECK(readState());
    return std::move(outcome_);
}

}  // namespace kernellab
