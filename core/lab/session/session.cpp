#include "core/lab/session/session.h"

#include "core/base/data/csv_numbers.h"
#include "core/base/data/npy.h"
#include "core/base/os/system.h"
#include "core/base/text/strings.h"
#include "core/experiment/plan/data_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <sstream>

namespace kernellab {

namespace {

Bytes elementsOf(const Bytes& whole, std::uint64_t size, const ElementRange& range) {
    Bytes bytes;
    for (std::uint64_t row = 0; row < range.rows; ++row) {
        for (std::uint64_t i = 0; i < range.count; ++i) {
            const std::uint64_t at = (range.first + row * range.pitch + i * range.stride) * size;
            if (at >= whole.size())
                break;
            bytes.insert(bytes.end(), whole.data() + at, whole.data() + at + size);
        }
    }
    return bytes;
}

}  // namespace

Result<DeviceInfo> chooseGpu(const protocol::Machine& machine, std::optional<int> index) {
    const auto gpus = std::span(machine.devices)
                          .first(std::ranges::count(machine.devices, DeviceKind::Gpu, &DeviceInfo::kind));
    if (gpus.empty())
        return Failure(machine.whyNoGpu);
    if (index && *index >= std::ssize(gpus))
        return fail("no-device"_id, fmt::format("There is no GPU {}: the machine has {}, counted from 0.",
                                                *index, counted(gpus.size(), "GPU")));
    if (index)
        return gpus[*index];
    const auto served = std::ranges::find_if(
        gpus, [](const DeviceInfo& gpu) { return checkServed(targetOf(gpu)).has_value(); });
    return served == gpus.end() ? gpus[0] : *served;
}

Result<DeviceInfo> chooseDevice(const protocol::Machine& machine, DeviceChoice choice,
                                std::optional<int> gpuIndex) {
    Result<DeviceInfo> gpu = chooseGpu(machine, gpuIndex);
    const bool takesGpu = choice == DeviceChoice::Gpu || (choice == DeviceChoice::Auto &&
                                                          (gpuIndex || (gpu && checkServed(targetOf(*gpu)))));
    const auto cpu = std::ranges::find(machine.devices, DeviceKind::Cpu, &DeviceInfo::kind);
    if (!takesGpu && cpu != machine.devices.end())
        return *cpu;
    if (choice == DeviceChoice::Cpu)
        return fail("no-device"_id, "This build of Kernel Lab has no CPU simulator.");
    return gpu;
}

Result<protocol::Machine> Session::machine(const Control& control) {
    if (!machine_) {
        KL_ASSIGN(machine_,
                  runner_.ask<protocol::Machine>(protocol::Describe{}, kHousekeepingSeconds, control));
    }
    return *machine_;
}

Result<DeviceInfo> Session::chooseDevice(DeviceChoice choice, const Control& control) {
    KL_ASSIGN(const protocol::Machine found, machine(control));
    return kernellab::chooseDevice(found, choice, gpu_);
}

void Session::warmUp(DeviceChoice choice, const Control& control) {
    if (warmProcessId_ != 0 && warmProcessId_ == runner_.processId())
        return;
    if (const Result<DeviceInfo> device = chooseDevice(choice, control))
        (void)load({.device = device->kind, .gpu = device->index}, control);
}

Status Session::load(protocol::Setup setup, const Control& control) {
    ++loads_;
    KL_CHECK(runner_.ask<std::monostate>(std::move(setup), kHousekeepingSeconds, control));
    warmProcessId_ = runner_.processId();
    return {};
}

Result<Bytes> Session::readStored(const BufferHandle& buffer, const ElementRange& range,
                                  const Control& control) {
    if (buffer.copies && buffer.copies->contains(buffer.snapshot))
        return elementsOf(buffer.copies->at(buffer.snapshot), buffer.type.size, range);
    if (buffer.load != loads_)
        return fail("results-gone"_id, "The runner no longer holds these buffers.");
    KL_ASSIGN(protocol::Data data,
              runner_.ask<protocol::Data>(
                  protocol::Read{.buffer = buffer.index, .snapshot = buffer.snapshot, .range = range},
                  kHousekeepingSeconds, control));
    return std::move(data.bytes);
}

void Session::keep(const std::vector<BufferHandle>& buffers, std::uint64_t bytes, const Control& control) {
    for (const BufferHandle& buffer : buffers) {
        if (buffer.count * buffer.type.size > bytes)
            continue;
        bytes -= buffer.count * buffer.type.size;
        if (Result<Bytes> copy = readStored(buffer, {.count = buffer.count}, control))
            (*buffer.copies)[buffer.snapshot] = std::move(*copy);
    }
}

Result<Bytes> Session::read(const BufferHandle& buffer, const ElementRange& range, const Control& control) {
    KL_ASSIGN(Bytes own, readStored(buffer, range, control));
    if (buffer.minus.empty())
        return own;
    BufferHandle subtrahend = buffer;
    subtrahend.snapshot = std::exchange(subtrahend.minus, {});
    KL_ASSIGN(const Bytes other, read(subtrahend, range, control));
    Bytes differences;
    for (std::size_t at = 0; at < other.size(); at += buffer.type.size) {
        for (const Field& field : buffer.type.fields) {
            const auto value = [&](const Bytes& bytes) {
                return loadNumber(field.scalar, &bytes[at + field.offset]).asReal();
            };
            storeAs(&*differences.insert(differences.end(), sizeof(double), 0), value(own) - value(other));
        }
    }
    return differences;
}

Status Session::save(const BufferHandle& buffer, const fs::path& path, const Control& control) {
    if (buffer.count * buffer.type.size > kMaxDataFileBytes)
        return fail("input-too-large"_id, fmt::format("'{}' is larger than the {} that can be written.",
                                                      buffer.name, describeBytes(kMaxDataFileBytes)));
    const std::string ending = toLower(path.extension().string());
    const bool isTable = ending == ".csv" || ending == ".tsv";
    const char separator = ending == ".tsv" ? '\t' : ',';
    std::string file = isTable ? csvHeader(buffer.shownType(), separator) : "";
    if (ending == ".npy") {
        KL_ASSIGN(file, npyHeader(buffer.shownType(), buffer.count));
    }
    for (ElementRange piece{0, std::max<std::uint64_t>(1, (16 << 20) / buffer.type.size)};
         piece.first < buffer.count; piece.first += piece.count) {
        KL_ASSIGN(const Bytes bytes, read(buffer, piece, control));
        file += isTable ? csvRows(buffer.shownType(), bytes, separator) : std::string(asText(bytes));
    }
    return writeFileAtomically(path, file);
}

std::optional<GpuTarget> localGpu() {
    const fs::path memo = userCacheFolder() / "gpus";
    const std::string key =
        fmt::format("{} [{}] [{}]\n", bootId(), environmentVariable("CUDA_VISIBLE_DEVICES"),
                    environmentVariable("LD_LIBRARY_PATH"));
    protocol::Machine machine;
    if (const std::string kept = readFile(memo, 1 << 16).value_or(""); kept.starts_with(key)) {
        std::istringstream lines(kept.substr(key.size()));
        for (DeviceInfo gpu{.kind = DeviceKind::Gpu, .name = {}}; lines >> gpu.sm >> gpu.driverVersion;)
            machine.devices.push_back(gpu);
    } else if (machine = Session().machine().value_or(machine); chooseGpu(machine, 0)) {
        std::string text = key;
        for (const DeviceInfo& device : machine.devices)
            if (device.kind == DeviceKind::Gpu)
                text += fmt::format("{} {}\n", device.sm, device.driverVersion);
        std::error_code ignored;
        fs::create_directories(memo.parent_path(), ignored);
        (void)writeFileAtomically(memo, text, Durability::SurvivesCrash);
    }
    const Result<DeviceInfo> gpu = chooseGpu(machine, std::nullopt);
    return gpu ? std::optional(targetOf(*gpu)) : std::nullopt;
}

}  // namespace kernellab
