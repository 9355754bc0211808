#pragma once

#include "app/invocation.h"

namespace kernellab {

Answer perform(const Invocation& call);

/// What the window would show on its first start, for a machine with no display.
int showSampleInTerminal(const Invocation& call);

/// Writes the answer, and gives the exit status.
int deliver(Answer answer, bool asJson);

}  // namespace kernellab
