cmake_minimum_required(VERSION 3.20)
project(exported LANGUAGES CXX)
find_package(CUDAToolkit REQUIRED)

# The Makefile links the PTX with cudadevrt.
add_custom_target(cubin ALL make kernels.cubin WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
add_executable(main main.cpp)
target_compile_features(main PRIVATE cxx_std_17)
target_link_libraries(main PRIVATE CUDA::cuda_driver)
