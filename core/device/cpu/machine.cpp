#include "core/device/cpu/machine.h"

#include "core/base/strings.h"

#include <fmt/core.h>

namespace kernellab::cpu {

Machine::Machine(const Limits& asked, const Order& chosenOrder) : limits(asked), order(chosenOrder) {
    const auto orDefault = [](std::uint64_t& limit, std::uint64_t usual) {
        limit = limit == 0 ? usual : limit;
    };
    orDefault(limits.pendingLaunches, 2048);
    orDefault(limits.stackBytes, 1024);
    orDefault(limits.heapBytes, 8 << 20);
    orDefault(limits.printfBytes, 8 << 20);
}

void Machine::noteProgress() {
    if (++progressCalls % 16 != 0 || sinceProgress.ms() < 200 || !onProgress)
        return;
    sinceProgress = {};
    onProgress({fmt::format("Simulating: {}, {}", counted(blocksStarted, "block"),
                            counted(deviceLaunches, "device launch", "device launches")),
                scheduler.hostGridFraction()});
}

void Machine::print(std::string_view text) {
    printed += text;
    if (printed.size() > 2 * limits.printfBytes)
        printed.erase(0, printed.size() - limits.printfBytes);
}

}  // namespace kernellab::cpu
