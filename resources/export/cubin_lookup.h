// kernels.cubin is already linked with cudadevrt. An unlinked one loads too, but its parents are not found.
inline CUmodule kernels() {
  static CUmodule module = nullptr;
  if (!module) check(cuModuleLoad(&module, "kernels.cubin"));
  return module;
}

inline CUfunction kernel(const char* symbol) {
  CUfunction function;
  check(cuModuleGetFunction(&function, kernels(), symbol));
  return function;
}

inline CUdeviceptr variable(const char* symbol) {
  CUdeviceptr address;
  check(cuModuleGetGlobal(&address, nullptr, kernels(), symbol));
  return address;
}
