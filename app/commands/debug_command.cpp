#include "app/commands/debug_command.h"

#include "core/base/text/strings.h"
#include "core/lab/session/debugger.h"

#include <charconv>
#include <fmt/format.h>

namespace kernellab {
namespace {

std::optional<std::uint32_t> wholeNumberIn(std::string_view text) {
    std::uint32_t number = 0;
    const auto [end, problem] = std::from_chars(text.begin(), text.end(), number);
    return problem == std::errc() && end == text.end() && number < INT32_MAX ? std::optional(number)
                                                                             : std::nullopt;
}

/// A file is known by any ending of its path.
Result<Location> parsePlace(const std::string& place, const Build& build) {
    const std::size_t colon = place.rfind(':');
    const std::optional<std::uint32_t> line = wholeNumberIn(std::string_view(place).substr(colon + 1));
    if (line.value_or(0) == 0)
        return fail("wrong-call"_id, fmt::format("--at takes LINE or FILE:LINE, not '{}'.", place));
    const std::string name =
        colon == std::string::npos ? build.request.sources[0].name : place.substr(0, colon);
    for (const std::string& file : filesOf(build.request))
        if (file == name || file.ends_with("/" + name))
            return Location{file, static_cast<int>(*line)};
    return fail("wrong-call"_id, fmt::format("'{}' is no file of this program.", name));
}

}  // namespace

Status DebugCommand::perform(const Inputs& inputs, Answer& answer) const {
    if (inputs.run.device == DeviceChoice::Gpu)
        return fail("wrong-call"_id, "The debugger runs on the CPU simulator, and not on a GPU.");
    if (places.empty() && !(block + thread + condition).empty())
        return fail("wrong-call"_id,
                    "--block, --thread and --if choose among the stops of --at, which is missing.");
    Breakpoint shared{.where = {}, .condition = condition};
    KL_ASSIGN(shared.block, parseCoordinates(block));
    KL_ASSIGN(shared.thread, parseCoordinates(thread));
    KL_ASSIGN(std::vector<SourceFile> sources, readSources(inputs.files));
    BuildRequest request{.sources = std::move(sources), .overrides = inputs.overrides};
    request.overrides.debugInfo = true;
    answer.build = buildExperiment(request);
    answer.findings = answer.build->findings;
    if (!answer.build->ok())
        return {};
    KL_CHECK(checkOutputs(inputs, {}, answer));
    DebugMove move{
        .kind = DebugMove::Kind::List, .watches = watches, .countsLines = countsLines, .isLast = true};
    for (const std::string& place : places) {
        KL_ASSIGN(move.breakpoints.emplace_back(shared).where, parsePlace(place, *answer.build));
    }
    Session session;
    session.connectTo(inputs.run.remote);
    answer.report = Debugger().move(session, *answer.build, inputs.run, move);
    append(answer.findings, answer.report.findings);
    return {};
}

}  // namespace kernellab
