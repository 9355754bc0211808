// Stands in for: cuda.h cuda_runtime.h cuda_runtime_api.h device_launch_parameters.h device_functions.h
// What device code takes from these is built into NVRTC.
#include <cmath>
#include <cstdlib>
typedef unsigned long long CUtexObject, CUsurfObject, CUdeviceptr;
