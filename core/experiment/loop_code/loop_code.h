#pragma once

#include "core/experiment/compare/strategy_build.h"
#include "core/experiment/loop_code/merged_writer.h"

namespace kernellab {

/// What the host code is written against.
enum class HostApi { Runtime, Driver, Python };

/// A loop or a list of launches as an engineer would write it, with the helpers of resources/export.
struct LoopCode {
    std::string kernels;  // CUDA C++ that follows the user's, and may be empty.
    std::string host;     // The function, and the kernels that it looks up.
    std::string signature;
    /// The host launches from a cubin, and needs none of the user's source.
    bool loadsCubin = false;
    /// Set if the strategy changes the user's kernels. The cubin is then made from that program's PTX.
    std::optional<Additions> additions{};
};

/// `strategy` must apply to the workload's loop, and be one that the API has. It is empty for a list.
LoopCode writeLoopCode(const Workload& work, std::string_view strategy, HostApi api,
                       const MergedList* merged = nullptr);

/// The function of the written code that gives a variable's address, or in Python an array over it.
std::string accessorOf(const Workload& work, const Workload::Buffer& variable);

/// "np.float32, w * h": an array's type and size. A struct's type is None, and its size is in bytes.
std::string numPyArrayOf(const Workload& work, const Workload::Buffer& buffer);

/// Those params that follow from others, as far as `user` needs them.
void declareDerivedParams(const Workload& work, const std::string& user, CodeText& code);

}  // namespace kernellab
