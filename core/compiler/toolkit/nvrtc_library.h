#pragma once

#include "core/base/text/result.h"

#include <nvrtc.h>

#include <memory>

namespace kernellab {

// clang-format off
#define KL_NVRTC_FUNCTIONS(X) \
    X(Version) X(GetNumSupportedArchs) X(GetSupportedArchs) X(GetErrorString) X(CreateProgram) \
    X(DestroyProgram) X(CompileProgram) X(AddNameExpression) X(GetLoweredName) X(GetProgramLogSize) \
    X(GetProgramLog) X(GetPTXSize) X(GetPTX) X(GetCUBINSize) X(GetCUBIN) X(GetLTOIRSize) X(GetLTOIR)
// clang-format on

struct NvrtcApi {
#define KL_DECLARE(name) decltype(&nvrtc##name) name = nullptr;  // NOLINT(bugprone-macro-parentheses)
    KL_NVRTC_FUNCTIONS(KL_DECLARE)
#undef KL_DECLARE
    bool isCopy = false;
};

/// For questions, not for compiling.
Result<NvrtcApi> nvrtcApi(int cuda);

/// An NVRTC that no other thread compiles with while this is held. NVRTC has one lock for all its compiles,
/// so where a long one holds the library, this is a further copy of it.
Result<std::shared_ptr<const NvrtcApi>> borrowNvrtc(int cuda);

}  // namespace kernellab
