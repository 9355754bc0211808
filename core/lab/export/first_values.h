#pragma once

#include "core/lab/export/subject.h"

namespace kernellab {

/// What a buffer's files in data/ and its .out file are called.
std::string fileStemOf(const Workload::Buffer& buffer);

/// The statements that give a harness's Buffer its first values. Those that no formula gives go into data/.
Status writeFirstValues(const Workload& work, const Workload::Buffer& buffer, CodeText& code,
                        ProjectFiles& files);

}  // namespace kernellab
