#include "app/invocation.h"
#include "core/base/causes/causes.h"
#include "core/base/os/descriptor.h"
#include "core/base/os/ending.h"
#include "core/base/os/system.h"
#include "core/lab/report/json.h"
#include "core/lab/report/text.h"
#include "core/lab/session/build_watch.h"
#include "core/lab/session/samples.h"
#include "ui/window/application.h"

#include <fmt/format.h>

#include <cstring>

namespace kernellab {

namespace {

/// Taken at the start: a link that has been abandoned still captures the real one.
const Descriptor kStandardError = Descriptor::duplicate(2);

/// A full disk or a closed stream must not pass for an answer.
bool printed(std::string_view text) {
    if (text.empty() || writeFileAtomically("-", text))
        return true;
    kStandardError.writeAll(findingsAsText(
        {error("cannot-write"_id, fmt::format("Cannot write to standard output: {}.", std::strerror(errno)))},
        nullptr));
    return false;
}

/// Writes the answer, and gives the exit status.
template <class CommandAnswer>
int deliver(CommandAnswer& answer, const Status& status, bool asJson) {
    if (!status)
        append(answer.findings, status.error());
    answer.findings = presented(std::move(answer.findings));
    holdOffEnding();  // After a signal, the runner's end is no finding.
    const std::string text = asJson ? toJson(answer) : toText(answer);
    const bool isTextAside = answer.takesStandardOutput && !asJson;
    const bool isPrinted = isTextAside || printed(text);
    if (!asJson)
        kStandardError.writeAll((isTextAside ? text : "") +
                                findingsAsText(answer.findings, answer.build.get()));
    return static_cast<int>(isPrinted ? exitStatusOf(answer.findings) : ExitStatus::WrongCall);
}

/// What the window would show on its first start, for a machine with no display.
int showSampleInTerminal(const Inputs& inputs) {
    CompareAnswer answer;
    const SourceFile sample = defaultSample();
    const Status status = compareSources({sample}, inputs, answer);
    if (status)
        printed(fmt::format("There is no display, so here is the sample {} in the terminal.\n\n{}\n",
                            sample.name, symbolsAsText(answer.build->program->symbols, false)));
    return deliver(answer, status, false);
}

int carryOut(const OpenWindow& /*command*/, const Invocation& call, char* programName) {
    Answer answer;
    if (!call.mistakes.empty())
        return deliver(answer, Failure(call.mistakes), call.inputs.json);
    if (hasDisplay())
        runWindow(programName, call.inputs.files, call.inputs.overrides, call.inputs.run);
    if (call.inputs.files.empty())
        return showSampleInTerminal(call.inputs);
    return deliver(answer, fail("no-display"_id, "There is no display to open the window on."), false);
}

template <class Kind>
int carryOut(const Kind& command, const Invocation& call, char* /*programName*/) {
    typename Kind::Answer answer;
    const Status status =
        call.mistakes.empty() ? command.perform(call.inputs, answer) : Failure(call.mistakes);
    const int own = deliver(answer, status, call.inputs.json);
    if constexpr (std::is_same_v<Kind, ExecCommand>)
        if (answer.report.exitCode.value_or(0) != 0)
            return *answer.report.exitCode;
    return own;
}

int runProgram(int argc, char** argv) {
    cleanUpOnSignals();
    const Invocation call = parseCommandLine(argc, argv);
    if (!call.info.empty())
        return static_cast<int>(printed(call.info) ? ExitStatus::Done : ExitStatus::WrongCall);
    const int status =
        std::visit([&](const auto& command) { return carryOut(command, call, argv[0]); }, call.command);
    if (lingeringBuilds() > 0)
        endProgram(status);
    return status;
}

}  // namespace

}  // namespace kernellab

int main(int argc, char** argv) {
    return kernellab::runProgram(argc, argv);
}
