// Nothing checks the arguments, so each must have its parameter's very type.
template <Start kStart = Start::kPlain, class... Arguments>
void launch(Kernel& kernel, dim3 grid, dim3 block, size_t shared, Stream stream, Arguments... arguments) {
  void* addresses[] = {(void*)&arguments..., nullptr};
  kernel.launch(kStart, grid, block, shared, stream, addresses);
}

template <class... Rest> void launch_cooperative(Kernel& kernel, Rest... rest) { launch<Start::kCooperative>(kernel, rest...); }

// The kernel may start before the one ahead of it has ended, and waits for that one itself.
template <class... Rest> void launch_programmatic(Kernel& kernel, Rest... rest) { launch<Start::kProgrammatic>(kernel, rest...); }

struct Shape { dim3 grid, block; size_t shared; };
inline Shape shape(dim3 grid, dim3 block, size_t shared) { return {grid, block, shared}; }

// A cooperative launch that can stand in for each of these. `in_one_row` is for blocks of several shapes.
inline Shape fit_at_once(Kernel& kernel, std::initializer_list<Shape> launches, bool in_one_row) {
  long long blocks = 1, threads = 1;
  size_t shared = 0;
  for (const Shape& one : launches) {
    blocks = std::max(blocks, 1LL * one.grid.x * one.grid.y * one.grid.z);
    threads = std::max(threads, 1LL * one.block.x * one.block.y * one.block.z);
    shared = std::max(shared, one.shared);
  }
  // Each resident block makes the barrier dearer, so a GPU is filled only for many turns.
  const long long sms = multiprocessors(), most = std::max(1, kernel.blocks_per_sm(threads, shared)) * sms;
  const long long turns = std::max((blocks + most - 1) / most, blocks * threads > 1024 * sms ? 2LL : 1LL);
  const long long resident = std::min(blocks, ((blocks + turns - 1) / turns + sms - 1) / sms * sms);
  return {dim3(resident), in_one_row ? dim3(threads) : launches.begin()->block, shared};
}
