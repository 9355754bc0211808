#include "core/analysis/logs/run_faults.h"
#include "core/base/causes/causes.h"
#include "core/base/os/input_file.h"
#include "core/base/os/system.h"
#include "core/base/text/strings.h"
#include "core/base/text/utf8.h"
#include "core/experiment/plan/module_image.h"
#include "core/lab/session/job.h"
#include "core/lab/session/program_news.h"
#include "core/lab/session/quick_fixes.h"
#include "core/lab/session/recorded_file.h"
#include "core/lab/session/silencing.h"
#include "core/runner/protocol/device_records.h"

#include <fmt/core.h>

#include <cstring>
#include <span>

namespace kernellab {
namespace {

constexpr std::uint64_t kMaxCopiedFileBytes = 256 << 20;

class MainJob {
public:
    MainJob(Session& session, const Build& build, const RunOptions& options, const Control& control,
            RunReport& report)
        : session_(session), build_(build), program_(*build.program), options_(options), control_(control),
          report_(report) {}

    Status perform() {
        KL_ASSIGN(report_.device, chooseDeviceFor(build_, session_, options_, control_, report_.findings));
        KL_CHECK(checkOldWait());
        KL_CHECK(instrument());
        const HostLink link{.library = programFolder().parent_path() / "lib/kernellab" /
                                       (isOnGpu() ? "libkernellab-gpu.so" : "libkernellab-cpu.so"),
                            .isForGpu = isOnGpu(),
                            .isPortable = session_.runner().isRemote()};
        if (!isFile(link.library))
            return fail("no-runner"_id, fmt::format("{} is missing.", link.library.string()));
        KL_ASSIGN(const fs::path executable, linkExecutable(*build_.whole, link, control_.stop));
        ProgramStart start{.command = options_.main.arguments,
                           .folder = options_.main.folder,
                           .input = options_.main.input,
                           .timeoutSeconds = options_.timeoutSeconds};
        start.command.insert(start.command.begin(), executable);
        KL_ASSIGN(start.setup, hostSetup());
        if (link.isPortable)
            KL_CHECK(packForTravel(start, link.library));

        control_.report({"Running main"});
        report_.load.state = StageReport::State::Done;
        ProgramNews news(watched_ ? &*watched_ : nullptr);
        const OutputSink sink = [&](const ProgramOutput& output) { takeOutput(output, news); };
        const Result<ProgramEnd> end = link.isPortable ? session_.runner().runProgram(start, sink, control_)
                                                       : hostProgram(start, sink, control_.stop);
        if (end && !end->timedOut)
            news.standing.reset();
        news.finish(executable, program_);
        append(report_.findings, news.findings);
        takeTrace(std::move(news.log));
        KL_CHECK(end.and_then([&](const ProgramEnd& how) { return judge(how, news); }));
        return options_.main.recordTo.empty() ? Status() : record(news.recording.value_or(Recording()));
    }

private:
    bool isOnGpu() const { return report_.device->kind == DeviceKind::Gpu; }

    Status checkOldWait() {
        const std::optional<Location>& wait = build_.whole->oldWait;
        if (wait && isOnGpu())
            return fail("device-sync-removed"_id,
                        "A kernel waits for its children here, which CUDA has not allowed since version 12. "
                        "The CPU simulator runs it, and `kernellab fix` ports it.",
                        *wait);
        if (wait)
            report_.findings.push_back(warning("device-sync-removed"_id,
                                               "A kernel waits for its children here. That is simulated: "
                                               "today's GPUs refuse it. `kernellab fix` ports it.",
                                               *wait));
        return {};
    }

    Status instrument() {
        if (!isOnGpu())
            return {};
        if (options_.main.traces) {
            KL_ASSIGN(watched_, withTracing(program_, launchesChildren(program_) ? kMaxTracedGrids / 4
                                                                                 : kMaxTracedGrids));
        } else {
            watched_ = countingIfWanted(build_, report_.findings);
        }
        return {};
    }

    Result<HostSetup> hostSetup() const {
        KL_ASSIGN(const fs::path runtime, findRuntimeLibrary(program_.options));
        HostSetup setup{.units = build_.whole->registeringObjects,
                        .runtimeLibrary = runtime.filename(),
                        .builtForSm = program_.options.arch.sm,
                        .gpu = options_.gpu || report_.device->index > 0 ? report_.device->index : -1,
                        .waitsInKernels = build_.whole->oldWait.has_value(),
                        .records = !options_.main.recordTo.empty(),
                        .failureBytes = watched_ ? watched_->sites.size() * sizeof(SiteFailures) : 0,
                        .hostRecords =
                            watched_ ? static_cast<std::uint32_t>(watched_->hostLaunches.value_or(0)) : 0};
        KL_ASSIGN(setup.module, moduleImage(watched_ ? *watched_->program : program_, *report_.device));
        setup.module.order = options_.order;
        setup.module.isChecked = options_.checks && !isOnGpu();
        setup.module.logsGrids = options_.main.traces;
        for (const auto& unit : program_.units) {
            for (const ptx::Function& function : unit->module.functions) {
                const Symbol* symbol = function.isKernel ? program_.findSymbol(function.name) : nullptr;
                if (!symbol)
                    continue;
                HostKernel& kernel = setup.kernels[function.name] = {.isUsers = !symbol->isOfLibrary()};
                for (const Parameter& parameter : symbol->parameters)
                    kernel.parameters.push_back(
                        {parameter.offset, parameter.size, parameter.scalar == Scalar::Pointer});
            }
        }
        return setup;
    }

    /// The far side gets the program, its two libraries, all of standard input, and the files that arguments
    /// name.
    Status packForTravel(ProgramStart& start, const fs::path& library) const {
        KL_ASSIGN(const fs::path runtime, findRuntimeLibrary(program_.options));
        for (const fs::path& file : {fs::path(start.command[0]), library, runtime}) {
            KL_ASSIGN(start.files[file.filename()], readFile(file, kMaxCopiedFileBytes));
        }
        start.command[0] = fs::path(start.command[0]).filename();
        for (const std::string& argument : std::span(start.command).subspan(1)) {
            const fs::path named = fs::path(argument.substr(argument.find('=') + 1)).lexically_normal();
            if (named.is_relative() && !named.string().starts_with("..") && isFile(start.folder / named)) {
                KL_ASSIGN(start.files["work" / named], readFile(start.folder / named, kMaxCopiedFileBytes));
            }
        }
        if (!start.input) {
            KL_ASSIGN(start.input,
                      isInputATerminal() ? std::string() : readStandardInput(kMaxCopiedFileBytes));
        }
        return {};
    }

    void takeOutput(const ProgramOutput& output, ProgramNews& news) {
        if (output.descriptor == kNewsDescriptor)
            return news.take(output.bytes);
        (output.descriptor == 1 ? report_.printed : report_.errorOutput) += output.bytes;
        if (options_.main.onOutput)
            options_.main.onOutput(output.descriptor, output.bytes);
    }

    void takeTrace(GridLog log) {
        if (!options_.main.traces)
            return;
        Trace trace = makeTrace(std::move(log), isOnGpu());
        trace.program = build_.program;
        if (trace.dropped > 0)
            report_.findings.push_back(
                warning("trace-full"_id, fmt::format("The trace leaves out {}.",
                                                     counted(trace.dropped, "launch", "launches"))));
        report_.trace = std::make_shared<const Trace>(std::move(trace));
    }

    Status judge(const ProgramEnd& end, const ProgramNews& news) {
        if (!isOnGpu() && build_.whole->readsClock)
            report_.findings.push_back(note("no-gpu-times"_id,
                                            "The program reads a clock. Any time that it prints is the "
                                            "simulator's, and says nothing about a GPU."));
        if (end.printedTooMuch)
            return fail("output-too-long"_id,
                        fmt::format("The program printed more than {}, and was stopped.",
                                    describeBytes(kMaxProgramOutputBytes)));
        if (end.timedOut) {
            Finding finding = news.standing.value_or(error("run-timeout"_id, {}));
            finding.message =
                trim(fmt::format("The program did not end within {:.3g} s, and was stopped. {}",
                                 options_.timeoutSeconds, finding.where.line > 0 ? finding.message : ""));
            return fail(std::move(finding));
        }
        if (end.status >= 0)
            report_.exitCode = end.status;
        else if (!hasFinding(report_.findings, "host-crash"_id) &&
                 !hasFinding(report_.findings, "device-pointer-on-host"_id))
            return fail("host-crash"_id,
                        fmt::format("The program ended on a signal: {}.", strsignal(-end.status)));
        return {};
    }

    Status record(const Recording& recording) {
        control_.report({"Writing the recording"});
        KL_ASSIGN(const Findings warnings,
                  writeRecording(recording, build_, options_.main.recordTo, control_.stop));
        append(report_.findings, warnings);
        report_.recordedFile = options_.main.recordTo;
        return {};
    }

    Session& session_;
    const Build& build_;
    const Program& program_;
    const RunOptions& options_;
    const Control& control_;
    RunReport& report_;
    std::optional<Instrumented> watched_;
};

}  // namespace

RunReport runMain(Session& session, const Build& build, const RunOptions& options, const Control& control) {
    RunReport report{.isOfMain = true};
    const Status status = build.ok() && build.whole
                              ? MainJob(session, build, options, control, report).perform()
                              : fail("not-built"_id, "The program has errors, so nothing was run.");
    if (!status)
        append(report.findings, status.error());
    explainFaults(report.findings, build.findings);
    if (report.device && report.device->kind == DeviceKind::Gpu)
        offerReplay(report.findings);
    if (report.device && report.device->hasWatchdog)
        heedWatchdog(report.findings);
    dropSilencedChecks(report.findings, build.program->sources);
    report.findings = presented(std::move(report.findings));
    offerQuickFixes(build, report.findings);
    if (report.load.state == StageReport::State::Done)
        report.run.state =
            report.ok() && report.exitCode == 0 ? StageReport::State::Done : StageReport::State::Failed;
    report.printed = toValidUtf8(report.printed);
    report.errorOutput = toValidUtf8(report.errorOutput);
    return report;
}

}  // namespace kernellab
