#pragma once

#include "core/compiler/toolkit/options.h"
#include "core/experiment/block/block.h"

namespace kernellab {

/// A name expression that the file asks for, and where.
struct Instantiation {
    std::string expression;
    Location where;
};

/// Another way to do the work of the [[launch]] list.
struct Variant {
    std::string name;
    std::vector<std::string> defines{};
    Setting table{};

    /// None if it has only defines.
    std::vector<const Setting*> launches() const;
};

/// What a .cu file says about how to build and run it. The parts for running stay as settings,
/// since they can only be checked against a built program: see Plan.
struct Experiment {
    bool hasBlock = false;
    Setting root;
    fs::path folder;

    std::optional<Arch> arch;
    Location archWhere;
    std::optional<std::string> standard;
    std::vector<std::string> sources, includeFolders, defines;
    std::vector<Instantiation> instantiate;  // With the templates that the launches name.
    std::vector<Variant> variants;

    std::vector<const Setting*> setup() const;
    std::vector<const Setting*> launches() const;
    const Setting* loop() const { return root.find("loop"); }
    /// The [[loop.launch]] list, or else the loop itself.
    std::vector<const Setting*> loopLaunches() const;
    /// Each table that names a kernel to launch, but for variants that are built by themselves.
    std::vector<const Setting*> allLaunches() const;

    bool hasSomethingToRun() const { return loop() || !launches().empty(); }
};

Result<Experiment> parseExperiment(const SourceFile& source);

}  // namespace kernellab
