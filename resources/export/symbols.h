// The kernels, linked with cudadevrt.
std::string_view cubin();

// nvcc puts a hash before the symbols of what is static or in an anonymous namespace.
inline std::string static_symbol(std::string end) {
  if (end[0] > '9') end.insert(0, "_");
  for (size_t at = 0; (at = cubin().find("__nv_static_", at)) != std::string_view::npos; ++at)
    if (const std::string symbol = cubin().data() + at; symbol.size() > end.size() && symbol.substr(symbol.size() - end.size()) == end)
      return symbol;
  throw std::runtime_error("The cubin has no symbol that ends in " + end);
}

// An argument whose type only the kernels' source knows.
template <size_t kBytes> struct Struct {
  char bytes[kBytes] = {};
  template <class T> void set(const char* /*field*/, size_t offset, T value) { std::memcpy(bytes + offset, &value, sizeof value); }
};

enum class Start { kPlain, kCooperative, kProgrammatic };
