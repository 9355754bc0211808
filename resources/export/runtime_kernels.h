inline cudaLibrary_t library() {
  static const cudaLibrary_t loaded = [] {
    cudaLibrary_t made;
    check(cudaLibraryLoadData(&made, cubin().data(), nullptr, nullptr, 0, nullptr, nullptr, 0));
    return made;
  }();
  return loaded;
}

inline void* variable(const char* symbol) {
  void* address;
  if (cudaLibraryGetGlobal(&address, nullptr, library(), symbol) == cudaSuccess) return address;
  cudaGetLastError();
  check(cudaLibraryGetGlobal(&address, nullptr, library(), static_symbol(symbol).c_str()));
  return address;
}

// It is looked up at its first use.
class Kernel {
 public:
  explicit Kernel(const char* symbol) : symbol_(symbol) {}

  int blocks_per_sm(int threads, size_t shared) {
    int blocks;
    check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, ready_for(shared), threads, shared));
    return blocks;
  }

  void launch(Start start, dim3 grid, dim3 block, size_t shared, Stream stream, void** arguments) {
    cudaLaunchAttribute special = {start == Start::kCooperative ? cudaLaunchAttributeCooperative : cudaLaunchAttributeProgrammaticStreamSerialization};
    (start == Start::kCooperative ? special.val.cooperative : special.val.programmaticStreamSerializationAllowed) = 1;
    const cudaLaunchConfig_t config = {grid, block, shared, stream, &special, start != Start::kPlain};
    check(cudaLaunchKernelExC(&config, ready_for(shared), arguments));
  }

 private:
  const void* ready_for(size_t shared) {
    if (!kernel_ && cudaLibraryGetKernel(&kernel_, library(), symbol_) != cudaSuccess) {
      cudaGetLastError();
      check(cudaLibraryGetKernel(&kernel_, library(), static_symbol(symbol_).c_str()));
    }
    allow_shared(kernel_, shared);
    return kernel_;
  }

  const char* symbol_;
  cudaKernel_t kernel_ = nullptr;
};

inline int multiprocessors() {
  int count;
  check(cudaDeviceGetAttribute(&count, cudaDevAttrMultiProcessorCount, current_device()));
  return count;
}
