#pragma once

#include "core/base/os/process.h"
#include "core/base/text/control.h"
#include "core/base/text/stopwatch.h"
#include "core/runner/client/hosting.h"
#include "core/runner/protocol/messages.h"

namespace kernellab {

/// The runner that lies beside this program, or the one that KERNELLAB_RUNNER names.
std::vector<std::string> localRunnerCommand();

/// Keeps one runner process alive, and starts another whenever the last has ended. For one thread at a time.
class RunnerClient {
public:
    explicit RunnerClient(std::vector<std::string> command) : command_(std::move(command)) {}

    /// A command prefix behind which the runner is started from now on; empty for this machine.
    void connectTo(std::string remote) {
        release();
        remote_ = std::move(remote);
    }
    void release() { process_.reset(); }

    /// Kills the runner on Stop and at the time-out, since nothing else ends an endless kernel.
    template <class Body>
    Result<Body> ask(const protocol::Request& request, double timeoutSeconds, const Control& control) {
        KL_ASSIGN(protocol::Reply reply, exchange(request, timeoutSeconds, control));
        if (Body* body = std::get_if<Body>(&reply.body))
            return std::move(*body);
        return fail("runner-failed"_id, "The runner gave an answer that does not fit the request.");
    }

    bool isRemote() const { return !remote_.empty(); }

    /// Has the runner start a user's program.
    Result<ProgramEnd> runProgram(const ProgramStart& start, OutputSink sink, const Control& control);

    /// What kernels have printed since the last call, also in requests that failed.
    std::string takePrinted();
    /// What the device has warned of since the last call.
    Findings takeWarnings() { return std::exchange(warnings_, {}); }

    /// 0 when no runner is alive.
    int processId();

private:
    Result<protocol::Reply> exchange(const protocol::Request& request, double timeoutSeconds,
                                     const Control& control);
    Status start(const Control& control);
    Failure lost(Process::Transfer how, double timeoutSeconds, bool ranKernels, const Control& control);
    void takeNews(const protocol::Reply& reply);

    std::vector<std::string> command_;
    std::string remote_;
    std::unique_ptr<Process> process_;
    std::string received_;
    std::string printed_;
    Findings warnings_;
    OutputSink sink_;
    std::optional<Finding> standing_;  // Where the threads stood at the last sign of progress.
    Stopwatch sinceReply_;
};

}  // namespace kernellab
