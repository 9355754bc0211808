#include "core/analysis/listing/occupancy.h"

#include "core/analysis/listing/sass_listing.h"

#include <cuda_occupancy.h>
#include <fmt/core.h>

#include <algorithm>
#include <numeric>

namespace kernellab {

namespace {

struct Multiprocessor {
    int sm, threads, sharedKiB;
    int blocks = 32;  // Only where an earlier cuda_occupancy.h would not know the limit.
};

// From the CUDA programming guide's table of compute capabilities, and for sm_107 libcu++'s arch_traits.
constexpr Multiprocessor kMultiprocessors[] = {
    {50, 2048, 64},   {52, 2048, 96},   {53, 2048, 64},       {60, 2048, 64},   {61, 2048, 96},
    {62, 2048, 64},   {70, 2048, 96},   {72, 2048, 96},       {101, 1536, 228}, {75, 1024, 64},
    {80, 2048, 164},  {86, 1536, 100},  {87, 1536, 164},      {89, 1536, 100},  {90, 2048, 228},
    {100, 2048, 228}, {103, 2048, 228}, {107, 1024, 228, 16}, {110, 1536, 228}, {120, 1536, 100},
    {121, 1536, 100}};

int launchBoundOf(const Program& program, const Symbol& kernel) {
    std::int64_t threads = 1024;
    for (const auto& unit : program.units)
        if (const ptx::Function* function = unit->module.find(kernel.name);
            function && function->tuning.contains("maxntid"))
            threads =
                std::accumulate(function->tuning.at("maxntid").begin(), function->tuning.at("maxntid").end(),
                                std::int64_t{1}, std::multiplies<>());
    return static_cast<int>(std::min<std::int64_t>(threads, 1024));
}

std::string limitIn(unsigned factors) {
    for (const auto& [factor, name] : {std::pair(OCC_LIMIT_WARPS, "warp slots"),
                                       {OCC_LIMIT_REGISTERS, "registers"},
                                       {OCC_LIMIT_SHARED_MEMORY, "shared memory"}})
        if ((factors & factor) != 0)
            return name;
    return "block slots";
}

}  // namespace

Result<std::vector<Occupancy>> occupancyOf(const Program& program, const Symbol& kernel,
                                           std::uint32_t dynamicSharedBytes) {
    KL_CHECK(requireMachineCode(program));
    const auto* known = std::ranges::find(kMultiprocessors, program.options.arch.sm, &Multiprocessor::sm);
    if (known == std::end(kMultiprocessors) || !kernel.resources.registers)
        return fail("unsupported-arch"_id, fmt::format("The lab does not know the multiprocessors of {}.",
                                                       program.options.arch.name()));
    cudaOccDeviceProp device;
    device.computeMajor = known->sm / 10;
    device.computeMinor = known->sm % 10;
    device.maxThreadsPerBlock = 1024;
    device.maxThreadsPerMultiprocessor = known->threads;
    device.regsPerMultiprocessor = 65536;
    device.regsPerBlock = known->sm == 53 || known->sm == 62 ? 32768 : 65536;
    device.warpSize = 32;
    device.numSms = 1;
    device.sharedMemPerBlock = 48 << 10;
    device.sharedMemPerMultiprocessor = known->sharedKiB << 10;
    device.reservedSharedMemPerBlock = known->sm >= 80 ? 1024 : 0;
    device.sharedMemPerBlockOptin =
        known->sm < 70 ? device.sharedMemPerBlock
                       : device.sharedMemPerMultiprocessor - device.reservedSharedMemPerBlock;
    cudaOccFuncAttributes function;
    function.maxThreadsPerBlock = launchBoundOf(program, kernel);
    function.numRegs = static_cast<int>(*kernel.resources.registers);
    function.sharedSizeBytes = kernel.resources.sharedBytes.value_or(0);
    function.shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN;
    function.maxDynamicSharedSizeBytes = device.sharedMemPerBlockOptin - function.sharedSizeBytes;
    function.numBlockBarriers = 1;
    const cudaOccDeviceState state;

    std::vector<Occupancy> curve;
    for (int size = 32; size <= 1024; size += 32) {
        cudaOccResult result{};
        if (size > function.maxThreadsPerBlock)
            curve.push_back({size, 0, 0, "__launch_bounds__"});
        else if (cudaOccMaxActiveBlocksPerMultiprocessor(&result, &device, &function, &state, size,
                                                         dynamicSharedBytes) != CUDA_OCC_SUCCESS)
            curve.push_back({size, 0, 0, "shared memory"});
        else if (result.activeBlocksPerMultiprocessor > known->blocks)
            curve.push_back({size, known->blocks, 1.0 * known->blocks * size / known->threads,
                             limitIn(OCC_LIMIT_BLOCKS)});
        else
            curve.push_back({size, result.activeBlocksPerMultiprocessor,
                             1.0 * result.activeBlocksPerMultiprocessor * size / known->threads,
                             limitIn(result.limitingFactors)});
    }
    return curve;
}

std::string summarize(const std::vector<Occupancy>& curve) {
    const Occupancy& best = *std::ranges::max_element(curve, {}, &Occupancy::share);
    if (best.blocks == 0)
        return fmt::format("No block fits, for lack of {}.", best.limit);
    return fmt::format("{:.0f} % at best, first with {} threads a block{}.", best.share * 100, best.blockSize,
                       best.share < 1 ? ", limited by " + best.limit : "");
}

}  // namespace kernellab
