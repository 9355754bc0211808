#include "core/runner/cpu/cpu_stream.h"

#include <algorithm>

namespace kernellab::cpu {

namespace {

/// Launches that are replayed in order.
struct RecordedGraph final : Graph {
    std::vector<BoundLaunch> body, rest;
    Stream* stream = nullptr;
    std::uint32_t* condition = nullptr;

    Status launch() override {
        for (*condition = body.empty() ? 0 : 1; *condition != 0;)
            for (BoundLaunch& node : body)
                KL_CHECK(stream->launch(node));
        for (BoundLaunch& node : rest)
            KL_CHECK(stream->launch(node));
        return {};
    }
};

class CpuStream final : public Stream {
public:
    explicit CpuStream(Machine& machine) : machine_(machine) {}

    Status zero(DeviceAddress to, std::uint64_t bytes) override {
        return at(to, bytes).map([=](std::uint8_t* target) { std::fill_n(target, bytes, 0); });
    }
    Status write(DeviceAddress to, ByteView bytes) override {
        return at(to, bytes.size()).map([=](std::uint8_t* target) { std::ranges::copy(bytes, target); });
    }
    Status read(DeviceAddress from, std::span<std::uint8_t> bytes) override {
        return at(from, bytes.size()).map([=](const std::uint8_t* source) {
            std::copy_n(source, bytes.size(), bytes.data());
        });
    }
    Status copy(DeviceAddress to, DeviceAddress from, std::uint64_t bytes) override {
        return at(from, bytes).and_then([&](const std::uint8_t* source) {
            return write(to, {source, bytes});
        });
    }

    Result<std::unique_ptr<Graph>> buildGraph(const GraphRecipe& recipe) override {
        auto graph = std::make_unique<RecordedGraph>();
        graph->stream = this;
        graph->condition = &machine_.graphConditions[1];
        recording_ = &graph->body;
        const Status body = recipe.whileBody ? recipe.whileBody(1) : Status();
        recording_ = &graph->rest;
        const Status recorded = body.and_then(recipe.rest);
        recording_ = nullptr;
        KL_CHECK(Status(recorded));
        return graph;
    }

    Status launch(BoundLaunch& bound) override {
        if (recording_) {
            recording_->push_back({bound.launch, bound.kernel, bound.grid, bound.parameters, {}});
            return {};
        }
        return machine_.runGrid(*static_cast<const Routine*>(bound.kernel), *bound.launch, bound.grid,
                                bound.parameters);
    }

    Status synchronize() override { return {}; }
    Result<ByteView> await(DeviceAddress onHost, std::uint64_t bytes) override {
        return at(onHost, bytes).map([bytes](const std::uint8_t* first) { return ByteView(first, bytes); });
    }

private:
    Result<std::uint8_t*> at(DeviceAddress address, std::uint64_t bytes) {
        if (std::uint8_t* found = machine_.memory.translate(address, bytes))
            return found;
        return fail("illegal-address"_id, "The host touched memory outside the buffers.");
    }

    Machine& machine_;
    std::vector<BoundLaunch>* recording_ = nullptr;
};

}  // namespace

std::unique_ptr<Stream> openStream(Machine& machine) {
    return std::make_unique<CpuStream>(machine);
}

}  // namespace kernellab::cpu
