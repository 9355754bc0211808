#pragma once

#include "core/experiment/plan/plan.h"

namespace kernellab {

using CodeLanguage = Expression::Language;

/// An experiment in the terms of readable code: everything has a name, and numbers stay formulas.
class Workload {
public:
    struct Param {
        std::string key;   // In the run settings.
        std::string name;  // In code, where some keys cannot stand.
        Number value;
        std::string formula{};  // Over earlier params. Empty for one that the caller gives.
    };

    struct Buffer {
        std::string name;
        BufferSpec spec;
        const Setting* table = nullptr;
        std::string count;  // A formula.

        bool isVariable() const { return !spec.variable.empty(); }
        /// What its pointer points to. A header does not know the user's structs.
        std::string pointee() const {
            return spec.type.isStruct || !builtInType(spec.type.name) ? "void" : spec.type.name;
        }
    };

    struct Call {
        const Setting* table = nullptr;
        Launch launch;
        const Symbol* kernel = nullptr;
        std::string name;  // As C++ calls the kernel.
    };

    /// `calls` are the loop's step, or if `launches` has some, those. The inputs must outlive it.
    static Result<Workload> make(const PlanInputs& inputs, const std::vector<std::string>& assignments,
                                 const Params& values, const std::vector<const Setting*>& launches);

    /// The text of a number, or of arithmetic.
    static std::string formulaOf(const Setting& setting);

    /// In `step` and NAME[0], which code calls `NAME_0`. With "i" for `variable`, a buffer's init.
    std::string write(const std::string& formula, CodeLanguage language,
                      const std::string& variable = "step") const;
    std::string writeWhole(const std::string& formula, CodeLanguage language) const;
    Expression parse(const std::string& formula, const std::string& variable = "step") const;
    std::string bytesOf(int buffer, CodeLanguage language) const;
    std::string elementName(int buffer) const { return buffers[buffer].name + "_0"; }

    /// A name that neither the user's sources nor the buffers and params have.
    std::string unusedName(std::string wanted) const;

    const Experiment* experiment = nullptr;
    const Program* program = nullptr;
    Plan plan;
    std::vector<Param> params;
    std::vector<Buffer> buffers;
    std::vector<Call> setup, calls;
    bool isLoop = false;
    std::string function;

private:
    void nameParams(const std::vector<std::string>& assignments);
    void nameBuffers();
    std::string localName(const std::string& key);
    Result<std::vector<Call>> planCalls(const std::vector<const Setting*>& tables, bool isStep) const;

    std::set<std::string, std::less<>> locals_, usersWords_;
};

}  // namespace kernellab
