#include "app/commands/doctor_commands.h"

#include "core/base/os/input_file.h"

#include <fmt/format.h>

namespace kernellab {

namespace {

Result<LookUp> lookUpOf(const InspectCommand& command, const Inputs& inputs, std::string& origin) {
    const std::string& archName = inputs.overrides.arch;
    KL_ASSIGN(const std::optional<GpuTarget> gpu,
              archName.empty() ? gpuInMind(inputs) : std::optional<GpuTarget>());
    if (archName.empty())
        origin = gpu ? "That is this machine's GPU; --arch names another."
                     : "No GPU was found, so that is a guess; --arch names yours.";
    const auto arch = archName.empty() ? Arch{gpu ? gpu->sm : kDefaultSm} : parseArch(archName);
    if (!arch)
        return fail("wrong-call"_id, "--arch takes the name of an arch, such as sm_90.");
    const CudaVersion own =
        CudaVersion::ofNumber(gpu ? gpu->driverVersion : pinnedRelease().version.number());
    const auto driver =
        command.driverVersion.empty() ? own.major * 10 + own.minor : parseCudaVersion(command.driverVersion);
    if (!driver)
        return fail("wrong-call"_id, "--driver takes a CUDA version, such as 12.4.");
    return LookUp{arch->sm, command.lookUp, *driver};
}

Result<Listing> listChosenImage(const InspectCommand& command, const Inspection& binary, int gpuSm) {
    const bool wantsPtx = command.emitKind == "ptx";
    const auto merit = [gpuSm](const Inspection::Image& image) {
        return std::pair(image.kernels > 0, image.stored.arch.runsOn(gpuSm));
    };
    const Inspection::Image* chosen = nullptr;
    for (int number = 0; number < std::ssize(binary.images); ++number) {
        const Inspection::Image& image = binary.images[number];
        if (image.stored.kind != (wantsPtx ? DeviceImage::Kind::Ptx : DeviceImage::Kind::Cubin))
            continue;
        const bool isBestSoFar = !chosen || merit(image) > merit(*chosen);
        if (command.image < 0 ? isBestSoFar : number == command.image)
            chosen = &image;
    }
    if (!chosen)
        return fail("wrong-call"_id,
                    fmt::format("The file has no such image with {}.", wantsPtx ? "PTX" : "machine code"));
    return listImage(binary, *chosen);
}

}  // namespace

Status ExplainCommand::perform(const Inputs& inputs, Answer& answer) const {
    const bool isPiped = inputs.files.empty() || inputs.files[0] == "-";
    KL_ASSIGN(const std::string bytes,
              isPiped ? readStandardInput(kMaxLogBytes) : readFile(inputs.files[0], kMaxLogBytes));
    answer.explanation = explainLog(decodeLog(bytes), isPiped ? "log" : inputs.files[0]);
    return {};
}

Status InspectCommand::perform(const Inputs& inputs, Answer& answer) const {
    KL_CHECK(checkOutputs(inputs, {output, linkedFile}, answer));
    KL_ASSIGN(const LookUp wanted, lookUpOf(*this, inputs, answer.originOfGpu));
    KL_ASSIGN(InputFile file, InputFile::open(inputs.files[0]));
    KL_ASSIGN(answer.binary, inspectBinary(std::move(file), inputs.files[0]));
    if (!linkedFile.empty()) {
        KL_ASSIGN(const Bytes cubin, linkBinary(*answer.binary, wanted.gpuSm));
        KL_CHECK(writeFileAtomically(linkedFile, asText(cubin)));
        KL_ASSIGN(answer.binary, inspectBinary(InputFile::holding(asText(cubin)), linkedFile));
    }

    answer.prediction = predictLookUp(*answer.binary, wanted);
    answer.findings = answer.prediction->findings;
    // Only to read a file that would not load is no failure.
    if (lookUp.empty())
        for (Finding& finding : answer.findings)
            finding.severity = Severity::Warning;

    if (emitKind.empty())
        return {};
    KL_ASSIGN(Listing listing, listChosenImage(*this, *answer.binary, wanted.gpuSm));
    if (!output.empty())
        return writeFileAtomically(output, listing.text);
    answer.emitted = {.kind = emitKind, .text = std::move(listing.text)};
    return {};
}

}  // namespace kernellab
