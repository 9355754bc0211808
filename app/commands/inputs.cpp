#include "app/commands/inputs.h"

#include "core/lab/session/notebook.h"

#include <fmt/format.h>

#include <set>

namespace kernellab {

Result<std::vector<SourceFile>> readSources(const std::vector<std::string>& files) {
    std::vector<SourceFile> sources;
    for (const std::string& file : files) {
        if (isNotebookName(file)) {
            KL_ASSIGN(const std::vector<SourceFile> cells, readCudaCells(file));
            std::ranges::move(cellsOfOneProgram(cells), std::back_inserter(sources));
        } else {
            KL_ASSIGN(sources.emplace_back(), readSourceFile(file));
        }
    }
    return sources;
}

Status checkOutputs(const Inputs& inputs, std::vector<std::string> outputs, Answer& answer) {
    for (const auto& written : inputs.run.write)
        outputs.push_back(written.second);
    std::erase(outputs, "");
    std::vector<std::string> files =
        answer.build && !outputs.empty() ? filesOf(answer.build->request) : inputs.files;
    for (std::string& file : files)
        file = canonicalName(notebookFileOf(file));
    std::set<std::string> written;
    for (const std::string& output : outputs) {
        answer.takesStandardOutput |= streamNamedBy(output) == 1;
        if (answer.takesStandardOutput && inputs.json)
            return fail("wrong-call"_id,
                        fmt::format("--json takes standard output, so '{}' cannot.", output));
        if (streamNamedBy(output) || output == "/dev/null")
            continue;
        if (std::ranges::count(files, canonicalName(output)) > 0) {
            answer.findings.clear();  // The exit status is that of the first error.
            return fail("wrong-call"_id,
                        fmt::format("Writing to '{}' would replace a file of the program.", output));
        }
        if (!written.insert(canonicalName(output)).second)
            return fail("wrong-call"_id, fmt::format("Two outputs are both named '{}'.", output));
    }
    return {};
}

Result<std::optional<GpuTarget>> gpuInMind(const Inputs& inputs) {
    if (inputs.run.remote.empty() && !inputs.run.gpu)
        return inputs.run.device == DeviceChoice::Cpu ? std::nullopt : localGpu();
    Session session;
    session.connectTo(inputs.run.remote);
    session.useGpu(inputs.run.gpu);
    KL_CHECK(session.machine(tellingProgress()));
    const Result<DeviceInfo> gpu = session.chooseDevice(DeviceChoice::Gpu);
    if (!gpu && inputs.run.gpu)
        return Failure(gpu.error());
    return gpu ? std::optional(targetOf(*gpu)) : std::nullopt;
}

Status buildFiles(const Inputs& inputs, Answer& answer) {
    KL_ASSIGN(std::vector<SourceFile> sources, readSources(inputs.files));
    KL_ASSIGN(const std::optional<GpuTarget> gpu, gpuInMind(inputs));
    answer.build =
        buildExperiment({.sources = std::move(sources), .overrides = inputs.overrides, .gpu = gpu});
    answer.findings = answer.build->findings;
    return {};
}

Control tellingProgress() {
    return {.onProgress = [](const Progress& progress) { fmt::print(stderr, "{}\n", progress.text); }};
}

}  // namespace kernellab
