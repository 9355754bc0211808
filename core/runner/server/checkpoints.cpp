#include "core/runner/server/checkpoints.h"

#include "core/base/os/system.h"
#include "core/runner/protocol/wire.h"

namespace kernellab {

bool Checkpoints::isDue() const {
    constexpr int kMostCheckpoints = 250;
    // Gaps grow in a long move, to spare memory.
    const double gapMs = std::max(isSearching_ ? 30.0 : 90.0, sinceMove_.ms() / 50);
    return count_ < kMostCheckpoints && msBeforePause_ + sinceLast_.ms() > gapMs;
}

std::optional<protocol::Request> Checkpoints::make(std::uint64_t moment) {
    constexpr std::uint64_t kSpareBytes = 1 << 30;
    if (availableMemoryBytes() <= kSpareBytes) {
        beginGap();  // Asking is too slow to do at each pass.
        return std::nullopt;
    }
    first_ = firstMoment().value_or(moment);
    std::optional<std::string> frame = process_.goOnInCopy();
    beginGap();
    if (!frame) {
        ++count_;
        return std::nullopt;
    }
    protocol::Request request = protocol::parseRequest(protocol::takeFrame(*frame).value()).value();
    const auto* resume = std::get_if<protocol::Resume>(&request);
    if (!resume || resume->notAfter < moment)
        divert(request);
    return request;
}

void Checkpoints::beginGap() {
    sinceLast_ = {};
    msBeforePause_ = 0;
}

void Checkpoints::divert(const protocol::Request& request) const {
    const auto* resume = std::get_if<protocol::Resume>(&request);
    if (process_.isCopy() &&
        (resume ? resume->notAfter.has_value() : !std::holds_alternative<protocol::Read>(request)))
        process_.handBack(protocol::frame(request));
}

}  // namespace kernellab
