#pragma once

#include "core/experiment/loop_code/code_text.h"
#include "core/experiment/loop_code/workload.h"

namespace kernellab {

/// How code launches a kernel.
enum class Launching {
    FromKernel,  // kernel<<<...>>>, in device code.
    ByName,      // kernel<<<..., stream>>>
    ByHandle,    // lab::launch(kernel, ...), with arguments of exactly the parameters' types.
    FromPython,
};

/// A name in code, with its C++ type.
struct TypedName {
    std::string type;
    std::string name;
};

struct LaunchText {
    std::string kernel{};
    std::string grid = "1", block = "1", shared = "0";
    std::vector<std::string> arguments{};
    std::string function{};  // Of the support code, for a launch that is not plain.
};

std::string launchStatement(Launching how, const LaunchText& launch);

/// Writes the user's launches, and keeps what they need declared.
class LaunchWriter {
public:
    /// A table of an argument's value in each step, which the host works out.
    struct Table {
        std::string name, formula;
    };

    /// A launch up to the point where it is made.
    struct Prepared {
        std::vector<std::string> reads{};   // Statements that read NAME[0],
        std::vector<std::string> locals{};  // and that come after them.
        std::string condition{};            // For a grid that may be empty.
        LaunchText text{};
    };

    explicit LaunchWriter(const Workload& work) : work_(&work) {}

    Prepared prepare(const Workload::Call& call, Launching how);
    /// Without kernel and arguments. A grid that changes from step to step counts as the largest there is.
    LaunchText shapeOf(const Workload::Call& call, Launching how);
    void write(const Prepared& launch, Launching how, CodeText& code) const;

    /// The name for a kernel that is looked up by its symbol, or by the end of it.
    std::string handleOf(const std::string& wantedName, const std::string& symbol, Launching how);
    const std::map<std::string, std::string>& handles() const { return handles_; }
    const std::vector<Table>& tables() const { return tables_; }

    /// Those of the grids and blocks with names that `body` uses.
    void declareShapes(const std::string& body, CodeText& code) const;

    /// The buffers, tables and params that a kernel with this body must take.
    std::vector<TypedName> namesUsedIn(const std::string& body) const;

private:
    std::string extent(const Workload::Call& call, const std::string& key, Launching how, Prepared& launch);
    std::string number(const Setting& setting, const std::string& label, Launching how);
    std::string scalar(const Setting& setting, Scalar type, const std::string& label, Launching how);
    std::string argument(const Setting& setting, const Parameter& parameter, bool isOverloaded, Launching how,
                         Prepared& launch);
    std::string structArgument(const Setting& setting, const Parameter& parameter, Launching how,
                               Prepared& launch);

    const Workload* work_;
    std::map<std::string, std::string> handles_;                            // Names by symbol.
    std::vector<std::pair<std::string, std::vector<std::string>>> shapes_;  // Names, and formulas.
    std::vector<Table> tables_;
};

bool usesName(const std::string& code, const std::string& name);

/// "np.float32"
std::string numPyTypeOf(Scalar scalar);

/// What a cubin from nvcc has at the end of a symbol. Before that it puts a hash, for what is static.
std::string endOfSymbol(const std::string& symbol);

}  // namespace kernellab
