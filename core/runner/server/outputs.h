#pragma once

#include "core/runner/server/workspace.h"

namespace kernellab {

struct Closeness {
    double tolerance = 0;  // The relative difference allowed between reals.
    bool nanEqualsNan = true;
};

/// Where a buffer differs from any other of its type and count.
Result<std::optional<protocol::Mismatch>> compareBuffer(const Workspace& workspace, int index,
                                                        protocol::Read other, const Closeness& closeness);

/// One entry for each output that differs from its snapshot.
Result<std::vector<protocol::Mismatch>>
compareOutputs(const Workspace& workspace, const protocol::Outputs& outputs, const std::string& snapshot);

/// The first output with a NaN, or with an infinity where the inputs had none.
Result<std::optional<protocol::NonFinite>> findNonFinite(const Workspace& workspace,
                                                         const protocol::Outputs& outputs);

}  // namespace kernellab
