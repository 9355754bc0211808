#include "core/lab/export/build_files.h"

#include "core/base/text/strings.h"

#include <fmt/core.h>

namespace kernellab {
namespace {

/// The user's own host code may call what is not linked here. Nothing calls that code, so it is dropped.
constexpr const char* kSeparateSections =
    "-Xcompiler=-ffunction-sections,-fdata-sections,-fvisibility=hidden";
constexpr const char* kDropSections = "-Wl,--gc-sections";

std::string flagsWithFolders(const DeviceSources& sources) {
    std::string flags = join(sources.flags, " ");
    for (const std::string& folder : sources.includeFolders)
        flags += " -I" + folder;
    return flags;
}

std::string makefile(const Subject& subject, const DeviceSources& sources) {
    return fmt::format(
        "NVCCFLAGS = -arch={} -rdc=true {}\n"
        "USERS_FILES = $(shell find src -type f ! -name '*[^-+._[:alnum:]]*')\n\n"
        "# -dlink is the device link, which adds cudadevrt. Without -ignore-host-info, it drops\n"
        "# the kernels that no C++ host code launches.\n"
        "kernels.cubin: {} $(USERS_FILES)\n\tnvcc $(NVCCFLAGS) -dlink -Xnvlink -ignore-host-info -cubin {} "
        "-o $@\n",
        subject.build.arch.real().name(), flagsWithFolders(sources), join(sources.files, " "),
        join(sources.files, " "));
}

void addDriverBuild(const Subject& subject, const DeviceSources& sources, ProjectFiles& files) {
    std::string rules = "\n# main holds the kernels unlinked, and link.cpp links them when it runs.\n";
    std::string headers;
    std::string includes;
    std::string additions;
    for (std::size_t index = 0; index < sources.files.size(); ++index) {
        const std::string name = fmt::format("unlinked{}", index + 1);
        rules += fmt::format("{0}.h: {1} $(USERS_FILES)\n\tnvcc $(NVCCFLAGS) -cubin $< -o {0}.cubin\n"
                             "\tbin2c --const --static --type longlong --name {0} {0}.cubin > $@\n\n",
                             name, sources.files[index]);
        headers += " " + name + ".h";
        includes += fmt::format("#include \"{}.h\"\n", name);
        additions += fmt::format(
            "  check(nvJitLinkAddData(linker, NVJITLINK_INPUT_CUBIN, {0}, sizeof {0}, \"{1}\"));\n", name,
            sources.files[index]);
    }
    files["link.cpp"] = filledResource("link.cpp", {{"@UNIT_HEADERS@\n", includes},
                                                    {"@ADD_UNITS@\n", additions},
                                                    {"@ARCH@", subject.build.arch.real().name()}});
    files["Makefile"] +=
        rules +
        fmt::format(
            "CUDA = $(dir $(realpath $(shell command -v nvcc)))..\n"
            "LIBRARIES = $(firstword $(wildcard $(CUDA)/lib64 $(CUDA)/lib))\n"
            "main: main.cpp loop.cpp link.cpp loop.h lab.h harness.h{}\n"
            "\t$(CXX) -std=c++17 -O2 $(filter %.cpp,$^) -I$(CUDA)/include "
            "-DCUDADEVRT_PATH='\"$(LIBRARIES)/libcudadevrt.a\"' \\\n"
            "\t  -L$(LIBRARIES) -L$(LIBRARIES)/stubs -Wl,-rpath,$(LIBRARIES) -lcuda -lnvJitLink -o $@\n",
            headers);
}

std::string cmakeLists(const Subject& subject, const DeviceSources& sources) {
    const std::string arch = subject.build.arch.real().name();
    const std::string files = join(sources.files, " ");
    std::string text = fmt::format("cmake_minimum_required(VERSION 3.20)\nset(CMAKE_CUDA_ARCHITECTURES "
                                   "{})\nproject(exported LANGUAGES CXX CUDA)\n"
                                   "find_package(CUDAToolkit REQUIRED)\n\n",
                                   arch.substr(3));
    if (subject.code.loadsCubin) {
        text +=
            fmt::format("# -dlink is the device link, which adds cudadevrt. The cubin goes into the library "
                        "as an array.\n"
                        "cmake_path(GET CMAKE_CUDA_COMPILER PARENT_PATH NVCC_FOLDER)\n"
                        "find_program(BIN2C bin2c HINTS ${{NVCC_FOLDER}} ${{CUDAToolkit_BIN_DIR}} REQUIRED)\n"
                        "add_custom_command(OUTPUT kernels_cubin.h DEPENDS {0} WORKING_DIRECTORY "
                        "${{PROJECT_SOURCE_DIR}}\n"
                        "  COMMAND ${{CMAKE_CUDA_COMPILER}} -arch={1} -rdc=true {2}\n"
                        "          -dlink -Xnvlink -ignore-host-info -cubin {0} -o "
                        "${{PROJECT_BINARY_DIR}}/kernels.cubin\n"
                        "  COMMAND ${{BIN2C}} --const --static --type longlong --name "
                        "kernels_cubin ${{PROJECT_BINARY_DIR}}/kernels.cubin\n"
                        "          > ${{PROJECT_BINARY_DIR}}/kernels_cubin.h)\n\n"
                        "add_library(loop STATIC loop.cu kernels_cubin.h)\ntarget_include_directories(loop "
                        "PRIVATE ${{PROJECT_BINARY_DIR}})\n",
                        files, arch, flagsWithFolders(sources));
    } else {
        text += fmt::format("add_library(loop STATIC {})\ntarget_include_directories(loop PRIVATE {})\n"
                            "target_compile_options(loop PRIVATE {}{})\n",
                            trim("loop.cu " + files), join(sources.includeFolders, " "),
                            join({sources.flags.begin() + 1, sources.flags.end()}, " "),
                            sources.hasUsersHostCode ? std::string(" ") + kSeparateSections : "");
    }
    if (sources.hasUsersHostCode)
        text += fmt::format(
            "# Your own host code is compiled, but not called, and may need libraries that are not here.\n"
            "target_link_libraries(loop INTERFACE {})\n",
            kDropSections);
    if (sources.needsDeviceLink && !subject.code.loadsCubin)
        text += "# These, and not a raw -rdc=true, make CMake do the device link with cudadevrt.\n"
                "set_target_properties(loop PROPERTIES CUDA_SEPARABLE_COMPILATION ON "
                "CUDA_RESOLVE_DEVICE_SYMBOLS ON)\n";
    return text + fmt::format("target_compile_features(loop PUBLIC cxx_std_17 PRIVATE cuda_std_{})\n"
                              "target_link_libraries(loop PUBLIC CUDA::cudart_static)\n\n"
                              "add_executable(main main.cpp)\ntarget_compile_options(main PRIVATE "
                              "-O2)\ntarget_link_libraries(main PRIVATE loop)\n",
                              sources.flags[0].substr(sources.flags[0].size() - 2));
}

void addTorchBuild(const Subject& subject, DeviceSources sources, ProjectFiles& files) {
    const bool loadsCubin = subject.code.loadsCubin;
    std::vector<std::string> compiled{"extension.cpp", "loop.cu"};
    if (!loadsCubin) {
        compiled.insert(compiled.end(), sources.files.begin(), sources.files.end());
        sources.files.insert(sources.files.begin(), "loop.cu");
    }
    files["Makefile"] = makefile(subject, sources);
    if (loadsCubin)
        files["Makefile"] += "\nkernels_cubin.h: kernels.cubin\n\tbin2c --const --static --type longlong "
                             "--name kernels_cubin $< > $@\n";
    if (sources.hasUsersHostCode)
        sources.flags.emplace_back(kSeparateSections);
    files["setup.py"] = filledResource(
        "setup.py.in",
        {{"import subprocess\n", loadsCubin ? "import subprocess\n" : ""},
         {"@PREPARE@", loadsCubin ? "subprocess.run([\"make\", \"kernels_cubin.h\"], check=True)\n" : ""},
         {"@ARCH@", subject.build.arch.real().name()},
         {"@SOURCES@", quotedList(compiled)},
         {"@FOLDERS@", quotedList(sources.includeFolders)},
         {"@FLAGS@", quotedList(sources.flags)},
         {"@LINK_FLAGS@", sources.hasUsersHostCode ? quotedList({kDropSections}) : "[]"}});
}

}  // namespace

std::vector<std::string> addBuildFiles(const Subject& subject, const DeviceSources& sources,
                                       ProjectFiles& files) {
    if (subject.target == ExportTarget::CMake) {
        files["CMakeLists.txt"] = cmakeLists(subject, sources);
        return {"cmake -B build", "cmake --build build", "build/main"};
    }
    if (subject.target == ExportTarget::PyTorch) {
        addTorchBuild(subject, sources, files);
        return {"python3 setup.py build_ext --inplace", "python3 main.py"};
    }
    files["Makefile"] = makefile(subject, sources);
    if (subject.isPython())
        return {"make kernels.cubin", "python3 main.py"};
    addDriverBuild(subject, sources, files);
    return {"make main", "./main"};
}

}  // namespace kernellab
