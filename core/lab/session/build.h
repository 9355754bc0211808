#pragma once

#include "core/compiler/program/whole_program.h"
#include "core/compiler/toolkit/choice.h"
#include "core/experiment/plan/plan.h"
#include "core/experiment/trace/instrument.h"

#include <mutex>
#include <stop_token>

namespace kernellab {

/// Choices made on the command line or in the toolbar. They win over the file's own.
struct Overrides {
    std::string arch;
    std::string standard;
    std::vector<std::string> includeFolders, defines, instantiate;
    std::vector<std::string> assignments;  // NAME=VALUE for [params].
    bool rdc = true;
    bool devrt = true;
    bool warningsAreErrors = false;
    bool debugInfo = false;
    bool fastMath = false;
    bool lto = false;
    int maxRegisters = 0;
    double buildSeconds = 300;
    int cuda = 0;  // The toolkit's major version. 0 for the one that suits.
};

struct BuildRequest {
    std::vector<SourceFile> sources;  // The first holds the TOML block.
    Overrides overrides{};
    std::optional<GpuTarget> gpu{};        // Decides the default arch and toolkit.
    std::vector<SourceFile> unsaved{};     // Headers and further sources, in place of what is on disk.
    bool allowsNvcc = true;                // It takes seconds, so the window first asks without it.
    bool expectsRunOnGpu = false;          // Then Build::counting() is made beside the link.
    std::optional<SourceFile> settings{};  // Its block counts, in place of the first source's.
    bool isExamined = false;  // For a lesson's check, which heeds no `ignore` comment and offers no fix.
};

/// An experiment, built as far as it goes.
struct Build {
    BuildRequest request;
    Experiment experiment;
    Arch arch;
    int cuda = 0;                            // The major version of the toolkit that was chosen.
    Location archWhere;                      // Set if the file chose the arch.
    std::shared_ptr<const Program> program;  // Never null, but empty if nothing could be compiled.
    std::string proposal;                    // A block for a file that has none.
    Findings findings;                       // Ready to show.

    std::optional<WholeProgram> whole;  // From buildWithMain().

    bool ok() const { return !hasErrors(findings); }

    /// The program that Run gives a GPU if it launches children. The first call makes it, on any thread.
    const Result<Instrumented>& counting() const;
    void setCounting(Instrumented counting);

private:
    mutable std::once_flag isCounting_;
    mutable Result<Instrumented> counting_;
};

/// Builds, and checks the block against the kernels. Runs nothing. Returns soon after a stop or the time-out.
std::shared_ptr<const Build> buildExperiment(const BuildRequest& request, const std::stop_token& stop = {});

/// Builds the host code too, with nvcc. It runs none of it.
std::shared_ptr<const Build> buildWithMain(const BuildRequest& request, const std::stop_token& stop = {});

/// Whether the file has a main, and no run settings that would say how else to run it.
bool isRunByMain(const SourceFile& source);

/// Stands for a build that was stopped, or ran out of time.
std::shared_ptr<const Build> unfinishedBuild(const BuildRequest& request, const Findings& why);

/// "13.0"
std::string cudaVersionOf(const Build& build);

/// The options that the build used, as a command line would give them.
std::string describeOptions(const Build& build);

/// Whether a report or a result file may show this file's text: the user opened it, or it is source.
bool mayBeShown(const Build& build, const std::string& file);

/// Each file whose text the build reads: sources and headers, whether or not they compiled.
std::vector<std::string> filesOf(const BuildRequest& request);

/// With the same options, and the same text in each source and header.
bool areOfSameProgram(const Build& one, const Build& other);

/// Whether building the same text again could give another result.
bool dependsOnOtherFiles(const Build& build);

/// The error for running a file that lacks `section`, such as "[loop]".
Finding nothingToRun(const Build& build, std::string_view section);

}  // namespace kernellab
