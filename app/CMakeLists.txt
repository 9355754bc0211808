add_executable(kernellab)
kernellab_add_folders(kernellab commands .)
kernellab_declare_group(app FOLDERS commands . USES base code runner compiler analysis experiment lab kit panes window)
target_link_libraries(kernellab PRIVATE kernellab_window CLI11::CLI11)
kernellab_precompile(qt_widgets kernellab)
target_compile_definitions(kernellab PRIVATE KERNELLAB_VERSION="${PROJECT_VERSION}")

add_executable(kernellab-runner runner/main.cpp)
kernellab_declare_group(runner_main FOLDERS runner USES runner_side)
target_link_libraries(kernellab-runner PRIVATE kernellab_runner_side)
target_link_options(kernellab-runner PRIVATE -Wl,--as-needed)
if(NOT KERNELLAB_SANITIZE)
  target_link_options(kernellab-runner PRIVATE -static-libstdc++ -static-libgcc)
endif()
add_dependencies(kernellab-runner kernellab-hosted-libraries)
add_dependencies(kernellab kernellab-runner)

install(TARGETS kernellab kernellab-runner DESTINATION bin COMPONENT lab)
# The user's own download, so that the installed lab outlives the build folder.
# NVIDIA's licence does not allow passing all of it on: a package takes the `lab` component alone.
install(DIRECTORY ${KERNELLAB_WHEELS} DESTINATION lib/kernellab OPTIONAL USE_SOURCE_PERMISSIONS COMPONENT nvidia)
