#include "core/runner/cpu/debug/breakpoints.h"

#include "core/base/text/strings.h"
#include "core/runner/cpu/debug/variables.h"
#include "core/runner/cpu/debug/watches.h"

#include <cctype>
#include <fmt/format.h>

namespace kernellab::cpu {
namespace {

/// An Expression has no dots in its names.
std::string withMembersAsNames(std::string condition) {
    bool isInName = false;
    bool isInNumber = false;
    for (char& letter : condition) {
        letter = isInName && letter == '.' ? '_' : letter;
        const bool isWord =
            std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_' || letter == '.';
        isInNumber = isWord && !isInName &&
                     (isInNumber || letter == '.' || std::isdigit(static_cast<unsigned char>(letter)) != 0);
        isInName = isWord && !isInNumber;
    }
    return condition;
}

}  // namespace

Findings armBreakpoints(const Image& image, const std::vector<Breakpoint>& breakpoints) {
    Findings findings;
    forEachMark(image, [](const LineMark& mark, const Location&) { mark.breakpoints.clear(); });
    for (std::size_t index = 0; index < breakpoints.size(); ++index) {
        const Location& asked = breakpoints[index].where;
        int line = INT32_MAX;
        forEachMark(image, [&](const LineMark& mark, const Location& where) {
            if (where.file == asked.file &&
                (where.line == asked.line || (where.line > asked.line && mark.functionLine <= asked.line)))
                line = std::min(line, where.line);
        });
        forEachMark(image, [&](const LineMark& mark, const Location& where) {
            if (mark.isEntry && where.file == asked.file && where.line == line)
                mark.breakpoints.push_back(index);
        });
        if (line == INT32_MAX)
            findings.push_back(warning(
                "breakpoint"_id,
                fmt::format("Line {} has no device code, so nothing stops there.", asked.line), asked));
        else if (line != asked.line)
            findings.push_back(note(
                "breakpoint"_id,
                fmt::format("Line {} has no code of its own, so threads stop at line {}.", asked.line, line),
                asked));
    }
    return findings;
}

Result<bool> appliesTo(const Breakpoint& breakpoint, Warp& warp, int lane) {
    const ThreadId id = idOf(warp, lane);
    if (breakpoint.thread.value_or(id.thread) != id.thread)
        return false;
    if (breakpoint.condition.empty())
        return true;
    const std::vector<DebugFrame> frames = framesOf(warp, lane);
    Params numbers = frames.empty() ? Params() : numbersIn(frames[0].variables);
    const Task& grid = warp.block().grid;
    for (const auto& [name, value] : {std::pair("threadIdx", id.thread),
                                      {"blockIdx", id.block},
                                      {"blockDim", grid.block},
                                      {"gridDim", grid.grid}})
        for (int axis = 0; axis < 3; ++axis)
            numbers[fmt::format("{}_{}", name, "xyz"[axis])] = Number::ofInteger(value[axis]);
    const Result<Number> truth = evaluate(withMembersAsNames(breakpoint.condition), numbers);
    if (!truth)
        return fail("breakpoint"_id,
                    fmt::format("The condition '{}' cannot be tested here. {}", breakpoint.condition,
                                truth.error()[0].message),
                    breakpoint.where);
    return truth->asReal() != 0;
}

}  // namespace kernellab::cpu
