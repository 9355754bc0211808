#include "core/code/ptx/device_runtime.h"

#include <algorithm>

namespace kernellab::ptx {
namespace {

constexpr std::string_view kPrefix = "__cudaCDP2";
constexpr std::string_view kOldPrefix = "cuda";

/// Users' own functions may begin with "cuda" too, so the old names are known by how they go on.
constexpr std::string_view kOldBeginnings[] = {"GetParameterBuffer",
                                               "LaunchDevice",
                                               "GetLastError",
                                               "PeekAtLastError",
                                               "GetErrorString",
                                               "GetErrorName",
                                               "GetDevice",
                                               "DeviceGet",
                                               "DeviceSynchronize",
                                               "StreamCreateWithFlags",
                                               "StreamDestroy",
                                               "StreamWaitEvent",
                                               "EventCreateWithFlags",
                                               "EventRecord",
                                               "EventDestroy",
                                               "Memcpy",
                                               "Memset",
                                               "Malloc",
                                               "Free",
                                               "FuncGetAttributes",
                                               "RuntimeGetVersion",
                                               "OccupancyMaxActive"};

}  // namespace

std::string_view runtimeCallOf(std::string_view symbol) {
    if (symbol.starts_with(kPrefix))
        return symbol.substr(kPrefix.size());
    if (!symbol.starts_with(kOldPrefix))
        return {};
    const std::string_view call = symbol.substr(kOldPrefix.size());
    const auto begins = [call](std::string_view beginning) { return call.starts_with(beginning); };
    return std::ranges::any_of(kOldBeginnings, begins) ? call : std::string_view();
}

std::string_view runtimeCallOf(const Instruction& instruction) {
    const Operand* callee = calleeOf(instruction);
    return callee ? runtimeCallOf(callee->name) : std::string_view();
}

bool usesDeviceRuntime(const Module& module) {
    return std::ranges::any_of(
        module.functions, [](const Function& function) { return !runtimeCallOf(function.name).empty(); });
}

std::string runtimeSymbolIn(const Module& module, std::string_view call) {
    const bool isOld = std::ranges::any_of(module.functions, [](const Function& function) {
        return !function.hasBody && function.name.starts_with(kOldPrefix) &&
               !runtimeCallOf(function.name).empty();
    });
    return std::string(isOld ? kOldPrefix : kPrefix).append(call);
}

}  // namespace kernellab::ptx
