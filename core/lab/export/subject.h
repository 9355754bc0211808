#pragma once

#include "core/experiment/loop_code/loop_code.h"
#include "core/lab/export/project.h"

namespace kernellab {

/// A project's files, by their paths in it. A path that ends in a slash is a folder.
using ProjectFiles = std::map<std::string, std::string>;

/// What is exported.
struct Subject {
    const Build& build;
    ExportTarget target;
    std::string strategy;  // Empty for the [[launch]] list.
    Workload work;
    LoopCode code;
    std::shared_ptr<const Program> merged{};  // For the forms that merge launches.

    bool isPython() const { return target == ExportTarget::CuPy || target == ExportTarget::PyCuda; }
};

/// Refuses what the loop or the target cannot do.
Result<Subject> chooseSubject(const Build& build, std::string strategy, ExportTarget target);

/// What a caller of the function must know, a sentence a line.
std::string contractOf(const Subject& subject);

/// A file of resources/export, with its marks filled in.
std::string filledResource(const std::string& name,
                           const std::vector<std::pair<std::string, std::string>>& fillings = {});

/// As Python and C++ both read it.
std::string quotedText(std::string_view text);
/// ["a", "b"]
std::string quotedList(const std::vector<std::string>& texts);

}  // namespace kernellab
