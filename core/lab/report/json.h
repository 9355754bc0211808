#pragma once

#include "core/lab/report/answer.h"

namespace kernellab {

// Each gives one object, on one line.
std::string toJson(const Answer& answer);
std::string toJson(const BuildAnswer& answer);
std::string toJson(const DiffAnswer& answer);
std::string toJson(const FixAnswer& answer);
std::string toJson(const RunAnswer& answer);
std::string toJson(const TraceAnswer& answer);
std::string toJson(const ExecAnswer& answer);
std::string toJson(const DebugAnswer& answer);
std::string toJson(const CompareAnswer& answer);
std::string toJson(const GradeAnswer& answer);
std::string toJson(const ExplainAnswer& answer);
std::string toJson(const InspectAnswer& answer);
std::string toJson(const DevicesAnswer& answer);

}  // namespace kernellab
