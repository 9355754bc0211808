#pragma once

#include "core/lab/session/changes.h"
#include "core/lab/session/jobs.h"
#include "ui/kit/worker.h"

#include <QTimer>

#include <atomic>

namespace kernellab {

/// Drives a Session from the window, without ever making the window wait.
class RunController : public QObject {
    Q_OBJECT
public:
    explicit RunController(RunOptions startingOptions);
    ~RunController() override;

    /// Nothing until the runner has answered.
    const std::optional<protocol::Machine>& machine() const { return machine_; }
    /// The one that builds are for.
    std::optional<GpuTarget> gpu() const;
    void chooseDevice(DeviceChoice choice, std::optional<int> gpuIndex);

    /// Asks that machine for its devices. The wait in a queue counts as busy, so Stop ends it.
    void connectTo(const std::string& remote);

    void start(JobKind job, const std::shared_ptr<const Build>& build, RunOptions chosen);
    void stop() { jobStop_.request_stop(); }
    bool isBusy() const { return busy_ > 0; }

    void read(const BufferHandle& buffer, const ElementRange& range,
              const std::function<void(const Result<Bytes>&)>& done);

    /// Copies them, before the next job takes their place.
    void keep(std::vector<BufferHandle> buffers);
    void findChange(std::vector<BufferHandle> buffers,
                    const std::function<void(const std::optional<FirstChange>&)>& done);
    void save(const BufferHandle& buffer, const std::string& path,
              const std::function<void(const Status&)>& done);

    /// For short work on what the runner holds.
    template <class Work, class Done>
    void withSession(Work work, Done done) {
        worker_.post([this, work] { return work(session_); }, done);
    }

    int runnerProcessId() const { return runnerProcessId_; }

    RunOptions options;
    std::chrono::milliseconds idleLimit = std::chrono::minutes(2);  // After which a remote GPU is given back.

signals:
    void connecting();
    void machineKnown();
    void progressed(const Progress& progress);
    void compared(const Comparison& soFar);
    void printed(const std::string& more);
    void finished(const AnyReport& report);

private:
    void warmUp();
    Control newControl();

    std::optional<protocol::Machine> machine_;
    int busy_ = 0;
    QTimer idle_;
    std::stop_source jobStop_;
    std::stop_source closing_;
    std::atomic<int> runnerProcessId_ = 0;
    Session session_;  // Touched by the worker alone.
    Worker worker_;
};

}  // namespace kernellab
