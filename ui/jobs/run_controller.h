#pragma once

#include "core/lab/session.h"
#include "ui/jobs/worker.h"

#include <atomic>

namespace kernellab {

/// Drives a Session from the window, without ever making the window wait.
class RunController : public QObject {
    Q_OBJECT
public:
    using Job = Report (Session::*)(const Build&, const RunOptions&, const Control&);

    explicit RunController(RunOptions startingOptions);
    ~RunController() override;

    /// Nothing until the runner has answered.
    const std::optional<protocol::Machine>& machine() const { return machine_; }
    std::optional<int> gpuSm() const;

    void start(Job job, const std::shared_ptr<const Build>& build, DeviceChoice device);
    void stop() { jobStop_.request_stop(); }
    bool isBusy() const { return busy_; }

    void read(const BufferHandle& buffer, const ElementRange& range,
              const std::function<void(const Result<Bytes>&)>& done);

    int runnerProcessId() const { return runnerProcessId_; }

    RunOptions options;

signals:
    void machineKnown();
    void progressed(const Progress& progress);
    void compared(const Comparison& soFar);
    void finished(const Report& report);

private:
    void warmUp();

    std::optional<protocol::Machine> machine_;
    bool busy_ = false;
    std::stop_source jobStop_;
    std::stop_source closing_;
    std::atomic<int> runnerProcessId_ = 0;
    Session session_;  // Touched by the worker alone.
    Worker worker_;
};

}  // namespace kernellab
