#include "core/experiment/loop_code/merged_writer.h"

#include "core/base/text/strings.h"

#include <fmt/core.h>

namespace kernellab {
namespace {

class MergedWriter {
public:
    MergedWriter(const MergedList& merged, Launching how, LaunchWriter& launches, CodeText& code)
        : merged_(merged), how_(how), launches_(launches), code_(code) {}

    void choose() {
        const MergeShape& shape = merged_.shape;
        code_.comment("generated/merge.cu explains these. Compare's table names the fastest shape for your "
                      "GPU and size.");
        launch("lab_choose", 1, 1,
               {word(shape.isIndependent ? 1 : 0), word(shape.lanes), word(shape.chainThreads)});
    }

    void defineHostsPart() {
        std::vector<std::string> kernels{"&" + handle("lab_scatter"), "&" + handle("lab_chains")};
        for (std::size_t number = 0; number < merged_.survey.children.size(); ++number)
            kernels.push_back("&" + handle(fmt::format("lab_wave{}", number)));
        code_.open("const auto lab_run_records = [stream]");
        code_.statement(
            "struct Order { unsigned kernel, grid, block, shared_bytes, first, count, option, unused; }");
        code_.statement("struct Orders { unsigned count, is_last, unused[6]; Order list[256]; } orders{}");
        code_.statement(fmt::format("lab::Kernel* const ordered[] = {{{}}}", join(kernels, ", ")));
        code_.statement(R"(const auto* on_device = (const Orders*)lab::variable("lab_orders"))");
        code_.open("while (!orders.is_last)");
        count();
        launch("lab_plan_for_host", 1, 32, {"on_device"});
        code_.statement("orders = lab::read(on_device, stream)");
        code_.open("for (const Order* next = orders.list; next != orders.list + orders.count; ++next)");
        code_.statement("lab::launch(*ordered[next->kernel], next->grid, next->block, next->shared_bytes, "
                        "stream, next->first, next->count, next->option)");
        code_.close();
        code_.close();
        code_.close(";");
    }

    void runRecords() {
        if (merged_.shape.isFromHost)
            return code_.statement("lab_run_records()");
        count();
        launch("lab_plan", 1, 32, {word(countingBlocks(merged_.room))});
    }

private:
    std::string handle(const std::string& kernel) { return launches_.handleOf(kernel, kernel, how_); }
    std::string word(std::uint32_t value) const {
        return code_.isPython() ? fmt::format("np.uint32({})", value) : fmt::format("{}u", value);
    }
    void count() { launch("lab_count", countingBlocks(merged_.room), 256, {}); }

    void launch(const std::string& kernel, std::uint32_t blocks, std::uint32_t threads,
                std::vector<std::string> arguments) {
        code_.statement(launchStatement(how_, {.kernel = handle(kernel),
                                               .grid = std::to_string(blocks),
                                               .block = std::to_string(threads),
                                               .arguments = std::move(arguments)}));
    }

    const MergedList& merged_;
    Launching how_;
    LaunchWriter& launches_;
    CodeText& code_;
};

}  // namespace

void writeMergedLaunches(const Workload& work, const MergedList& merged, Launching how,
                         LaunchWriter& launches, CodeText& code) {
    MergedWriter writer(merged, how, launches, code);
    if (merged.shape.isFromHost)
        writer.defineHostsPart();
    writer.choose();
    for (const auto* calls : {&work.setup, &work.calls}) {
        for (const Workload::Call& call : *calls) {
            launches.write(launches.prepare(call, how), how, code);
            if (merged.survey.parents.contains(call.launch.kernel))
                writer.runRecords();
        }
    }
}

}  // namespace kernellab
