#include "core/runner/protocol/wire.h"

#include <cereal/archives/binary.hpp>
#include <cereal/types/array.hpp>
#include <cereal/types/map.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/variant.hpp>
#include <cereal/types/vector.hpp>

#include <sstream>

// A structured binding must name every member, so one that is added but not sent fails to compile.
#define KL_SERIALIZE(Type, ...)                                                                              \
    template <class Archive>                                                                                 \
    void serialize(Archive& archive, Type& value) { /* NOLINT(bugprone-macro-parentheses) */                 \
        auto& [__VA_ARGS__] = value;                                                                         \
        archive(__VA_ARGS__);                                                                                \
    }

namespace kernellab {

template <class Archive>
void save(Archive& archive, const FindingId& id) {
    archive(std::string(id.text()));
}

template <class Archive>
void load(Archive& archive, FindingId& id) {
    std::string text;
    archive(text);
    id = FindingId::fromData(text);
}

KL_SERIALIZE(Location, file, line, column)
KL_SERIALIZE(Related, where, message)
KL_SERIALIZE(Remedy, kind, label, text)
KL_SERIALIZE(Finding, id, severity, message, where, fix, related, remedy, subject, count, grids)
KL_SERIALIZE(Number, isReal, integer, real)
KL_SERIALIZE(Field, name, scalar, offset)
KL_SERIALIZE(ValueType, name, size, fields, isStruct)
KL_SERIALIZE(PointerSlot, offset, buffer)
KL_SERIALIZE(Patch, offset, bytes)
KL_SERIALIZE(BufferSpec, name, type, count, fill, seed, expressions, params, patches, pointers, variable,
             internal, where, isOnHost)
KL_SERIALIZE(FirstElement, name, buffer, scalar)
KL_SERIALIZE(StepSlot, offset, scalar, expression, params, elements)
KL_SERIALIZE(Launch, kernel, grid, block, sharedBytes, parameters, offsets, pointers, stepSlots, gridSlots,
             where, isCooperative, shrinksToFit, mostBlocksPerSm, startsEarly, keepsFirstStorage, givesOrders)
KL_SERIALIZE(Until, buffer, scalar, test, limit, reset)
KL_SERIALIZE(Check, buffer, sorted, sum, equalsBuffer, tolerance, where)
KL_SERIALIZE(ElementRange, first, count, stride, rows, pitch)
KL_SERIALIZE(Order, kind, seed, splitsNullStream)
KL_SERIALIZE(PtxUnit, text, userFiles)
KL_SERIALIZE(LaunchCounts, hostLaunches, hostWaits, deviceLaunches)
KL_SERIALIZE(Progress, text, fraction)
KL_SERIALIZE(Repetition, steps, zero, rotations, until, every)
KL_SERIALIZE(Schedule, drive, launches, repeat, between, clearing, goesOnBuffer, stepsPerGraph, body,
             stateBuffer, numberedLaunches)
KL_SERIALIZE(Limits, pendingLaunches, stackBytes, heapBytes, printfBytes)
KL_SERIALIZE(ModuleImage, cubin, ptx, order, hasVariables, usesHeap, logsGrids, isChecked, isDebugged)
KL_SERIALIZE(GridRecord, parent, kernel, grid, block, sharedBytes, where, fromBlock, fromThread, stream,
             error, issued, start, end, arguments)
KL_SERIALIZE(GridLog, grids, dropped, timerStepNs)
KL_SERIALIZE(DeviceInfo, kind, name, sm, memoryBytes, multiprocessors, driver, driverVersion, index,
             hasWhileNodes, hasCooperativeLaunch, hasWatchdog)
KL_SERIALIZE(ThreadId, grid, block, thread)
KL_SERIALIZE(Breakpoint, where, block, thread, condition)
KL_SERIALIZE(ElementWatch, buffer, element, bytes)
KL_SERIALIZE(DebugGoal, kind, breakpoints, thread, mostDepth, entersLaunch, moment, racing, watches,
             countsLines, keepsCheckpoints, across)
KL_SERIALIZE(DebugValue, name, type, kind, text, number, parts, isGlobal)
KL_SERIALIZE(DebugFrame, function, where, variables, launcher)
KL_SERIALIZE(ThreadStanding, kind, line, shown)
KL_SERIALIZE(GridStanding, kernel, running, queued, done)
KL_SERIALIZE(Sighting, moment, thread, kernel, where)
KL_SERIALIZE(DebugStop, at, isWithinLine, depth, frames, blockSize, threads, grids, cause, otherAccess,
             launcher)
KL_SERIALIZE(WatchedWrite, at, watch, before, after)
KL_SERIALIZE(LineCount, where, executions, lanes, requests, sectors)
KL_SERIALIZE(DebugNews, pause, last, unsearched, firstCheckpoint, stops, writes, counts, findings)
KL_SERIALIZE(HostKernel::Slot, offset, size, isPointer)
KL_SERIALIZE(HostKernel, parameters, isUsers)
KL_SERIALIZE(HostSetup, module, kernels, units, runtimeLibrary, builtForSm, gpu, waitsInKernels, records,
             failureBytes, hostRecords)
KL_SERIALIZE(Recording::Buffer, variable, size, contents)
KL_SERIALIZE(Recording::Call, launch, filled, cleared)
KL_SERIALIZE(Recording, buffers, calls, whyEnded, watchedAll)
KL_SERIALIZE(GpuRecords, hostLog, records, ends)
KL_SERIALIZE(HostNews, findings, standing, log, gpuRecords, failureCounts, pendingLimit, recording)
KL_SERIALIZE(ProgramStart, command, folder, input, setup, timeoutSeconds, files)
KL_SERIALIZE(ProgramOutput, descriptor, bytes)
KL_SERIALIZE(ProgramEnd, status, timedOut, printedTooMuch)

namespace protocol {

template <class Archive>
void serialize(Archive& /*archive*/, Describe& /*empty*/) {}
KL_SERIALIZE(Setup, device, limits, module, buffers, keepInputs, gpu, keepsHostSnapshots)
KL_SERIALIZE(Outputs, buffers, tolerance)
KL_SERIALIZE(Execute, schedule, startFrom, compareWith, keepAs, clearFirst, outputs, looksForNonFinite,
             loopName, checks, readBack, order, keepsOnHost, skipsChecks, debug)
KL_SERIALIZE(Resume, goal, notAfter)
KL_SERIALIZE(Sample, loops, rounds, timesSetup)
KL_SERIALIZE(Read, buffer, snapshot, range)
KL_SERIALIZE(Machine, devices, whyNoGpu)
KL_SERIALIZE(Mismatch, buffer, element, expected, found, differing, largest)
KL_SERIALIZE(NonFinite, buffer, element, count, isNan, wasInInputs)
KL_SERIALIZE(Timing, wallUs, gpuUs, setupUs)
KL_SERIALIZE(Outcome, timing, mismatches, nonFinite, lostLaunchError, failedLaunches, failedChecks, counts,
             gridCounts, steps, residentBlocks, log, addresses, readBack, debug)
KL_SERIALIZE(Samples, byLoop, disturbances, setupUs)
KL_SERIALIZE(Data, bytes)
KL_SERIALIZE(Reply, body, findings, printed, warnings, isLast)

namespace {

constexpr std::size_t kLengthBytes = sizeof(std::uint64_t);

template <class Message>
std::string frameOf(const Message& message) {
    std::ostringstream stream;
    cereal::BinaryOutputArchive archive(stream);
    archive(std::uint64_t{0}, message);
    // srun passes output on by lines, so a frame must end one.
    std::string bytes = std::move(stream).str() + '\n';
    storeAs<std::uint64_t>(bytes.data(), bytes.size() - kLengthBytes);
    return bytes;
}

template <class Message>
std::optional<Message> parseMessage(const std::string& payload) {
    try {
        std::istringstream stream(payload);
        Message message;
        cereal::BinaryInputArchive archive(stream);
        archive(message);
        return message;
    } catch (const std::exception&) {
        return std::nullopt;
    }
}

}  // namespace

std::string frame(const Request& request) {
    return frameOf(request);
}

std::string frame(const Reply& reply) {
    return frameOf(reply);
}

std::string frame(const HostSetup& setup) {
    return frameOf(setup);
}

std::string frame(const HostNews& news) {
    return frameOf(news);
}

std::optional<std::string> takeFrame(std::string& received) {
    if (received.size() < kLengthBytes ||
        received.size() - kLengthBytes < loadAs<std::uint64_t>(received.data()))
        return std::nullopt;
    std::string payload = received.substr(kLengthBytes, loadAs<std::uint64_t>(received.data()));
    received.erase(0, kLengthBytes + payload.size());
    if (payload.ends_with('\n'))
        payload.pop_back();
    return payload;
}

bool startsWithText(std::string_view received) {
    return received.size() >= kLengthBytes && loadAs<std::uint64_t>(received.data()) >> 48 != 0;
}

std::optional<Request> parseRequest(const std::string& payload) {
    return parseMessage<Request>(payload);
}

std::optional<Reply> parseReply(const std::string& payload) {
    return parseMessage<Reply>(payload);
}

std::optional<HostSetup> parseHostSetup(const std::string& payload) {
    return parseMessage<HostSetup>(payload);
}

std::optional<HostNews> parseHostNews(const std::string& payload) {
    return parseMessage<HostNews>(payload);
}

}  // namespace protocol
}  // namespace kernellab
