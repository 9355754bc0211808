#include "core/experiment/loop_code/strategy_writer.h"

#include "core/base/text/strings.h"
#include "core/experiment/compare/step_function.h"

#include <fmt/core.h>

#include <algorithm>

namespace kernellab {

StrategyWriter::StrategyWriter(const Workload& work, const StrategyKind& kind, HostApi api,
                               LaunchWriter& launches)
    : work_(work), kind_(kind), api_(api),
      language_(api == HostApi::Python ? CodeLanguage::Python : CodeLanguage::Cpp), launches_(launches),
      loop_(work), device_(work, loop_, launches) {
    if (kind.form == programmaticForm)
        trigger_ = Trigger::AtEnd;
    if (kind.form == earlyForm)
        trigger_ = Trigger::AfterWait;
}

/// Unless each test of `until` can be the end of a body, each kernel must ask whether the loop has ended.
bool StrategyWriter::asksInWhileBody() const {
    const Repetition& repeat = loop_.repeat;
    if (!repeat.until)
        return false;
    const auto canAsk = [this](const Workload::Call& call) {
        return whyNotInlined(*work_.program, call.launch.kernel).empty();
    };
    const StepFacts step{.loop = *work_.plan.loop,
                         .whyNoBodies = std::ranges::all_of(work_.calls, canAsk) ? "" : "no"};
    return whileNodeForm(step).has({"while_between"}) || !loop_.hasFixedTests();
}

bool StrategyWriter::changesKernels() const {
    return trigger_ || kind_.form == cooperativeForm ||
           (kind_.drive == Drive::GraphWhile && (loop_.changesEachStep || asksInWhileBody()));
}

/// Blocks that are equal now may differ with other params.
bool StrategyWriter::isReshaped() const {
    const auto blockOf = [this](const Workload::Call& call) {
        std::string sizes;
        for (const Setting* size : call.table->find("block")->asList())
            sizes += work_.write(Workload::formulaOf(*size), CodeLanguage::Cpp) + ",";
        return sizes;
    };
    return std::ranges::count(work_.calls, blockOf(work_.calls[0]), blockOf) < std::ssize(work_.calls);
}

Additions StrategyWriter::additions() const {
    Additions additions{.kernels = {}, .code = device_.code(), .isReshaped = isReshaped()};
    for (const Workload::Call& call : work_.calls)
        additions.kernels.push_back(call.launch.kernel);
    if (trigger_)
        additions.triggers.insert(*trigger_);
    return additions;
}

std::string StrategyWriter::helper(const std::string& call) const {
    return (body_->isPython() ? "lab." : "lab::") + call;
}

void StrategyWriter::declare(const std::string& name, const std::string& value) {
    body_->statement(fmt::format("{}{} = {}", body_->isPython() ? "" : "const auto ", name, value));
}

void StrategyWriter::wait() {
    constexpr const char* kWaits[] = {"lab::check(cudaStreamSynchronize(stream))",
                                      "lab::check(cuStreamSynchronize(stream))", "stream.synchronize()"};
    body_->statement(kWaits[static_cast<int>(api_)]);
}

void StrategyWriter::returnIfOver() {
    const char* steps = body_->isPython() ? "state.steps" : "state->steps";
    body_->ifThen(steps, fmt::format("return {}", steps));
}

void StrategyWriter::openSteps(const std::string& first, const std::string& end) {
    if (body_->isPython())
        body_->open(fmt::format("for step in range({}{})", first == "0" ? "" : first + ", ", end));
    else
        body_->open(fmt::format("for (long long step = {}; step < {}; ++step)", first, end));
}

void StrategyWriter::clearFirst() {
    for (const int buffer : loop_.smallZeros)
        body_->statement(helper(fmt::format("zero({}, {}, stream)", work_.buffers[buffer].name,
                                            work_.bytesOf(buffer, language_))));
}

void StrategyWriter::launchOwn(const WrittenKernel& kernel, LaunchText shape,
                               const std::map<std::string, std::string>& given) {
    shape.kernel =
        how_ == Launching::ByName ? kernel.name : launches_.handleOf(kernel.name, kernel.name, how_);
    shape.arguments.clear();
    for (const TypedName& parameter : kernel.parameters) {
        std::string value = given.contains(parameter.name) ? given.at(parameter.name) : parameter.name;
        if (body_->isPython() && !parameter.type.ends_with('*'))
            value = fmt::format("np.{}({})", parameter.type == "double" ? "float64" : "int64", value);
        else if (parseInteger(value) && how_ == Launching::ByHandle)
            value += "LL";
        shape.arguments.push_back(std::move(value));
    }
    if (trigger_)
        shape.function = "launch_programmatic";
    body_->statement(launchStatement(how_, shape));
}

void StrategyWriter::writeStep() {
    if (clearing_)
        launchOwn(*clearing_, device_.shapeOfClearing());
    for (int index = 0; index < std::ssize(work_.calls); ++index) {
        Workload::Call call = work_.calls[index];
        if (trigger_)
            call.launch.kernel = programmaticName(*trigger_, fmt::format("step{}", index));
        if (const auto wrapper = inWhileBody_.find(index); wrapper != inWhileBody_.end()) {
            launchOwn(wrapper->second, launches_.shapeOf(call, how_));
            continue;
        }
        LaunchWriter::Prepared launch = launches_.prepare(call, how_);
        if (trigger_)
            launch.text.function = "launch_programmatic";
        launches_.write(launch, how_, *body_);
    }
    if (between_)
        launchOwn(*between_, {});
}

void StrategyWriter::writeHostLoop() {
    openSteps("0", loop_.steps(language_));
    writeStep();
    const std::string isTested = loop_.isTested(language_);
    const bool waitsOnlyToTest = kind_.drive == Drive::HostQueued && loop_.repeat.until && !isTested.empty();
    if (waitsOnlyToTest)
        body_->open(body_->isPython() ? "if " + isTested : "if (" + isTested + ")");
    if (kind_.drive == Drive::HostSync || loop_.repeat.until)
        wait();
    if (loop_.repeat.until)
        returnIfOver();
    if (waitsOnlyToTest)
        body_->close();
    loop_.swap(*body_);
    body_->close();
    // The next call uses the same state.
    if (waitsOnlyToTest)
        wait();
}

/// The graph is captured once for each key, which must hold all that its launches depend on.
void StrategyWriter::replay(std::vector<std::string> key, const std::function<void()>& writeCaptured) {
    CodeText* outer = body_;
    CodeText captured = outer->nested();
    body_ = &captured;
    writeCaptured();
    body_ = outer;
    std::vector<std::string> names;
    for (const TypedName& used : launches_.namesUsedIn(captured.text()))
        names.push_back(used.name);
    if (usesName(captured.text(), "state"))
        names.emplace_back("state");
    key.insert(key.begin(), names.begin(), names.end());
    if (!body_->isPython()) {
        body_->open(
            fmt::format("lab::replay(stream, lab::key({}), [=](auto stream) mutable", join(key, ", ")));
        body_->append(captured.text());
        return body_->close(");");
    }
    std::string ownCopies;
    for (const std::vector<int>& rotation : loop_.repeat.rotations)
        for (const int buffer : rotation)
            ownCopies += fmt::format(", {0}={0}", work_.buffers[buffer].name);
    body_->blankLine();
    body_->open(fmt::format("def queue(stream{})", ownCopies));
    body_->append(captured.text());
    body_->close();
    body_->blankLine();
    body_->statement(fmt::format("lab.replay(stream, [{}], queue)", join(key, ", ")));
}

void StrategyWriter::writeStretches(const std::string& length) {
    const std::string steps = loop_.steps(language_);
    const bool isPython = body_->isPython();
    body_->open(isPython ? fmt::format("for first in range(0, {}, {})", steps, length)
                         : fmt::format("for (long long first = 0; first < {}; first += {})", steps, length));
    declare("end",
            fmt::format("{}(first + {}, {})", isPython ? "min" : "std::min<long long>", length, steps));
    replay({loop_.changesEachStep ? "first" : "end - first", "end == " + steps}, [this] {
        openSteps("first", "end");
        writeStep();
        loop_.swap(*body_);
        body_->close();
    });
    if (loop_.repeat.until) {
        wait();
        returnIfOver();
    }
    const bool endsWhereItBegan = parseInteger(length).value_or(1) % loop_.wholePeriods(1) == 0;
    if (!endsWhereItBegan) {
        openSteps("first", "end");
        loop_.swap(*body_);
        body_->close();
    }
    body_->close();
}

void StrategyWriter::writeGraph() {
    constexpr std::int64_t kReplayedSteps = 50;
    if (loop_.repeat.until)
        return writeStretches(loop_.every(language_));
    if (kind_.form == replayedForm)
        return writeStretches(std::to_string(loop_.wholePeriods(kReplayedSteps)));
    replay({}, [this] {
        openSteps("0", loop_.steps(language_));
        writeStep();
        loop_.swap(*body_);
        body_->close();
    });
}

void StrategyWriter::writeWhileNode() {
    constexpr std::int64_t kPlainSteps = 40;
    constexpr std::int64_t kAskingSteps = 8;
    const bool asks = asksInWhileBody();
    const bool hasUntil = loop_.repeat.until.has_value();
    const std::int64_t length =
        hasUntil && !asks ? loop_.repeat.every : loop_.wholePeriods(asks ? kAskingSteps : kPlainSteps);
    for (int index = 0; index < std::ssize(work_.calls); ++index)
        if (asks || work_.calls[index].launch.changesEachStep())
            inWhileBody_.emplace(index, device_.inWhileBody(index));
    const WrittenKernel end = device_.endOfWhileBody(length);
    const std::string steps = loop_.steps(language_);

    replay({}, [&] {
        body_->open("const auto queue = [&](auto stream, long long end)");
        openSteps("0", "end");
        writeStep();
        loop_.swap(*body_);
        body_->close();
        body_->close(";");
        body_->open((hasUntil ? "" : fmt::format("if ({} >= {}) ", steps, length)) +
                    "lab::repeat_while(stream, [&](auto stream, auto handle)");
        body_->statement(fmt::format("queue(stream, {})", length));
        launchOwn(end, {});
        body_->close(");");
        if (!hasUntil)
            body_->statement(fmt::format("queue(stream, {} % {})", steps, length));
    });
}

void StrategyWriter::writeParent(const WrittenKernel& parent) {
    launchOwn(parent, {}, {{"first", "0"}, {"step", "0"}, {"stage", "0"}});
}

void StrategyWriter::writeCooperative() {
    const WrittenKernel kernel = device_.cooperative(isReshaped());
    std::vector<std::string> shapes;
    for (const Workload::Call& call : work_.calls) {
        const LaunchText shape = launches_.shapeOf(call, how_);
        const std::string sizes = fmt::format("{}, {}, {}", shape.grid, shape.block, shape.shared);
        const std::string text = body_->isPython() ? "(" + sizes + ")" : "lab::shape(" + sizes + ")";
        if (std::ranges::count(shapes, text) == 0)
            shapes.push_back(text);
    }
    const std::string list = join(shapes, ", ");
    declare("resident",
            helper(fmt::format("fit_at_once({}, {}, {})", launches_.handleOf(kernel.name, kernel.name, how_),
                               body_->isPython() ? "[" + list + "]" : "{" + list + "}",
                               body_->isPython() ? (isReshaped() ? "True" : "False")
                                                 : (isReshaped() ? "true" : "false"))));
    launchOwn(kernel, {.kernel = {},
                       .grid = "resident.grid",
                       .block = "resident.block",
                       .shared = "resident.shared",
                       .function = "launch_cooperative"});
}

void StrategyWriter::write(Launching how, CodeText& body) {
    how_ = how;
    body_ = &body;
    const bool decidesOnDevice = kind_.drive == Drive::InOrder || kind_.drive == Drive::GraphWhile;
    if (decidesOnDevice)
        declare("state", helper("state_on_device(stream)"));
    else if (loop_.repeat.until)
        declare("state", helper("state_on_host()"));
    clearFirst();

    if (kind_.drive != Drive::InOrder) {
        using Place = DeviceWriter::Place;
        Place place = kind_.drive == Drive::GraphWhile ? Place::WhileBody : Place::Stream;
        if (trigger_)
            place = trigger_ == Trigger::AtEnd ? Place::Programmatic : Place::EarlyProgrammatic;
        clearing_ = device_.clearing(place);
        between_ = device_.between(place);
    }
    if (kind_.drive == Drive::Graph)
        writeGraph();
    else if (kind_.drive == Drive::GraphWhile)
        writeWhileNode();
    else if (kind_.drive != Drive::InOrder)
        writeHostLoop();
    else if (kind_.form == cooperativeForm)
        writeCooperative();
    else if (kind_.form == tailChainForm)
        writeParent(device_.tailChain());
    else
        writeParent(kind_.form == chunkedForm ? device_.chunks() : device_.deviceLoop());

    const std::string steps = loop_.steps(language_);
    if (how == Launching::ByName && kind_.launcher == Launcher::Host)
        body.statement("lab::check(cudaGetLastError())");
    body.statement("return " +
                   (decidesOnDevice ? helper(fmt::format("finish(state, {}, stream)", steps)) : steps));
}

}  // namespace kernellab
