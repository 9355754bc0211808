#include "core/runner/cpu/builtins.h"

#include "core/base/text/demangle.h"
#include "core/base/text/strings.h"
#include "core/code/ptx/device_runtime.h"
#include "core/runner/cpu/access.h"
#include "core/runner/protocol/hosted.h"

#include <fmt/core.h>

#include <utility>

namespace kernellab::cpu {
namespace {

using Word = std::uint64_t;

Machine& machineOf(const Call& call) {
    return call.warp.block().machine;
}

Word reported(const Call& call, int code) {
    if (code != kSuccess)
        call.warp.lastErrors[call.lane] = code;
    return code;
}

template <class T>
Word answer(const Call& call, T value) {
    storeAs(locateGeneric(call.warp, call.lane, call.argument(0), sizeof value, Access::Write), value);
    return kSuccess;
}

Address heapAllocate(const Call& call, Word size) {
    Machine& machine = machineOf(call);
    if (size == 0 || size > machine.limits.heapBytes ||
        machine.heapBytesInUse + alignUp(size, 16) > machine.limits.heapBytes)
        return 0;
    const Address address = machine.memory.allocate(Allocation::Kind::Heap, size);
    if (Allocation* allocation = machine.memory.find(address)) {
        allocation->place = call.warp.place();
        std::fill_n(allocation->bytes.get(), size, machine.order.unwrittenByte());
        machine.heapBytesInUse += alignUp(size, 16);
    }
    return address;
}

Word heapFree(const Call& call) {
    Machine& machine = machineOf(call);
    const Address address = call.argument(0);
    if (address == 0)
        return kSuccess;
    Allocation* allocation = machine.memory.find(address);
    if (!allocation || allocation->kind != Allocation::Kind::Heap ||
        address != allocationBase(address >> kAllocationShift))
        call.warp.fault(call.lane, "illegal-address"_id, "frees a pointer that malloc did not return");
    if (!allocation->bytes)
        call.warp.fault(call.lane, "illegal-address"_id, "frees memory a second time",
                        {{machine.image.places[allocation->place], "it was freed here"}});
    locateGeneric(call.warp, call.lane, address, allocation->size, Access::Write);
    allocation->place = call.warp.place();
    machine.heapBytesInUse -= alignUp(allocation->size, 16);
    machine.memory.release(address);
    return kSuccess;
}

Word failAssert(const Call& call) {
    call.warp.fault(call.lane, "device-assert"_id,
                    fmt::format("fails the assertion `{}`", call.text(call.argument(0))));
}

const Routine* kernelAt(const Call& call, Address address) {
    const Routine* kernel = machineOf(call).image.routineAt(address);
    if (!kernel || !kernel->isKernel)
        call.warp.fault(call.lane, "illegal-address"_id, "names a kernel by a pointer that points to none");
    return kernel;
}

Address openParameters(const Call& call, Word bytes) {
    const Address parameters = machineOf(call).memory.allocate(Allocation::Kind::Parameters, bytes);
    if (parameters == 0)
        call.warp.fault(call.lane, "out-of-memory"_id,
                        "makes more launches at once than the CPU simulator can hold");
    return parameters;
}

Word openLaunch(const Call& call) {
    const Routine* kernel = kernelAt(call, call.argument(0));
    const Address parameters = openParameters(call, kernel->parameterBytes());
    machineOf(call).openLaunches[parameters] = {kernel, call.argument<Dim3>(1), call.argument<Dim3>(2),
                                                call.argument<std::uint32_t>(3), parameters};
    return parameters;
}

/// cudaGetParameterBuffer, which does not say yet what will be launched.
Word openBareLaunch(const Call& call) {
    const Address parameters = openParameters(call, call.argument(1));
    machineOf(call).openLaunches[parameters].parameters = parameters;
    return parameters;
}

/// The GPU tells only the launching thread. The CPU device also tells the user.
Word launchFailed(const Call& call, int code, const std::string& what, const std::string& why) {
    Machine& machine = machineOf(call);
    const std::pair key(call.warp.place(), code);
    if (!machine.failures.contains(key)) {
        const ErrorText text = errorText(code);
        const Location& where = machine.image.places[key.first];
        // The count goes in front once it is known.
        Finding first =
            error(text.findingId, fmt::format("of {} failed with {}: {}.", what, text.name, why), where);
        first.related = {{where, call.warp.describeThread(call.lane) + " was the first"}};
        machine.failures[key] = std::move(first);
    }
    ++machine.failures[key].count;
    return reported(call, code);
}

Word submit(const Call& call, Task&& task, Word stream) {
    Machine& machine = machineOf(call);
    const Routine* kernel = task.kernel;
    const int code = machine.scheduler.submit(std::move(task), call.warp, call.lane, stream);
    if (code == kSuccess)
        return code;
    return launchFailed(call, code, kernel ? shortName(kernel->symbol) : "a copy",
                        code == kTooManyPending
                            ? fmt::format("{} were pending", withCommas(machine.limits.pendingLaunches))
                            : "the stream was not made by this grid, or has been destroyed");
}

Word launchTask(const Call& call, const GridShape& shape, Word stream) {
    Task task{shape};
    Machine& machine = machineOf(call);
    if (GridRecord* record = machine.logGrid(task, machine.image.places[call.warp.place()])) {
        const Block& block = call.warp.block();
        record->parent = block.grid.record;
        record->fromBlock = block.index;
        record->fromThread = coordinatesOf(call.warp.threadRank(call.lane), block.grid.block);
        record->stream = stream;
        record->issued = block.moment + 1;
    }
    std::string problem = launchShapeProblem(task.grid, task.block);
    if (problem.empty() && task.sharedBytes + Word{task.kernel->staticSharedBytes} > kMaxSharedBytesUnasked)
        problem = "a child's block may have 48 KiB of shared memory";
    if (problem.empty() && volume(task.block) > task.kernel->maxThreads)
        problem = fmt::format("its __launch_bounds__ allow {} threads", task.kernel->maxThreads);
    const int record = task.record;
    const Word code =
        problem.empty() ? submit(call, std::move(task), stream)
                        : launchFailed(call, kInvalidConfiguration, shortName(shape.kernel->symbol), problem);
    if (record >= 0)
        machine.log->grids[record].error = static_cast<int>(code);
    machine.gridCounts[shape.kernel] += code == kSuccess ? 1 : 0;
    if (code == kSuccess)
        ++machine.deviceLaunches;
    else
        machine.memory.release(shape.parameters);
    return code;
}

Word launch(const Call& call) {
    auto opened = machineOf(call).openLaunches.extract(call.argument(0));
    return opened && opened.mapped().kernel ? launchTask(call, opened.mapped(), call.argument(1))
                                            : reported(call, kInvalidValue);
}

/// cudaLaunchDevice. A kernel without parameters needs no buffer.
Word launchBare(const Call& call) {
    const Routine* kernel = kernelAt(call, call.argument(0));
    const bool needsNone = call.argument(1) == 0 && kernel->parameters.empty();
    if (!needsNone && machineOf(call).openLaunches.erase(call.argument(1)) == 0)
        return launchFailed(call, kInvalidValue, shortName(kernel->symbol),
                            "its buffer is not a fresh one from cudaGetParameterBuffer");
    if (!needsNone && !machineOf(call).memory.translate(call.argument(1), kernel->parameterBytes()))
        return launchFailed(call, kInvalidValue, shortName(kernel->symbol),
                            "its buffer is too small for its parameters");
    if (Scheduler::isLaunchOnly(call.argument(5)))
        return launchFailed(call, kInvalidValue, shortName(kernel->symbol),
                            "an H100 takes tail and fire-and-forget launches only through <<< >>>");
    return launchTask(call,
                      {kernel, call.argument<Dim3>(2), call.argument<Dim3>(3),
                       call.argument<std::uint32_t>(4),
                       needsNone ? openParameters(call, 0) : call.argument(1)},
                      call.argument(5));
}

/// Copies `rows` rows from `from`, or fills them with `byte` if there is no `from`.
Word queueTransfer(const Call& call, Word toPitch, std::optional<Address> from, Word fromPitch, int byte,
                   Word width, Word rows, Word stream) {
    const Address to = call.argument(0);
    if (regionOf(to) != Region::Global || regionOf(from.value_or(to)) != Region::Global)
        return launchFailed(call, kInvalidValue, "a copy", "it was given local or shared memory");
    if (width == 0 || rows == 0)
        return kSuccess;
    reachGeneric(call.warp, call.lane, to, (rows - 1) * toPitch + width, Access::Write);
    if (from)
        reachGeneric(call.warp, call.lane, *from, (rows - 1) * fromPitch + width, Access::Read);
    Task task;
    task.transfer = [=, &machine = machineOf(call), place = call.warp.place()](Task& self) {
        for (Word row = 0; row < rows; ++row) {
            std::uint8_t* target = machine.memory.translate(to + row * toPitch, width);
            const std::uint8_t* source =
                from ? machine.memory.translate(*from + row * fromPitch, width) : target;
            if (!target || !source)
                throw Fault{error("illegal-address"_id,
                                  "Memory was freed before the copy that was queued here had run.",
                                  machine.image.places[place])};
            const bool changes =
                from ? !std::equal(source, source + width, target)
                     : std::cmp_not_equal(std::count(target, target + width, static_cast<std::uint8_t>(byte)),
                                          width);
            from ? std::memmove(target, source, width) : std::memset(target, byte, width);
            if (from)
                machine.announce(&Observer::onCopy, self, *from + row * fromPitch, width, Access::Read,
                                 false);
            machine.announce(&Observer::onCopy, self, to + row * toPitch, width, Access::Write, changes);
        }
    };
    return submit(call, std::move(task), stream);
}

Word createHandle(const Call& call, Word requiredFlag) {
    if ((call.argument(1) & requiredFlag) == 0)
        return reported(call, kInvalidValue);
    const Word handle = ++machineOf(call).lastHandle;
    call.warp.block().grid.streamsAndEvents()[handle];
    return answer(call, handle);
}

Word destroyHandle(const Call& call) {
    return reported(call, call.warp.block().grid.streamsAndEvents().erase(call.argument(0)) > 0
                              ? kSuccess
                              : kInvalidHandle);
}

/// Recording an event and waiting for one both pass what is to be waited for from the second handle to the
/// first.
Word passOn(const Call& call, bool replaces) {
    DeviceStream* to = Scheduler::findStream(call.warp, call.lane, call.argument(0));
    DeviceStream* from = Scheduler::findStream(call.warp, call.lane, call.argument(1));
    if (!to || !from)
        return reported(call, kInvalidHandle);
    std::set<std::shared_ptr<Completion>> seen;
    std::vector<std::shared_ptr<Completion>> joined = from->awaited;
    if (!replaces)
        joined.insert(joined.begin(), to->awaited.begin(), to->awaited.end());
    // Of those that are done, only the last still matters, and only to the trace.
    Moment last = 0;
    for (const auto& completion : joined)
        last = std::max(last, completion->doneAt);
    std::erase_if(joined, [&](const auto& completion) {
        return (completion->isDone && completion->doneAt < last) || !seen.insert(completion).second;
    });
    to->awaited = std::move(joined);
    machineOf(call).announce(&Observer::onFollow, *to, *from, replaces);
    return kSuccess;
}

Address constantText(const Call& call, const std::string& text) {
    Machine& machine = machineOf(call);
    Address& address = machine.texts[text];
    if (address == 0 &&
        (address = machine.memory.allocate(Allocation::Kind::Variable, text.size() + 1, text)) != 0)
        std::ranges::copy(text, machine.memory.translate(address, text.size()));
    return address;
}

Word getLimit(const Call& call) {
    const Limits& limits = machineOf(call).limits;
    const std::map<Word, Word> known{
        {0, limits.stackBytes}, {1, limits.printfBytes}, {2, limits.heapBytes}, {4, limits.pendingLaunches}};
    return known.contains(call.argument(1)) ? answer(call, known.at(call.argument(1)))
                                            : reported(call, kInvalidValue);
}

Word getAttribute(const Call& call) {
    const std::optional<int> value = deviceAttribute(call.argument<int>(1));
    if (!value)
        call.warp.fault(call.lane, "unsupported-instruction"_id,
                        fmt::format("asks for device attribute {}, which the CPU simulator does not have",
                                    call.argument(1)));
    return answer(call, *value);
}

/// The first members of cudaFuncAttributes. PTX does not tell the registers or constant memory, which are 0.
Word getKernelAttributes(const Call& call) {
    struct Attributes {
        Word sharedBytes, constantBytes, localBytes;
        std::uint32_t maxThreads, registers, ptxVersion, binaryVersion, cacheMode, maxDynamicSharedBytes;
    };
    const Routine& kernel = *kernelAt(call, call.argument(1));
    return answer(call,
                  Attributes{.sharedBytes = kernel.staticSharedBytes,
                             .constantBytes = 0,
                             .localBytes = kernel.frameBytes,
                             .maxThreads = kernel.maxThreads,
                             .registers = 0,
                             .ptxVersion = 90,
                             .binaryVersion = 90,
                             .cacheMode = 0,
                             .maxDynamicSharedBytes = kMaxSharedBytesUnasked - kernel.staticSharedBytes});
}

Word getOccupancy(const Call& call) {
    const Routine& kernel = *kernelAt(call, call.argument(1));
    const int threads = call.argument<int>(2);
    if (threads <= 0)
        return reported(call, kInvalidValue);
    return answer(call, occupancyOf(kernel, threads, call.argument(3)));
}

/// cudaDeviceSynchronize, as device code had it before CUDA 12.
Word waitForChildren(const Call& call) {
    if (!machineOf(call).scheduler.runChildrenOf(call.warp.block()))
        call.warp.fault(call.lane, "endless-recursion"_id,
                        "waits for its children 200 levels deep, where CUDA allowed 24");
    machineOf(call).announce(&Observer::onChildrenAwaited, call.warp, call.lane);
    return kSuccess;
}

const std::map<std::string_view, Builtin> kRuntimeFunctions{
    {"GetParameterBuffer", openBareLaunch},
    {"LaunchDevice", launchBare},
    {"FuncGetAttributes", getKernelAttributes},
    {"OccupancyMaxActiveBlocksPerMultiprocessor", getOccupancy},
    {"OccupancyMaxActiveBlocksPerMultiprocessorWithFlags", getOccupancy},
    {"GetParameterBufferV2", openLaunch},
    {"LaunchDeviceV2", launch},
    {"GetLastError",
     [](const Call& c) -> Word { return std::exchange(c.warp.lastErrors[c.lane], kSuccess); }},
    {"PeekAtLastError", [](const Call& c) -> Word { return c.warp.lastErrors[c.lane]; }},
    {"GetErrorString", [](const Call& c) { return constantText(c, errorText(c.argument<int>(0)).text); }},
    {"GetErrorName", [](const Call& c) { return constantText(c, errorText(c.argument<int>(0)).name); }},
    {"StreamCreateWithFlags", [](const Call& c) { return createHandle(c, 1); }},  // cudaStreamNonBlocking
    {"EventCreateWithFlags", [](const Call& c) { return createHandle(c, 2); }},   // cudaEventDisableTiming
    {"StreamDestroy", destroyHandle},
    {"EventDestroy", destroyHandle},
    {"EventRecord", [](const Call& c) { return passOn(c, true); }},
    {"EventRecordWithFlags", [](const Call& c) { return passOn(c, true); }},
    {"StreamWaitEvent", [](const Call& c) { return passOn(c, false); }},
    {"MemcpyAsync",
     [](const Call& c) { return queueTransfer(c, 0, c.argument(1), 0, 0, c.argument(2), 1, c.argument(4)); }},
    {"MemsetAsync",
     [](const Call& c) {
         return queueTransfer(c, 0, {}, 0, c.argument<int>(1), c.argument(2), 1, c.argument(3));
     }},
    {"Memcpy2DAsync",
     [](const Call& c) {
         return queueTransfer(c, c.argument(1), c.argument(2), c.argument(3), 0, c.argument(4), c.argument(5),
                              c.argument(7));
     }},
    {"Memset2DAsync",
     [](const Call& c) {
         return queueTransfer(c, c.argument(1), {}, 0, c.argument<int>(2), c.argument(3), c.argument(4),
                              c.argument(5));
     }},
    {"Malloc",
     [](const Call& c) {
         const Address address = heapAllocate(c, c.argument(1));
         answer(c, address);
         return reported(c, address != 0 || c.argument(1) == 0 ? kSuccess : kOutOfMemory);
     }},
    {"Free", heapFree},
    {"DeviceSynchronize", waitForChildren},
    {"GetDevice", [](const Call& c) { return answer(c, 0); }},
    {"GetDeviceCount", [](const Call& c) { return answer(c, 1); }},
    {"RuntimeGetVersion", [](const Call& c) { return answer(c, 13000); }},
    {"DeviceGetLimit", getLimit},
    {"DeviceGetAttribute", getAttribute}};

const std::map<std::string_view, Builtin> kDriverFunctions{
    {"vprintf", printFormatted},
    {"malloc", [](const Call& c) { return heapAllocate(c, c.argument(0)); }},
    {"free", heapFree},
    {"cudaGraphSetConditional",
     [](const Call& c) -> Word {
         return machineOf(c).graphConditions[c.argument(0)] = c.argument<std::uint32_t>(1);
     }},
    {kOldWaitFunction, waitForChildren},
    {"__assertfail", failAssert}};

}  // namespace

std::string Call::text(Address address, std::size_t limit) const {
    std::string read;
    for (char c = 0;
         read.size() < limit &&
         (c = static_cast<char>(*locateGeneric(warp, lane, address + read.size(), 1, Access::Read))) != 0;)
        read += c;
    return read;
}

Builtin findBuiltin(std::string_view symbol) {
    const std::string_view call = ptx::runtimeCallOf(symbol);
    const auto& table = call.empty() ? kDriverFunctions : kRuntimeFunctions;
    const auto found = table.find(call.empty() ? symbol : call);
    return found == table.end() ? nullptr : found->second;
}

void callBuiltin(Builtin builtin, const CallSite& site, Warp& warp) {
    warp.forEachLaneInOrder([&](int lane) {
        const Word result = builtin({warp, lane, site});
        if (!site.results.empty())
            std::memcpy(warp.stackOf(lane) + warp.frameStart() + site.results[0].offset, &result,
                        std::min<std::size_t>(sizeof result, site.results[0].size));
    });
    warp.noteRuntimeCall();
}

}  // namespace kernellab::cpu
