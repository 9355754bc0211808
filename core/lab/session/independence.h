#pragma once

#include "core/lab/session/job.h"

namespace kernellab {

/// What speaks against running different threads' children side by side; empty if nothing does. It runs the
/// [[launch]] list on this machine's CPU device, at the file's own params, with a NULL stream for each
/// thread. Fails only on Stop.
Result<std::string> testIndependence(const Job& job);

}  // namespace kernellab
