file(GLOB_RECURSE embedded CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
     ${PROJECT_SOURCE_DIR}/resources/* ${PROJECT_SOURCE_DIR}/samples/* ${PROJECT_SOURCE_DIR}/docs/*.md)
list(JOIN embedded "|" embedded_list)
list(TRANSFORM embedded PREPEND ${PROJECT_SOURCE_DIR}/)
add_custom_command(OUTPUT embedded_files.cpp
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DFILES=${embedded_list} -DOUTPUT=embedded_files.cpp
          -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
  DEPENDS ${embedded} ${PROJECT_SOURCE_DIR}/cmake/embed.cmake VERBATIM)

kernellab_add_group(base FOLDERS base/text base/os base/data base/causes)
target_sources(kernellab_base PRIVATE embedded_files.cpp)
target_link_libraries(kernellab_base PUBLIC ${KERNELLAB_FMT} tl::expected Threads::Threads ${CMAKE_DL_LIBS}
                                     PRIVATE tomlplusplus::tomlplusplus PkgConfig::UCHARDET)
# The runner links the rest of this folder, and must need no library but glibc.
set_source_files_properties(base/text/encoding.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

kernellab_add_group(code FOLDERS code/ptx code/binary code/cpp code/device_part code/port USES base)
target_link_libraries(kernellab_code PRIVATE PkgConfig::ELFUTILS PkgConfig::RE2 PkgConfig::PACKING)

kernellab_add_group(runner FOLDERS runner/protocol runner/client USES base)
target_link_libraries(kernellab_runner PRIVATE cereal::cereal)

# What runs in kernellab-runner, and never in the lab.
set(runner_side runner/device runner/cuda runner/cpu runner/cpu/ops runner/cpu/checks runner/cpu/debug runner/server)
kernellab_add_group(runner_side FOLDERS ${runner_side} USES base code runner)
target_link_libraries(kernellab_runner_side PRIVATE cuda_headers)
target_compile_definitions(kernellab_runner_side PRIVATE KERNELLAB_CPU_DEVICE=$<BOOL:${KERNELLAB_CPU_DEVICE}>)
# A multiply and an add must round twice, unless the PTX asks for fma.
target_compile_options(kernellab_runner_side PRIVATE -ffp-contract=off -ftree-vectorize -fno-math-errno -fno-trapping-math
                       -fno-semantic-interposition ${KERNELLAB_RUNNER_FLAGS})
if(NOT KERNELLAB_CPU_DEVICE)
  file(GLOB_RECURSE interpreter runner/cpu/*.cpp)
  set_source_files_properties(${interpreter} PROPERTIES HEADER_FILE_ONLY ON)
endif()

# What is linked into a user's program: the stand-in runtime for the CPU device, or the watcher for a GPU.
add_library(kernellab_hosted OBJECT)
kernellab_add_folders(kernellab_hosted runner/hosted)
kernellab_declare_group(hosted FOLDERS runner/hosted USES base runner)
target_link_libraries(kernellab_hosted PUBLIC kernellab_runner)
add_custom_target(kernellab-hosted-libraries)
function(kernellab_add_hosted_library name folder)
  add_library(kernellab-${name} SHARED)
  kernellab_add_folders(kernellab-${name} runner/${folder})
  kernellab_declare_group(${folder} FOLDERS runner/${folder} USES base runner runner_side hosted)
  target_link_libraries(kernellab-${name} PRIVATE kernellab_hosted kernellab_runner_side cuda_headers)
  target_link_options(kernellab-${name} PRIVATE -static-libstdc++ -static-libgcc -Wl,--as-needed
                      -Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/runner/hosted/exports.map)
  set_target_properties(kernellab-${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/lib/kernellab)
  install(TARGETS kernellab-${name} DESTINATION lib/kernellab COMPONENT lab)
  add_dependencies(kernellab-hosted-libraries kernellab-${name})
endfunction()
kernellab_add_hosted_library(gpu watcher)
if(KERNELLAB_CPU_DEVICE)
  kernellab_add_hosted_library(cpu stand_in)
endif()

kernellab_add_group(compiler FOLDERS compiler/toolkit compiler/program USES base code)
target_link_libraries(kernellab_compiler PRIVATE cuda_headers tomlplusplus::tomlplusplus PkgConfig::RE2)

kernellab_add_group(analysis FOLDERS analysis/listing analysis/rules analysis/logs analysis/binaries
                    USES base code runner compiler)
target_link_libraries(kernellab_analysis PRIVATE cuda_headers PkgConfig::RE2)

kernellab_add_group(experiment FOLDERS experiment/block experiment/plan experiment/trace experiment/compare
                    experiment/merge experiment/loop_code experiment/recorded
                    USES base code runner compiler analysis)
target_link_libraries(kernellab_experiment PUBLIC nlohmann_json::nlohmann_json
                                           PRIVATE tomlplusplus::tomlplusplus PkgConfig::RE2)

kernellab_add_group(lab FOLDERS lab/assist lab/session lab/lessons lab/export lab/report
                    USES base code runner compiler analysis experiment)
target_link_libraries(kernellab_lab PRIVATE tomlplusplus::tomlplusplus PkgConfig::RE2)

kernellab_precompile(standard kernellab_base kernellab_code kernellab_runner kernellab_compiler kernellab_analysis
                     kernellab_experiment kernellab_lab)
