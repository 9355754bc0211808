cmake_minimum_required(VERSION 3.20)
set(CMAKE_CUDA_ARCHITECTURES @SM@)
project(exported LANGUAGES CXX CUDA)
find_package(CUDAToolkit REQUIRED)

add_executable(main main.cpp @SOURCES@)
target_compile_features(main PRIVATE cxx_std_17)
target_compile_options(main PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:SHELL:@FLAGS@>")
target_link_libraries(main PRIVATE CUDA::cuda_driver)
# This, and not a raw -rdc=true, makes CMake do the device link with cudadevrt.
set_target_properties(main PROPERTIES CUDA_SEPARABLE_COMPILATION ON)
