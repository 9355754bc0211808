// The step that is easy to miss. Code that was compiled with -rdc=true loads as it is, but the driver does not
// find a kernel that launches others until the code has been linked with cudadevrt.
#include <nvJitLink.h>

#include "lab.h"
@UNIT_HEADERS@

static std::string link_with_cudadevrt() {
  nvJitLinkHandle linker = nullptr;
  const auto check = [&linker](nvJitLinkResult result) {
    if (result == NVJITLINK_SUCCESS) return;
    size_t bytes = 0;
    nvJitLinkGetErrorLogSize(linker, &bytes);
    std::string log(bytes, '\0');
    nvJitLinkGetErrorLog(linker, log.data());
    throw std::runtime_error("nvJitLink reported error " + std::to_string(result) + ". " + log);
  };
  const char* options[] = {"-arch=@ARCH@"};
  check(nvJitLinkCreate(&linker, 1, options));
@ADD_UNITS@
  check(nvJitLinkAddFile(linker, NVJITLINK_INPUT_LIBRARY, CUDADEVRT_PATH));
  check(nvJitLinkComplete(linker));

  size_t bytes;
  check(nvJitLinkGetLinkedCubinSize(linker, &bytes));
  std::string linked(bytes, '\0');
  check(nvJitLinkGetLinkedCubin(linker, linked.data()));
  check(nvJitLinkDestroy(&linker));
  return linked;
}

std::string_view lab::cubin() {
  static const std::string linked = link_with_cudadevrt();
  return linked;
}
