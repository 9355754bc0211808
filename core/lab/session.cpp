#include "core/lab/session.h"

#include "core/base/stopwatch.h"
#include "core/base/strings.h"
#include "core/compare/referee.h"
#include "core/doctor/causes.h"
#include "core/doctor/run_faults.h"
#include "core/os/system.h"
#include "core/report/result_file.h"
#include "core/run/module_image.h"

#include <fmt/chrono.h>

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
            explainFaults(faults, *build_.program);
            report_.findings.insert(report_.findings.begin(), faults.begin(), faults.end());
        }
        report_.findings = presented(std::move(report_.findings));
        return std::move(report_);
    }

    Status run() {
        if (build_.experiment.launches().empty())
            return fail(nothingToRun(build_, "[[launch]]"));
        KL_ASSIGN(const Params params,
                  resolveParams(build_.experiment, build_.request.overrides.assignments));
        KL_ASSIGN(Plan plan, makePlan({build_.experiment, *build_.program}, params));
        KL_CHECK(load(*build_.program, {{}, plan.limits, {}, std::move(plan.buffers)}));

        control_.report({"Running"});
        const Stopwatch clock;
        const auto outcome = runner_.ask<protocol::Outcome>(
            protocol::Execute{{Drive::InOrder, plan.launches}}, options_.timeoutSeconds, control_);
        report_.printed = runner_.takePrinted();
        report_.run = stageOf(outcome.map([](const auto&) {}), clock);
        if (!outcome)
            return Failure(outcome.error());
        append(report_.findings, outcome->failedLaunches);
        // The time that the simulator took says nothing about the kernels.
        report_.run = {report_.ok() ? StageReport::State::Done : StageReport::State::Failed,
                       outcome->timing ? std::optional(outcome->timing->wallUs / 1e3) : std::nullopt};
        return offerBuffers({});
    }

    Status compare() {
        if (!build_.experiment.loop())
            return fail(nothingToRun(build_, "[loop]"));
        KL_ASSIGN(report_.device, session_.chooseDevice(options_.device, control_));
        KL_ASSIGN(const Params params,
                  resolveParams(build_.experiment, build_.request.overrides.assignments));
        control_.report({"Writing the device loops"});
        KL_ASSIGN(const Contest contest, prepareContest({build_.experiment, *build_.program}, params));
        KL_CHECK(load(*contest.program, {{}, contest.limits, {}, contest.buffers, true}));

        const Stopwatch clock;
        Referee referee(runner_, contest, params, options_.timeoutSeconds, control_);
        const Status status =
            referee.verify().and_then([&] { return referee.measure(options_.measureSeconds); });
        report_.run = stageOf(status, clock);
        report_.printed = referee.printed();
        append(report_.findings, referee.findings());
        report_.comparison = Comparison{*report_.device,
                                        referee.rows(),
                                        {},
                                        fmt::format("{:%F}", fmt::gmtime(std::time(nullptr))),
                                        build_.program->sources,
                                        describeOptions(build_)};
        report_.comparison->sources[0] = build_.request.sources[0];
        if (!report_.comparison->hasTimes()) {
            report_.run.ms.reset();
            report_.recorded = recordedComparison(build_);
        }
        for (const Strategy& strategy : contest.strategies)
            report_.comparison->code[strategy.name] = strategy.code;
        return status.and_then([this] { return offerBuffers(std::string(kReferenceStrategy)); });
    }

private:
    Status load(const Program& program, protocol::Setup setup) {
        std::vector<std::string> names;
        for (int i = 0; i < std::ssize(setup.buffers); ++i) {
            if (const BufferSpec& buffer = setup.buffers[i]; !buffer.internal) {
                handles_.push_back({buffer.name, buffer.type, buffer.count, i, {}, session_.jobs_ + 1});
                names.push_back(buffer.name);
            }
        }
        for (const std::string& name : options_.print) {
            const auto handle = std::ranges::find(handles_, name, &BufferHandle::name);
            if (handle == handles_.end())
                return fail("wrong-call", fmt::format("There is no buffer '{}' to print.{}", name,
                                                      suggestion(name, names)));
            if (handle->count * handle->type.fields.size() > kMaxPrintedValues)
                return fail("wrong-call", fmt::format("'{}' has more than the {} values that can be printed.",
                                                      name, withCommas(kMaxPrintedValues)));
        }

        control_.report({"Loading"});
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
            if (std::ranges::find(options_.print, buffer.name) != options_.print.end()) {
                KL_ASSIGN(Bytes bytes, session_.read(buffer, 0, buffer.count, control_));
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

Report Session::compare(const Build& build, const RunOptions& options, const Control& control) {
    return Job(*this, build, options, control).perform(&Job::compare);
}

Result<Bytes> Session::read(const BufferHandle& buffer, std::uint64_t first, std::uint64_t count,
                            const Control& control) {
    if (buffer.job != jobs_)
        return fail("results-gone", "The runner no longer holds these buffers.");
    KL_ASSIGN(protocol::Data data,
              runner_.ask<protocol::Data>(protocol::Read{buffer.index, buffer.snapshot, first, count},
                                          kHousekeepingSeconds, control));
    return std::move(data.bytes);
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
