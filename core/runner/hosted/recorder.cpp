#include "core/runner/hosted/recorder.h"

#include "core/base/text/demangle.h"

#include <algorithm>

namespace kernellab::hosted {
namespace {

constexpr std::size_t kMaxRecordedCalls = 100'000;
constexpr std::uint64_t kMaxRecordedBytes = 1 << 30;
constexpr std::uint64_t kReadingBudgetBytes = std::uint64_t{4} << 30;
constexpr std::uint64_t kAlwaysReadBytes = 64 << 10;

bool holdsOnlyZeros(const Bytes& bytes) {
    return std::ranges::all_of(bytes, [](std::uint8_t byte) { return byte == 0; });
}

}  // namespace

void Recorder::end(const std::string& why, const Location& where) {
    if (isRecording())
        recording_.whyEnded = {
            warning("recording-partial"_id, "The recording ends here: " + why + ".", where)};
}

Recorder::Watched& Recorder::watch(const Allocations::Entry& entry, const Location& where,
                                   const Reader& read) {
    const auto [found, isNew] = watched_.try_emplace(entry.serial);
    Watched& watched = found->second;
    if (!isNew)
        return watched;
    if ((bytesKept_ += entry.size) > kMaxRecordedBytes) {
        end("the buffers have more than 1 GiB", where);
        return watched;
    }
    watched = {static_cast<int>(recording_.buffers.size()), entry.address, Bytes(entry.size)};
    if (!read(entry.address, watched.last))
        end("the device has failed", where);
    for (std::size_t at = 0; isRecording() && at + sizeof(std::uint64_t) <= entry.size;
         at += sizeof(std::uint64_t))
        if (allocations_.find(loadAs<std::uint64_t>(&watched.last[at])))
            end("a buffer holds pointers, which a data file cannot", where);
    recording_.buffers.push_back(
        {entry.variable, entry.size, holdsOnlyZeros(watched.last) ? Bytes() : watched.last});
    return watched;
}

void Recorder::findBuffers(Recording::Call& call, const Reader& read, std::vector<Watched*>& used) {
    Launch& launch = call.launch;
    for (const HostKernel::Slot& slot : setup_.kernels.at(launch.kernel).parameters) {
        for (std::uint32_t at = slot.offset; at + sizeof(std::uint64_t) <= slot.offset + slot.size;
             at += sizeof(std::uint64_t)) {
            const auto address = loadAs<std::uint64_t>(&launch.parameters[at]);
            const Allocations::Entry* entry = allocations_.find(address);
            if (!entry && slot.isPointer && address != 0)
                end(shortName(launch.kernel) + " is given a pointer to no memory that the host made for it",
                    launch.where);
            if (entry && entry->address != address)
                end(shortName(launch.kernel) + " is given a pointer into the middle of a buffer",
                    launch.where);
            if (!entry || !isRecording())
                continue;
            used.push_back(&watch(*entry, launch.where, read));
            launch.pointers.push_back({at, used.back()->index});
            storeAs<std::uint64_t>(&launch.parameters[at], 0);
        }
    }
    for (const auto& [address, entry] : allocations_.all())
        if (!entry.variable.empty())
            used.push_back(&watch(entry, launch.where, read));
}

bool Recorder::isWorthReading(const Watched& watched) {
    if (watched.last.size() <= kAlwaysReadBytes)
        return true;
    recording_.watchedAll &= (bytesRead_ += watched.last.size()) <= kReadingBudgetBytes;
    return recording_.watchedAll;
}

void Recorder::noteHostChange(Watched& watched, Recording::Call& call, const Reader& read) {
    if (!isRecording() || !isWorthReading(watched))
        return;
    Bytes now(watched.last.size());
    if (!read(watched.address, now))
        return end("the device has failed", call.launch.where);
    const bool isFilled = !holdsOnlyZeros(now);
    if (isFilled)
        call.filled.push_back(watched.index);
    if (!isFilled && now != watched.last) {
        call.cleared.push_back(watched.index);
    } else if (now != watched.last) {
        end("the host or a library has put other data into a buffer of " + shortName(call.launch.kernel),
            call.launch.where);
    }
}

void Recorder::around(const Launch& launch, const Reader& read, const std::function<bool()>& start) {
    if (recording_.calls.size() == kMaxRecordedCalls)
        end("it holds 100,000 launches", launch.where);
    if (!isRecording() || !setup_.kernels.at(launch.kernel).isUsers) {
        start();
        return;
    }
    Recording::Call call{.launch = launch};
    std::vector<Watched*> used;
    findBuffers(call, read, used);
    for (Watched* watched : used)
        noteHostChange(*watched, call, read);
    if (!start() || !isRecording())
        return;
    recording_.calls.push_back(std::move(call));
    for (Watched* watched : used)
        if (isWorthReading(*watched))
            read(watched->address, watched->last);
}

}  // namespace kernellab::hosted
