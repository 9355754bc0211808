#pragma once

#include "core/code/cpp/includes.h"
#include "core/compiler/toolkit/options.h"

#include <stop_token>

namespace kernellab {

/// The PTX that nvcc makes of a whole program, for what the lab could not separate. Nothing if there is no
/// nvcc, or it fails too.
std::optional<std::string> ptxFromNvcc(const SourceFile& source, const std::vector<Header>& headers,
                                       const BuildOptions& options, const std::stop_token& stop);

struct NvccOutput {
    bool succeeded = false;
    std::string log{}, ptx{}, object{};
};

/// One file of a program that is to run: its host code as an object, and its device code as PTX. C has no
/// PTX.
Result<NvccOutput> compileWithNvcc(const SourceFile& source, const std::vector<Header>& headers,
                                   const BuildOptions& options, const std::stop_token& stop);

}  // namespace kernellab
