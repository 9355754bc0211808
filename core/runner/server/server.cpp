#include "core/runner/server/server.h"

#include "core/base/os/descriptor.h"
#include "core/base/os/temporary_folder.h"
#include "core/runner/client/hosting.h"
#include "core/runner/cpu/cpu_device.h"
#include "core/runner/cuda/cuda_device.h"
#include "core/runner/cuda/driver.h"
#include "core/runner/protocol/wire.h"
#include "core/runner/server/checker.h"
#include "core/runner/server/checkpoints.h"
#include "core/runner/server/host_loop.h"
#include "core/runner/server/outputs.h"

#include <fmt/core.h>

#include <algorithm>
#include <thread>

namespace kernellab {
namespace {

using Body = decltype(protocol::Reply::body);

class Server {
public:
    Server(const Descriptor& input, const Descriptor& output) : input_(input), output_(output) {}

    /// Gives the runner's exit status.
    int serve() {
        while (const std::optional<protocol::Request> request = nextRequest()) {
            const protocol::Reply reply = answer(*request);
            // Nobody waits for the end of a paused run that was given up.
            if (!putOff_ && (!output_.writeAll(protocol::frame(reply)) || reply.isLast))
                return 1;
        }
        return isGarbled_ ? 2 : 0;
    }

private:
    std::optional<protocol::Request> nextRequest() {
        constexpr int kQuietMs = 15;
        checkpoints_.notePause();
        while (!putOff_) {
            if (const auto payload = protocol::takeFrame(received_)) {
                auto request = protocol::parseRequest(*payload);
                isGarbled_ = !request;
                if (request)
                    checkpoints_.divert(*request);
                checkpoints_.noteMove();
                return request;
            }
            if (device_ && received_.empty() && !input_.becomesReadableWithin(kQuietMs))
                device_->tidyUp();
            if (!input_.readSome(received_))
                break;
        }
        return std::exchange(putOff_, std::nullopt);
    }

    Status aim(const DebugGoal& goal) {
        checkpoints_.noteGoal(goal);
        return device_->debuggee()->aim(goal);
    }

    /// Answers requests from the middle of a kernel. False if the run is to be given up.
    bool pause(DebugNews news, GridLog log) {
        protocol::Outcome outcome;
        outcome.debug = std::move(news);
        outcome.log = std::move(log);
        outcome.debug.firstCheckpoint = checkpoints_.firstMoment();
        protocol::Reply reply{.body = std::move(outcome)};
        addOutputTo(reply);
        while (output_.writeAll(protocol::frame(reply)) && (putOff_ = nextRequest())) {
            if (std::holds_alternative<protocol::Read>(*putOff_)) {
                reply = answer(*std::exchange(putOff_, std::nullopt));
                continue;
            }
            const auto* resume = std::get_if<protocol::Resume>(&*putOff_);
            if (!resume)
                return false;
            const Status aimed = aim(resume->goal);
            putOff_.reset();
            if (aimed)
                return true;
            reply = {.findings = aimed.error()};
        }
        return false;
    }

    /// False if the run is to be given up.
    bool keepCheckpoint(std::uint64_t moment) {
        if (!checkpoints_.isDue())
            return true;
        while ((putOff_ = checkpoints_.make(moment))) {
            const auto* resume = std::get_if<protocol::Resume>(&*putOff_);
            if (!resume || !aim(resume->goal))
                return false;
            checkpoints_.noteMove();
            hasGoneBack_ = true;
        }
        return true;
    }

    /// A run that has gone back tells its output from the start, as a replay would.
    void addOutputTo(protocol::Reply& reply) {
        reply.printed = device_->takePrinted();
        reply.warnings = device_->takeWarnings();
        if (!device_->debuggee())
            return;
        printedInDebugging_ += reply.printed;
        append(warningsInDebugging_, reply.warnings);
        if (std::exchange(hasGoneBack_, false)) {
            reply.printed = printedInDebugging_;
            reply.warnings = warningsInDebugging_;
        }
    }

    static Result<Body> handle(const protocol::Resume& /*resume*/) {
        return fail("results-gone"_id, "The run is no longer paused.");
    }

    protocol::Reply answer(const protocol::Request& request) {
        const bool needsSetup = !std::holds_alternative<protocol::Describe>(request) &&
                                !std::holds_alternative<protocol::Setup>(request) &&
                                !std::holds_alternative<ProgramStart>(request);
        Result<Body> body =
            needsSetup && !workspace_
                ? fail("results-gone"_id, "The runner no longer holds these buffers.")
                : std::visit([this](const auto& message) { return handle(message); }, request);
        protocol::Reply reply;
        if (body)
            reply.body = std::move(*body);
        else
            reply.findings = std::move(body.error());
        if (device_) {
            addOutputTo(reply);
            reply.isLast = device_->isBeyondUse();
        }
        return reply;
    }

    static Result<Body> handle(const protocol::Describe& /*request*/) {
        protocol::Machine machine;
        if (const auto gpus = describeGpus())
            machine.devices = *gpus;
        else
            machine.whyNoGpu = gpus.error();
        if constexpr (KERNELLAB_CPU_DEVICE)
            machine.devices.push_back(describeCpuDevice());
        return machine;
    }

    /// Sends what must not be lost if the runner is killed.
    void tell(const Progress& progress, const Findings& standing) {
        if (putOff_)
            return;
        protocol::Reply news{.body = progress, .findings = standing};
        addOutputTo(news);
        if (!progress.text.empty() || !news.printed.empty() || !news.warnings.empty())
            output_.writeAll(protocol::frame(news));
    }

    Result<std::unique_ptr<Device>> open(DeviceKind kind) {
        if constexpr (KERNELLAB_CPU_DEVICE)
            if (kind == DeviceKind::Cpu)
                return openCpuDevice(std::bind_front(&Server::tell, this));
        return openCudaDevice(gpu_);
    }

    Result<Body> handle(const protocol::Setup& setup) {
        checkpoints_.noteLoad();
        printedInDebugging_.clear();
        warningsInDebugging_.clear();
        hasGoneBack_ = false;
        loops_.clear();
        workspace_.reset();
        if (!setup.keepsHostSnapshots)
            onHost_.clear();
        if (!device_ || kind_ != setup.device || gpu_ != setup.gpu) {
            gpu_ = setup.gpu;
            device_.reset();
            KL_ASSIGN(device_, open(kind_ = setup.device));
        }
        KL_CHECK(device_->load(setup.module, setup.limits));
        KL_ASSIGN(workspace_, Workspace::create(*device_, setup.buffers, setup.keepInputs, onHost_));
        return Body();
    }

    Result<Body> handle(const protocol::Execute& execute) {
        std::unique_ptr<HostLoop>& loop = loops_[execute.loopName];
        KL_ASSIGN(loop, HostLoop::prepare(*device_, *workspace_, execute.schedule));
        if (!execute.startFrom.empty())
            KL_CHECK(workspace_->restore(execute.startFrom));
        for (const int buffer : execute.clearFirst)
            KL_CHECK(workspace_->zero(buffer));
        device_->useOrder(execute.order);
        device_->pauseChecks(execute.skipsChecks);
        Debuggee* debuggee = execute.debug ? device_->debuggee() : nullptr;
        if (debuggee) {
            debuggee->begin(workspace_->addresses(), std::bind_front(&Server::pause, this),
                            std::bind_front(&Server::keepCheckpoint, this));
            KL_CHECK(aim(*execute.debug));
        }
        KL_ASSIGN(protocol::Outcome outcome, loop->run([this] { tell({}, {}); }));
        if (debuggee)
            outcome.debug = debuggee->end();
        outcome.debug.firstCheckpoint = checkpoints_.firstMoment();
        outcome.addresses = workspace_->addresses();
        if (execute.readBack >= 0) {
            KL_ASSIGN(
                outcome.readBack,
                workspace_->read({execute.readBack, {}, {0, workspace_->buffer(execute.readBack).count}}));
        }
        for (const Check& check : execute.checks) {
            KL_ASSIGN(const Findings failed, runCheck(*workspace_, check));
            append(outcome.failedChecks, failed);
        }
        if (execute.looksForNonFinite) {
            KL_ASSIGN(outcome.nonFinite, findNonFinite(*workspace_, execute.outputs));
        }
        if (!execute.compareWith.empty()) {
            KL_ASSIGN(outcome.mismatches, compareOutputs(*workspace_, execute.outputs, execute.compareWith));
        }
        if (!execute.keepAs.empty())
            KL_CHECK(keepOutput(execute, outcome));
        return outcome;
    }

    /// An output that is the reference's takes no memory. One that there is no room for can be done without.
    Status keepOutput(const protocol::Execute& execute, const protocol::Outcome& outcome) {
        if (execute.compareWith.empty())
            return execute.keepsOnHost ? workspace_->keepOnHost(execute.keepAs)
                                       : workspace_->keep(execute.keepAs);
        bool isSame = outcome.mismatches.empty() && execute.outputs.tolerance == 0;
        for (int index = 0; isSame && index < workspace_->bufferCount(); ++index)
            isSame =
                workspace_->buffer(index).internal || std::ranges::count(execute.outputs.buffers, index) > 0;
        if (isSame)
            workspace_->alias(execute.keepAs, execute.compareWith);
        if (!isSame && execute.keepsOnHost)
            return workspace_->keepOnHost(execute.keepAs);
        return !isSame && workspace_->checkRoom(1) ? workspace_->keep(execute.keepAs) : Status();
    }

    Result<Body> handle(const protocol::Sample& sample) {
        protocol::Samples samples;
        samples.byLoop.resize(sample.loops.size());
        for (int round = 0; round < sample.rounds; ++round) {
            for (std::size_t i = 0; i < sample.loops.size(); ++i) {
                tell({sample.loops[i]}, {});
                KL_CHECK(workspace_->restore(protocol::kInputs));
                KL_ASSIGN(protocol::Outcome outcome, loops_.at(sample.loops[i])->run());
                samples.byLoop[i].push_back(std::move(outcome));
                device_->takePrinted();
            }
        }
        for (std::size_t i = 0; sample.timesSetup && i < sample.loops.size(); ++i) {
            KL_ASSIGN(const double us, loops_.at(sample.loops[i])->medianSetupUs());
            samples.setupUs.push_back(us);
        }
        if (Timer* timer = workspace_->stream().timer())
            samples.disturbances = timer->disturbances();
        return samples;
    }

    Result<Body> handle(const ProgramStart& start) {
        const auto passOn = [this](const ProgramOutput& output) {
            output_.writeAll(protocol::frame(protocol::Reply{.body = output}));
        };
        KL_ASSIGN(const ProgramEnd end, hostProgram(start, passOn));
        return end;
    }

    Result<Body> handle(const protocol::Read& read) {
        KL_ASSIGN(Bytes bytes, workspace_->read(read));
        return protocol::Data{std::move(bytes)};
    }

    const Descriptor& input_;
    const Descriptor& output_;
    std::string received_;
    std::optional<protocol::Request> putOff_;  // Until a paused run has been given up.
    bool isGarbled_ = false;
    Checkpoints checkpoints_;
    std::string printedInDebugging_;
    Findings warningsInDebugging_;
    bool hasGoneBack_ = false;
    DeviceKind kind_{};
    int gpu_ = 0;
    std::unique_ptr<Device> device_;
    HostSnapshots onHost_;
    std::unique_ptr<Workspace> workspace_;
    std::map<std::string, std::unique_ptr<HostLoop>> loops_;
};

}  // namespace

int serveRequests() {
    // Devices take over the standard streams, so the protocol gets descriptors of its own.
    const Descriptor input = Descriptor::duplicate(0);
    const Descriptor output = Descriptor::duplicate(1);
    // An endless kernel must not outlive the lab that started it.
    std::thread([watched = Descriptor::duplicate(0)] {
        watched.waitForHangUp();
        TemporaryFolder::removeAllOfThisProcess();
        std::_Exit(0);
    }).detach();

    output.writeAll(fmt::format("{}{}\n", protocol::kGreeting, protocol::kVersion));
    return Server(input, output).serve();
}

}  // namespace kernellab
