#pragma once

#include "core/lab/report/answer.h"

namespace kernellab {

// For standard output. Findings go to standard error.
std::string toText(const Answer& answer);
std::string toText(const BuildAnswer& answer);
std::string toText(const DiffAnswer& answer);
std::string toText(const FixAnswer& answer);
std::string toText(const ExportAnswer& answer);
std::string toText(const RunAnswer& answer);
/// What follows the output of the program, which is written as it comes.
std::string toText(const ExecAnswer& answer);
std::string toText(const DebugAnswer& answer);
std::string toText(const CompareAnswer& answer);
std::string toText(const GradeAnswer& answer);
std::string toText(const ExplainAnswer& answer);
std::string toText(const InspectAnswer& answer);
std::string toText(const DevicesAnswer& answer);

/// In the form of a compiler's messages, with the source line where `build` has it.
std::string findingsAsText(const Findings& findings, const Build* build);

std::string symbolsAsText(const std::vector<Symbol>& symbols, bool all);

}  // namespace kernellab
