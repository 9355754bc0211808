#pragma once

#include "core/experiment/loop_code/loop_terms.h"

namespace kernellab {

struct WrittenKernel {
    std::string name;
    std::vector<TypedName> parameters;
};

/// Writes the kernels that a strategy needs beside the user's. Each takes the names that it uses.
class DeviceWriter {
public:
    /// Where the kernels between the steps run.
    enum class Place { Stream, Programmatic, EarlyProgrammatic, WhileBody };

    DeviceWriter(const Workload& work, const LoopTerms& loop, LaunchWriter& launches)
        : work_(work), loop_(loop), launches_(launches) {}

    /// These take a step. They are null for a loop that needs none.
    std::optional<WrittenKernel> between(Place place);
    std::optional<WrittenKernel> clearing(Place place);
    LaunchText shapeOfClearing() const;

    WrittenKernel deviceLoop();
    WrittenKernel chunks();
    WrittenKernel tailChain();
    WrittenKernel cooperative(bool isReshaped);

    /// One of the user's kernels in a WHILE node, where it finds its step in memory.
    WrittenKernel inWhileBody(int call);
    WrittenKernel endOfWhileBody(std::int64_t steps);

    const std::string& code() const { return code_; }

private:
    WrittenKernel define(const std::string& comment, const std::string& head, const std::string& name,
                         const std::string& body, const std::vector<TypedName>& own);
    WrittenKernel defineKernel(const std::string& comment, const std::string& name, const std::string& body,
                               const std::vector<TypedName>& own);
    /// The call of the function that ends a step.
    std::string goesOn(const std::string& step);
    void enter(Place place, CodeText& body) const;
    void clearLarge(CodeText& body) const;
    void queueSteps(const std::string& first, const std::string& end, CodeText& body);
    void launchOwn(const WrittenKernel& kernel, LaunchText shape, CodeText& body) const;
    void launchStepKernel(const Workload::Call& call, CodeText& body);
    void declareBody(const std::string& name, const std::string& firstTypes, const Workload::Call& call);

    const Workload& work_;
    const LoopTerms& loop_;
    LaunchWriter& launches_;
    std::optional<WrittenKernel> goesOn_;
    std::string code_;
};

}  // namespace kernellab
