#include "core/lab/export/device_sources.h"

#include "core/analysis/listing/listing.h"
#include "core/base/text/demangle.h"
#include "core/base/text/strings.h"
#include "core/code/ptx/device_runtime.h"
#include "core/compiler/program/compiler.h"
#include "core/experiment/trace/instrument.h"

#include <fmt/core.h>

#include <algorithm>

namespace kernellab {
namespace {

bool isSafeInShell(const std::string& text) {
    return std::ranges::all_of(text, [](char c) { return isWordCharacter(c) || contains(".=+-", {&c, 1}); });
}

std::vector<std::string> flagsOf(const BuildOptions& options) {
    // The helpers need C++17.
    std::vector<std::string> flags{options.standard == "c++20" ? "-std=c++20" : "-std=c++17",
                                   "--expt-relaxed-constexpr", "--extended-lambda"};
    if (options.fastMath)
        flags.emplace_back("--use_fast_math");
    if (options.debugInfo)
        flags.emplace_back("-G");
    if (options.maxRegisters > 0)
        flags.push_back(fmt::format("--maxrregcount={}", options.maxRegisters));
    for (const std::string& define : options.defines)
        if (isSafeInShell(define))
            flags.push_back("-D" + define);
    return flags;
}

/// The lines that bring these sources into a file of ours.
std::string inclusion(const Program& program, const PlacedSources& placed,
                      const std::set<std::size_t>& units) {
    std::string text = "#include <cassert>\n#include <cfloat>\n#include <cstdint>\n#include <cstdio>\n\n";
    for (std::string define : program.options.defines) {
        const std::size_t equals = define.find('=');
        if (!isSafeInShell(define))
            text += "#define " +
                    (equals == std::string::npos ? define + " 1" : define.replace(equals, 1, " ")) + "\n";
    }
    for (const std::size_t index : units) {
        const std::string line = fmt::format("#include \"{}\"\n", placed.compiled[index]);
        text += program.units[index]->part.hostNames.contains("main")
                    ? fmt::format("#define main main_of_source{}\n{}#undef main\n", index + 1, line)
                    : line;
    }
    return text;
}

std::vector<const Workload::Call*> allCalls(const Workload& work) {
    std::vector<const Workload::Call*> all;
    for (const auto* calls : {&work.calls, &work.setup})
        for (const Workload::Call& call : *calls)
            all.push_back(&call);
    return all;
}

/// The sources whose names the written code uses. The others are compiled by themselves.
std::set<std::size_t> unitsToInclude(const Workload& work) {
    const Program& program = *work.program;
    std::set<std::size_t> units;
    for (const Workload::Call* call : allCalls(work)) {
        const FunctionName name = parseFunctionName(call->kernel->name);
        const auto declares = [&](std::size_t index) {
            return !name.name.ends_with('>') && std::ranges::count(program.units[index]->part.declarations,
                                                                   name.bareName(), &Declaration::name) > 0;
        };
        if (std::ranges::none_of(units, declares))
            units.insert(homeOf(program, call->kernel->name));
    }
    for (const Workload::Buffer& buffer : work.buffers)
        for (std::size_t index = 0; buffer.isVariable() && index < program.units.size(); ++index)
            for (const ptx::Variable& variable : program.units[index]->module.variables)
                if (variable.name == buffer.spec.variable && variable.linkage != ptx::Linkage::External)
                    units.insert(index);
    std::erase_if(units, [&program](std::size_t index) { return isPtxSource(program.sources[index]); });
    return units;
}

/// nvcc leaves out a template or a static kernel that no code names.
std::string mentionsOfKernels(const Workload& work) {
    std::set<std::string> addresses;
    for (const Workload::Call* call : allCalls(work)) {
        const std::size_t home = homeOf(*work.program, call->kernel->name);
        const ptx::Function& kernel = *work.program->units[home]->module.find(call->kernel->name);
        if (kernel.linkage != ptx::Linkage::Visible || call->name.ends_with('>'))
            addresses.insert("(const void*)" + call->name);
    }
    if (addresses.empty() || isPtxSource(work.program->sources[0]))
        return {};
    return fmt::format(
        "// nvcc leaves out a kernel like these if no code names it.\nconst void* {}[] = {{{}}};\n",
        work.unusedName("kernels_to_keep"), join({addresses.begin(), addresses.end()}, ", "));
}

std::string clearOfMacros(const Workload& work, const std::string& code) {
    std::string usersWords;
    for (const Workload::Call* call : allCalls(work))
        usersWords += " " + call->name + " " + describe(call->kernel->parameters);
    return undefineClashes(*work.program, code, usersWords);
}

DeviceSources addPtxOf(std::span<const UnitPointer> units, const BuildOptions& options, ProjectFiles& files) {
    DeviceSources sources{.files = {}, .flags = flagsOf(options), .includeFolders = {}};
    for (const auto& unit : units) {
        const std::size_t count = sources.files.size();
        sources.files.push_back(
            fmt::format("generated/kernels{}.ptx", count == 0 ? "" : std::to_string(count + 1)));
        files[sources.files.back()] =
            "// Your kernels, rewritten by Kernel Lab. README.md says how to make this again.\n" +
            replaceAll(withoutDebugLines(unit->output.ptx), ", debug\n", "\n");
    }
    return sources;
}

DeviceSources addMergedProgram(const Program& merged, ProjectFiles& files) {
    BuildOptions options = merged.options;
    options.defines.clear();  // They are in the PTX already, and must not reach merge.cu.
    DeviceSources sources = addPtxOf(std::span(merged.units).first(merged.units.size() - 1), options, files);
    files[sources.files.emplace_back("generated/merge.cu")] = merged.units.back()->source.text;
    return sources;
}

Result<DeviceSources> addRewrittenProgram(const Subject& subject, ProjectFiles& files) {
    const Program& program = *subject.work.program;
    Additions additions = *subject.code.additions;
    if (!additions.code.empty()) {
        files["generated/kernels.cu"] = "// For reading. The lab appends this to your source, and compiles "
                                        "the two to the PTX beside it.\n\n" +
                                        additions.code;
        additions.code.insert(0, filledResource("lab_device.h"));
        additions.code.insert(0, clearOfMacros(subject.work, additions.code));
    }
    const auto built = buildWithAdditions(program, additions);
    if (!built)
        return fail("cannot-export"_id, built.error()[0].message, {},
                    "Export graph or host-sync, which leave the kernels as they are.");
    return addPtxOf((*built)->units, program.options, files);
}

}  // namespace

Result<DeviceSources> addDeviceSources(const Subject& subject, const PlacedSources& placed,
                                       ProjectFiles& files) {
    if (subject.merged)
        return addMergedProgram(*subject.merged, files);
    if (subject.code.additions)
        return addRewrittenProgram(subject, files);
    const Workload& work = subject.work;
    const Program& program = *work.program;
    const LoopCode& code = subject.code;
    DeviceSources sources{
        .files = {}, .flags = flagsOf(program.options), .includeFolders = placed.includeFolders};
    sources.needsDeviceLink =
        program.units.size() > 1 || launchesChildren(program) || contains(code.kernels, "<<<") ||
        contains(code.kernels, "cudaGraphSetConditional") || ptx::usesDeviceRuntime(program.units[0]->module);
    const std::set<std::size_t> included = unitsToInclude(work);
    const std::string top = inclusion(program, placed, included) +
                            clearOfMacros(work, code.kernels + (code.loadsCubin ? "" : code.host)) + "\n" +
                            code.kernels;
    if (!code.loadsCubin) {
        sources.beforeHostCode = top;
    } else if (!included.empty() || !code.kernels.empty()) {
        sources.files.emplace_back("kernels.cu");
        files["kernels.cu"] = "#include \"lab_device.h\"\n" + top + mentionsOfKernels(work);
    }
    for (std::size_t index = 0; index < program.units.size(); ++index) {
        sources.hasUsersHostCode |= program.units[index]->part.hasHostCode && !code.loadsCubin;
        if (included.contains(index))
            continue;
        const bool isPtx = isPtxSource(program.sources[index]);
        sources.files.push_back(fmt::format("source{}.{}", index + 1, isPtx ? "ptx" : "cu"));
        files[sources.files.back()] =
            isPtx ? program.sources[index].text : inclusion(program, placed, {index});
    }
    return sources;
}

}  // namespace kernellab
