// What main needs to run the function as the lab does: params, the buffers' first values, and files.
#pragma once

#include <chrono>
#include <cstdint>
#include <cstdio>
#include <fstream>
#include <sstream>
#include <type_traits>

#include "lab.h"

namespace harness {

// NAME=VALUE for each param to change, and --time.
class Arguments {
 public:
  Arguments(int argc, char** argv) {
    for (int i = 1; i < argc; ++i) {
      const std::string word = argv[i];
      const size_t equals = word.find('=');
      given_[word.substr(0, equals)] = equals == std::string::npos ? "" : word.substr(equals + 1);
    }
    times = given_.erase("--time") > 0;
  }

  template <class T> T get(const std::string& name, T usual) {
    const auto given = given_.extract(name);
    std::istringstream text(given ? given.mapped() : "");
    if (given && !(text >> usual && text.eof()))
      throw std::runtime_error(name + (std::is_integral_v<T> ? " must be a whole number." : " must be a number."));
    return usual;
  }

  void expect_no_more() const {
    if (!given_.empty()) throw std::runtime_error("There is no param " + given_.begin()->first + " to set. Those that follow from others cannot be.");
  }

  bool times;

 private:
  std::map<std::string, std::string> given_;
};

class Buffer {
 public:
  // With an address, it stands for that variable, and starts as the source has it.
  Buffer(std::string name, long long count, size_t element_bytes, void* variable = nullptr)
      : name_(name), count_(count), element_bytes_(element_bytes), bytes_(count * element_bytes),
        device_(variable ? variable : lab::allocate(bytes_.size() + 1)) {
    if (variable) lab::copy(bytes_.data(), variable, bytes_.size(), nullptr);
  }

  template <class T> operator T*() const { return (T*)device_; }

  // `offset` is that of a field within an element.
  template <class T, class Value> void set(long long index, Value value, size_t offset = 0) {
    T converted;
    if constexpr (std::is_integral_v<T> && !std::is_same_v<T, bool>) converted = T((long long)value);
    else converted = T(double(value));
    std::memcpy(&bytes_.at(index * element_bytes_ + offset), &converted, sizeof converted);
  }

  void clear(long long index) { std::memset(&bytes_.at(index * element_bytes_), 0, element_bytes_); }

  template <class T, class Formula> void fill(Formula formula, size_t offset = 0) {
    for (long long i = 0; i < count_; ++i) set<T>(i, formula(i), offset);
  }

  void point(size_t offset, const Buffer& target) { pointers_[offset] = target.device_; }

  // data/NAME.bin, if it is there, takes the place of all other values.
  void load(bool is_needed) {
    const std::string path = "data/" + name_ + ".bin";
    std::ifstream file(path, std::ios::binary | std::ios::ate);
    if (!file && is_needed) throw std::runtime_error("Cannot read " + path + ". Start the program in the project's folder.");
    if (file && (size_t(file.tellg()) != bytes_.size() || !file.seekg(0).read(bytes_.data(), bytes_.size())))
      throw std::runtime_error(path + " must have " + std::to_string(bytes_.size()) + " bytes.");
    for (const auto& [offset, target] : pointers_) std::memcpy(&bytes_.at(offset), &target, sizeof target);
  }

  void upload(lab::Stream stream) const { lab::copy(device_, bytes_.data(), bytes_.size(), stream); }

  void save(lab::Stream stream) const {
    std::vector<char> result(bytes_.size());
    lab::copy(result.data(), device_, result.size(), stream);
    lab::wait(stream);
    if (!std::ofstream(name_ + ".out", std::ios::binary).write(result.data(), result.size()).flush())
      throw std::runtime_error("Cannot write " + name_ + ".out.");
  }

 private:
  std::string name_;
  long long count_;
  size_t element_bytes_;
  std::vector<char> bytes_;
  void* device_;
  std::map<size_t, void*> pointers_;
};

// The lab's random numbers: SplitMix64, as a function of the position.
inline uint64_t random_bits(uint64_t seed, uint64_t position) {
  uint64_t bits = seed + (position + 1) * 0x9E3779B97F4A7C15;
  bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
  return bits ^ bits >> 31;
}
inline double random_fraction(uint64_t seed, uint64_t position, int bits) { return std::ldexp(random_bits(seed, position) >> (64 - bits), -bits); }
inline long long random_below(uint64_t seed, uint64_t position, int limit) { return random_bits(seed, position) % limit; }

// `run` gives the number of steps. The first run is saved; those that are timed come after it.
template <class Run> void perform(const Arguments& arguments, const std::vector<Buffer*>& buffers, lab::Stream stream, Run run) {
  std::vector<double> us_a_step;
  for (Buffer* buffer : buffers) buffer->load(false);
  for (int round = 0; round < (arguments.times ? 12 : 1); ++round) {
    for (const Buffer* buffer : buffers) buffer->upload(stream);
    lab::wait(stream);
    const auto start = std::chrono::steady_clock::now();
    const long long steps = run();
    lab::wait(stream);
    const std::chrono::duration<double, std::micro> took = std::chrono::steady_clock::now() - start;
    if (round > 0) us_a_step.push_back(took.count() / steps);
    else for (const Buffer* buffer : buffers) buffer->save(stream);
  }
  std::sort(us_a_step.begin(), us_a_step.end());
  if (arguments.times) std::printf("%.2f us a step, the median of %zu runs.\n", us_a_step[us_a_step.size() / 2], us_a_step.size());
  std::puts("Done. Each buffer is in NAME.out.");
}

}  // namespace harness
