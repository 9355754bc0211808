#include "core/lab/session/job.h"

#include "core/analysis/logs/run_faults.h"
#include "core/base/causes/causes.h"
#include "core/base/os/system.h"
#include "core/base/text/strings.h"
#include "core/experiment/plan/module_image.h"
#include "core/lab/session/quick_fixes.h"
#include "core/lab/session/silencing.h"

#include <fmt/core.h>

#include <algorithm>

namespace kernellab {

namespace {

BufferHandle handleOf(const BufferSpec& buffer, int index) {
    const bool isSmall = buffer.patches.empty() || buffer.patches[0].bytes.size() <= kMostKeptBytes;
    return {.name = buffer.name,
            .type = buffer.type,
            .count = buffer.count,
            .index = index,
            .recipe = isSmall ? std::make_shared<BufferSpec>(buffer) : nullptr,
            .copies = std::make_shared<std::map<std::string, Bytes>>()};
}

}  // namespace

Result<DeviceInfo> chooseDeviceFor(const Build& build, Session& session, const RunOptions& options,
                                   const Control& control, Findings& warnings) {
    session.useGpu(options.gpu);
    KL_ASSIGN(DeviceInfo device, session.chooseDevice(options.device, control));
    if (device.kind == DeviceKind::Gpu) {
        KL_CHECK(checkLoads({.arch = build.program->options.arch, .cuda = build.program->options.cuda},
                            targetOf(device), build.request.overrides.cuda));
    } else if (const auto gpu = session.chooseDevice(DeviceChoice::Gpu, control);
               gpu && options.device == DeviceChoice::Auto) {
        if (const Status served = checkServed(targetOf(*gpu)); !served) {
            Finding& why = warnings.emplace_back(withSeverity(served.error(), Severity::Warning).at(0));
            why.message += " The CPU simulator is used instead.";
            if (why.remedy && why.remedy->kind == Remedy::Kind::ReplayOnCpu)
                why.remedy.reset();
        }
    }
    return device;
}

std::optional<Instrumented> countingIfWanted(const Build& build, Findings& warnings) {
    if (!launchesChildren(*build.program) || !environmentVariable("KERNELLAB_NO_WRAPPER").empty())
        return std::nullopt;
    if (build.counting())
        return *build.counting();
    warnings.push_back(warning("cannot-trace"_id, "A device launch that fails will go unnoticed. " +
                                                      build.counting().error()[0].message));
    return std::nullopt;
}

StageReport stageOf(const Status& status, const Stopwatch& clock) {
    return {status ? StageReport::State::Done : StageReport::State::Failed, clock.ms()};
}

void Job::perform(const std::function<Status()>& work) {
    const Status status =
        build.ok() ? work() : fail("not-built"_id, "The program has errors, so nothing was run.");
    append(report.findings, session.runner().takeWarnings());
    if (!status) {
        Findings faults = status.error();
        explainFaults(faults, build.findings);
        if (report.device && report.device->kind == DeviceKind::Gpu)
            offerReplay(faults);
        report.findings.insert(report.findings.begin(), faults.begin(), faults.end());
    }
    if (report.device && report.device->hasWatchdog)
        heedWatchdog(report.findings);
    if (!build.request.isExamined)
        dropSilencedChecks(report.findings, build.program->sources);
    report.findings = presented(std::move(report.findings));
    offerQuickFixes(build, report.findings);
}

Status Job::chooseDevice() {
    KL_ASSIGN(report.device, chooseDeviceFor(build, session, options, control, report.findings));
    return {};
}

Status Job::checkNamedBuffers() const {
    constexpr std::uint64_t kMaxPrintedValues = 20'000'000;
    std::vector<std::string> names;
    std::ranges::transform(handles, std::back_inserter(names), &BufferHandle::name);
    for (const auto& [name, file] : options.write)
        if (std::ranges::find(names, name) == names.end())
            return fail("wrong-call"_id,
                        fmt::format("There is no buffer '{}' to write.{}", name, suggestion(name, names)));
    for (const std::string& name : options.print) {
        const auto handle = std::ranges::find(handles, name, &BufferHandle::name);
        if (handle == handles.end())
            return fail("wrong-call"_id,
                        fmt::format("There is no buffer '{}' to print.{}", name, suggestion(name, names)));
        if (handle->count * handle->type.fields.size() > kMaxPrintedValues)
            return fail("wrong-call"_id, fmt::format("'{}' has more than the {} values that can be printed.",
                                                     name, withCommas(kMaxPrintedValues)));
    }

    return {};
}

Status Job::load(const Program& program, protocol::Setup setup, const Control& step) {
    handles.clear();
    for (int i = 0; i < std::ssize(setup.buffers); ++i)
        if (const BufferSpec& buffer = setup.buffers[i]; !buffer.internal)
            handles.push_back(handleOf(buffer, i));
    KL_CHECK(checkNamedBuffers());

    step.report({"Loading"});
    const Stopwatch clock;
    const Status status = sendSetup(program, std::move(setup));
    report.load = stageOf(status, clock);
    for (BufferHandle& handle : handles)
        handle.load = session.currentLoad();
    return status;
}

Status Job::sendSetup(const Program& program, protocol::Setup setup) {
    const bool logsGrids = setup.module.logsGrids, isDebugged = setup.module.isDebugged;
    setup.device = report.device->kind;
    setup.gpu = report.device->index;
    KL_ASSIGN(setup.module, moduleImage(program, *report.device));
    setup.module.order = options.order;
    setup.module.logsGrids = logsGrids;
    setup.module.isDebugged = isDebugged;
    setup.module.isChecked = options.checks && setup.device == DeviceKind::Cpu;
    setup.module.hasVariables |= std::ranges::any_of(
        setup.buffers, [](const BufferSpec& buffer) { return !buffer.variable.empty() && !buffer.internal; });
    if (setup.device == DeviceKind::Gpu && options.order.kind != Order::Kind::Forward)
        report.findings.push_back(
            warning("order-ignored"_id, "A GPU chooses its own order, so the one asked for has no effect."));
    return session.load(std::move(setup), control);
}

Status Job::offerBuffers(const std::string& snapshot) {
    report.buffers = handles;
    for (BufferHandle& buffer : report.buffers) {
        buffer.snapshot = snapshot;
        if (const auto file = options.write.find(buffer.name); file != options.write.end())
            KL_CHECK(session.save(buffer, file->second, control));
        if (std::ranges::find(options.print, buffer.name) != options.print.end()) {
            KL_ASSIGN(Bytes bytes, session.read(buffer, {0, buffer.count}, control));
            report.values.push_back({buffer, std::move(bytes)});
        }
    }
    return {};
}

}  // namespace kernellab
