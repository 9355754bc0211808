#include "app/commands/exec_command.h"

#include "core/base/os/input_file.h"
#include "core/base/os/system.h"
#include "core/base/text/strings.h"

#include <fmt/core.h>

#include <algorithm>

namespace kernellab {

Status ExecCommand::perform(const Inputs& inputs, Answer& answer) const {
    KL_ASSIGN(std::vector<SourceFile> sources, readSources(inputs.files));
    Session session;
    session.connectTo(inputs.run.remote);
    session.useGpu(inputs.run.gpu);
    KL_ASSIGN(
        const DeviceInfo device,
        session.chooseDevice(inputs.run.device, inputs.run.remote.empty() ? Control() : tellingProgress()));
    answer.build = buildWithMain(
        {.sources = std::move(sources), .overrides = inputs.overrides, .gpu = targetOf(device)});
    answer.findings = answer.build->findings;
    KL_CHECK(checkOutputs(inputs, {inputs.run.main.recordTo}, answer));
    if (!answer.build->ok())
        return {};

    RunOptions options = inputs.run;
    bool isWritten = true;
    if (!inputs.json)
        options.main.onOutput = [&isWritten](int descriptor, std::string_view bytes) {
            isWritten &=
                writeFileAtomically(descriptor == 1 ? "/dev/stdout" : "/dev/stderr", bytes).has_value();
        };
    answer.report = runMain(session, *answer.build, options);
    append(answer.findings, answer.report.findings);
    return isWritten ? Status()
                     : fail("cannot-write"_id, "Not all of the program's output could be written.");
}

Result<std::string> compareMains(const Inputs& inputs, BuildRequest request, const std::string& fixed) {
    constexpr std::uint64_t kMaxInputBytes = 256 << 20;
    RunOptions options = inputs.run;
    options.device = DeviceChoice::Cpu;
    KL_ASSIGN(options.main.input, isInputATerminal() ? std::string() : readStandardInput(kMaxInputBytes));
    Session session;
    const auto run = [&](const std::string& which) -> Result<RunReport> {
        const std::shared_ptr<const Build> build = buildWithMain(request);
        RunReport report =
            build->ok() ? runMain(session, *build, options) : RunReport{{.findings = build->findings}};
        if (report.ok())
            return report;
        for (Finding& finding : report.findings)
            finding.message = which + ": " + finding.message;
        return Failure(report.findings);
    };
    KL_ASSIGN(const RunReport before, run("The original"));
    request.sources[0].text = fixed;
    KL_ASSIGN(const RunReport after, run("The fixed program"));

    if (before.exitCode != after.exitCode)
        return fail("output-mismatch"_id,
                    fmt::format("The fixed program exits with {}, and the original with {}.",
                                after.exitCode.value_or(0), before.exitCode.value_or(0)));
    if (before.printed == after.printed)
        return fmt::format("On the CPU simulator, both print the same {} and exit with {}.\n",
                           counted(after.printed.size(), "byte"), after.exitCode.value_or(0));
    const auto parting = std::ranges::mismatch(before.printed, after.printed).in1;
    return fail("output-mismatch"_id,
                fmt::format("The fixed program's output differs from the original's in line {}.",
                            std::count(before.printed.begin(), parting, '\n') + 1),
                {},
                "A time, or lines that threads print in any order, may differ without harm. Run both with "
                "`exec` to see.");
}

}  // namespace kernellab
