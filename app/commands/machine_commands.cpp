#include "app/commands/machine_commands.h"

#include "core/compiler/toolkit/fetch.h"
#include "core/compiler/toolkit/nvrtc.h"

namespace kernellab {

Status DevicesCommand::perform(const Inputs& inputs, Answer& answer) const {
    Session session;
    session.connectTo(inputs.run.remote);
    const Result<protocol::Machine> machine = session.machine(tellingProgress());
    const Result<DeviceInfo> gpu =
        machine.and_then([&](const protocol::Machine& found) { return chooseGpu(found, inputs.run.gpu); });
    const int cuda = chooseTarget({.cuda = inputs.overrides.cuda,
                                   .gpu = gpu ? std::optional(targetOf(*gpu)) : std::nullopt})
                         .cuda;

    answer.toolkit = &installedToolkit(cuda);
    for (const ToolkitPart* part : answer.toolkit->parts())
        append(answer.findings,
               withSeverity(part->whyMissing, part->isEssential ? Severity::Error : Severity::Warning));
    append(answer.findings, withSeverity(answer.toolkit->passedOver, Severity::Warning));
    if (const auto sms = supportedSms(cuda))
        answer.sms = *sms;
    else
        append(answer.findings, sms.error());
    answer.nvrtcVersion = nvrtcVersionText(cuda).value_or("");

    if (!machine)
        return Failure(machine.error());
    answer.devices = machine->devices;
    if (!gpu)
        append(answer.findings, withSeverity(gpu.error(), inputs.run.gpu ? Severity::Error : Severity::Note));
    for (const DeviceInfo& device : answer.devices)
        if (const Status served = device.kind == DeviceKind::Gpu ? checkServed(targetOf(device)) : Status();
            !served)
            append(answer.findings, withSeverity(served.error(), Severity::Warning));
    return {};
}

Status FetchCommand::perform(const Inputs& inputs, Answer& /*answer*/) const {
    const fs::path into = folder.empty() ? userWheelFolder() : fs::path(folder);
    if (inputs.overrides.cuda != 0)
        return fetchMissingParts(inputs.overrides.cuda, into, tellingProgress());
    KL_ASSIGN(const std::optional<GpuTarget> gpu, gpuInMind(inputs));
    const TargetWish wish{.arch = parseArch(inputs.overrides.arch), .gpu = gpu};
    if (!inputs.overrides.arch.empty() && !wish.arch)
        return fail("wrong-call"_id, "--arch takes the name of an arch, such as sm_90.");
    KL_CHECK(fetchMissingParts(chooseTarget(wish).cuda, into, tellingProgress()));
    if (const std::optional<BuildTarget> needed = gpu ? targetFor(*gpu) : std::nullopt)
        return fetchMissingParts(needed->cuda, into, tellingProgress());
    return {};
}

}  // namespace kernellab
