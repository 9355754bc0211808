#include "core/compiler/program/whole_program.h"

#include "core/base/os/system.h"
#include "core/base/os/temporary_folder.h"
#include "core/base/os/tool.h"
#include "core/base/text/embedded.h"
#include "core/base/text/strings.h"
#include "core/compiler/program/builder.h"
#include "core/compiler/program/compiler.h"
#include "core/compiler/program/compiler_log.h"
#include "core/compiler/toolkit/nvcc.h"
#include "core/compiler/toolkit/toolkit.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>

namespace kernellab {
namespace {

constexpr std::uint64_t kMaxCachedFileBytes = 1 << 30;
constexpr double kLongestLinkSeconds = 300;

/// Also removes the files that have not been used for longest, past a limit.
fs::path cachedProgramFile(const std::string& key) {
    constexpr std::size_t kMostCachedFiles = 400;
    const fs::path folder = userCacheFolder() / "programs";
    std::error_code ignored;
    fs::create_directories(folder, ignored);
    if (std::vector<fs::path> files = entriesOf(folder); files.size() > kMostCachedFiles) {
        std::multimap<fs::file_time_type, fs::path> byUse;
        for (const fs::path& file : files)
            byUse.emplace(fs::last_write_time(file, ignored), file);
        for (; byUse.size() > kMostCachedFiles / 2; byUse.erase(byUse.begin()))
            fs::remove(byUse.begin()->second, ignored);
    }
    return folder / fmt::format("{:016x}", stableHash(key));
}

bool isCached(const fs::path& file) {
    std::error_code problem;
    fs::last_write_time(file, fs::file_time_type::clock::now(), problem);
    return !problem;
}

std::string objectKey(const Unit& unit, const BuildOptions& options) {
    std::vector<std::string> parts{unit.source.text,
                                   unit.source.name,
                                   canonicalName(unit.source.name),
                                   installedToolkit(options.cuda).nvcc.path,
                                   installedToolkit(options.cuda).release.version.text(),
                                   fmt::format("{} {} {} {}", options.arch.name(), options.standard,
                                               options.debugInfo, options.fastMath),
                                   join(options.includeFolders, "\n"),
                                   join(options.defines, "\n"),
                                   std::string(embeddedText("resources/programs/old_cuda.h")),
                                   std::string(embeddedText("resources/programs/helpers.h"))};
    for (const Header& header : unit.headers)
        parts.insert(parts.end(), {header.file.name, header.file.text});
    return join(parts, std::string_view("\0", 1));
}

/// nvcc's own device link would define the function that an object registers with.
Result<std::string> withOurRegistration(const std::string& object, const std::string& function) {
    static const RE2 registration(R"((__cudaRegisterLinkedBinary_\w+)\x00)", RE2::Latin1);
    std::string name;
    if (!RE2::PartialMatch(object, registration, &name))
        return object;
    const TemporaryFolder folder;
    const fs::path file = folder.path() / "unit.o";
    KL_CHECK(writeFileAtomically(file, object, Durability::SurvivesCrash));
    const ToolOutput ran =
        runTool({"objcopy", "--redefine-sym", name + "=" + function, file}, {}, kLongestLinkSeconds);
    return ran.succeeded ? readFile(file, kMaxCachedFileBytes)
                         : fail("no-host-compiler"_id, std::string(trim(ran.errors)));
}

struct CompiledFile {
    UnitPointer unit;
    fs::path objectFile;
    std::string object;
};

Result<CompiledFile> compileFile(const SourceFile& source, const BuildOptions& options,
                                 const HostedNames& names, const std::stop_token& stop) {
    KL_CHECK(checkSourceLimits(source));
    Unit unit{.source = source, .isFromNvcc = true};
    KL_ASSIGN(unit.headers, findHeaders(source, options.includeFolders, options.unsaved));
    for (const Header& header : unit.headers)
        if (std::ranges::count(options.unsaved, canonicalName(header.file.name), &SourceFile::name) > 0)
            return fail(
                "not-built"_id,
                fmt::format("{} has unsaved changes, and nvcc reads it from the disk.", header.file.name), {},
                "Save it, and run again.");

    const std::string stem = cachedProgramFile(objectKey(unit, options));
    if (!isCached(stem + ".o") || !isCached(stem + ".ptx") || !isCached(stem + ".log")) {
        KL_ASSIGN(const NvccOutput output, compileWithNvcc(source, unit.headers, options, stop));
        unit.output.log = output.log;
        if (!output.succeeded)
            return Failure(readCompilerLog(unit, options));
        KL_ASSIGN(const std::string object, withOurRegistration(output.object, names.registerFunction));
        for (const auto& [ending, bytes] :
             {std::pair(".ptx", &output.ptx), {".log", &output.log}, {".o", &object}})
            KL_CHECK(writeFileAtomically(stem + ending, *bytes, Durability::SurvivesCrash));
    }
    KL_ASSIGN(std::string ptx, readFile(stem + ".ptx", kMaxCachedFileBytes));
    KL_ASSIGN(std::string object, readFile(stem + ".o", kMaxCachedFileBytes));
    unit.output = {true, readFile(stem + ".log", kMaxCachedFileBytes).value_or("")};
    unit.findings = readCompilerLog(unit, options);
    // For the names and lines of the kernels.
    unit.part = separateDevicePart(source, unit.headers,
                                   {options.includeFolders,
                                    installedToolkit(options.cuda).includeFolders(),
                                    macrosOfCompile(options),
                                    {}})
                    .value_or(DevicePart());
    return CompiledFile{ptx.empty() ? nullptr : withPtx(unit, std::move(ptx)), stem + ".o",
                        std::move(object)};
}

std::optional<Location> findCallOf(const std::string& callee, const Unit& unit) {
    for (const ptx::Function& function : unit.module.functions)
        for (const ptx::Instruction& instruction : function.instructions)
            if (instruction.mnemonic() == "call" &&
                std::ranges::count(instruction.operands, callee, &ptx::Operand::name) > 0)
                return ptx::userLocation(unit.module, instruction.place, unit.userFiles);
    return std::nullopt;
}

/// Lets the link succeed. No device is given it.
UnitPointer unitDefining(const std::string& function, const Unit& like) {
    const std::string_view text = like.output.ptx;
    const std::string header(text.substr(0, text.find('\n', text.find(".address_size"))));
    return withPtx({.source = {.name = function, .text = {}}, .output = {.succeeded = true}},
                   fmt::format("{}\n.visible .func (.param .b32 result) {}() {{ trap; }}\n",
                               replaceAll(header, ", debug", ""), function));
}

void noteWhatHostUses(const std::string& object, WholeProgram& program) {
    static const RE2 clock(R"((?:\x00clock|\x00gettimeofday|\x00clock_gettime|clock3nowEv)\x00)",
                           RE2::Latin1);
    program.readsClock |= RE2::PartialMatch(object, clock);
    for (const std::string library : {"cublas", "curand", "cufft", "cusparse", "cusolver"})
        if (contains(object, std::string(1, '\0') + library))
            program.libraries.push_back(library);
}

Findings readHostLinkLog(const std::string& log, const WholeProgram& program, bool isForGpu) {
    static const RE2 undefined(R"((?:.*ld: )?(?:(.*):(\d+)(?::\S*)?: |.*)undefined reference to .(.*).)");
    static const RE2 ofCuda(R"(_*(cuda|cu[A-Z]|cublas|curand|cufft|cusparse|cusolver|nvtx).*)");
    Findings findings;
    std::set<std::string> named;
    for (const std::string_view line : split(log, '\n')) {
        std::string file, number, name;
        if (!RE2::FullMatch(std::string(line), undefined, &file, &number, &name) ||
            !named.insert(name).second)
            continue;
        Location where;
        for (const SourceFile& source : program.device->sources)
            if (!file.empty() && canonicalName(file) == canonicalName(source.name))
                where = {source.name, static_cast<int>(parseInteger(number).value_or(0))};
        if (name == "main")
            findings.push_back(error("host-link-failed"_id, "The program has no main.", {},
                                     "To run its kernels by themselves, use `run`, with run settings."));
        else if (!isForGpu && RE2::FullMatch(name, ofCuda))
            findings.push_back(error("unsupported-call"_id,
                                     fmt::format("The CPU simulator does not have {}.", name), where));
        else
            findings.push_back(error("host-link-failed"_id, fmt::format("No file defines {}.", name), where));
    }
    return findings.empty() ? Findings{error("host-link-failed"_id, std::string(trim(log)))} : findings;
}

}  // namespace

Result<WholeProgram> buildWholeProgram(const std::vector<SourceFile>& sources, const BuildOptions& options,
                                       const HostedNames& names, const std::stop_token& stop) {
    if (!findOnPath("g++"))
        return fail("no-host-compiler"_id, "Host code needs g++, which is not installed.");
    if (!options.rdc || !options.devrt || options.lto)
        return fail(
            "wrong-call"_id,
            "A whole program is always built with -rdc and cudadevrt, and without link-time optimisation.");
    WholeProgram program;
    std::vector<UnitPointer> units;
    for (const SourceFile& source : sources) {
        KL_ASSIGN(const CompiledFile file, compileFile(source, options, names, stop));
        program.objects.push_back(file.objectFile);
        program.registeringObjects += contains(file.object, names.registerFunction) ? 1 : 0;
        noteWhatHostUses(file.object, program);
        if (!file.unit)
            continue;
        units.push_back(file.unit);
        if (!program.oldWait)
            program.oldWait = findCallOf(names.oldWaitFunction, *file.unit);
    }
    if (units.empty())
        return fail("no-kernels"_id, "None of the files is CUDA or C++.");
    if (program.oldWait)
        units.push_back(unitDefining(names.oldWaitFunction, *units[0]));
    Program device = *linkProgram(sources, options, std::move(units));
    if (program.oldWait)
        device.units.pop_back();
    program.device = std::make_shared<const Program>(std::move(device));
    return program;
}

Result<fs::path> findRuntimeLibrary(const BuildOptions& options) {
    const Toolkit& toolkit = installedToolkit(options.cuda);
    KL_ASSIGN(const fs::path beside, toolkit.cudadevrt.require());
    const fs::path library =
        beside.parent_path() / fmt::format("libcudart.so.{}", toolkit.release.version.major);
    if (!isFile(library))
        return fail("no-toolkit"_id, fmt::format("{} is missing.", library.string()), {},
                    "Install the CUDA runtime again.");
    return library;
}

Result<fs::path> linkExecutable(const WholeProgram& program, const HostLink& link,
                                const std::stop_token& stop) {
    KL_ASSIGN(const fs::path runtime, findRuntimeLibrary(program.device->options));
    std::vector<std::string> command{"env", "LC_ALL=C", "g++", "-pie", "-pthread"};
    command.insert(command.end(), program.objects.begin(), program.objects.end());
    // The lab's library stands first, so that its functions hide NVIDIA's. A program's libraries inherit an
    // RPATH.
    command.insert(command.end(), {"-Wl,--no-as-needed,--disable-new-dtags", link.library});
    if (link.isForGpu)
        command.push_back(runtime);
    // CUDA 13 gave these names further parameters, so the lab's libraries have 12's forms under others.
    if (runtime.extension() == ".12")
        command.emplace_back(link.isForGpu ? "-Wl,--wrap=cudaGraphAddNode"
                                           : "-Wl,--wrap=cudaGraphAddNode,--wrap=cudaGraphAddDependencies,--"
                                             "wrap=cudaStreamUpdateCaptureDependencies");
    for (const std::string& name : program.libraries)
        if (const fs::path library = runtime.parent_path() / ("lib" + name + ".so");
            link.isForGpu && isFile(library))
            command.push_back(library);
    for (const fs::path& folder : {fs::path("$ORIGIN"), link.library.parent_path(), runtime.parent_path()})
        command.insert(command.end(), {"-Xlinker", "-rpath", "-Xlinker", folder});
    if (link.isPortable)
        command.insert(command.end(), {"-static-libstdc++", "-static-libgcc"});

    const fs::path executable = cachedProgramFile(join(command, "\n"));
    if (isCached(executable))
        return executable;
    const TemporaryFolder folder;
    command.insert(command.end(), {"-o", folder.path() / "program"});
    const ToolOutput ran = runTool(command, {}, kLongestLinkSeconds, stop);
    if (stop.stop_requested())
        return fail("stopped"_id, "The build was stopped.");
    if (!ran.succeeded)
        return Failure(readHostLinkLog(ran.errors, program, link.isForGpu));
    // Another lab may want the same file at once, and must find it whole and executable.
    const fs::path unfinished = executable.string() + "." + folder.path().filename().string();
    std::error_code problem;
    if (fs::copy_file(folder.path() / "program", unfinished, problem))
        fs::rename(unfinished, executable, problem);
    if (problem)
        return fail("cannot-write"_id,
                    fmt::format("Cannot write {}: {}.", executable.string(), problem.message()));
    return executable;
}

}  // namespace kernellab
