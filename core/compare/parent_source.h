#pragma once

#include "core/plan/plan.h"

namespace kernellab {

/// A kernel that the lab writes around the user's step.
struct GeneratedParent {
    std::string strategy;
    std::string kernel;
    std::string source;  // Needs the prelude.
};

struct ParentSources {
    std::string prelude;
    std::vector<GeneratedParent> parents;

    std::string all() const;
};

/// CUDA C++ to append to the file that defines the step. It holds no sizes, so it serves any params.
ParentSources generateParents(const Program& program, const Loop& loop);

/// The launch that starts a generated parent, which is `kernel`.
Launch parentLaunch(const Symbol& kernel, const Loop& loop, int errorBuffer);

}  // namespace kernellab
