#pragma once

#include "core/experiment/loop_code/device_writer.h"
#include "core/experiment/loop_code/loop_code.h"

namespace kernellab {

/// Writes the statements with which the host runs a loop in one strategy.
class StrategyWriter {
public:
    StrategyWriter(const Workload& work, const StrategyKind& kind, HostApi api, LaunchWriter& launches);

    /// Known before anything is written.
    bool changesKernels() const;

    void write(Launching how, CodeText& body);

    const std::string& kernels() const { return device_.code(); }
    Additions additions() const;

private:
    void writeHostLoop();
    void writeGraph();
    void writeStretches(const std::string& length);
    void writeWhileNode();
    void writeParent(const WrittenKernel& parent);
    void writeCooperative();

    void writeStep();
    void launchOwn(const WrittenKernel& kernel, LaunchText shape,
                   const std::map<std::string, std::string>& given = {});
    void openSteps(const std::string& first, const std::string& end);
    void replay(std::vector<std::string> key, const std::function<void()>& writeCaptured);
    void declare(const std::string& name, const std::string& value);
    void clearFirst();
    void wait();
    void returnIfOver();
    std::string helper(const std::string& call) const;
    bool isReshaped() const;
    bool asksInWhileBody() const;

    const Workload& work_;
    const StrategyKind& kind_;
    HostApi api_;
    CodeLanguage language_;
    LaunchWriter& launches_;
    LoopTerms loop_;
    DeviceWriter device_;
    std::optional<Trigger> trigger_;
    Launching how_{};
    CodeText* body_ = nullptr;
    std::optional<WrittenKernel> between_, clearing_;
    std::map<int, WrittenKernel> inWhileBody_;  // By call.
};

}  // namespace kernellab
