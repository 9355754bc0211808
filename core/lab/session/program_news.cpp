#include "core/lab/session/program_news.h"

#include "core/experiment/trace/readback.h"
#include "core/lab/session/host_places.h"
#include "core/runner/protocol/device_records.h"
#include "core/runner/protocol/wire.h"

namespace kernellab {

void ProgramNews::take(std::string_view bytes) {
    received_ += bytes;
    while (const std::optional<std::string> payload = protocol::takeFrame(received_))
        if (std::optional<HostNews> news = protocol::parseHostNews(*payload))
            add(std::move(*news));
}

/// Each reset of the device starts a log of its own.
void ProgramNews::addLog(GridLog more) {
    const auto earlier = static_cast<int>(log.grids.size());
    // The simulator counts its events from 0 again.
    std::int64_t shift = 0;
    for (const GridRecord& grid : log.grids)
        shift = watched_ ? 0 : std::max(shift, grid.end + 1);
    for (GridRecord& grid : more.grids) {
        grid.parent += grid.parent < 0 ? 0 : earlier;
        for (std::int64_t* time : {&grid.issued, &grid.start, &grid.end})
            *time += *time < 0 ? 0 : shift;
        log.grids.push_back(std::move(grid));
    }
    log.dropped += more.dropped;
    log.timerStepNs = std::max(log.timerStepNs, more.timerStepNs);
}

void ProgramNews::add(HostNews news) {
    append(findings, news.findings);
    if (news.standing)
        standing = std::move(news.standing);
    if (news.recording)
        recording = std::move(news.recording);
    if (news.log)
        addLog(std::move(*news.log));

    failureCounts_.resize(std::max(failureCounts_.size(), news.failureCounts.size()));
    for (std::size_t at = 0; at + sizeof(SiteFailures) <= news.failureCounts.size();
         at += sizeof(SiteFailures)) {
        if (auto more = loadAs<SiteFailures>(&news.failureCounts[at]); more.count > 0) {
            more.count += loadAs<SiteFailures>(&failureCounts_[at]).count;
            storeAs(&failureCounts_[at], more);
            limits_.pendingLaunches = news.pendingLimit;
        }
    }
    if (!news.gpuRecords || !watched_)
        return;
    constexpr RecordBuffers kBuffers{.records = 0, .ends = 1};
    const auto read = [&all = *news.gpuRecords](int buffer, const ElementRange& range) -> Result<Bytes> {
        const bool isEnds = buffer == kBuffers.ends;
        Bytes bytes = std::move((isEnds ? all.ends : all.records)[range.first]);
        bytes.resize(range.count * range.rows * (isEnds ? sizeof(std::uint64_t) : sizeof(DeviceRecord)));
        return bytes;
    };
    if (Result<GridLog> more = readRecords(*watched_, std::move(news.gpuRecords->hostLog), kBuffers, read))
        addLog(std::move(*more));
    else
        append(findings, more.error());
}

void ProgramNews::finish(const fs::path& executable, const Program& program) {
    if (watched_)
        append(findings, readFailures(*watched_, failureCounts_, limits_));
    std::vector<Location*> places;
    for (Finding& finding : findings)
        places.push_back(&finding.where);
    if (standing)
        places.push_back(&standing->where);
    for (GridRecord& grid : log.grids)
        places.push_back(&grid.where);
    if (recording) {
        for (Finding& finding : recording->whyEnded)
            places.push_back(&finding.where);
        for (Recording::Call& call : recording->calls)
            places.push_back(&call.launch.where);
    }
    resolveHostPlaces(places, executable, program);
}

}  // namespace kernellab
