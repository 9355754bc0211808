#include "core/experiment/merge/merged_program.h"

#include "core/analysis/listing/listing.h"
#include "core/base/text/embedded.h"
#include "core/base/text/strings.h"
#include "core/compiler/program/builder.h"
#include "core/compiler/program/compiler.h"
#include "core/experiment/compare/step_facts.h"
#include "core/experiment/merge/rewrite.h"

#include <algorithm>
#include <bit>
#include <fmt/core.h>

namespace kernellab {
namespace {

constexpr std::uint64_t kMostRecordBytes = 2ULL << 30;

std::uint64_t argumentBytesOf(const Program& program, const LaunchSurvey& survey) {
    std::uint64_t most = 1;
    for (const Child& child : survey.children)
        most = std::max<std::uint64_t>(
            most,
            ptx::parameterOffsets(*program.units[homeOf(program, child.symbol)]->module.find(child.symbol))
                .back());
    return alignUp(most, 32);
}

std::string runtimeSource(const LaunchSurvey& survey, std::uint64_t argumentBytes, std::uint64_t room,
                          bool stopsOnFailure) {
    std::vector<std::string> children;
    for (const Child& child : survey.children)
        children.push_back(fmt::format("X({}, {}, {}, {})", children.size(), child.isPlain, child.launches,
                                       child.mostThreads));
    std::string text(embeddedText("resources/merge.cu"));
    for (const auto& [mark, filling] : {std::pair("@CHILDREN@", join(children, " ")),
                                        {"@KERNELS@", std::to_string(children.size())},
                                        {"@ARGUMENT_BYTES@", std::to_string(argumentBytes)},
                                        {"@ROOM@", std::to_string(room)},
                                        {"@STOPS@", stopsOnFailure ? "true" : "false"}})
        text = replaceAll(text, mark, filling);
    return text;
}

/// Of a kernel of merge.cu whose parameters are all unsigned.
Launch launchWithWords(std::string kernel, std::uint32_t blocks, std::uint32_t threads,
                       const std::vector<std::uint32_t>& words, const Location& where) {
    Launch launch{
        .kernel = std::move(kernel), .grid = {blocks, 1, 1}, .block = {threads, 1, 1}, .where = where};
    for (const std::uint32_t word : words) {
        launch.offsets.push_back(launch.parameters.size());
        storeAs(&*launch.parameters.insert(launch.parameters.end(), sizeof word, 0), word);
    }
    return launch;
}

Failure doesNotBuild(const Findings& findings) {
    return fail("cannot-merge"_id, "The merged code does not build: " +
                                       std::ranges::min(findings, {}, &Finding::severity).message);
}

bool hasPlainChild(const LaunchSurvey& survey) {
    return std::ranges::any_of(survey.children, &Child::isPlain);
}

}  // namespace

Result<MergedProgram> buildMerged(const Program& program, const LaunchSurvey& survey, std::uint64_t room,
                                  bool stopsOnFailure) {
    constexpr std::uint64_t kOwnBytesOfARecord = 132;
    const std::uint64_t argumentBytes = argumentBytesOf(program, survey);
    if (room * (argumentBytes + kOwnBytesOfARecord) > kMostRecordBytes)
        return fail("cannot-merge"_id,
                    fmt::format("The records of the launches and their blocks need more than {}.",
                                describeBytes(kMostRecordBytes)));
    const SourceFile runtime{"merge.cu", runtimeSource(survey, argumentBytes, room, stopsOnFailure)};
    BuildOptions options;
    options.arch = program.options.arch;
    options.cuda = program.options.cuda;
    options.maxRegisters = program.options.maxRegisters;
    options.allowsNvcc = options.precompiles = false;
    const Result<UnitPointer> own = compileUnit(runtime, options);
    if (!own)
        return doesNotBuild(own.error());

    MergedProgram merged{.program = {}, .code = runtime.text + "\n/* The children, as PTX:\n"};
    std::vector<UnitPointer> units;
    for (const UnitPointer& unit : program.units) {
        RewrittenUnit rewritten = withLaunchesRecorded(program, *unit, survey);
        merged.code += withoutDebugLines(rewritten.addedFunctions);
        units.push_back(withPtx(*unit, std::move(rewritten.ptx)));
    }
    merged.code += "*/\n";
    units.push_back(*own);
    std::vector<SourceFile> sources = program.sources;
    sources.push_back(runtime);
    merged.program = linkProgram(sources, program.options, std::move(units));
    if (hasErrors(merged.program->findings))
        return doesNotBuild(merged.program->findings);
    return merged;
}

std::uint64_t firstRoom(const Limits& limits) {
    return std::bit_ceil(std::clamp<std::uint64_t>(limits.pendingLaunches, 8192, 1 << 20));
}

std::uint32_t countingBlocks(std::uint64_t room) {
    return std::min<std::uint64_t>(room / 1024, 1024);
}

std::vector<MergeShape> shapesToTry(const LaunchSurvey& survey, bool isIndependent, bool isFromHost) {
    std::vector<MergeShape> shapes;
    for (const std::uint32_t chainThreads : {256, 128, 64})
        if (hasPlainChild(survey) && !isIndependent)
            shapes.push_back({.isFromHost = isFromHost, .chainThreads = chainThreads});
    for (const std::uint32_t lanes : {32, 8})
        if (hasPlainChild(survey) || lanes == 32)
            shapes.push_back({.isIndependent = isIndependent, .isFromHost = isFromHost, .lanes = lanes});
    return shapes;
}

std::string describe(const MergeShape& shape, const LaunchSurvey& survey) {
    std::string text = "waves";
    if (shape.chainThreads > 0)
        text = fmt::format("chains of {} threads where they apply", shape.chainThreads);
    else if (hasPlainChild(survey))
        text += fmt::format(" with {} threads for each plain block", shape.lanes);
    return shape.isIndependent ? text + (shape.isFromHost ? ", from the host" : ", from the device") : text;
}

MergeBuffers addMergeBuffers(std::vector<BufferSpec>& buffers) {
    BufferSpec report{"lab_report", scalarType(Scalar::I32), sizeof(LoopState) / sizeof(int)};
    report.variable = report.name;
    BufferSpec orders{"lab_orders", scalarType(Scalar::U8), sizeof(LaunchOrders)};
    orders.isOnHost = report.internal = orders.internal = true;
    buffers.insert(buffers.end(), {report, orders});
    return {.report = static_cast<int>(buffers.size()) - 2, .orders = static_cast<int>(buffers.size()) - 1};
}

Schedule mergedSchedule(const std::vector<Launch>& launches, const LaunchSurvey& survey,
                        const MergeShape& shape, const MergeBuffers& buffers, std::uint64_t room) {
    Schedule schedule{.drive = Drive::Queued, .repeat = {.steps = 1}, .stateBuffer = buffers.report};
    const Location& first = launches.at(0).where;
    schedule.launches.push_back(
        launchWithWords("lab_choose", 1, 1, {shape.isIndependent, shape.lanes, shape.chainThreads}, first));
    for (const Launch& launch : launches) {
        schedule.launches.push_back(launch);
        if (!survey.parents.contains(launch.kernel))
            continue;
        schedule.launches.push_back(
            launchWithWords("lab_count", countingBlocks(room), 256, {}, launch.where));
        if (!shape.isFromHost) {
            schedule.launches.push_back(
                launchWithWords("lab_plan", 1, 32, {countingBlocks(room)}, launch.where));
            continue;
        }
        schedule.launches.push_back({.kernel = "lab_plan_for_host",
                                     .block = {32, 1, 1},
                                     .parameters = Bytes(sizeof(void*)),
                                     .offsets = {0},
                                     .pointers = {{0, buffers.orders}},
                                     .where = launch.where,
                                     .givesOrders = true});
    }
    for (std::size_t index = 0; shape.isFromHost && index < 2 + survey.children.size(); ++index) {
        const std::string kernel =
            index < 2 ? std::array{"lab_scatter", "lab_chains"}[index] : fmt::format("lab_wave{}", index - 2);
        schedule.body.push_back(launchWithWords(kernel, 1, 1, {0, 0, 0}, first));
    }
    return schedule;
}

}  // namespace kernellab
