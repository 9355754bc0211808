#include "core/lab/export/project.h"

#include "core/base/text/strings.h"
#include "core/lab/export/build_files.h"
#include "core/lab/export/extension.h"
#include "core/lab/export/guide.h"
#include "core/lab/export/main_program.h"

#include <fmt/core.h>

namespace kernellab {
namespace {

std::string loopHeader(const Subject& subject) {
    const Workload& work = subject.work;
    std::string includes = subject.target == ExportTarget::Driver
                               ? "#include <cuda.h>\n#include <vector_types.h>\n"
                               : "#include <cuda_runtime.h>\n";
    std::string types = subject.code.host;
    CodeText code(false);
    const std::string contract = contractOf(subject);
    for (const std::string_view line : split(trim(contract), '\n'))
        code.comment(std::string(line));
    code.comment("It throws std::runtime_error if CUDA reports an error.");
    for (const Workload::Buffer& buffer : work.buffers) {
        for (const Field& field : buffer.spec.type.fields)
            types += scalarType(field.scalar).name;
        if (!buffer.isVariable())
            code.comment(fmt::format("  {}: {}[{}]", buffer.name, buffer.spec.type.name,
                                     work.write(buffer.count, CodeLanguage::Cpp, {})));
    }
    code.statement(subject.code.signature);
    for (const Workload::Buffer& buffer : work.buffers)
        if (buffer.isVariable())
            code.statement(fmt::format("{}* {}()", buffer.pointee(), accessorOf(work, buffer)));
    includes += contains(types, "__half") ? "#include <cuda_fp16.h>\n" : "";
    includes += contains(types, "__nv_bfloat16") ? "#include <cuda_bf16.h>\n" : "";
    return fmt::format("#pragma once\n\n{}\n{}", includes, code.text());
}

void addCppLoop(const Subject& subject, const DeviceSources& sources, ProjectFiles& files) {
    const bool isDriver = subject.target == ExportTarget::Driver;
    const std::string api = isDriver ? "driver" : "runtime";
    std::vector<std::string> helpers{filledResource(api + ".h"), filledResource("common.h")};
    if (subject.code.loadsCubin)
        helpers.insert(helpers.end(), {filledResource("symbols.h"), filledResource(api + "_kernels.h"),
                                       filledResource("launches.h")});
    files["lab.h"] = join(helpers, "\n") + "\n}  // namespace lab\n";
    files["loop.h"] = loopHeader(subject);

    std::string before = "\n" + sources.beforeHostCode;
    if (subject.code.loadsCubin)
        before = isDriver ? "\n"
                          : "#include \"kernels_cubin.h\"\n\nstd::string_view lab::cubin() { return {(const "
                            "char*)kernels_cubin, sizeof kernels_cubin}; }\n\n";
    files[isDriver ? "loop.cpp" : "loop.cu"] =
        "#include \"loop.h\"\n\n#include \"lab.h\"\n" + before + subject.code.host;
}

void addPythonLoop(const Subject& subject, ProjectFiles& files) {
    const std::string& code = subject.code.host;
    files["loop.py"] =
        fmt::format("\"\"\"{}\"\"\"\n\n{}import numpy as np\n\nimport lab\n\n{}", contractOf(subject),
                    usesName(code, "math") ? "import math\n\n" : "", code);
}

Result<ProjectFiles> projectFiles(const Subject& subject) {
    ProjectFiles files;
    KL_ASSIGN(const PlacedSources placed, addUserFiles(subject.build, files));
    KL_ASSIGN(const DeviceSources sources, addDeviceSources(subject, placed, files));
    files["lab_device.h"] = filledResource("lab_device.h");
    if (subject.isPython())
        addPythonLoop(subject, files);
    else
        addCppLoop(subject, sources, files);
    if (subject.isPython() || subject.target == ExportTarget::PyTorch)
        files["lab.py"] = filledResource(kExportTargets[static_cast<int>(subject.target)] + ".py.in") +
                          "\n\n" + (subject.isPython() ? filledResource("launches.py.in") + "\n\n" : "") +
                          filledResource("arithmetic.py.in");
    if (subject.target == ExportTarget::PyTorch)
        files["extension.cpp"] = extensionSource(subject);
    KL_CHECK(addMainProgram(subject, files));
    addGuide(subject, placed, addBuildFiles(subject, sources, files), files);
    return files;
}

}  // namespace

Status exportProject(const Build& build, const std::string& strategy, ExportTarget target,
                     const fs::path& folder) {
    std::error_code problem;
    if (!build.ok())
        return fail("not-built"_id, "The program has errors, so nothing was exported.");
    if (folder.empty() || streamNamedBy(folder))
        return fail("wrong-call"_id, "Export needs the name of a folder.");
    if (const fs::path target = canonicalName(folder);
        fs::exists(target, problem) && !(fs::is_directory(target, problem) && fs::is_empty(target, problem)))
        return fail("cannot-write"_id,
                    "Export needs a folder that is new or empty, so that nothing is overwritten.",
                    {folder.string()});
    KL_ASSIGN(const ProjectFiles files, chooseSubject(build, strategy, target).and_then(projectFiles));
    for (const auto& [name, text] : files) {
        fs::create_directories((folder / name).parent_path(), problem);
        if (!name.ends_with('/'))
            KL_CHECK(writeFileAtomically(folder / name, text, Durability::SurvivesCrash));
    }
    return {};
}

}  // namespace kernellab
