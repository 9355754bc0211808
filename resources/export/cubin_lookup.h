// kernels.cubin is already linked with cudadevrt. An unlinked one loads too, but its parents are not found.
inline CUfunction kernel(const char* symbol) {
  static CUmodule module = nullptr;
  if (!module) check(cuModuleLoad(&module, "kernels.cubin"));
  CUfunction function;
  check(cuModuleGetFunction(&function, module, symbol));
  return function;
}
