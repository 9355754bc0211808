#include "core/lab/export/project.h"

#include "core/analysis/listing/listing.h"
#include "core/base/text/demangle.h"
#include "core/base/text/embedded.h"
#include "core/base/text/strings.h"
#include "core/compiler/program/compiler.h"
#include "core/experiment/compare/comparison.h"
#include "core/lab/export/host_code.h"

#include <fmt/core.h>

#include <algorithm>

namespace kernellab {
namespace {

using Files = ProjectFiles;

constexpr std::uint64_t kMaxExportedDataBytes = 1 << 30;

/// What is exported.
struct Subject {
    std::string description;
    std::shared_ptr<const Program> program;
    std::vector<BufferSpec> buffers;
    Schedule schedule;
    Limits limits;
    std::string generated{};
    bool isPtx = false;
    bool hasSetup = false;
};

Result<Subject> chooseSubject(const Build& build, const std::string& strategy) {
    if (strategy.empty() ? build.experiment.launches().empty() : !build.experiment.loop())
        return fail(nothingToRun(build, strategy.empty() ? "[[launch]]" : "[loop]"));
    KL_ASSIGN(const Params params, resolveParams(build.experiment, build.request.overrides.assignments));
    if (strategy.empty()) {
        KL_ASSIGN(Plan plan, makePlan({build.experiment, *build.program}, params));
        return Subject{"The experiment's launches, in order.",
                       build.program,
                       std::move(plan.buffers),
                       {Drive::InOrder, plan.launches},
                       plan.limits};
    }
    KL_ASSIGN(Contest contest, prepareContest({build.experiment, *build.program}, params));
    std::vector<std::string> names;
    for (const Strategy& known : contest.strategies) {
        names.push_back(known.name);
        if (known.name == strategy && !known.whyNot.empty())
            return fail("cannot-export"_id,
                        fmt::format("{} does not apply to this loop. {}", strategy, known.whyNot));
        if (known.name == strategy)
            return Subject{std::string(kindOfStrategy(strategy).ordering),
                           contest.program,
                           std::move(contest.buffers),
                           known.schedule,
                           contest.limits,
                           known.schedule.stateBuffer >= 0 ? known.code : "",
                           known.existsOnlyAsPtx};
    }
    return fail("wrong-call"_id,
                fmt::format("There is no strategy '{}'.{}", strategy, suggestion(strategy, names)));
}

Status checkSupport(const Subject& subject, ExportTarget target) {
    const Drive drive = subject.schedule.drive;
    const Repetition& repeat = subject.schedule.repeat;
    const Launch& first = subject.schedule.launches[0];
    if (subject.hasSetup || !repeat.zero.empty() || repeat.every > 1 || repeat.period() > 2 ||
        (repeat.until && repeat.storagesOf(repeat.until->buffer).size() > 1) ||
        (drive != Drive::InOrder && (subject.schedule.launches.size() > 1 || !first.gridSlots.empty() ||
                                     !first.elementsRead().empty() || first.startsEarly)) ||
        (drive == Drive::Graph && subject.schedule.stepsPerGraph < repeat.steps))
        return fail("cannot-export"_id, "An export holds a plain loop of one kernel, without [[setup]].");
    const bool isCooperative = std::ranges::any_of(subject.schedule.launches, &Launch::isCooperative);
    if ((target == ExportTarget::CuPy && drive == Drive::GraphWhile) ||
        (target == ExportTarget::PyCuda &&
         (drive == Drive::Graph || drive == Drive::GraphWhile || isCooperative)))
        return fail("cannot-export"_id,
                    target == ExportTarget::CuPy ? "CuPy has no WHILE nodes."
                                                 : "PyCUDA has neither graphs nor cooperative launches.",
                    {}, "Export to cmake, driver or torch.");
    return {};
}

/// Writes each buffer's start into data/, and gives the lines that list the buffers.
Result<std::string> addBuffers(std::vector<BufferSpec>& buffers, Language language, Files& files) {
    std::string lines;
    for (std::size_t i = 0;
         i < buffers.size() && (!buffers[i].internal || buffers[i].variable.empty()) && !buffers[i].isOnHost;
         ++i) {
        BufferSpec& buffer = buffers[i];
        if (!isIdentifier(buffer.name))
            buffer.name = fmt::format("lab_buffer{}", i);
        const bool hasFile = buffer.fill != BufferSpec::Fill::Zero || !buffer.patches.empty();
        if (hasFile && buffer.bytes() > kMaxExportedDataBytes)
            return fail("cannot-export"_id,
                        fmt::format("'{}' is larger than the {} that an export holds.", buffer.name,
                                    describeBytes(kMaxExportedDataBytes)),
                        buffer.where);
        if (hasFile) {
            std::string& data = files["data/" + buffer.name + ".bin"] = std::string(buffer.bytes(), '\0');
            const auto place = [&data](std::uint64_t offset, ByteView bytes) {
                data.replace(offset, bytes.size(), asText(bytes));
                return Status();
            };
            KL_CHECK(generateFill(buffer, place));
            for (const Patch& patch : buffer.patches)
                KL_CHECK(place(patch.offset, patch.bytes));
        }
        lines += language == Language::Cpp
                     ? fmt::format("    {{\"{}\", {}, {}}},  // {} x {}\n", buffer.name, buffer.bytes(),
                                   hasFile, buffer.count, buffer.type.name)
                     : fmt::format("    (\"{}\", {}, {}),  # {} x {}\n", buffer.name, buffer.bytes(),
                                   hasFile ? "True" : "False", buffer.count, buffer.type.name);
    }
    return lines;
}

/// nvcc gives what is static, or in an anonymous namespace, other symbols than NVRTC does.
bool hasInternalSymbol(const Subject& subject) {
    for (const BufferSpec& buffer : subject.buffers)
        for (const auto& unit : subject.program->units)
            for (const ptx::Variable& variable : unit->module.variables)
                if (!buffer.internal && variable.name == buffer.variable &&
                    variable.linkage == ptx::Linkage::Internal)
                    return true;
    for (const Launch& launch : subject.schedule.launches)
        for (const auto& unit : subject.program->units)
            if (const ptx::Function* kernel = unit->module.find(launch.kernel);
                kernel && kernel->linkage == ptx::Linkage::Internal)
                return true;
    return false;
}

/// The file whose generated code or lookups are appended must see the kernels, and headers must be found
/// where they were.
bool isOneSimpleFile(const Program& program) {
    const auto isBeside = [](const Header& header) {
        return !contains(header.includedAs, "/") && !contains(header.includedAs, "\\");
    };
    const Unit& unit = *program.units[0];
    return program.units.size() == 1 && std::ranges::all_of(unit.headers, isBeside) &&
           !unit.part.hasHostCode && unit.part.missingHeaders.empty() && !isPtxSource(unit.source);
}

/// Gives the names of the files that hold the kernels.
std::string addKernels(const Build& build, const Subject& subject, bool isLinkedIn, Files& files) {
    std::vector<std::string> names;
    if (subject.isPtx) {
        for (const auto& unit : subject.program->units) {
            names.push_back(names.empty() ? "kernels.ptx" : fmt::format("kernels{}.ptx", names.size() + 1));
            files[names.back()] = withoutDebugLines(unit->output.ptx);
        }
        return join(names, " ");
    }
    for (const Header& header : build.program->units[0]->headers)
        files["include/" + header.includedAs] = header.file.text;
    std::string& source = files["kernels.cu"] = fmt::format(
        "#include <cassert>\n#include <cfloat>\n#include <cstdint>\n#include <cstdio>\n\n{}\n{}\n",
        trim(build.program->sources[0].text), subject.generated);
    std::set<std::string> kernels;
    for (const Launch& launch : subject.schedule.launches)
        kernels.insert(launch.kernel);
    // Naming a kernel here also instantiates it.
    source += isLinkedIn ? "#include <cuda.h>\n#include <cstring>\n\nCUfunction kernel(const char* symbol) "
                           "{\n  cudaFunction_t function = nullptr;\n"
                         : "";
    for (const std::string& symbol : kernels) {
        if (isLinkedIn)
            source += fmt::format(
                "  if (std::strcmp(symbol, \"{}\") == 0) cudaGetFuncBySymbol(&function, (const void*)&{});\n",
                symbol, shortName(symbol));
        else if (const FunctionName name = parseFunctionName(symbol); name.name.ends_with('>'))
            source +=
                fmt::format("template __global__ void {}({});\n", name.name, join(name.parameterTypes, ", "));
    }
    if (isLinkedIn) {
        source += "  return function;\n}\n\nCUdeviceptr variable(const char* symbol) {\n  void* address = "
                  "nullptr;\n";
        for (const BufferSpec& buffer : subject.buffers)
            if (!buffer.internal && !buffer.variable.empty())
                source += fmt::format(
                    "  if (std::strcmp(symbol, \"{}\") == 0) cudaGetSymbolAddress(&address, ::{});\n",
                    buffer.variable, replaceAll(demangle(buffer.variable), "(anonymous namespace)::", ""));
        source += "  return (CUdeviceptr)address;\n}\n";
    }
    for (const std::string& define : build.program->options.defines)
        source.insert(0, fmt::format("#define {} {}\n", define.substr(0, define.find('=')),
                                     contains(define, "=") ? define.substr(define.find('=') + 1) : "1"));
    return "kernels.cu";
}

Result<Files> projectFiles(const Build& build, Subject subject, ExportTarget target) {
    KL_CHECK(checkSupport(subject, target));
    const bool isPython = target == ExportTarget::CuPy || target == ExportTarget::PyCuda;
    const bool canLinkIn = target == ExportTarget::CMake || target == ExportTarget::PyTorch;
    subject.isPtx |= !isOneSimpleFile(*build.program) || (!canLinkIn && hasInternalSymbol(subject));
    const bool isLinkedIn = canLinkIn && !subject.isPtx;

    Files files;
    const std::string sources = addKernels(build, subject, isLinkedIn, files);
    KL_ASSIGN(const std::string cppBuffers, addBuffers(subject.buffers, Language::Cpp, files));
    KL_ASSIGN(const std::string pythonBuffers, addBuffers(subject.buffers, Language::Python, files));
    KL_ASSIGN(const std::string body,
              hostStatements(isPython ? Language::Python : Language::Cpp, *subject.program, subject.schedule,
                             subject.buffers, subject.limits, files));
    const Arch arch = build.arch.real();
    const auto add = [&](const std::string& name, const std::string& from) {
        const std::pair<const char*, std::string> fillings[] = {
            {"@WHAT@", subject.description},
            {"@SOURCES@", sources},
            {"@CUDA_SOURCES@", isLinkedIn ? sources : ""},
            {"@ARCH@", arch.name()},
            {"@SM@", arch.name().substr(3)},
            {"@FLAGS@",
             fmt::format("-std={} -I{}", build.program->options.standard,
                         target == ExportTarget::CMake && isLinkedIn ? "${PROJECT_SOURCE_DIR}/include"
                                                                     : "include")},
            {"@COOPERATIVE@",
             std::ranges::any_of(subject.schedule.launches, &Launch::isCooperative) ? "True" : "False"},
            {"@LOOKUP@\n", isLinkedIn ? "// In kernels.cu.\nCUfunction kernel(const char* "
                                        "symbol);\nCUdeviceptr variable(const char* symbol);\n"
                                      : std::string(embeddedText("resources/export/cubin_lookup.h"))},
            {"@BUFFERS@\n", name.ends_with(".py") ? pythonBuffers : cppBuffers},
            {"@BODY@\n", body}};
        files[name] = embeddedText("resources/export/" + from);
        for (const auto& [mark, text] : fillings)
            files[name] = replaceAll(files[name], mark, text);
    };

    std::string commands = isLinkedIn || target == ExportTarget::CMake ? "" : "make kernels.cubin\n";
    if (!isLinkedIn)
        add("Makefile", "cubin.mk");
    if (isPython) {
        add("main.py", kExportTargets[static_cast<int>(target)] + ".py.in");
        commands += "python3 main.py\n";
    } else if (target == ExportTarget::PyTorch) {
        add("extension.cpp", "extension.cpp");
        add("setup.py", "setup.py.in");
        add("main.py", "torch.py.in");
        commands += "python3 setup.py build_ext --inplace\npython3 main.py\n";
    } else {
        add("main.cpp", "main.cpp");
        if (target == ExportTarget::CMake)
            add("CMakeLists.txt", isLinkedIn ? "source_project.cmake" : "ptx_project.cmake");
        commands += target == ExportTarget::CMake ? "cmake -B build\ncmake --build build\nbuild/main\n"
                                                  : "make main\n./main\n";
    }
    for (const char* header : {"run.h", "launch.h"})
        if (!isPython)
            add(header, header);
    files["README.md"] =
        fmt::format("# Exported from Kernel Lab\n\n{}\n\nWith CUDA 13's nvcc on the path, in this "
                    "folder:\n\n```sh\n{}```\n\n"
                    "Buffers start from `data/NAME.bin`, or as zeros, and end in `NAME.out`, as raw bytes.\n",
                    subject.description, commands);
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
    KL_ASSIGN(Subject subject, chooseSubject(build, strategy));
    subject.hasSetup = !build.experiment.setup().empty();
    KL_ASSIGN(const Files files, projectFiles(build, std::move(subject), target));
    for (const auto& [name, text] : files) {
        fs::create_directories((folder / name).parent_path(), problem);
        KL_CHECK(writeFileAtomically(folder / name, text, Durability::SurvivesCrash));
    }
    return {};
}

}  // namespace kernellab
