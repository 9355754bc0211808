#include "core/runner/cuda/driver_errors.h"

#include "core/base/text/strings.h"
#include "core/runner/protocol/launch_errors.h"

#include <fmt/core.h>

namespace kernellab {
namespace {

struct DriverError {
    int code;
    FindingId id;
    const char* meaning;
};

constexpr DriverError kDriverErrors[] = {
    {2, "out-of-memory"_id, "The GPU has too little free memory"},
    {46, "no-driver"_id, "The GPU is busy or unavailable"},
    {200, "invalid-image"_id, "The driver cannot read the module"},
    {209, "no-binary-for-gpu"_id, "The module has no code for this GPU"},
    {218, "invalid-image"_id, "The driver cannot compile the PTX"},
    {225, "device-sync-removed"_id, "A kernel waits for its children, which this GPU does not allow"},
    {222, "ptx-too-new"_id, "The driver is older than the compiler"},
    {500, "kernel-not-in-module"_id, "The module does not have that name"},
    {700, "illegal-address"_id, "A kernel read or wrote memory that is not its own"},
    {701, "too-many-resources"_id, "A block needs more registers or shared memory than the GPU has"},
    {702, "run-timeout"_id, "The display's watchdog ended a kernel"},
    {710, "device-assert"_id, "An assert failed"},
    {714, "stack-overflow"_id, "A thread's call stack was overrun or damaged"},
    {715, "device-trap"_id, "A kernel ran into a trap or an illegal instruction"},
    {718, "illegal-address"_id, "A kernel called through a pointer that is no function"},
    {719, "device-trap"_id, "A kernel ended with a trap, or with a fault that the GPU does not name"},
    {716, "misaligned-address"_id,
     "A kernel read or wrote at an address that is not a multiple of the value's size"},
    {717, "invalid-address-space"_id,
     "A kernel used a pointer to local or shared memory where that is not allowed"},
    {720, "cooperative-launch-too-large"_id, "The cooperative grid does not fit on the GPU at once"},
    {811, "cdp-not-supported"_id,
     "The GPU is shared through MPS, or set up in another way that allows no device launches"},
    {812, "cdp-version-mismatch"_id, "Old and new device launches are mixed"}};

/// The driver prints "FILE:LINE: FUNCTION: block: [0,0,0], thread: [3,0,0] Assertion `x` failed."
void addAssertion(Finding& finding, std::string_view standardError) {
    for (const std::string_view line : split(standardError, '\n')) {
        for (std::size_t colon = 0; contains(line, " Assertion `") &&
                                    (colon = line.find(':', colon + 1)) != std::string_view::npos;) {
            if (const auto number = parseInteger(between(line.substr(colon), ":", ": "))) {
                finding.where = {std::string(line.substr(0, colon)), static_cast<int>(*number)};
                finding.message = trim(line.substr(line.find(": ", colon) + 2));
                return;
            }
        }
    }
}

}  // namespace

Finding driverFinding(int code, std::string_view description, std::string_view standardError) {
    Finding finding = error("gpu-error"_id, fmt::format("The driver reported {}.", description));
    for (const DriverError& known : kDriverErrors)
        if (known.code == code)
            finding = error(known.id, fmt::format("{}: {}.", known.meaning, description));
    if (constexpr int kEndedByWatchdog = 702; code == kEndedByWatchdog)
        finding.fix = kWatchdogAdvice;
    if (finding.id == "device-assert"_id)
        addAssertion(finding, standardError);
    return finding;
}

}  // namespace kernellab
