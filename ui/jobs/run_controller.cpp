#include "ui/jobs/run_controller.h"

namespace kernellab {

RunController::RunController(RunOptions startingOptions) : options(std::move(startingOptions)) {
    worker_.post([this] { return session_.machine({closing_.get_token()}); },
                 [this](const Result<protocol::Machine>& machine) {
                     machine_ = machine ? *machine : protocol::Machine{{}, machine.error()};
                     emit machineKnown();
                     warmUp();
                 });
}

RunController::~RunController() {
    stop();
    closing_.request_stop();
}

std::optional<int> RunController::gpuSm() const {
    if (machine_ && !machine_->devices.empty() && machine_->devices[0].kind == DeviceKind::Gpu)
        return machine_->devices[0].sm;
    return std::nullopt;
}

void RunController::warmUp() {
    worker_.post(
        [this, device = options.device] {
            session_.warmUp(device, {closing_.get_token()});
            return session_.runnerProcessId();
        },
        [this](int id) { runnerProcessId_ = id; });
}

void RunController::start(Job job, const std::shared_ptr<const Build>& build, DeviceChoice device) {
    busy_ = true;
    jobStop_ = {};
    RunOptions chosen = options;
    chosen.device = device;
    chosen.onPartial = [this](const Comparison& soFar) {
        worker_.deliver([this, soFar] { emit compared(soFar); });
    };
    const auto onProgress = [this](const Progress& progress) {
        worker_.deliver([this, progress] { emit progressed(progress); });
    };
    worker_.post(
        [this, job, build, chosen, control = Control{jobStop_.get_token(), onProgress}] {
            return (session_.*job)(*build, chosen, control);
        },
        [this](const Report& report) {
            busy_ = false;
            emit finished(report);
            warmUp();
        });
}

void RunController::read(const BufferHandle& buffer, const ElementRange& range,
                         const std::function<void(const Result<Bytes>&)>& done) {
    worker_.post([this, buffer, range] { return session_.read(buffer, range, {closing_.get_token()}); },
                 done);
}

}  // namespace kernellab
