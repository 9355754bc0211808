#include "core/runner/cuda/cuda_graph.h"

namespace kernellab {
namespace {

class CudaGraph final : public Graph {
public:
    CudaGraph(const Driver& cu, CUstream stream, std::function<Status(CUresult)> check)
        : cu_(cu), stream_(stream), check_(std::move(check)) {}
    ~CudaGraph() override {
        if (ready_)
            cu_.GraphExecDestroy(ready_);
        if (graph_)
            cu_.GraphDestroy(graph_);
    }

    Status build(CUcontext context, const GraphRecipe& recipe) {
        KL_CHECK(recipe.whileBody ? captureWithLoop(context, recipe) : capturePlain(recipe));
        KL_CHECK(check_(cu_.GraphInstantiateWithFlags(&ready_, graph_, 0)));
        KL_CHECK(check_(cu_.GraphUpload(ready_, stream_)));
        return check_(cu_.StreamSynchronize(stream_));
    }

    Status launch() override { return check_(cu_.GraphLaunch(ready_, stream_)); }

private:
    /// With what drivers before CUDA 12.3 have.
    Status capturePlain(const GraphRecipe& recipe) {
        KL_CHECK(check_(cu_.StreamBeginCapture(stream_, CU_STREAM_CAPTURE_MODE_RELAXED)));
        return finishCapture(graph_, recipe.rest);
    }

    Status captureWithLoop(CUcontext context, const GraphRecipe& recipe) {
        KL_CHECK(check_(cu_.GraphCreate(&graph_, 0)));
        CUgraphNode loop = nullptr;
        CUgraphNodeParams node{};
        node.type = CU_GRAPH_NODE_TYPE_CONDITIONAL;
        node.conditional.type = CU_GRAPH_COND_TYPE_WHILE;
        node.conditional.size = 1;
        node.conditional.ctx = context;
        KL_CHECK(check_(cu_.GraphConditionalHandleCreate(&node.conditional.handle, graph_, context, 1,
                                                         CU_GRAPH_COND_ASSIGN_DEFAULT)));
        KL_CHECK(check_(cu_.GraphAddNode(&loop, graph_, nullptr, nullptr, 0, &node)));
        KL_CHECK(capture(node.conditional.phGraph_out[0], nullptr,
                         [&] { return recipe.whileBody(node.conditional.handle); }));
        return capture(graph_, loop, recipe.rest);
    }

    Status capture(CUgraph into, CUgraphNode after, const std::function<Status()>& issue) {
        KL_CHECK(check_(cu_.StreamBeginCaptureToGraph(stream_, into, after ? &after : nullptr, nullptr,
                                                      after ? 1 : 0, CU_STREAM_CAPTURE_MODE_RELAXED)));
        return finishCapture(into, issue);
    }

    Status finishCapture(CUgraph& into, const std::function<Status()>& issue) {
        const Status issued = issue();
        const CUresult ended = cu_.StreamEndCapture(stream_, &into);
        return issued ? check_(ended) : issued;
    }

    const Driver& cu_;
    CUstream stream_;
    std::function<Status(CUresult)> check_;
    CUgraph graph_ = nullptr;
    CUgraphExec ready_ = nullptr;
};

}  // namespace

Result<std::unique_ptr<Graph>> captureGraph(const Driver& cu, CUcontext context, CUstream stream,
                                            const GraphRecipe& recipe,
                                            const std::function<Status(CUresult)>& check) {
    auto graph = std::make_unique<CudaGraph>(cu, stream, check);
    KL_CHECK(graph->build(context, recipe));
    return graph;
}

}  // namespace kernellab
