#pragma once

#include "core/source/source_file.h"

namespace kernellab {

/// The files of samples/, under their bare names. The default comes first.
std::vector<SourceFile> samples();

SourceFile defaultSample();

/// A line on how it ran on an H100; empty if there is no recording of its launches.
std::string_view recordedRunOf(const SourceFile& sample);

}  // namespace kernellab
