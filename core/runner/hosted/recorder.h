#pragma once

#include "core/runner/hosted/allocations.h"
#include "core/runner/protocol/hosted.h"

#include <functional>

namespace kernellab::hosted {

/// Notes the launches of the user's kernels. It reads their memory before and after each, and so sees what
/// the host did in between, by whatever call, pointer or library.
class Recorder {
public:
    /// Waits for the device. False if that has failed.
    using Reader = std::function<bool(std::uint64_t address, Bytes& into)>;

    Recorder(const HostSetup& setup, const Allocations& allocations)
        : setup_(setup), allocations_(allocations) {}

    bool isRecording() const { return setup_.records && recording_.whyEnded.empty(); }

    /// Calls `start`, which gives whether the launch succeeded.
    void around(const Launch& launch, const Reader& read, const std::function<bool()>& start);

    /// `why` completes "The recording ends here: ".
    void end(const std::string& why, const Location& where);

    const Recording& recording() const { return recording_; }

private:
    struct Watched {
        int index = 0;
        std::uint64_t address = 0;
        Bytes last{};
    };

    void findBuffers(Recording::Call& call, const Reader& read, std::vector<Watched*>& used);
    Watched& watch(const Allocations::Entry& entry, const Location& where, const Reader& read);
    bool isWorthReading(const Watched& watched);
    void noteHostChange(Watched& watched, Recording::Call& call, const Reader& read);

    const HostSetup& setup_;
    const Allocations& allocations_;
    Recording recording_;
    std::map<std::uint64_t, Watched> watched_;  // By serial.
    std::uint64_t bytesKept_ = 0;
    std::uint64_t bytesRead_ = 0;
};

}  // namespace kernellab::hosted
