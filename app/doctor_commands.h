#pragma once

#include "app/invocation.h"

namespace kernellab {

Status explain(const Invocation& call, Answer& answer);
Status inspect(const Invocation& call, Answer& answer);

/// For the build that `answer` holds.
Status showQuickFix(const Invocation& call, Answer& answer);

}  // namespace kernellab
