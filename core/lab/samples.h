#pragma once

#include "core/source/source_file.h"

namespace kernellab {

/// The files of samples/, under their bare names. The default comes first.
std::vector<SourceFile> samples();

SourceFile defaultSample();

}  // namespace kernellab
