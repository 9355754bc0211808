#pragma once

#include "core/compare/strategies.h"

namespace kernellab {

enum class Language { Cpp, Python };

/// The statements that run a schedule, written against the helpers of resources/export. They find their
/// buffers in `buffers`, and in C++ their kernels through `kernel(symbol)`. Fails for what Python's
/// arithmetic would get wrong.
Result<std::string> hostStatements(Language language, const Program& program, const Schedule& schedule,
                                   const std::vector<BufferSpec>& buffers, const Limits& limits);

}  // namespace kernellab
