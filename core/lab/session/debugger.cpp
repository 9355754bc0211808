#include "core/lab/session/debugger.h"

#include "core/base/text/strings.h"
#include "core/code/cpp/shared_names.h"
#include "core/experiment/plan/loop.h"
#include "core/lab/session/watched_run.h"

#include <charconv>
#include <fmt/format.h>

namespace kernellab {

namespace {

std::shared_ptr<const Build> buildForDebugging(BuildRequest request, const std::stop_token& stop) {
    request.overrides.debugInfo = request.allowsNvcc = true;
    request.overrides.lto = request.expectsRunOnGpu = false;
    BuildRequest naming = request;
    for (const std::string& file : filesOf(request))
        if (std::ranges::count(naming.sources, file, &SourceFile::name) +
                std::ranges::count(naming.unsaved, file, &SourceFile::name) ==
            0)
            if (const Result<SourceFile> onDisk = readSourceFile(file))
                naming.unsaved.push_back(*onDisk);
    for (std::vector<SourceFile>* files : {&naming.sources, &naming.unsaved})
        for (SourceFile& file : *files)
            file.text = withSharedVariablesNamed(file.text);
    // The added pointers must not cost a program its build.
    const std::shared_ptr<const Build> named = buildExperiment(naming, stop);
    return named->ok() ? named : buildExperiment(request, stop);
}

}  // namespace

/// The requests that one move takes.
class Debugger::Trip {
public:
    Trip(Debugger& debugger, Job& job, RunReport& report, const DebugMove& move)
        : at_(debugger), job_(job), report_(report), move_(move) {}

    Status make() {
        if (!job_.build.experiment.hasSomethingToRun())
            return fail(nothingToRun(job_.build, "[[launch]]"));
        KL_CHECK(job_.chooseDevice());
        KL_ASSIGN(params_, resolveParams(job_.build.experiment, job_.build.request.overrides.assignments));
        Result<protocol::Outcome> outcome = travel();
        report_.printed = at_.printed_ += job_.session.runner().takePrinted();
        append(at_.warnings_, job_.session.runner().takeWarnings());
        append(report_.findings, at_.warnings_);
        if (!outcome) {
            // After Stop or a time-out, the next move starts from the last stop again.
            at_.pausedLoad_.reset();
            if (job_.session.runnerProcessId() != 0 && report_.load.state == StageReport::State::Done) {
                at_.stop_.reset();
                at_.hasEnded_ = true;
            }
            return Failure(outcome.error());
        }
        return arrive(*outcome);
    }

private:
    using Kind = DebugMove::Kind;
    using Goal = DebugGoal::Kind;

    Result<protocol::Outcome> travel() {
        const std::optional<DebugStop> stop = at_.stop_;
        DebugGoal goal{.breakpoints = move_.breakpoints, .across = move_.across};
        switch (move_.kind) {
        case Kind::Continue: return stop ? resume(goal) : replay(goal);
        case Kind::Over:
        case Kind::Into:
        case Kind::Out:
            goal.mostDepth = !stop || move_.kind == Kind::Into
                                 ? INT32_MAX
                                 : stop->depth - (move_.kind == Kind::Out ? 1 : 0);
            goal.entersLaunch = move_.kind == Kind::Into;
            // Other threads at a breakpoint would take the step away from this one.
            goal.breakpoints.clear();
            goal.thread = stop ? std::optional(stop->at.thread) : std::nullopt;
            return stop ? resume(goal) : replay(goal);
        case Kind::Look:
            return stop ? resume({.kind = Goal::Stay, .thread = move_.thread, .across = move_.across})
                        : replay(goal);
        case Kind::Back:
        case Kind::ContinueBack: return goBack(stop);
        case Kind::GoTo: {
            const Sighting& seen = move_.sighting;
            const std::uint64_t before = seen.moment != 0 ? seen.moment + 1 : stop ? stop->at.moment + 1 : 0;
            return goToLast({{.thread = seen.kernel.empty() ? std::nullopt : std::optional(seen.thread),
                              .mostDepth = INT32_MAX,
                              .moment = before,
                              .racing = {seen.moment == 0 ? seen.where : Location()}}});
        }
        case Kind::Fault:
            if (move_.finding.id != "data-race"_id)
                return replay({.across = move_.across});
            return replay({.kind = Goal::Race,
                           .racing = {move_.finding.where, move_.finding.related.at(0).where},
                           .across = move_.across});
        case Kind::List: break;
        }
        goal.kind = Goal::List;
        goal.countsLines = move_.countsLines;
        goal.keepsCheckpoints = !move_.isLast;
        return replay(goal);
    }

    Result<protocol::Outcome> goBack(const std::optional<DebugStop>& stop) {
        const std::uint64_t before = stop            ? stop->at.moment + (stop->isWithinLine ? 1 : 0)
                                     : at_.hasEnded_ ? 0
                                                     : 1;
        if (move_.kind == Kind::ContinueBack)
            return goToLast({{.breakpoints = move_.breakpoints, .moment = before}});
        std::vector<DebugGoal> searches{{.mostDepth = INT32_MAX, .moment = before}};
        if (stop)
            searches.insert(searches.begin(),
                            {.thread = stop->at.thread, .mostDepth = stop->depth, .moment = before});
        // Before a child's first line comes its launch.
        if (stop && stop->launcher)
            searches.insert(searches.begin() + 1, {.thread = stop->launcher->thread,
                                                   .mostDepth = INT32_MAX,
                                                   .moment = stop->launcher->moment + 1});
        return goToLast(searches);
    }

    /// To what the first successful search finds, or else to the run's first line.
    Result<protocol::Outcome> goToLast(const std::vector<DebugGoal>& searches) {
        for (DebugGoal search : searches) {
            search.kind = Goal::Last;
            // One gap between checkpoints at a time, the latest first.
            while (search.moment != 1) {
                KL_ASSIGN(const protocol::Outcome found,
                          rewind(search, search.moment == 0 ? UINT64_MAX : search.moment - 2));
                if (const std::optional<Sighting>& last = found.debug.last)
                    return goToMoment(last->moment, last->thread);
                search.moment = found.debug.unsearched + 1;
            }
        }
        return goToMoment(1, std::nullopt);
    }

    Result<protocol::Outcome> goToMoment(std::uint64_t moment, const std::optional<ThreadId>& thread) {
        return rewind({.kind = Goal::AtMoment, .thread = thread, .moment = moment, .across = move_.across},
                      moment - 1);
    }

    bool isStillLoaded() const {
        return at_.pausedLoad_ == job_.session.currentLoad() && job_.session.runnerProcessId() != 0;
    }

    void forgetOutput() {
        job_.session.runner().takePrinted();
        job_.session.runner().takeWarnings();
        at_.printed_.clear();
        at_.warnings_ = at_.planWarnings_;
    }

    /// Pursues the goal from a moment that is `notAfter` at the latest.
    Result<protocol::Outcome> rewind(const DebugGoal& goal, std::uint64_t notAfter) {
        if (!at_.firstCheckpoint_ || notAfter < *at_.firstCheckpoint_ || !isStillLoaded())
            return replay(goal);
        forgetOutput();
        report_.load.state = StageReport::State::Done;
        return ask(protocol::Resume{goal, notAfter});
    }

    Result<protocol::Outcome> ask(const protocol::Request& request) {
        auto outcome =
            job_.session.runner().ask<protocol::Outcome>(request, job_.options.timeoutSeconds, job_.control);
        at_.pausedLoad_ = job_.session.currentLoad();
        at_.firstCheckpoint_ = outcome ? outcome->debug.firstCheckpoint : std::nullopt;
        return outcome;
    }

    Result<protocol::Outcome> resume(const DebugGoal& goal) {
        if (!isStillLoaded())
            KL_CHECK(replay(
                {.kind = Goal::AtMoment, .thread = at_.stop_->at.thread, .moment = at_.stop_->at.moment}));
        report_.load.state = StageReport::State::Done;
        return ask(protocol::Resume{goal});
    }

    Result<protocol::Outcome> replay(DebugGoal goal) {
        KL_ASSIGN(Plan plan, makePlan({job_.build.experiment, *job_.build.program}, params_));
        for (const std::string& watch : move_.watches) {
            KL_ASSIGN(goal.watches.emplace_back(), findElement(watch, plan));
        }
        at_.planWarnings_ = plan.warnings;
        forgetOutput();
        KL_CHECK(WatchedRun(job_, std::nullopt, job_.control)
                     .load(*job_.build.program,
                           {.limits = plan.limits,
                            .module = {.logsGrids = true, .isDebugged = true},
                            .buffers = std::move(plan.buffers)},
                           {.launches = plan.setup}));
        at_.buffers_ = job_.handles;
        job_.control.report({"Running"});
        return ask(protocol::Execute{.schedule = plan.launches.empty() ? plan.loop->onHost()
                                                                       : Schedule{.launches = plan.launches},
                                     .checks = plan.checks,
                                     .debug = std::move(goal)});
    }

    Result<ElementWatch> findElement(const std::string& watch, const Plan& plan) const {
        const std::size_t bracket = watch.find('[');
        if (bracket == std::string::npos || !watch.ends_with(']'))
            return fail("wrong-call"_id, fmt::format("--watch takes BUFFER[INDEX], not '{}'.", watch));
        const std::string name(trim(std::string_view(watch).substr(0, bracket)));
        std::vector<std::string> names;
        std::ranges::transform(plan.buffers, std::back_inserter(names), &BufferSpec::name);
        const auto buffer = std::ranges::find(plan.buffers, name, &BufferSpec::name);
        if (buffer == plan.buffers.end())
            return fail("wrong-call"_id,
                        fmt::format("There is no buffer '{}' to watch.{}", name, suggestion(name, names)));
        const Result<Number> index = evaluate(watch.substr(bracket + 1, watch.size() - bracket - 2), params_);
        if (!index)
            return fail("wrong-call"_id,
                        fmt::format("The index of '{}' is wrong. {}", watch, index.error()[0].message));
        const std::int64_t element = index->whole().value_or(-1);
        if (element < 0 || std::cmp_greater_equal(element, buffer->count))
            return fail("wrong-call"_id, fmt::format("'{}' has {}, and {} is none of them.", name,
                                                     counted(buffer->count, "element"), watch));
        return ElementWatch{static_cast<int>(buffer - plan.buffers.begin()),
                            static_cast<std::uint64_t>(element), buffer->type.size};
    }

    Status arrive(protocol::Outcome& outcome) {
        DebugNews& news = outcome.debug;
        append(report_.findings, news.findings);
        append(report_.findings, outcome.failedLaunches);
        append(report_.findings, outcome.failedChecks);
        if (news.pause)
            append(report_.findings, news.pause->cause);
        else
            report_.run.state = report_.ok() ? StageReport::State::Done : StageReport::State::Failed;
        if (move_.kind == Kind::List)
            numberAsInTrace(news, std::move(outcome.log));
        at_.stop_ = news.pause;
        at_.hasEnded_ = !news.pause;
        report_.debug = std::make_shared<const DebugNews>(std::move(news));
        job_.handles = at_.buffers_;
        return job_.offerBuffers({});
    }

    void numberAsInTrace(const DebugNews& news, GridLog log) {
        if (news.stops.empty() && news.writes.empty())
            return;
        const Trace trace = makeTrace(std::move(log), false);
        report_.traceIds.resize(trace.loggedAs.size());
        for (std::size_t id = 0; id < trace.loggedAs.size(); ++id)
            report_.traceIds[trace.loggedAs[id]] = static_cast<int>(id);
    }

    Debugger& at_;
    Job& job_;
    RunReport& report_;
    const DebugMove& move_;
    Params params_;
};

RunReport Debugger::move(Session& session, const Build& build, const RunOptions& options,
                         const DebugMove& move, const Control& control) {
    if (build.program != origin_) {
        control.report({"Building with -G"});
        const std::shared_ptr<const Build> debugged = buildForDebugging(build.request, control.stop);
        if (!debugged->ok())
            return {{.findings = debugged->findings}};
        if (!build_ || !areOfSameProgram(*build_, *debugged))
            *this = {};
        build_ = debugged;
        origin_ = build.program;
    }
    if (!stop_ || move.kind == DebugMove::Kind::Fault)
        options_ = {.device = DeviceChoice::Cpu,
                    .print = options.print,
                    .write = options.write,
                    .order = options.order,
                    .checks = options.checks || move.kind == DebugMove::Kind::Fault};
    options_.timeoutSeconds = options.timeoutSeconds;
    RunReport report;
    Job job{.session = session, .build = *build_, .options = options_, .control = control, .report = report};
    job.perform([&] { return Trip(*this, job, report, move).make(); });
    // They would be edits of the text that was built here, which is not quite the user's.
    for (Finding& finding : report.findings)
        finding.remedy.reset();
    if (!report.debug && stop_)
        report.debug = std::make_shared<const DebugNews>(DebugNews{.pause = stop_});
    else if (!report.debug)
        report.debug = std::make_shared<const DebugNews>();
    return report;
}

Result<std::optional<Dim3>> parseCoordinates(std::string_view text) {
    if (trim(text).empty())
        return std::nullopt;
    Dim3 coordinates{};
    std::size_t begin = 0;
    for (std::uint32_t& coordinate : coordinates) {
        const std::size_t comma = text.find(',', begin);
        const std::string_view part = trim(text.substr(begin, comma - begin));
        if (const auto [end, problem] = std::from_chars(part.begin(), part.end(), coordinate);
            problem != std::errc() || end != part.end())
            break;
        if (comma == std::string_view::npos)
            return coordinates;
        begin = comma + 1;
    }
    return fail("wrong-call"_id, fmt::format("A block or a thread is X, X,Y or X,Y,Z, and not '{}'.", text));
}

bool canBeDebugged(const Finding& finding) {
    return finding.id == "data-race"_id || finding.id == "endless-wait"_id ||
           (finding.severity == Severity::Error && finding.message.starts_with("Thread ("));
}

}  // namespace kernellab
