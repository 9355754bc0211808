#include "core/runner/stand_in/work.h"

#include <algorithm>

struct CUgraphNode_st {
    kernellab::hosted::Work work;
    std::vector<cudaGraphNode_t> after{};
    cudaGraphNode_t original = nullptr;  // Of a copy in an executable graph.
    bool isEnabled = true;
    std::vector<cudaGraph_t> bodies{};  // Of a conditional node.
};

struct CUgraph_st {
    std::vector<std::unique_ptr<CUgraphNode_st>> nodes;
    std::map<cudaGraphConditionalHandle, unsigned> defaults;
};

struct CUgraphExec_st {
    std::vector<CUgraphNode_st> steps;  // In an order that the edges allow.
    std::map<cudaGraphConditionalHandle, unsigned> defaults;
};

namespace kernellab::hosted {
namespace {

struct GraphTables {
    Handles<CUgraph_st> graphs;
    Handles<CUgraphExec_st> executables;
    cudaGraphConditionalHandle lastCondition = 0;
};

GraphTables& graphTables() {
    static auto* const kTables = new GraphTables();
    return *kTables;
}

/// Nothing for a graph that is none, or has a cycle.
std::optional<CUgraphExec_st> inOrder(cudaGraph_t graph) {
    if (!graphTables().graphs.has(graph))
        return std::nullopt;
    CUgraphExec_st ordered{.steps = {}, .defaults = graph->defaults};
    std::set<cudaGraphNode_t> placed;
    const auto isPlaced = [&placed](cudaGraphNode_t node) { return placed.contains(node); };
    for (std::size_t before = SIZE_MAX; std::exchange(before, placed.size()) != placed.size();) {
        for (const auto& node : graph->nodes) {
            if (!isPlaced(node.get()) && std::ranges::all_of(node->after, isPlaced)) {
                placed.insert(node.get());
                ordered.steps.push_back({.work = node->work, .original = node.get()});
            }
        }
    }
    return placed.size() == graph->nodes.size() ? std::optional(std::move(ordered)) : std::nullopt;
}

cudaError_t runSteps(Runtime& runtime, const CUgraphExec_st& ready) {
    for (const auto& [condition, value] : ready.defaults)
        runtime.machine().graphConditions[condition] = value;
    for (const CUgraphNode_st& step : ready.steps)
        if (step.isEnabled && step.work.run && !runtime.hasFaulted())
            if (const cudaError_t result = step.work.run(runtime); result != cudaSuccess)
                return result;
    return cudaSuccess;
}

Work graphWork(std::optional<CUgraphExec_st> ready) {
    if (!ready)
        return {.problem = cudaErrorInvalidValue};
    return {cudaGraphNodeTypeGraph,
            [copy = std::move(*ready)](Runtime& runtime) { return runSteps(runtime, copy); }};
}

/// The bodies are filled after the node is made, and so are read when it runs.
Work conditionalWork(const cudaConditionalNodeParams& given, const std::vector<cudaGraph_t>& bodies) {
    const auto run = [handle = given.handle, type = given.type, bodies](Runtime& runtime) {
        const std::uint32_t& value = runtime.machine().graphConditions[handle];
        const std::size_t chosen = type == cudaGraphCondTypeSwitch ? value : value != 0 ? 0 : 1;
        const auto body = chosen < bodies.size() ? inOrder(bodies[chosen]) : CUgraphExec_st();
        cudaError_t result = body ? runSteps(runtime, *body) : cudaErrorInvalidValue;
        while (type == cudaGraphCondTypeWhile && value != 0 && result == cudaSuccess && !runtime.hasFaulted())
            result = runSteps(runtime, *body);
        return result;
    };
    return {cudaGraphNodeTypeConditional, run};
}

template <class Params>
Work kernelNodeWork(Runtime& runtime, const Params& given) {
    const auto extent = [](const auto& size) { return dim3(size.x, size.y, size.z); };
    return kernelWork(runtime, given.func, extent(given.gridDim), extent(given.blockDim), given.kernelParams,
                      given.sharedMemBytes);
}

cudaError_t addChecked(cudaGraphNode_t* node, cudaGraph_t graph, std::span<const cudaGraphNode_t> after,
                       Work work) {
    if (work.problem != cudaSuccess || !graphTables().graphs.has(graph))
        return work.problem != cudaSuccess ? work.problem : cudaErrorInvalidValue;
    return give(node, addNode(graph, {after.begin(), after.end()}, std::move(work)));
}

cudaError_t replaceWork(cudaGraphNode_t node, Work work) {
    if (work.problem != cudaSuccess || !node || node->work.type != work.type)
        return work.problem != cudaSuccess ? work.problem : cudaErrorInvalidValue;
    node->work = std::move(work);
    return cudaSuccess;
}

cudaGraphNode_t stepOf(cudaGraphExec_t ready, cudaGraphNode_t node) {
    if (!graphTables().executables.has(ready))
        return nullptr;
    const auto found = std::ranges::find(ready->steps, node, &CUgraphNode_st::original);
    return found == ready->steps.end() ? nullptr : &*found;
}

/// As the API gives lists: their length alone, if there is no room.
cudaError_t giveNodes(const std::vector<cudaGraphNode_t>& all, cudaGraphNode_t* nodes, size_t* count) {
    const size_t given = nodes ? std::min(*count, all.size()) : all.size();
    for (size_t i = 0; nodes && i < *count; ++i)
        nodes[i] = i < given ? all[i] : nullptr;
    return give(count, given);
}

cudaError_t listNodes(cudaGraph_t graph, bool onlyRoots, cudaGraphNode_t* nodes, size_t* count) {
    return call([&](Runtime&) {
        if (!graphTables().graphs.has(graph))
            return cudaErrorInvalidValue;
        std::vector<cudaGraphNode_t> all;
        for (const auto& node : graph->nodes)
            if (!onlyRoots || node->after.empty())
                all.push_back(node.get());
        return giveNodes(all, nodes, count);
    });
}

}  // namespace

cudaGraph_t newGraph() {
    return graphTables().graphs.add();
}

cudaGraphNode_t addNode(cudaGraph_t graph, std::vector<cudaGraphNode_t> after, Work work) {
    return graph->nodes
        .emplace_back(std::make_unique<CUgraphNode_st>(CUgraphNode_st{std::move(work), std::move(after)}))
        .get();
}

}  // namespace kernellab::hosted

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name, bugprone-reserved-identifier)
using namespace kernellab;
using namespace kernellab::hosted;

cudaError_t cudaGraphCreate(cudaGraph_t* graph, unsigned /*flags*/) {
    return call([&](Runtime&) { return give(graph, newGraph()); });
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
    return call([&](Runtime&) { return graphTables().graphs.remove(graph); });
}

cudaError_t cudaGraphAddKernelNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                   size_t count, const cudaKernelNodeParams* given) {
    return call([&](Runtime& runtime) {
        return addChecked(node, graph, {after, count}, kernelNodeWork(runtime, *given));
    });
}

cudaError_t cudaGraphKernelNodeSetParams(cudaGraphNode_t node, const cudaKernelNodeParams* given) {
    return call([&](Runtime& runtime) { return replaceWork(node, kernelNodeWork(runtime, *given)); });
}

cudaError_t cudaGraphExecKernelNodeSetParams(cudaGraphExec_t ready, cudaGraphNode_t node,
                                             const cudaKernelNodeParams* given) {
    return call(
        [&](Runtime& runtime) { return replaceWork(stepOf(ready, node), kernelNodeWork(runtime, *given)); });
}

cudaError_t cudaGraphAddMemcpyNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                   size_t count, const cudaMemcpy3DParms* given) {
    return call([&](Runtime& runtime) {
        return addChecked(node, graph, {after, count}, copyWork(runtime, *given));
    });
}

cudaError_t cudaGraphMemcpyNodeSetParams(cudaGraphNode_t node, const cudaMemcpy3DParms* given) {
    return call([&](Runtime& runtime) { return replaceWork(node, copyWork(runtime, *given)); });
}

cudaError_t cudaGraphExecMemcpyNodeSetParams(cudaGraphExec_t ready, cudaGraphNode_t node,
                                             const cudaMemcpy3DParms* given) {
    return call(
        [&](Runtime& runtime) { return replaceWork(stepOf(ready, node), copyWork(runtime, *given)); });
}

cudaError_t cudaGraphAddMemcpyNode1D(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                     size_t count, void* to, const void* from, size_t bytes,
                                     cudaMemcpyKind kind) {
    return call([&](Runtime& runtime) {
        return addChecked(node, graph, {after, count}, copyWork(runtime, to, from, bytes, kind));
    });
}

cudaError_t cudaGraphMemcpyNodeSetParams1D(cudaGraphNode_t node, void* to, const void* from, size_t bytes,
                                           cudaMemcpyKind kind) {
    return call(
        [&](Runtime& runtime) { return replaceWork(node, copyWork(runtime, to, from, bytes, kind)); });
}

cudaError_t cudaGraphExecMemcpyNodeSetParams1D(cudaGraphExec_t ready, cudaGraphNode_t node, void* to,
                                               const void* from, size_t bytes, cudaMemcpyKind kind) {
    return call([&](Runtime& runtime) {
        return replaceWork(stepOf(ready, node), copyWork(runtime, to, from, bytes, kind));
    });
}

cudaError_t cudaGraphAddMemsetNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                   size_t count, const cudaMemsetParams* given) {
    return call([&](Runtime& runtime) {
        return addChecked(node, graph, {after, count}, fillWork(runtime, *given));
    });
}

cudaError_t cudaGraphMemsetNodeSetParams(cudaGraphNode_t node, const cudaMemsetParams* given) {
    return call([&](Runtime& runtime) { return replaceWork(node, fillWork(runtime, *given)); });
}

cudaError_t cudaGraphExecMemsetNodeSetParams(cudaGraphExec_t ready, cudaGraphNode_t node,
                                             const cudaMemsetParams* given) {
    return call(
        [&](Runtime& runtime) { return replaceWork(stepOf(ready, node), fillWork(runtime, *given)); });
}

cudaError_t cudaGraphAddHostNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                 size_t count, const cudaHostNodeParams* given) {
    return call([&](Runtime&) {
        return addChecked(node, graph, {after, count}, hostWork(given->fn, given->userData));
    });
}

cudaError_t cudaGraphHostNodeSetParams(cudaGraphNode_t node, const cudaHostNodeParams* given) {
    return call([&](Runtime&) { return replaceWork(node, hostWork(given->fn, given->userData)); });
}

cudaError_t cudaGraphExecHostNodeSetParams(cudaGraphExec_t ready, cudaGraphNode_t node,
                                           const cudaHostNodeParams* given) {
    return call(
        [&](Runtime&) { return replaceWork(stepOf(ready, node), hostWork(given->fn, given->userData)); });
}

cudaError_t cudaGraphAddEmptyNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                  size_t count) {
    return call([&](Runtime&) { return addChecked(node, graph, {after, count}, {}); });
}

cudaError_t cudaGraphAddChildGraphNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                       size_t count, cudaGraph_t child) {
    return call([&](Runtime&) { return addChecked(node, graph, {after, count}, graphWork(inOrder(child))); });
}

cudaError_t cudaGraphAddNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                             const cudaGraphEdgeData* /*edges*/, size_t count, cudaGraphNodeParams* given) {
    return call([&](Runtime& runtime) {
        const auto add = [&](Work work) { return addChecked(node, graph, {after, count}, std::move(work)); };
        const auto& fill = given->memset;
        switch (given->type) {
        case cudaGraphNodeTypeKernel: return add(kernelNodeWork(runtime, given->kernel));
        case cudaGraphNodeTypeMemcpy: return add(copyWork(runtime, given->memcpy.copyParams));
        case cudaGraphNodeTypeMemset:
            return add(fillWork(
                runtime, {fill.dst, fill.pitch, fill.value, fill.elementSize, fill.width, fill.height}));
        case cudaGraphNodeTypeHost: return add(hostWork(given->host.fn, given->host.userData));
        case cudaGraphNodeTypeGraph: return add(graphWork(inOrder(given->graph.graph)));
        case cudaGraphNodeTypeEmpty: return add({});
        case cudaGraphNodeTypeConditional: break;
        default: return told("This kind of node, which the CPU simulator lacks,", cudaErrorNotSupported);
        }
        std::vector<cudaGraph_t> bodies(given->conditional.size);
        std::ranges::generate(bodies, newGraph);
        const cudaError_t result = add(conditionalWork(given->conditional, bodies));
        if (result == cudaSuccess) {
            (*node)->bodies = std::move(bodies);
            given->conditional.phGraph_out = (*node)->bodies.data();
        }
        return result;
    });
}

cudaError_t cudaGraphConditionalHandleCreate(cudaGraphConditionalHandle* handle, cudaGraph_t graph,
                                             unsigned value, unsigned flags) {
    return call([&](Runtime&) {
        if (!graphTables().graphs.has(graph))
            return cudaErrorInvalidValue;
        const cudaGraphConditionalHandle made = ++graphTables().lastCondition;
        if ((flags & cudaGraphCondAssignDefault) != 0)
            graph->defaults[made] = value;
        return give(handle, made);
    });
}

cudaError_t cudaGraphAddDependencies(cudaGraph_t /*graph*/, const cudaGraphNode_t* from,
                                     const cudaGraphNode_t* to, const cudaGraphEdgeData* /*edges*/,
                                     size_t count) {
    return call([&](Runtime&) {
        for (size_t i = 0; i < count; ++i)
            to[i]->after.push_back(from[i]);
        return cudaSuccess;
    });
}

cudaError_t cudaGraphClone(cudaGraph_t* clone, cudaGraph_t graph) {
    return call([&](Runtime&) {
        if (!graphTables().graphs.has(graph))
            return cudaErrorInvalidValue;
        cudaGraph_t made = newGraph();
        made->defaults = graph->defaults;
        std::map<cudaGraphNode_t, cudaGraphNode_t> copies;
        for (const auto& node : graph->nodes)
            copies[node.get()] = addNode(made, node->after, node->work);
        for (const auto& node : made->nodes)
            for (cudaGraphNode_t& earlier : node->after)
                earlier = copies[earlier];
        return give(clone, made);
    });
}

cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count) {
    return listNodes(graph, false, nodes, count);
}

cudaError_t cudaGraphGetRootNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count) {
    return listNodes(graph, true, nodes, count);
}

cudaError_t cudaGraphNodeGetType(cudaGraphNode_t node, cudaGraphNodeType* type) {
    return call([&](Runtime&) { return node ? give(type, node->work.type) : cudaErrorInvalidValue; });
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* ready, cudaGraph_t graph, unsigned long long /*flags*/) {
    return call([&](Runtime&) {
        std::optional<CUgraphExec_st> ordered = inOrder(graph);
        return ordered ? give(ready, graphTables().executables.add(std::move(*ordered)))
                       : cudaErrorInvalidValue;
    });
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* ready, cudaGraph_t graph,
                                          unsigned long long flags) {
    return cudaGraphInstantiate(ready, graph, flags);
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t ready) {
    return call([&](Runtime&) { return graphTables().executables.remove(ready); });
}

cudaError_t cudaGraphUpload(cudaGraphExec_t /*ready*/, cudaStream_t /*stream*/) {
    return accept();
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t ready, cudaStream_t stream) {
    return call([&](Runtime& runtime) {
        return graphTables().executables.has(ready) ? submit(runtime, stream, graphWork(*ready))
                                                    : cudaErrorInvalidValue;
    });
}

cudaError_t cudaGraphNodeSetEnabled(cudaGraphExec_t ready, cudaGraphNode_t node, unsigned isEnabled) {
    return call([&](Runtime&) {
        cudaGraphNode_t step = stepOf(ready, node);
        return give(step ? &step->isEnabled : nullptr, isEnabled != 0);
    });
}

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t ready, cudaGraph_t graph,
                                cudaGraphExecUpdateResultInfo* info) {
    return call([&](Runtime&) {
        std::optional<CUgraphExec_st> newer = inOrder(graph);
        if (!newer || !graphTables().executables.has(ready))
            return cudaErrorInvalidValue;
        const auto typeOf = [](const CUgraphNode_st& step) { return step.work.type; };
        const bool fits = std::ranges::equal(ready->steps, newer->steps, {}, typeOf, typeOf);
        for (std::size_t i = 0; fits && i < ready->steps.size(); ++i)
            ready->steps[i].work = std::move(newer->steps[i].work);
        if (fits)
            ready->defaults = newer->defaults;
        give(info, cudaGraphExecUpdateResultInfo{fits ? cudaGraphExecUpdateSuccess
                                                      : cudaGraphExecUpdateErrorTopologyChanged,
                                                 nullptr, nullptr});
        return fits ? cudaSuccess : cudaErrorGraphExecUpdateFailure;
    });
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name, bugprone-reserved-identifier)
