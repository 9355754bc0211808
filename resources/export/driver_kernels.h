// In the context that is current at the first use.
inline CUmodule module() {
  static const CUmodule loaded = [] {
    CUmodule made;
    check(cuModuleLoadData(&made, cubin().data()));
    return made;
  }();
  return loaded;
}

inline void* variable(const char* symbol) {
  CUdeviceptr address;
  if (cuModuleGetGlobal(&address, nullptr, module(), symbol) != CUDA_SUCCESS)
    check(cuModuleGetGlobal(&address, nullptr, module(), static_symbol(symbol).c_str()));
  return (void*)address;
}

// It is looked up at its first use.
class Kernel {
 public:
  explicit Kernel(const char* symbol) : symbol_(symbol) {}

  int blocks_per_sm(int threads, size_t shared) {
    int blocks;
    check(cuOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, ready_for(shared), threads, shared));
    return blocks;
  }

  void launch(Start start, dim3 grid, dim3 block, unsigned shared, Stream stream, void** arguments) {
    CUlaunchAttribute special = {start == Start::kCooperative ? CU_LAUNCH_ATTRIBUTE_COOPERATIVE : CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION};
    (start == Start::kCooperative ? special.value.cooperative : special.value.programmaticStreamSerializationAllowed) = 1;
    const CUlaunchConfig config = {grid.x, grid.y, grid.z, block.x, block.y, block.z, shared, stream, &special, start != Start::kPlain};
    check(cuLaunchKernelEx(&config, ready_for(shared), arguments, nullptr));
  }

 private:
  CUfunction ready_for(size_t shared) {
    if (!function_ && cuModuleGetFunction(&function_, module(), symbol_) != CUDA_SUCCESS)
      check(cuModuleGetFunction(&function_, module(), static_symbol(symbol_).c_str()));
    if (shared > 0) check(cuFuncSetAttribute(function_, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, shared));
    return function_;
  }

  const char* symbol_;
  CUfunction function_ = nullptr;
};

inline int multiprocessors() {
  int count;
  check(cuDeviceGetAttribute(&count, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, current_device()));
  return count;
}
