add_executable(kernellab main.cpp invocation.cpp commands.cpp doctor_commands.cpp)
set_target_properties(kernellab PROPERTIES UNITY_BUILD ON)
target_link_libraries(kernellab PRIVATE kernellab_ui CLI11::CLI11)
target_compile_definitions(kernellab PRIVATE KERNELLAB_VERSION="${PROJECT_VERSION}")

add_executable(kernellab-runner runner_main.cpp)
target_link_libraries(kernellab-runner PRIVATE kernellab_runner)
if(NOT KERNELLAB_SANITIZE)
  target_link_options(kernellab-runner PRIVATE -static-libstdc++ -static-libgcc)
endif()
add_dependencies(kernellab kernellab-runner)

install(TARGETS kernellab kernellab-runner DESTINATION bin COMPONENT lab)
# The user's own download, so that the installed lab outlives the build folder.
# NVIDIA's licence does not allow passing all of it on: a package takes the `lab` component alone.
install(DIRECTORY ${KERNELLAB_WHEELS} DESTINATION lib/kernellab OPTIONAL USE_SOURCE_PERMISSIONS COMPONENT nvidia)
