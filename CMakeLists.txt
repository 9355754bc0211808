cmake_minimum_required(VERSION 3.25)
project(KernelLab VERSION 0.1.0 LANGUAGES CXX)

option(KERNELLAB_WERROR "Treat compiler warnings as errors" OFF)
option(KERNELLAB_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(BUILD_TESTING "Build the tests and benchmarks" ON)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/bin)

include(cmake/targets.cmake)
include(cmake/dependencies.cmake)

add_subdirectory(core)
add_subdirectory(ui)
add_subdirectory(app)
if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
