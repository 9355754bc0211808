#include "core/experiment/trace/readback.h"

#include "core/base/text/demangle.h"
#include "core/base/text/strings.h"
#include "core/runner/protocol/device_records.h"
#include "core/runner/protocol/launch_errors.h"

#include <fmt/core.h>

#include <algorithm>

namespace kernellab {

namespace {

int addHiddenVariable(const char* name, std::uint32_t size, std::uint64_t count,
                      std::vector<BufferSpec>& buffers) {
    BufferSpec& buffer =
        buffers.emplace_back(BufferSpec{name, {"record", size, {{"", Scalar::U8, 0}}}, count});
    buffer.variable = name;
    buffer.internal = true;
    return static_cast<int>(buffers.size()) - 1;
}

std::string whyLaunchesFailed(int code, const Limits& limits) {
    if (code == kTooManyPending)
        return fmt::format("more than {} were pending",
                           withCommas(limits.pendingLaunches == 0 ? 2048 : limits.pendingLaunches));
    return code == kInvalidConfiguration ? "the grid, the block or the shared memory is empty or too large"
                                         : errorText(code).text;
}

/// With what its own threads noted.
struct StampedRecord {
    DeviceRecord record;
    std::uint64_t endNs = 0;
};

Result<std::vector<StampedRecord>> readStretch(const RecordBuffers& buffers, std::uint64_t first,
                                               std::uint64_t count, const BufferReader& read) {
    KL_ASSIGN(const Bytes records, read(buffers.records, {.first = first, .count = count}));
    KL_ASSIGN(
        const Bytes ends,
        read(buffers.ends, {.first = first, .count = count, .rows = kEndArrays, .pitch = kRecordCount}));
    std::vector<StampedRecord> stretch(count);
    for (std::size_t i = 0; i < count; ++i) {
        stretch[i].record = loadAs<DeviceRecord>(&records[i * sizeof(DeviceRecord)]);
        for (std::size_t array = 0; array < kEndArrays; ++array)
            stretch[i].endNs = std::max(
                stretch[i].endNs, loadAs<std::uint64_t>(&ends[(array * count + i) * sizeof(std::uint64_t)]));
    }
    return stretch;
}

void takeStamps(const StampedRecord& stamped, GridRecord& grid) {
    if (stamped.record.notStartNs == 0)
        return;
    grid.start = static_cast<std::int64_t>(~stamped.record.notStartNs);
    grid.end = std::max(grid.start, static_cast<std::int64_t>(stamped.endNs));
    grid.arguments.assign(stamped.record.arguments.begin(), stamped.record.arguments.end());
}

GridRecord deviceLaunchOf(const DeviceRecord& raw, int parent, const Instrumented& instrumented) {
    const Instrumented::Site& site = instrumented.sites[raw.site];
    return {.parent = parent,
            .kernel = raw.kernel - 1 < instrumented.kernels.size() ? instrumented.kernels[raw.kernel - 1]
                                                                   : site.child,
            .grid = raw.grid,
            .block = raw.block,
            .sharedBytes = raw.sharedBytes,
            .where = site.where,
            .fromBlock = raw.fromBlock,
            .fromThread = raw.fromThread,
            .stream = raw.stream,
            .error = raw.error,
            .issued = static_cast<std::int64_t>(raw.issuedNs)};
}

}  // namespace

int addFailureBuffer(const Instrumented& instrumented, std::vector<BufferSpec>& buffers) {
    const std::size_t count = instrumented.firstGridCount
                                  ? *instrumented.firstGridCount + instrumented.kernels.size()
                                  : instrumented.sites.size();
    const int index = addHiddenVariable(kFailuresVariable, sizeof(SiteFailures), count, buffers);
    buffers.back().patches = {{0, Bytes(buffers.back().bytes())}};
    return index;
}

Findings readFailures(const Instrumented& instrumented, ByteView counts, const Limits& limits) {
    // Unrolling and inlining make several sites of one line.
    std::map<std::tuple<std::string, int, int, std::string>, std::uint64_t> totals;
    for (std::size_t i = 0; i < std::min(instrumented.sites.size(), counts.size() / sizeof(SiteFailures));
         ++i) {
        const Instrumented::Site& site = instrumented.sites[i];
        if (const auto failures = loadAs<SiteFailures>(&counts[i * sizeof(SiteFailures)]); failures.count > 0)
            totals[{site.where.file, site.where.line, failures.error, site.child}] += failures.count;
    }
    Findings findings;
    for (const auto& [key, count] : totals) {
        const auto& [file, line, code, child] = key;
        findings.push_back(
            error(errorText(code == 0 ? -1 : code).findingId,
                  fmt::format("{}{} at line {} failed: {} ({}).", counted(count, "launch", "launches"),
                              child.empty() ? "" : " of " + shortName(child), line,
                              whyLaunchesFailed(code, limits), errorText(code).name),
                  {file, line})
                .about(shortName(child)));
        findings.back().count = count;
    }
    return findings;
}

GridCounts readGridCounts(const Instrumented& instrumented, ByteView counts) {
    GridCounts grids;
    for (std::size_t i = 0; instrumented.firstGridCount && i < instrumented.kernels.size(); ++i)
        grids[instrumented.kernels[i]] +=
            loadAs<SiteFailures>(&counts[(*instrumented.firstGridCount + i) * sizeof(SiteFailures)]).count;
    return grids;
}

RecordBuffers addRecordBuffers(std::vector<BufferSpec>& buffers) {
    return {.records = addHiddenVariable(kRecordsVariable, sizeof(DeviceRecord), kRecordCount, buffers),
            .ends =
                addHiddenVariable(kEndsVariable, sizeof(std::uint64_t), kEndArrays * kRecordCount, buffers)};
}

void addRecordParameter(std::vector<Launch>& launches) {
    constexpr std::uint32_t kUnread = kRecordCount - 1;
    for (Launch& launch : launches) {
        launch.offsets.push_back(recordParameterOffset(launch.parameters.size()));
        launch.parameters.resize(launch.offsets.back() + sizeof kUnread);
        storeAs(&launch.parameters[launch.offsets.back()], kUnread);
    }
}

Schedule timerMeasurement() {
    return {.launches = {{.kernel = kTimerKernel}}};
}

Result<GridLog> readRecords(const Instrumented& instrumented, GridLog log, const RecordBuffers& buffers,
                            const BufferReader& read) {
    KL_ASSIGN(const auto ofHost, readStretch(buffers, 0, log.grids.size() + 1, read));
    log.timerStepNs = std::max<std::int64_t>(0, static_cast<std::int64_t>(ofHost[0].record.timerStepNs));
    std::vector<int> gridOfRecord(kRecordCount, -1);
    for (int index = 0; index < std::ssize(log.grids); ++index) {
        takeStamps(ofHost[index + 1], log.grids[index]);
        gridOfRecord[index + 1] = index;
    }

    const std::uint64_t first = instrumented.hostLaunches.value() + 1;
    const std::uint64_t launched = ofHost[0].record.parent;
    KL_ASSIGN(const auto ofDevice,
              readStretch(buffers, first, std::min(launched, kRecordCount - 1 - first), read));
    log.dropped += launched - ofDevice.size();
    for (std::size_t i = 0; i < ofDevice.size(); ++i) {
        const DeviceRecord& raw = ofDevice[i].record;
        if (raw.parent == kRecordCount - 1 ||
            (raw.parent >= first && raw.parent < first + i && gridOfRecord[raw.parent] < 0)) {
            ++log.dropped;
            continue;
        }
        // A kernel that writes out of bounds can reach the records too.
        if (raw.site >= instrumented.sites.size() || raw.parent >= kRecordCount ||
            gridOfRecord[raw.parent] < 0)
            return fail("cannot-trace"_id, "The records of the launches were overwritten. Run on the CPU "
                                           "simulator to look for a write out of bounds.");
        GridRecord grid = deviceLaunchOf(raw, gridOfRecord[raw.parent], instrumented);
        takeStamps(ofDevice[i], grid);
        // Only its first blocks stamp a grid's start.
        log.grids[grid.parent].start = std::min(log.grids[grid.parent].start, grid.issued);
        gridOfRecord[first + i] = static_cast<int>(log.grids.size());
        log.grids.push_back(std::move(grid));
    }
    return log;
}

}  // namespace kernellab
