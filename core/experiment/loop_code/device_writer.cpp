#include "core/experiment/loop_code/device_writer.h"

#include "core/base/text/demangle.h"
#include "core/base/text/strings.h"
#include "core/experiment/compare/step_facts.h"

#include <fmt/core.h>

#include <algorithm>

namespace kernellab {
namespace {

constexpr CodeLanguage kCpp = CodeLanguage::Cpp;

/// Stands for a kernel's own arguments, which are only known once its body is.
constexpr std::string_view kOwnArguments = "@OWN@";

const TypedName kStepParameter{"long long", "step"};
const TypedName kStateParameter{"lab::State*", "state"};

std::string namesOf(const std::vector<TypedName>& parameters) {
    std::vector<std::string> names(parameters.size());
    std::ranges::transform(parameters, names.begin(), &TypedName::name);
    return join(names, ", ");
}

}  // namespace

WrittenKernel DeviceWriter::define(const std::string& comment, const std::string& head,
                                   const std::string& name, const std::string& body,
                                   const std::vector<TypedName>& own) {
    WrittenKernel kernel{.name = name, .parameters = launches_.namesUsedIn(body)};
    const std::string passedOn = namesOf(kernel.parameters) + (kernel.parameters.empty() ? "" : ", ");
    kernel.parameters.insert(kernel.parameters.end(), own.begin(), own.end());
    std::vector<std::string> declared;
    for (const TypedName& parameter : kernel.parameters)
        declared.push_back(parameter.type + " " + parameter.name);
    CodeText text(false);
    for (const std::string_view line : split(comment, '\n'))
        text.comment(std::string(line));
    text.open(fmt::format("{} {}({})", head, name, join(declared, ", ")));
    launches_.declareShapes(body, text);
    for (const std::string_view line : split(std::string_view(body).substr(0, body.size() - 1), '\n'))
        text.appendBroken(replaceAll(line, kOwnArguments, passedOn));
    text.close();
    code_ += text.text() + "\n";
    return kernel;
}

WrittenKernel DeviceWriter::defineKernel(const std::string& comment, const std::string& name,
                                         const std::string& body, const std::vector<TypedName>& own) {
    return define(comment, "extern \"C\" __global__ void", work_.unusedName(name), body, own);
}

std::string DeviceWriter::goesOn(const std::string& step) {
    if (!goesOn_) {
        const std::optional<Until>& until = loop_.repeat.until;
        CodeText body(false, 1);
        std::string isOver = "step + 1 == " + loop_.steps(kCpp);
        std::vector<int> readied = loop_.smallZeros;
        if (until) {
            const std::string test =
                fmt::format("*{} {} {}", work_.buffers[until->buffer].name, until->test,
                            work_.write("0 < (" + work_.plan.loop->untilLimit + ")", kCpp, {}).substr(4));
            const std::string isTested = loop_.isTested(kCpp);
            isOver += " || " + (isTested.empty() ? test : fmt::format("({} && {})", isTested, test));
            readied.push_back(until->buffer);
        }
        body.ifThen(isOver, until ? "return state->end_after(step)" : "return false");
        loop_.swap(body, readied);
        if (until && until->reset && std::ranges::count(loop_.repeat.zero, until->buffer) == 0) {
            const Setting* reset = work_.experiment->loop()->find("reset");
            const bool isGiven = reset && reset->kind != Setting::Kind::Flag;
            body.statement(fmt::format("*{} = {}", work_.buffers[until->buffer].name,
                                       isGiven ? work_.write(Workload::formulaOf(*reset), kCpp, {}) : "0"));
        }
        for (const int index : loop_.smallZeros) {
            const Workload::Buffer& buffer = work_.buffers[index];
            body.statement(buffer.count == "1" && buffer.spec.type.isScalar() &&
                                   sizeOf(buffer.spec.type.fields[0].scalar) != 2
                               ? "*" + buffer.name + " = 0"
                               : fmt::format("lab::clear({}, {})", buffer.name, work_.bytesOf(index, kCpp)));
        }
        body.statement("return true");
        goesOn_ = define(
            "Asked by one thread after a step. It also readies the next, for less than the host could.",
            "static __device__ bool", work_.unusedName("goes_on"), body.text(),
            until ? std::vector{kStepParameter, kStateParameter} : std::vector{kStepParameter});
    }
    std::vector<TypedName> arguments = goesOn_->parameters;
    std::ranges::find(arguments, "step", &TypedName::name)->name = step;
    return fmt::format("{}({})", goesOn_->name, namesOf(arguments));
}

void DeviceWriter::enter(Place place, CodeText& body) const {
    if (place == Place::Programmatic || place == Place::EarlyProgrammatic)
        body.statement("cudaGridDependencySynchronize()");
    if (place == Place::EarlyProgrammatic)
        body.statement("cudaTriggerProgrammaticLaunchCompletion()");
    if (place == Place::WhileBody && loop_.repeat.until)
        body.ifThen("state->steps", "return");
}

std::optional<WrittenKernel> DeviceWriter::between(Place place) {
    if (!loop_.repeat.until && loop_.smallZeros.empty())
        return std::nullopt;
    CodeText body(false, 1);
    enter(place, body);
    body.statement(goesOn(place == Place::WhileBody ? "state->first + step" : "step"));
    const bool hasState = loop_.repeat.until || place == Place::WhileBody;
    return defineKernel("Runs as one thread.", "between_steps", body.text(),
                        hasState ? std::vector{kStepParameter, kStateParameter}
                                 : std::vector{kStepParameter});
}

void DeviceWriter::clearLarge(CodeText& body) const {
    for (const int index : loop_.largeZeros)
        body.statement(fmt::format("lab::clear_together({}, {})", work_.buffers[index].name,
                                   work_.bytesOf(index, kCpp)));
}

std::optional<WrittenKernel> DeviceWriter::clearing(Place place) {
    if (loop_.largeZeros.empty())
        return std::nullopt;
    CodeText body(false, 1);
    enter(place, body);
    clearLarge(body);
    return defineKernel("Runs before each step.", "clear_buffers", body.text(),
                        usesName(body.text(), "state") ? std::vector{kStateParameter}
                                                       : std::vector<TypedName>());
}

LaunchText DeviceWriter::shapeOfClearing() const {
    return {.kernel = {},
            .grid = std::to_string(std::max(128U, blocksForClearing(*work_.plan.loop, work_.plan.buffers))),
            .block = std::to_string(kThreadsForClearing)};
}

void DeviceWriter::launchOwn(const WrittenKernel& kernel, LaunchText shape, CodeText& body) const {
    shape.kernel = kernel.name;
    shape.arguments = {namesOf(kernel.parameters)};
    body.statement(launchStatement(Launching::FromKernel, shape));
}

void DeviceWriter::launchStepKernel(const Workload::Call& call, CodeText& body) {
    launches_.write(launches_.prepare(call, Launching::FromKernel), Launching::FromKernel, body);
}

/// With chores, it leaves the last step's to whoever comes next.
void DeviceWriter::queueSteps(const std::string& first, const std::string& end, CodeText& body) {
    const auto before = clearing(Place::Stream);
    const auto after = between(Place::Stream);
    body.open(fmt::format("for (long long step = {}; step < {}; ++step)", first, end));
    if (before)
        launchOwn(*before, shapeOfClearing(), body);
    for (const Workload::Call& call : work_.calls)
        launchStepKernel(call, body);
    if (after) {
        body.ifThen("step + 1 == " + end, "break");
        launchOwn(*after, {}, body);
    }
    loop_.swap(body);
    body.close();
}

WrittenKernel DeviceWriter::deviceLoop() {
    CodeText body(false, 1);
    queueSteps("0", loop_.steps(kCpp), body);
    body.statement("state->note(cudaGetLastError())");
    return defineKernel("Runs as one thread, whose launches run in order.", "launch_steps", body.text(),
                        {kStateParameter});
}

WrittenKernel DeviceWriter::chunks() {
    const std::string steps = loop_.steps(kCpp);
    CodeText body(false, 1);
    if (loop_.repeat.until || !loop_.smallZeros.empty()) {
        body.open("if (first > 0)");
        body.ifThen("!" + goesOn("first - 1"), "return");
        loop_.swap(body);
        body.close();
    }
    const std::string most =
        loop_.repeat.until ? fmt::format("min(64LL, {0} - first % {0})", loop_.every(kCpp)) : "64";
    body.statement(fmt::format("const long long end = min(first + {}, (long long){})", most, steps));
    queueSteps("first", "end", body);
    const std::string name = work_.unusedName("launch_chunk");
    body.ifThen("end < " + steps,
                fmt::format("{}<<<1, 1, 0, cudaStreamTailLaunch>>>({}end, state)", name, kOwnArguments));
    body.statement("state->note(cudaGetLastError())");
    return defineKernel("Runs as one thread. A tail launch sees what the steps before it wrote.", name,
                        body.text(), {{"long long", "first"}, kStateParameter});
}

WrittenKernel DeviceWriter::tailChain() {
    const auto reads = [](const Workload::Call& call) { return !call.launch.elementsRead().empty(); };
    const auto readsCleared = [this](const FirstElement& element) {
        return std::ranges::count(loop_.largeZeros, element.buffer) > 0;
    };
    const bool waitsForClearing = std::ranges::any_of(work_.calls[0].launch.elementsRead(), readsCleared);
    const auto lastStage =
        std::count_if(work_.calls.begin() + 1, work_.calls.end(), reads) + (waitsForClearing ? 1 : 0);
    const std::string name = work_.unusedName("launch_step");
    const auto next = [&](const std::string& step, std::int64_t stage) {
        return fmt::format("{}<<<1, 1, 0, cudaStreamTailLaunch>>>({}{}, {}state)", name, kOwnArguments, step,
                           lastStage > 0 ? fmt::format("{}, ", stage) : "");
    };
    const bool decides = loop_.repeat.until || !loop_.smallZeros.empty();
    const auto before = clearing(Place::Stream);

    CodeText body(false, 1);
    int stage = 0;
    if (lastStage > 0)
        body.open("if (stage == 0)");
    if (decides) {
        body.open("if (step > 0)");
        body.ifThen("!" + goesOn("step - 1"), "return");
        loop_.swap(body);
        body.close();
    }
    if (before)
        launchOwn(*before, shapeOfClearing(), body);
    for (const Workload::Call& call : work_.calls) {
        if (&call == work_.calls.data() ? waitsForClearing : reads(call)) {
            body.statement(next("step", ++stage));
            body.close();
            body.open(fmt::format("if (stage == {})", stage));
        }
        launchStepKernel(call, body);
    }
    if (!decides)
        loop_.swap(body);
    if (loop_.repeat.until)
        body.statement(next("step + 1", 0));
    else
        body.ifThen("step + 1 < " + loop_.steps(kCpp), next("step + 1", 0));
    if (lastStage > 0)
        body.close();
    body.statement("state->note(cudaGetLastError())");
    std::vector own{kStepParameter, kStateParameter};
    if (lastStage > 0)
        own.insert(own.begin() + 1, {"long long", "stage"});
    return defineKernel("Runs as one thread. A tail launch sees what the grids before it wrote.", name,
                        body.text(), own);
}

void DeviceWriter::declareBody(const std::string& name, const std::string& firstTypes,
                               const Workload::Call& call) {
    std::vector<std::string> types;
    if (!firstTypes.empty())
        types.push_back(firstTypes);
    for (const Parameter& parameter : call.kernel->parameters)
        types.push_back(parameter.type);
    code_ +=
        fmt::format("extern \"C\" __device__ void {}({});  // The PTX of {} takes the place of a call.\n\n",
                    name, join(types, ", "), shortName(call.kernel->name));
}

WrittenKernel DeviceWriter::cooperative(bool isReshaped) {
    CodeText body(false, 1);
    body.statement("lab::WholeGrid everyone{state}");
    body.open(fmt::format("for (long long step = 0; step < {}; ++step)", loop_.steps(kCpp)));
    clearLarge(body);
    if (!loop_.largeZeros.empty())
        body.statement("everyone.sync()");
    for (std::size_t index = 0; index < work_.calls.size(); ++index) {
        const std::string name = fmt::format("lab_block{}", index);
        declareBody(name, "uint3, dim3, uint3, dim3", work_.calls[index]);
        LaunchWriter::Prepared launch = launches_.prepare(work_.calls[index], Launching::FromKernel);
        if (!launch.reads.empty())
            launch.reads.emplace_back("everyone.sync()");
        const bool isScoped = !launch.reads.empty() || !launch.locals.empty();
        if (isScoped)
            body.open("");
        for (const auto* statements : {&launch.reads, &launch.locals})
            for (const std::string& statement : *statements)
                body.statement(statement);
        launch.text.arguments.insert(
            launch.text.arguments.begin(),
            "each_block.index(), each_block.grid, each_block.thread, each_block.size");
        const auto axes = work_.calls[index].table->find("grid")->asList().size();
        body.open(fmt::format("for (lab::Turn<{}, {}> each_block({}, {}); each_block.next();)", axes,
                              isReshaped, launch.text.grid, launch.text.block));
        body.statement(fmt::format("{}({})", name, join(launch.text.arguments, ", ")));
        body.close();
        if (isScoped)
            body.close();
        body.statement("everyone.sync()");
    }
    if (loop_.repeat.until || !loop_.smallZeros.empty()) {
        body.ifThen("everyone.is_first()", goesOn("step"));
        body.statement("everyone.sync()");
    }
    if (loop_.repeat.until)
        body.ifThen("*(volatile int*)&state->steps", "return");
    loop_.swap(body);
    body.close();
    return defineKernel(
        "All of its blocks are on the GPU at once, and take turns at the blocks of each launch.",
        "resident_loop", body.text(), {kStateParameter});
}

WrittenKernel DeviceWriter::inWhileBody(int call) {
    const std::string name = fmt::format("lab_body{}", call);
    declareBody(name, {}, work_.calls[call]);
    const LaunchWriter::Prepared launch = launches_.prepare(work_.calls[call], Launching::FromKernel);
    CodeText body(false, 1);
    enter(Place::WhileBody, body);
    if (work_.calls[call].launch.changesEachStep())
        body.statement("step += state->first");
    for (const std::string& statement : launch.locals)
        if (!statement.starts_with("const dim3"))
            body.statement(statement);
    body.statement(fmt::format("{}({})", name, join(launch.text.arguments, ", ")));
    return defineKernel(
        "The arguments of a WHILE node's body are fixed, so its steps count from state->first.",
        fmt::format("{}_in_while{}", parseFunctionName(work_.calls[call].kernel->name).bareName(), call),
        body.text(), {kStepParameter, kStateParameter});
}

WrittenKernel DeviceWriter::endOfWhileBody(std::int64_t steps) {
    CodeText body(false, 1);
    body.statement(fmt::format("state->first += {}", steps));
    body.statement(fmt::format("cudaGraphSetConditional(handle, {})",
                               loop_.repeat.until
                                   ? "state->steps == 0"
                                   : fmt::format("state->first + {} <= {}", steps, loop_.steps(kCpp))));
    return defineKernel("Ends the body of the WHILE node.", "repeat_or_not", body.text(),
                        {kStateParameter, {"unsigned long long", "handle"}});
}

}  // namespace kernellab
