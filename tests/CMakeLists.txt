# Qt Test puts the folder into a macro, so this header serves only targets of the folder that defines it.
if(KERNELLAB_DEVELOP)
  kernellab_define_precompiled(qt_test HEADERS <QtCore> <QTest> LIBRARIES Qt6::Test)
endif()

add_library(kernellab_test_support STATIC support/harness.cpp)
target_link_libraries(kernellab_test_support PUBLIC kernellab_base Qt6::Test)
kernellab_precompile(qt_test kernellab_test_support)

function(kernellab_add_test name program file)
  add_test(NAME ${name} COMMAND ${program} ${file} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES TIMEOUT 900 ENVIRONMENT "${ARGN}"
                       SKIP_REGULAR_EXPRESSION "SKIP +: [^ ]*initTestCase")
endfunction()

# Makes one program, kernellab-NAME-tests, of the tests in a folder. It links these groups and what they use.
function(kernellab_add_tests folder)
  get_filename_component(name ${folder} NAME)
  set(program kernellab-${name}-tests)
  add_executable(${program} support/main.cpp)
  kernellab_add_folders(${program} ${folder})
  set_target_properties(${program} PROPERTIES AUTOMOC ON)
  list(TRANSFORM ARGN PREPEND kernellab_ OUTPUT_VARIABLE libraries)
  target_link_libraries(${program} PRIVATE kernellab_test_support ${libraries})
  # Test code is long and runs once: optimising it would double the build.
  target_compile_options(${program} PRIVATE -O0)
  if(window IN_LIST ARGN)
    kernellab_precompile(qt_widgets ${program})
  else()
    kernellab_precompile(qt_test ${program})
  endif()

  # A test in a file named *_device_test.cpp runs once on each kind of device.
  file(GLOB files CONFIGURE_DEPENDS ${folder}/*_test.cpp)
  foreach(path IN LISTS files)
    get_filename_component(file ${path} NAME_WE)
    if(file MATCHES "_device_test$")
      foreach(device cpu gpu)
        kernellab_add_test(${file}.${device} ${program} ${file} KERNELLAB_TEST_DEVICE=${device})
      endforeach()
    else()
      kernellab_add_test(${file} ${program} ${file})
    endif()
  endforeach()
endfunction()

foreach(group base code compiler analysis experiment lab)
  kernellab_add_tests(core/${group} ${group})
endforeach()
kernellab_add_tests(core/runner runner runner_side)
kernellab_add_tests(ui window)
kernellab_add_tests(app lab)
foreach(name runner lab ui)
  add_dependencies(kernellab-${name}-tests kernellab-runner)
endforeach()
add_dependencies(kernellab-app-tests kernellab)
target_link_libraries(kernellab-runner-tests PRIVATE cuda_headers)

add_library(kernellab-stand-in-driver MODULE support/stand_in_driver.cpp)
target_link_libraries(kernellab-stand-in-driver PRIVATE cuda_headers)
set_target_properties(kernellab-stand-in-driver PROPERTIES OUTPUT_NAME cuda SUFFIX .so.1
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/stand-in)
foreach(name lab app ui)
  add_dependencies(kernellab-${name}-tests kernellab-stand-in-driver)
endforeach()

add_test(NAME layout_test COMMAND tests/layout_test ${KERNELLAB_LAYOUT} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
add_test(NAME install_test COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/app/install_test ${CMAKE_BINARY_DIR})
set(solver tests/cases/solvers)
set(awkward tests/cases/export/awkward/main.cu:steps=12)
add_test(NAME export_test WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
  COMMAND tests/app/export_test $<TARGET_FILE:kernellab>
          cmake:graph-while:${solver}/conjugate_gradient.cu:side=70 driver:host-sync:${solver}/conjugate_gradient.cu:side=70
          cmake:device-loop:${solver}/fdtd_cavity.cu:w=90,steps=130 driver:graph-programmatic:${solver}/fdtd_cavity.cu:h=90
          cmake:device-tail-chain:${solver}/frontier_bfs.cu:n=9000 driver:cooperative:${solver}/frontier_bfs.cu:n=9000
          cmake:cooperative:${solver}/kmeans_lloyd.cu:k=5 driver:graph-while:${solver}/kmeans_lloyd.cu:n=4000
          cmake:graph:${solver}/doubling_scan.cu:n=3000 driver:device-chunked:${solver}/doubling_scan.cu:n=3000
          cmake:graph-replayed:${solver}/leapfrog_string.cu:steps=200 driver:graph-while:${solver}/leapfrog_string.cu:steps=7
          cmake:host-queued:${awkward}:--fast-math cmake:cooperative:${awkward}:-G driver:device-loop:${awkward}
          cupy:graph:${awkward} pycuda:host-sync:${awkward} cupy:graph:samples/conjugate_gradient.cu:side=50
          cmake:merged:tests/cases/nested/clip_levels.cu:clips=900 driver:merged-host:tests/cases/nested/track_climbs.cu:tracks=300
          cupy:merged-independent:samples/many_small_children.cu
          cmake: pycuda:device-chunked:tests/cases/export/indirect.cu)
foreach(server ssh slurm)
  add_test(NAME ${server}_test WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
           COMMAND tests/app/server_test $<TARGET_FILE:kernellab> ${server})
endforeach()
set_tests_properties(export_test ssh_test slurm_test PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600)

# What scripts/test-toolkits runs again on each version of CUDA.
set_tests_properties(toolkit_test program_test separation_test listing_test rules_test plan_test build_test
                     lessons_device_test.cpu loops_device_test.cpu programs_device_test.cpu trace_device_test.cpu
                     build_for_gpu_test cases_device_test.cpu device_code_device_test.cpu PROPERTIES LABELS toolkit)

foreach(name window reading debugging)
  add_executable(kernellab-${name}-benchmark benchmarks/${name}_benchmark.cpp)
  target_link_libraries(kernellab-${name}-benchmark PRIVATE kernellab_window)
  kernellab_precompile(qt_widgets kernellab-${name}-benchmark)
endforeach()
add_executable(kernellab-scalar-stencil benchmarks/scalar_stencil.cpp)
target_compile_options(kernellab-scalar-stencil PRIVATE -fno-tree-vectorize)
