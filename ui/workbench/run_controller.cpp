#include "ui/workbench/run_controller.h"

#include "core/lab/session/job.h"

namespace kernellab {

RunController::RunController(RunOptions startingOptions) : options(std::move(startingOptions)) {
    idle_.setSingleShot(true);

    connect(&idle_, &QTimer::timeout, this, [this] {
        worker_.post(
            [this] {
                session_.release();
                return 0;
            },
            [this](int id) { runnerProcessId_ = id; });
    });
    connectTo(options.remote);
}

Control RunController::newControl() {
    idle_.stop();
    jobStop_ = {};
    return {jobStop_.get_token(), [this](const Progress& progress) {
                worker_.deliver([this, progress] { emit progressed(progress); });
            }};
}

void RunController::connectTo(const std::string& remote) {
    stop();
    options.remote = remote;
    machine_.reset();
    const int waits = remote.empty() ? 0 : 1;
    busy_ += waits;
    const Control control = newControl();
    worker_.post(
        [this, remote, control] {
            session_.connectTo(remote);
            return session_.machine(remote.empty() ? Control{closing_.get_token()} : control);
        },
        [this, remote, waits](const Result<protocol::Machine>& machine) {
            busy_ -= waits;
            if (remote != options.remote)
                return;
            machine_ = machine ? *machine : protocol::Machine{.whyNoGpu = machine.error()};
            emit machineKnown();
            warmUp();
        });
    emit connecting();
}

RunController::~RunController() {
    stop();
    closing_.request_stop();
}

std::optional<GpuTarget> RunController::gpu() const {
    const Result<DeviceInfo> chosen = chooseGpu(machine_.value_or(protocol::Machine()), options.gpu);
    return chosen ? std::optional(targetOf(*chosen)) : std::nullopt;
}

void RunController::chooseDevice(DeviceChoice choice, std::optional<int> gpuIndex) {
    options.device = choice;
    if (std::exchange(options.gpu, gpuIndex) != gpuIndex && machine_)
        emit machineKnown();
}

void RunController::warmUp() {
    // Others may be waiting for a shared GPU, so it is not taken before it is needed.
    if (!options.remote.empty())
        return idle_.start(idleLimit);
    worker_.post(
        [this, device = options.device, index = options.gpu] {
            session_.useGpu(index);
            session_.warmUp(device, {closing_.get_token()});
            return session_.runnerProcessId();
        },
        [this](int id) { runnerProcessId_ = id; });
}

void RunController::start(JobKind job, const std::shared_ptr<const Build>& build, RunOptions chosen) {
    ++busy_;
    chosen.onPartial = [this](const Comparison& soFar) {
        worker_.deliver([this, soFar] { emit compared(soFar); });
    };
    // The report has all of it. What is shown meanwhile must not flood the window.
    chosen.main.onOutput = [this, room = std::size_t{1} << 20](int /*descriptor*/,
                                                               std::string_view bytes) mutable {
        const std::string more(bytes.substr(0, room));
        room -= more.size();
        if (!more.empty())
            worker_.deliver([this, more] { emit printed(more); });
    };
    worker_.post(
        [this, job, build, chosen, control = newControl()] {
            session_.useGpu(chosen.gpu);
            return performJob(job, session_, *build, chosen, control);
        },
        [this](const AnyReport& report) {
            --busy_;
            emit finished(report);
            warmUp();
        });
}

void RunController::keep(std::vector<BufferHandle> buffers) {
    const std::uint64_t bytes = options.remote.empty() ? kMostKeptBytes : kMostKeptBytes / 16;
    worker_.post(
        [this, buffers = std::move(buffers), bytes] {
            session_.keep(buffers, bytes, {closing_.get_token()});
            return true;
        },
        [](bool) {});
}

void RunController::findChange(std::vector<BufferHandle> buffers,
                               const std::function<void(const std::optional<FirstChange>&)>& done) {
    worker_.post([this, buffers = std::move(
                            buffers)] { return findFirstChange(session_, buffers, {closing_.get_token()}); },
                 done);
}

void RunController::save(const BufferHandle& buffer, const std::string& path,
                         const std::function<void(const Status&)>& done) {
    worker_.post([this, buffer, path] { return session_.save(buffer, path, {closing_.get_token()}); }, done);
}

void RunController::read(const BufferHandle& buffer, const ElementRange& range,
                         const std::function<void(const Result<Bytes>&)>& done) {
    if (idle_.isActive())
        idle_.start();
    worker_.post([this, buffer, range] { return session_.read(buffer, range, {closing_.get_token()}); },
                 done);
}

}  // namespace kernellab
