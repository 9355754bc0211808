#include "core/lab/session.h"

#include "core/base/stopwatch.h"
#include "core/base/strings.h"
#include "core/compare/referee.h"
#include "core/compare/sweep.h"
#include "core/data/npy.h"
#include "core/doctor/causes.h"
#include "core/doctor/run_faults.h"
#include "core/os/system.h"
#include "core/plan/buffers.h"
#include "core/report/result_file.h"
#include "core/run/module_image.h"

#include <fmt/chrono.h>

#include "core/lab/quick_fixes.h"
#include "core/trace/readback.h"
#include <algorithm>

namespace kernellab {
namespace {

// For work that runs none of the user's code: starting the driver, and filling or reading large buffers.
constexpr double kHousekeepingSeconds = 300;
constexpr std::uint64_t kMaxPrintedValues = 20'000'000;

StageReport stageOf(const Status& status, const Stopwatch& clock) {
    return {status ? StageReport::State::Done : StageReport::State::Failed, clock.ms()};
}

}  // namespace

/// One run or comparison, and the report that it fills as it goes.
class Session::Job {
public:
    Job(Session& session, const Build& build, const RunOptions& options, const Control& control)
        : session_(session), runner_(session.runner_), build_(build), options_(options), control_(control) {}

    Report perform(Status (Job::*work)()) && {
        const Status status =
            build_.ok() ? (this->*work)() : fail("not-built", "The program has errors, so nothing was run.");
        if (!status) {
            Findings faults = status.error();
            explainFaults(faults, build_.findings);
            if (report_.device && report_.device->kind == DeviceKind::Gpu)
                offerReplay(faults);
            report_.findings.insert(report_.findings.begin(), faults.begin(), faults.end());
        }
        report_.findings = presented(std::move(report_.findings));
        offerQuickFixes(build_, report_.findings);
        return std::move(report_);
    }

    Status run() { return runLaunches(false); }
    Status trace() { return runLaunches(true); }

    Status runLaunches(bool traces) {
        if (build_.experiment.launches().empty())
            return fail(nothingToRun(build_, "[[launch]]"));
        KL_ASSIGN(const Params params,
                  resolveParams(build_.experiment, build_.request.overrides.assignments));
        KL_ASSIGN(Plan plan, makePlan({build_.experiment, *build_.program}, params));
        KL_ASSIGN(report_.device, session_.chooseDevice(options_.device, control_));
        KL_ASSIGN(const std::optional<Instrumented> watched, instrumentFor(plan, traces));
        const int failures = watched ? addFailureBuffer(*watched, plan.buffers) : -1;
        const int records = watched && traces ? addRecordBuffer(plan.buffers, plan.launches) : -1;
        logsGrids_ = traces;
        KL_CHECK(load(watched ? *watched->program : *build_.program,
                      {{}, plan.limits, {}, std::move(plan.buffers)}, control_));

        control_.report({"Running"});
        auto outcome = runner_.ask<protocol::Outcome>(
            protocol::Execute{{Drive::InOrder, plan.launches}, {}, {}, {}, 0, {}, plan.checks, failures},
            options_.timeoutSeconds, control_);
        report_.printed = runner_.takePrinted();
        report_.run = {outcome ? StageReport::State::Done : StageReport::State::Failed, std::nullopt};
        if (!outcome)
            return Failure(outcome.error());
        append(report_.findings,
               watched ? readFailures(*watched, outcome->readBack, plan.limits) : outcome->failedLaunches);
        if (records >= 0) {
            KL_ASSIGN(
                outcome->log, readRecords(*watched, plan.launches, [&](std::uint64_t count) {
                    return session_.read({{}, {}, count, records, {}, session_.jobs_}, {0, count}, control_);
                }));
        }
        if (traces)
            keepTrace(*outcome);
        append(report_.findings, outcome->failedChecks);
        // The time that the simulator took says nothing about the kernels.
        report_.run = {report_.ok() ? StageReport::State::Done : StageReport::State::Failed,
                       outcome->timing ? std::optional(outcome->timing->wallUs / 1e3) : std::nullopt};
        return offerBuffers({});
    }

    Status compare() {
        if (!build_.experiment.loop())
            return fail(nothingToRun(build_, "[loop]"));
        KL_ASSIGN(report_.device, session_.chooseDevice(options_.device, control_));
        KL_ASSIGN(const Sweep sweep, resolveSweep(build_.experiment, build_.request.overrides.assignments));
        Comparison& comparison =
            report_.comparison.emplace(Comparison{*report_.device,
                                                  {},
                                                  {},
                                                  fmt::format("{:%F}", fmt::gmtime(std::time(nullptr))),
                                                  build_.program->sources,
                                                  describeOptions(build_),
                                                  false,
                                                  sweep.swept});
        comparison.sources[0] = build_.request.sources[0];
        if (!comparison.hasTimes())
            report_.recorded = recordedComparison(build_);

        const Stopwatch clock;
        Status status;
        for (std::size_t point = 0; status && point < sweep.points.size(); ++point) {
            const auto inSweep = [&](const Progress& progress) {
                control_.report({describePoint({{}, sweep.points[point]}, sweep.swept) + ": " + progress.text,
                                 (static_cast<double>(point) + std::max(0.0, progress.fraction)) /
                                     static_cast<double>(sweep.points.size())});
            };
            status = compareAt(sweep.points[point],
                               sweep.swept.empty() ? control_ : Control{control_.stop, inSweep});
        }
        if (comparison.rows.empty()) {
            report_.comparison.reset();
            return status;
        }
        report_.run = stageOf(status, clock);
        if (!comparison.hasTimes())
            report_.run.ms.reset();
        return status.and_then([this] { return offerBuffers(std::string(kReferenceStrategy)); });
    }

private:
    /// The CPU device sees every launch by itself.
    Result<std::optional<Instrumented>> instrumentFor(const Plan& plan, bool traces) {
        if (report_.device->kind == DeviceKind::Cpu)
            return std::nullopt;
        if (traces)
            return withTracing(*build_.program, plan.launches.size());
        if (!launchesChildren(*build_.program) || !environmentVariable("KERNELLAB_NO_WRAPPER").empty())
            return std::nullopt;
        if (build_.counting())
            return *build_.counting();
        report_.findings.push_back(warning("cannot-trace", "A device launch that fails will go unnoticed. " +
                                                               build_.counting().error()[0].message));
        return std::nullopt;
    }

    void keepTrace(protocol::Outcome& outcome) {
        Trace trace = makeTrace(std::move(outcome.log), report_.device->kind == DeviceKind::Gpu);
        trace.program = build_.program;
        for (const BufferHandle& buffer : handles_)
            trace.buffers.push_back({buffer.name, outcome.addresses.at(buffer.index),
                                     buffer.count * buffer.type.size, buffer.type.size});
        if (trace.dropped > 0)
            report_.findings.push_back(
                warning("trace-full", fmt::format("The trace holds {} grids, and dropped the {} after them.",
                                                  withCommas(kMaxTracedGrids),
                                                  counted(trace.dropped, "launch", "launches"))));
        report_.trace = std::make_shared<const Trace>(std::move(trace));
    }

    /// Runs the strategies that hold launches of the user's own once, with those launches counted. The
    /// generated parents check theirs themselves.
    Result<std::map<std::string, Findings>> findLostLaunches(const Contest& contest, const Control& control) {
        std::map<std::string, Findings> lost;
        const bool stepLaunches = !contest.program->findSymbol(contest.loop.even.kernel)->launches.empty();
        const auto isWatched = [stepLaunches](const Strategy& strategy) {
            return strategy.whyNot.empty() && (stepLaunches || strategy.name.starts_with("own:"));
        };
        if (report_.device->kind == DeviceKind::Cpu || std::ranges::none_of(contest.strategies, isWatched))
            return lost;
        KL_ASSIGN(const Instrumented watched, withFailureCounts(*contest.program));
        std::vector<BufferSpec> buffers = contest.buffers;
        const int failures = addFailureBuffer(watched, buffers);
        KL_CHECK(load(*watched.program, {{}, contest.limits, {}, std::move(buffers), true}, control));
        for (const Strategy& strategy : contest.strategies) {
            if (!isWatched(strategy))
                continue;
            // What else goes wrong here goes wrong again in the contest, which says so in its row.
            const auto outcome = runner_.ask<protocol::Outcome>(
                protocol::Execute{strategy.schedule, protocol::kInputs, {}, {}, 0, {}, {}, failures},
                options_.timeoutSeconds, control);
            if (!outcome)
                break;
            lost[strategy.name] = readFailures(watched, outcome->readBack, contest.limits);
        }
        runner_.takePrinted();
        return lost;
    }

    /// Adds the rows for one point of the sweep, as far as they get.
    Status compareAt(const Params& params, const Control& control) {
        control.report({"Writing the other loops"});
        KL_ASSIGN(const Contest contest, prepareContest({build_.experiment, *build_.program}, params));
        KL_ASSIGN(const auto lost, findLostLaunches(contest, control));
        KL_CHECK(load(*contest.program, {{}, contest.limits, {}, contest.buffers, true}, control));
        Comparison& comparison = *report_.comparison;
        for (const Strategy& strategy : contest.strategies)
            comparison.code[strategy.name] = strategy.code;

        Referee referee(runner_, contest, params, options_.timeoutSeconds, control);
        const auto publish = [&, earlier = comparison.rows.size()] {
            comparison.rows.resize(earlier);
            comparison.rows.insert(comparison.rows.end(), referee.rows().begin(), referee.rows().end());
            if (options_.onPartial)
                options_.onPartial(comparison);
        };
        const Status status =
            referee.verify(lost).and_then([&] { return referee.measure(options_.measureSeconds, publish); });
        publish();
        report_.outputs.clear();
        for (const Row& row : referee.rows())
            if (row.state != Row::State::NotApplicable)
                report_.outputs.push_back(row.strategy);
        report_.printed = referee.printed();
        append(report_.findings, referee.findings());
        return status;
    }
    Status load(const Program& program, protocol::Setup setup, const Control& control) {
        handles_.clear();
        std::vector<std::string> names;
        for (int i = 0; i < std::ssize(setup.buffers); ++i) {
            if (const BufferSpec& buffer = setup.buffers[i]; !buffer.internal) {
                handles_.push_back({buffer.name, buffer.type, buffer.count, i, {}, session_.jobs_ + 1});
                names.push_back(buffer.name);
            }
        }
        for (const auto& [name, file] : options_.write)
            if (std::ranges::find(names, name) == names.end())
                return fail("wrong-call", fmt::format("There is no buffer '{}' to write.{}", name,
                                                      suggestion(name, names)));
        for (const std::string& name : options_.print) {
            const auto handle = std::ranges::find(handles_, name, &BufferHandle::name);
            if (handle == handles_.end())
                return fail("wrong-call", fmt::format("There is no buffer '{}' to print.{}", name,
                                                      suggestion(name, names)));
            if (handle->count * handle->type.fields.size() > kMaxPrintedValues)
                return fail("wrong-call", fmt::format("'{}' has more than the {} values that can be printed.",
                                                      name, withCommas(kMaxPrintedValues)));
        }

        control.report({"Loading"});
        const Stopwatch clock;
        const Status status = sendSetup(program, std::move(setup));
        report_.load = stageOf(status, clock);
        return status;
    }

    Status sendSetup(const Program& program, protocol::Setup setup) {
        KL_ASSIGN(report_.device, session_.chooseDevice(options_.device, control_));
        setup.device = report_.device->kind;
        KL_ASSIGN(setup.module, moduleImage(program, *report_.device));
        setup.module.order = options_.order;
        setup.module.logsGrids = logsGrids_;
        setup.module.hasVariables |= std::ranges::any_of(setup.buffers, [](const BufferSpec& buffer) {
            return !buffer.variable.empty() && !buffer.internal;
        });
        if (setup.device == DeviceKind::Gpu && options_.order.kind != Order::Kind::Forward)
            report_.findings.push_back(
                warning("order-ignored", "A GPU chooses its own order, so the one asked for has no effect."));
        ++session_.jobs_;
        KL_CHECK(runner_.ask<std::monostate>(std::move(setup), kHousekeepingSeconds, control_));
        session_.warmProcessId_ = runner_.processId();
        return {};
    }

    Status offerBuffers(const std::string& snapshot) {
        report_.buffers = handles_;
        for (BufferHandle& buffer : report_.buffers) {
            buffer.snapshot = snapshot;
            if (const auto file = options_.write.find(buffer.name); file != options_.write.end())
                KL_CHECK(session_.save(buffer, file->second, control_));
            if (std::ranges::find(options_.print, buffer.name) != options_.print.end()) {
                KL_ASSIGN(Bytes bytes, session_.read(buffer, {0, buffer.count}, control_));
                report_.values.push_back({buffer, std::move(bytes)});
            }
        }
        return {};
    }

    Session& session_;
    RunnerClient& runner_;
    const Build& build_;
    const RunOptions& options_;
    const Control& control_;
    Report report_;
    std::vector<BufferHandle> handles_;
    bool logsGrids_ = false;
};

Result<protocol::Machine> Session::machine(const Control& control) {
    if (!machine_) {
        KL_ASSIGN(machine_,
                  runner_.ask<protocol::Machine>(protocol::Describe{}, kHousekeepingSeconds, control));
    }
    return *machine_;
}

Result<DeviceInfo> Session::chooseDevice(DeviceChoice choice, const Control& control) {
    KL_ASSIGN(const protocol::Machine found, machine(control));
    for (const DeviceInfo& device : found.devices)
        if (choice == DeviceChoice::Auto || (choice == DeviceChoice::Gpu) == (device.kind == DeviceKind::Gpu))
            return device;
    if (choice == DeviceChoice::Cpu)
        return fail("no-device", "This build of Kernel Lab has no CPU device.");
    return Failure(found.whyNoGpu);
}

void Session::warmUp(DeviceChoice choice, const Control& control) {
    if (warmProcessId_ != 0 && warmProcessId_ == runner_.processId())
        return;
    const Result<DeviceInfo> device = chooseDevice(choice, control);
    if (device && runner_.ask<std::monostate>(protocol::Setup{device->kind}, kHousekeepingSeconds, control)) {
        warmProcessId_ = runner_.processId();
        ++jobs_;
    }
}

Report Session::run(const Build& build, const RunOptions& options, const Control& control) {
    return Job(*this, build, options, control).perform(&Job::run);
}

Report Session::trace(const Build& build, const RunOptions& options, const Control& control) {
    return Job(*this, build, options, control).perform(&Job::trace);
}

Report Session::compare(const Build& build, const RunOptions& options, const Control& control) {
    return Job(*this, build, options, control).perform(&Job::compare);
}

Result<Bytes> Session::read(const BufferHandle& buffer, const ElementRange& range, const Control& control) {
    if (buffer.job != jobs_)
        return fail("results-gone", "The runner no longer holds these buffers.");
    KL_ASSIGN(protocol::Data data,
              runner_.ask<protocol::Data>(protocol::Read{buffer.index, buffer.snapshot, range},
                                          kHousekeepingSeconds, control));
    if (buffer.minus.empty())
        return std::move(data.bytes);
    KL_ASSIGN(const Bytes other,
              read({buffer.name, buffer.type, buffer.count, buffer.index, buffer.minus, buffer.job}, range,
                   control));
    Bytes differences;
    for (std::size_t at = 0; at < other.size(); at += buffer.type.size) {
        for (const Field& field : buffer.type.fields) {
            const auto value = [&](const Bytes& bytes) {
                return loadNumber(field.scalar, &bytes[at + field.offset]).asReal();
            };
            storeAs(&*differences.insert(differences.end(), sizeof(double), 0),
                    value(data.bytes) - value(other));
        }
    }
    return differences;
}

Status Session::save(const BufferHandle& buffer, const fs::path& path, const Control& control) {
    if (buffer.count * buffer.type.size > kMaxDataFileBytes)
        return fail("input-too-large", fmt::format("'{}' is larger than the {} that can be written.",
                                                   buffer.name, describeBytes(kMaxDataFileBytes)));
    KL_ASSIGN(std::string file, toLower(path.string()).ends_with(".npy")
                                    ? npyHeader(buffer.type, buffer.count)
                                    : std::string());
    for (ElementRange piece{0, std::max<std::uint64_t>(1, (16 << 20) / buffer.type.size)};
         piece.first < buffer.count; piece.first += piece.count) {
        KL_ASSIGN(const Bytes bytes, read(buffer, piece, control));
        file += asText(bytes);
    }
    return writeFileAtomically(path, file);
}

std::optional<int> localGpuSm() {
    const fs::path memo = userCacheFolder() / "gpu-arch";
    const std::string key = fmt::format("{} [{}] ", bootId(), environmentVariable("CUDA_VISIBLE_DEVICES"));
    if (const auto sm = parseInteger(between(readFile(memo, 4096).value_or(""), key, "\n")))
        return static_cast<int>(*sm);
    const Result<DeviceInfo> gpu = Session().chooseDevice(DeviceChoice::Gpu);
    if (!gpu)
        return std::nullopt;
    std::error_code ignored;
    fs::create_directories(memo.parent_path(), ignored);
    (void)writeFileAtomically(memo, fmt::format("{}{}\n", key, gpu->sm), Durability::SurvivesCrash);
    return gpu->sm;
}

}  // namespace kernellab
