add_compile_options(-Wall -Wextra -Wpedantic -Wno-missing-field-initializers -Wno-dangling-else)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  # g++ 12 reports the first two falsely inside std::optional and std::string, and takes the
  # sources of a unity build for headers in the third.
  add_compile_options(-Wno-maybe-uninitialized -Wno-restrict -Wno-subobject-linkage)
endif()
if(KERNELLAB_WERROR)
  add_compile_options(-Werror)
endif()
if(KERNELLAB_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=undefined -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address,undefined)
endif()
include_directories(${PROJECT_SOURCE_DIR})

# Adds the sources of some folders to a target, each folder as one translation unit.
# Parsing the libraries' headers is most of the build and of clang-tidy, and this does it once a folder.
function(kernellab_add_folders target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  foreach(folder IN LISTS ARGN)
    file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
    file(GLOB headers CONFIGURE_DEPENDS ${folder}/*.h)
    string(MAKE_C_IDENTIFIER ${folder} group)
    target_sources(${target} PRIVATE ${sources} ${headers})
    set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()
