#include "core/experiment/compare/json_parts.h"

#include "core/code/binary/arch.h"

#include <cmath>

namespace kernellab {

Json numberJson(const Number& number) {
    // JSON has no words for these.
    if (number.isReal && !std::isfinite(number.real))
        return std::isnan(number.real) ? "nan" : number.real > 0 ? "inf" : "-inf";
    return number.isReal ? Json(number.real) : Json(number.integer);
}

Json deviceJson(const DeviceInfo& device) {
    return {{"name", device.name},
            {"kind", device.kind == DeviceKind::Gpu ? "gpu" : "cpu"},
            {"arch", Arch{device.sm}.name()},
            {"memory_bytes", device.memoryBytes},
            {"driver", device.driver},
            {"index", device.index}};
}

Json rowJson(const Row& row) {
    Json params = Json::object();
    for (const auto& [name, value] : row.params)
        params[name] = numberJson(value);
    const auto summary = row.summary();
    const auto gpu = row.gpuSummary();
    return {{"strategy", row.strategy},
            {"params", params},
            {"matches", row.matches()},
            {"us_per_step", summary ? Json(summary->median) : Json()},
            {"samples_us", row.samplesUs},
            {"gpu_us_per_step", gpu ? Json(gpu->median) : Json()},
            {"gpu_samples_us", row.gpuSamplesUs},
            {"noise", summary ? Json(summary->noise()) : Json()},
            {"steps", row.steps},
            {"setup_us", orNull(row.setupUs)},
            {"host_launches", row.counts.hostLaunches},
            {"host_waits", row.counts.hostWaits},
            {"device_launches", orNull(row.counts.deviceLaunches)},
            {"state", nameOf(row.state)},
            {"reason", row.reason},
            {"total_us", summary ? Json(summary->median * static_cast<double>(row.steps)) : Json()},
            {"note", row.note},
            {"kernel_us", arrayOf(row.kernelTimes, [](const KernelTime& time) {
                 return Json{{"kernel", time.kernel}, {"us_per_step", time.us}};
             })}};
}

std::string dumpJson(const Json& json) {
    return json.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace kernellab
