#include "core/runner/server/workspace.h"

#include "core/base/text/strings.h"

#include <fmt/core.h>

#include <algorithm>

namespace kernellab {
namespace {

/// Elements that lie close together are fetched in one stretch, since each copy from a GPU costs as much as
/// 64 KiB.
std::uint64_t elementsPerCopy(const ElementRange& range, std::uint64_t elementBytes) {
    if (range.stride == 1)
        return range.count;
    const std::uint64_t apartBytes = range.stride * elementBytes;
    return apartBytes > (64 << 10) ? 1 : (4 << 20) / apartBytes;
}

}  // namespace

Result<std::unique_ptr<Workspace>> Workspace::create(Device& device, std::vector<BufferSpec> buffers,
                                                     bool keepInputs, HostSnapshots& onHost) {
    std::unique_ptr<Workspace> workspace(new Workspace(device, std::move(buffers), onHost));
    KL_CHECK(workspace->prepare(keepInputs));
    return workspace;
}

Workspace::~Workspace() {
    for (const DeviceAddress address : owned_)
        device_->free(address);
}

Status Workspace::prepare(bool keepInputs) {
    KL_ASSIGN(stream_, device_->createStream());
    // A comparison also holds the inputs and the host loop's outputs.
    KL_CHECK(checkRoom(keepInputs ? 3 : 1));
    for (const BufferSpec& buffer : buffers_) {
        const bool isVariable = !buffer.variable.empty();
        const Result<DeviceAddress> address =
            isVariable ? device_->findVariable(buffer.variable) : allocate(buffer);
        const bool mayBeDropped = isVariable && buffer.internal;
        if (!address && !mayBeDropped)
            return Failure(address.error());
        live_.push_back(address.value_or(0));
    }
    for (std::size_t i = 0; i < buffers_.size(); ++i)
        KL_CHECK(fill(buffers_[i], live_[i]));
    return keepInputs ? keep(protocol::kInputs) : Status();
}

Result<DeviceAddress> Workspace::allocate(const BufferSpec& buffer) {
    KL_ASSIGN(const DeviceAddress address, device_->allocate(buffer));
    return owned_.emplace_back(address);
}

Status Workspace::checkRoom(int copies) const {
    constexpr std::uint64_t kNotWorthAsking = 16 << 20;
    std::uint64_t needed = 0;
    for (const BufferSpec& buffer : buffers_)
        needed += buffer.bytes() * copies;
    if (const std::uint64_t free = needed > kNotWorthAsking ? device_->freeBytes() : needed; needed > free) {
        const BufferSpec& largest = *std::ranges::max_element(buffers_, {}, &BufferSpec::bytes);
        return fail(
            "out-of-memory"_id,
            fmt::format("The buffers need {}{}, and the device has {} free. The largest is '{}', with {}.",
                        describeBytes(needed), copies > 1 ? " with the copies that Compare keeps" : "",
                        describeBytes(free), largest.name, describeBytes(largest.bytes())),
            largest.where);
    }
    return {};
}

Status Workspace::fill(const BufferSpec& buffer, DeviceAddress address) const {
    // A variable starts with the value that the source gives it.
    if (buffer.fill == BufferSpec::Fill::Zero && buffer.variable.empty() && !buffer.isOnHost)
        KL_CHECK(stream_->zero(address, buffer.bytes()));
    KL_CHECK(generateFill(buffer, [&](std::uint64_t offset, ByteView piece) {
        return stream_->write(address + offset, piece);
    }));
    for (const Patch& patch : buffer.patches)
        KL_CHECK(stream_->write(address + patch.offset, patch.bytes));
    for (const PointerSlot& slot : buffer.pointers) {
        std::array<std::uint8_t, sizeof(DeviceAddress)> pointer{};
        storeAs(pointer.data(), live_.at(slot.buffer));
        KL_CHECK(stream_->write(address + slot.offset, pointer));
    }
    return {};
}

Result<BoundLaunch> Workspace::bind(const Launch& launch) const {
    KL_ASSIGN(KernelHandle kernel, device_->findKernel(launch));
    BoundLaunch bound{&launch, kernel, launch.grid, launch.parameters, {}};
    if (launch.isCooperative) {
        KL_ASSIGN(const std::uint64_t most, device_->maxResidentBlocks(bound));
        if (launch.shrinksToFit)
            bound.grid = {static_cast<std::uint32_t>(std::min(volume(launch.grid), most)), 1, 1};
        else if (volume(launch.grid) > most)
            return fail(
                "cooperative-launch-too-large"_id,
                fmt::format(
                    "The kernel has a grid barrier, so its {} must all run at once, and the device holds {}.",
                    counted(volume(launch.grid), "block"), withCommas(most)));
    }
    for (const PointerSlot& slot : launch.pointers)
        storeAs(&bound.parameters.at(slot.offset), live_.at(slot.buffer));
    for (const std::uint32_t offset : launch.offsets)
        bound.arguments.push_back(bound.parameters.data() + offset);
    return bound;
}

Status Workspace::copyAll(const Addresses& to, const Addresses& from) const {
    for (std::size_t i = 0; i < buffers_.size(); ++i)
        if (live_[i] != 0 && !buffers_[i].isOnHost)
            KL_CHECK(stream_->copy(to[i], from[i], buffers_[i].bytes()));
    return {};
}

Result<const Workspace::Addresses*> Workspace::addressesOf(const std::string& snapshot) const {
    if (snapshot.empty())
        return &live_;
    if (const auto found = snapshots_.find(snapshot); found != snapshots_.end())
        return &found->second;
    return fail("results-gone"_id, fmt::format("The runner does not hold the buffers of '{}'.", snapshot));
}

Status Workspace::keep(const std::string& snapshot) {
    if (!snapshots_.contains(snapshot)) {
        Addresses copies;
        for (const BufferSpec& buffer : buffers_) {
            KL_ASSIGN(const DeviceAddress copy, buffer.isOnHost ? 0 : allocate(buffer));
            copies.push_back(copy);
        }
        snapshots_[snapshot] = std::move(copies);
    }
    return copyAll(snapshots_[snapshot], live_);
}

Status Workspace::keepOnHost(const std::string& snapshot) {
    auto copies = std::make_shared<std::vector<Bytes>>(buffers_.size());
    for (std::size_t i = 0; i < buffers_.size(); ++i) {
        if (live_[i] == 0 || buffers_[i].isOnHost)
            continue;
        (*copies)[i].resize(buffers_[i].bytes());
        KL_CHECK(stream_->read(live_[i], (*copies)[i]));
    }
    (*onHost_)[snapshot] = std::move(copies);
    return {};
}

bool Workspace::holds(const std::string& snapshot, int buffer) const {
    const auto kept = onHost_->find(snapshot);
    return live_.at(buffer) != 0 &&
           (kept == onHost_->end() || (buffer < std::ssize(*kept->second) &&
                                       (*kept->second)[buffer].size() == buffers_[buffer].bytes()));
}

void Workspace::alias(const std::string& name, const std::string& snapshot) {
    if (onHost_->contains(snapshot))
        (*onHost_)[name] = onHost_->at(snapshot);
    else
        snapshots_[name] = snapshots_.at(snapshot);
}

Status Workspace::restore(const std::string& snapshot) {
    if (const auto kept = onHost_->find(snapshot); kept != onHost_->end()) {
        const auto mayBeAddress = [](const Field& field) {
            return !isReal(field.scalar) && sizeOf(field.scalar) == sizeof(DeviceAddress);
        };
        for (int i = 0; i < bufferCount(); ++i)
            if (!buffers_[i].internal && holds(snapshot, i) &&
                std::ranges::none_of(buffers_[i].type.fields, mayBeAddress))
                KL_CHECK(stream_->write(live_[i], (*kept->second)[i]));
        return stream_->synchronize();
    }
    KL_ASSIGN(const Addresses* kept, addressesOf(snapshot));
    return copyAll(live_, *kept);
}

Status Workspace::zero(int buffer) const {
    const std::uint64_t bytes = buffers_.at(buffer).bytes();
    return live_[buffer] == 0 || bytes == 0 ? Status() : stream_->zero(live_[buffer], bytes);
}

Result<Number> Workspace::readFirst(int buffer) const {
    const Scalar scalar = buffers_.at(buffer).type.fields[0].scalar;
    std::array<std::uint8_t, sizeof(double)> bytes{};
    KL_CHECK(stream_->read(live_[buffer], {bytes.data(), sizeOf(scalar)}));
    return loadNumber(scalar, bytes.data());
}

Status Workspace::writeFirst(int buffer, Number value) const {
    const Scalar scalar = buffers_.at(buffer).type.fields[0].scalar;
    std::array<std::uint8_t, sizeof(double)> bytes{};
    storeNumber(value, scalar, bytes.data());
    return stream_->write(live_[buffer], {bytes.data(), sizeOf(scalar)});
}

Status Workspace::readStretch(const protocol::Read& request, std::uint64_t offset, Bytes& into) const {
    if (const auto kept = onHost_->find(request.snapshot);
        kept != onHost_->end() && holds(request.snapshot, request.buffer)) {
        std::copy_n((*kept->second)[request.buffer].data() + offset, into.size(), into.data());
        return {};
    }
    KL_ASSIGN(const Addresses* addresses, addressesOf(request.snapshot));
    return stream_->read((*addresses)[request.buffer] + offset, into);
}

Result<Bytes> Workspace::read(const protocol::Read& request) const {
    const BufferSpec& buffer = buffers_.at(request.buffer);
    const ElementRange& range = request.range;
    const std::uint64_t size = buffer.type.size;
    const std::uint64_t perCopy = elementsPerCopy(range, size);
    Bytes bytes;
    Bytes stretch;
    for (std::uint64_t row = 0; row < range.rows; ++row) {
        for (std::uint64_t done = 0; done < range.count; done += perCopy) {
            const std::uint64_t first = range.first + row * range.pitch + done * range.stride;
            if (first >= buffer.count)
                break;
            const std::uint64_t wanted = std::min(perCopy, range.count - done);
            const std::uint64_t spanned = (wanted - 1) * range.stride + 1;
            stretch.resize(std::min(spanned, buffer.count - first) * size);
            KL_CHECK(readStretch(request, first * size, stretch));
            const std::uint64_t run = range.stride == 1 ? stretch.size() : size;
            for (std::uint64_t at = 0; at < stretch.size(); at += run * range.stride)
                bytes.insert(bytes.end(), stretch.data() + at, stretch.data() + at + run);
        }
    }
    return bytes;
}

}  // namespace kernellab
