#include "core/runner/client/runner_client.h"

#include "core/base/os/system.h"
#include "core/base/text/stopwatch.h"
#include "core/base/text/strings.h"
#include "core/base/text/utf8.h"
#include "core/runner/client/remote.h"
#include "core/runner/protocol/wire.h"

#include <fmt/core.h>

namespace kernellab {
namespace {

using Transfer = Process::Transfer;

Process::GiveUp patience(double seconds, const Control& control) {
    return [seconds, &control, clock = Stopwatch()] {
        return control.stop.stop_requested() || clock.seconds() > seconds;
    };
}

}  // namespace

std::vector<std::string> localRunnerCommand() {
    const std::string chosen = environmentVariable("KERNELLAB_RUNNER");
    return {chosen.empty() ? (programFolder() / "kernellab-runner").string() : chosen};
}

int RunnerClient::processId() {
    return process_ && process_->isRunning() ? process_->id() : 0;
}

Failure RunnerClient::lost(Transfer how, double timeoutSeconds, bool ranKernels, const Control& control) {
    const std::unique_ptr<Process> process = std::move(process_);
    process->kill();
    if (control.stop.stop_requested())
        return fail("stopped"_id, "The run was stopped.");
    constexpr double kSilenceOfADeadLink = 5;
    const bool fellSilent = standing_ && sinceReply_.seconds() > kSilenceOfADeadLink;
    if (how == Transfer::GaveUp && !remote_.empty() && (!ranKernels || fellSilent))
        return fail("remote-lost"_id, fmt::format("The link through '{}' hangs: nothing came for {:.0f} s.",
                                                  remote_, sinceReply_.seconds()));
    if (how == Transfer::GaveUp && !ranKernels)
        return fail("runner-failed"_id,
                    fmt::format("The runner gave no answer within {:.3g} s.", timeoutSeconds));
    if (how == Transfer::GaveUp) {
        Finding finding = standing_.value_or(error("run-timeout"_id, {}));
        finding.message = trim(fmt::format("The run did not end within {:.3g} s, and was stopped. {}",
                                           timeoutSeconds, finding.message));
        return fail(std::move(finding));
    }
    const int status = process->finish();
    if (!remote_.empty())
        return fail("remote-lost"_id,
                    std::string(trim(fmt::format("The link through '{}' ended. {}", remote_,
                                                 toValidUtf8(process->takeErrorOutput())))));
    return fail("runner-failed"_id,
                std::string(trim(fmt::format("The runner ended unexpectedly, {} {}. {}",
                                             status < 0 ? "on signal" : "with status", std::abs(status),
                                             toValidUtf8(process->takeErrorOutput())))));
}

Status RunnerClient::start(const Control& control) {
    constexpr double kGreetingSeconds = 30;
    received_.clear();
    sinceReply_ = {};
    if (!remote_.empty()) {
        KL_ASSIGN(process_, startRemoteRunner(remote_, command_[0], received_, control));
    } else if (auto started = Process::start(command_)) {
        process_ = std::move(*started);
    } else {
        return fail("no-runner"_id, fmt::format("'{}' does not start: {}.", command_[0], started.error()));
    }
    const Process::GiveUp giveUp = patience(kGreetingSeconds, control);
    std::string_view version;
    while ((version = between(received_, protocol::kGreeting, "\n")).empty())
        if (const Transfer how = process_->read(received_, giveUp); how != Transfer::Done)
            return lost(how, kGreetingSeconds, false, control);
    if (parseInteger(version) != protocol::kVersion) {
        process_.reset();
        return fail("no-runner"_id, fmt::format("The runner speaks protocol {}, and this lab speaks {}.",
                                                version, protocol::kVersion));
    }
    const Status channel = checkChannel(remote_, received_);
    received_.erase(0, version.data() + version.size() + 1 - received_.data());
    if (!channel)
        process_.reset();
    return channel;
}

void RunnerClient::takeNews(const protocol::Reply& reply) {
    sinceReply_ = {};
    printed_ += reply.printed;
    append(warnings_, reply.warnings);
}

Result<ProgramEnd> RunnerClient::runProgram(const ProgramStart& start, OutputSink sink,
                                            const Control& control) {
    constexpr double kCopyingSeconds = 300;
    sink_ = std::move(sink);
    Result<ProgramEnd> end = ask<ProgramEnd>(start, start.timeoutSeconds + kCopyingSeconds, control);
    sink_ = {};
    return end;
}

std::string RunnerClient::takePrinted() {
    return toValidUtf8(std::exchange(printed_, {}));
}

Result<protocol::Reply> RunnerClient::exchange(const protocol::Request& request, double timeoutSeconds,
                                               const Control& control) {
    if (control.stop.stop_requested())
        return fail("stopped"_id, "The run was stopped.");
    if (processId() == 0)
        KL_CHECK(start(control));
    const Process::GiveUp giveUp = patience(timeoutSeconds, control);
    Transfer how = process_->write(protocol::frame(request), giveUp);
    std::optional<protocol::Reply> reply;
    standing_.reset();
    sinceReply_ = {};
    while (how == Transfer::Done) {
        if (!remote_.empty() && protocol::startsWithText(received_)) {
            process_.reset();
            return fail(garbledChannel(remote_));
        }
        const std::optional<std::string> payload = protocol::takeFrame(received_);
        reply = payload ? protocol::parseReply(*payload) : std::nullopt;
        if (!payload) {
            how = process_->read(received_, giveUp);
            continue;
        }
        if (reply)
            takeNews(*reply);
        if (const auto* output = reply ? std::get_if<ProgramOutput>(&reply->body) : nullptr;
            output && sink_) {
            sink_(*output);
            continue;
        }
        const Progress* progress = reply ? std::get_if<Progress>(&reply->body) : nullptr;
        if (!progress)
            break;
        if (!reply->findings.empty())
            standing_ = reply->findings[0];
        if (!progress->text.empty())
            control.report(*progress);
    }
    if (!reply)
        return lost(how, timeoutSeconds,
                    std::holds_alternative<protocol::Execute>(request) ||
                        std::holds_alternative<protocol::Sample>(request),
                    control);
    if (reply->isLast)
        process_.reset();
    if (!reply->findings.empty())
        return Failure(std::move(reply->findings));
    return std::move(*reply);
}

}  // namespace kernellab
