// Kernel Lab's stand-in for the helper headers of NVIDIA's samples. A program's own copies come first.
#ifndef KERNELLAB_SAMPLE_HELPERS
#define KERNELLAB_SAMPLE_HELPERS

#include <assert.h>
#include <cuda_runtime.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include <algorithm>
#include <chrono>
#include <iostream>
#include <string>
#include <vector>

#define EXIT_WAIVED 2
#ifndef MAX
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#endif
#ifndef MIN
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#endif

inline void exitOnCudaError(int code, const char* what, const char* file, int line) {
  if (code == 0) return;
  fprintf(stderr, "%s:%d: %s gave error %d (%s)\n", file, line, what, code, cudaGetErrorName((cudaError_t)code));
  exit(EXIT_FAILURE);
}
#define checkCudaErrors(call) exitOnCudaError((int)(call), #call, __FILE__, __LINE__)
#define getLastCudaError(what) exitOnCudaError((int)cudaGetLastError(), what, __FILE__, __LINE__)

// What follows -NAME or --NAME: "" or "=VALUE". Null if no argument is that.
inline const char* afterCmdLineFlag(int argc, const char** argv, const char* name) {
  const size_t length = strlen(name);
  for (int i = argc - 1; i > 0; --i) {
    const char* word = argv[i] + strspn(argv[i], "-");
    if (strncasecmp(word, name, length) == 0 && (word[length] == 0 || word[length] == '=')) return word + length;
  }
  return NULL;
}

inline bool checkCmdLineFlag(int argc, const char** argv, const char* name) { return afterCmdLineFlag(argc, argv, name); }

inline bool getCmdLineArgumentString(int argc, const char** argv, const char* name, char** value) {
  const char* rest = afterCmdLineFlag(argc, argv, name);
  *value = rest ? const_cast<char*>(rest + (*rest == '=')) : NULL;
  return rest;
}

inline int getCmdLineArgumentInt(int argc, const char** argv, const char* name) {
  char* value;
  return getCmdLineArgumentString(argc, argv, name, &value) ? atoi(value) : 0;
}

inline float getCmdLineArgumentFloat(int argc, const char** argv, const char* name) {
  char* value;
  return getCmdLineArgumentString(argc, argv, name, &value) ? (float)atof(value) : 0;
}

inline int _ConvertSMVer2Cores(int major, int minor) { return major == 7 || (major == 8 && minor == 0) ? 64 : 128; }

inline int gpuGetMaxGflopsDeviceId() { return 0; }

inline int gpuDeviceInit(int device) {
  checkCudaErrors(cudaSetDevice(device));
  return device;
}

inline int findCudaDevice(int argc, const char** argv) { return gpuDeviceInit(getCmdLineArgumentInt(argc, argv, "device")); }

inline bool checkCudaCapabilities(int major, int minor) {
  cudaDeviceProp properties;
  checkCudaErrors(cudaGetDeviceProperties(&properties, 0));
  return properties.major * 10 + properties.minor >= major * 10 + minor;
}

struct StopWatchInterface {
  typedef std::chrono::steady_clock Clock;
  Clock::time_point started;
  float totalMs = 0;
  int laps = 0;
  bool isRunning = false;

  float getTime() const { return totalMs + (isRunning ? std::chrono::duration<float, std::milli>(Clock::now() - started).count() : 0); }
  float getAverageTime() const { return laps ? totalMs / laps : 0; }
  void start() { started = Clock::now(), isRunning = true; }
  void stop() { totalMs = getTime(), ++laps, isRunning = false; }
  void reset() { started = Clock::now(), totalMs = 0, laps = 0; }
};
inline bool sdkCreateTimer(StopWatchInterface** timer) { return *timer = new StopWatchInterface; }
inline bool sdkDeleteTimer(StopWatchInterface** timer) { return delete *timer, *timer = NULL, true; }
inline bool sdkStartTimer(StopWatchInterface** timer) { return (*timer)->start(), true; }
inline bool sdkStopTimer(StopWatchInterface** timer) { return (*timer)->stop(), true; }
inline bool sdkResetTimer(StopWatchInterface** timer) { return (*timer)->reset(), true; }
inline float sdkGetTimerValue(StopWatchInterface** timer) { return (*timer)->getTime(); }
inline float sdkGetAverageTimerValue(StopWatchInterface** timer) { return (*timer)->getAverageTime(); }

#endif
