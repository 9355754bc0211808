#pragma once

#include "core/lab/export/subject.h"

namespace kernellab {

/// main.cpp or main.py, which shows the call, with its harness and data files.
Status addMainProgram(const Subject& subject, ProjectFiles& files);

}  // namespace kernellab
