#pragma once

#include "core/code/ptx/module.h"

// Pieces of the PTX that fills the records. They use the registers of kRecordRegisters.

namespace kernellab {

constexpr const char* kRecordRegisters = ".reg .pred %kl_p; .reg .b32 %kl_a, %kl_b, %kl_site, %kl_self; .reg "
                                         ".b64 %kl_w, %kl_t, %kl_own, %kl_record, %kl_due;";

/// Where a kernel leaves its record's index for its device functions.
constexpr const char* kSelfVariable = "__internal_kl_self";

std::string addressOfRecord(const char* target, const char* index);

/// Takes a record for the launch at %kl_site, and notes who makes it and when. Leaves its address in
/// %kl_record, and its index in %kl_b.
std::string takeRecord(std::size_t hostLaunches, bool isInKernel);

/// Counts the cudaError_t in %kl_a, which is not 0, for %kl_site.
std::string countFailure(bool hasRecord);

/// Where a kernel takes its record's index.
std::uint32_t recordParameterOffset(const ptx::Function& kernel);

}  // namespace kernellab
