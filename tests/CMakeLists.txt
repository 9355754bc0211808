add_executable(kernellab-tests)
kernellab_add_folders(kernellab-tests support core app ui)
set_target_properties(kernellab-tests PROPERTIES AUTOMOC ON)
target_link_libraries(kernellab-tests PRIVATE kernellab_ui kernellab_runner Qt6::Test)
# Test code is long and runs once: optimising it would double the build.
target_compile_options(kernellab-tests PRIVATE -O0)
add_dependencies(kernellab-tests kernellab)

function(kernellab_add_test name file)
  add_test(NAME ${name} COMMAND kernellab-tests ${file} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES TIMEOUT 600 ENVIRONMENT "${ARGN}"
                       SKIP_REGULAR_EXPRESSION "SKIP +: [^ ]*initTestCase")
endfunction()

# A test in a file named *_device_test.cpp runs once on each kind of device.
file(GLOB files CONFIGURE_DEPENDS */*_test.cpp)
foreach(path IN LISTS files)
  get_filename_component(file ${path} NAME_WE)
  if(file MATCHES "_device_test$")
    foreach(device cpu gpu)
      kernellab_add_test(${file}.${device} ${file} KERNELLAB_TEST_DEVICE=${device})
    endforeach()
  else()
    kernellab_add_test(${file} ${file})
  endif()
endforeach()

add_test(NAME install_test COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/app/install_test ${CMAKE_BINARY_DIR})

foreach(name window reading)
    add_executable(kernellab-${name}-benchmark benchmarks/${name}_benchmark.cpp)
    target_link_libraries(kernellab-${name}-benchmark PRIVATE kernellab_ui)
endforeach()
add_executable(kernellab-scalar-stencil benchmarks/scalar_stencil.cpp)
target_compile_options(kernellab-scalar-stencil PRIVATE -fno-tree-vectorize)

add_test(NAME export_test WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
  COMMAND tests/app/export_test $<TARGET_FILE:kernellab> cmake:device-loop cmake:cooperative driver:graph-while
          driver:host-sync:samples/jacobi_until.cu cupy:graph pycuda: cmake:graph:tests/cases/export/indirect.cu
            pycuda:host-queued:tests/cases/export/indirect.cu)
foreach(server ssh slurm)
    add_test(NAME ${server}_test WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} COMMAND tests/app/server_test $<TARGET_FILE:kernellab> ${server})
endforeach()
set_tests_properties(export_test ssh_test slurm_test PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600)
