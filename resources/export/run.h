// @WHAT@
#pragma once

#include "launch.h"

struct Buffer {
  std::string name;
  size_t bytes;
  bool has_file;  // If not, it starts as zeros.
};

inline const std::vector<Buffer> kBuffers = {
@BUFFERS@
};

@LOOKUP@

inline void run(CUstream stream, const CUdeviceptr* buffers) {
@BODY@
}
