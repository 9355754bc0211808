#include "core/experiment/compare/schedules.h"

#include <fmt/core.h>

#include <algorithm>

namespace kernellab {
namespace {

Launch generatedLaunch(const CodeSubject& subject, const std::string& kernel) {
    return subject.parameter.launchOf(*subject.program.findSymbol(kernel), subject.loop);
}

void takeShape(const Launch& of, Launch& launch) {
    launch.grid = of.grid;
    launch.block = of.block;
    launch.sharedBytes = of.sharedBytes;
}

/// The second parameter of a generated kernel is a step, or a number of steps.
Launch withSecond(Launch launch, std::int64_t value) {
    storeAs(&launch.parameters[launch.offsets[1]], static_cast<std::int32_t>(value));
    return launch;
}

Launch withEachStep(Launch launch) {
    launch.stepSlots.push_back({.offset = launch.offsets[1], .scalar = Scalar::I32, .expression = "step"});
    return launch;
}

Launch clearingLaunch(const CodeSubject& subject) {
    Launch launch = generatedLaunch(subject, "lab_clearing");
    launch.grid[0] = blocksForClearing(subject.loop, subject.buffers);
    launch.block[0] = kThreadsForClearing;
    return launch;
}

/// Large enough for any launch of the step.
Launch residentLaunch(const CodeSubject& subject, const std::string& kernel) {
    Launch resident = generatedLaunch(subject, kernel);
    resident.isCooperative = true;
    resident.shrinksToFit = true;
    std::uint64_t threads = 1;
    std::uint64_t blocks = std::max(1U, blocksForClearing(subject.loop, subject.buffers));
    for (const Launch& launch : subject.loop.launches) {
        threads = std::max(threads, volume(launch.block));
        blocks = std::max<std::uint64_t>(blocks, launch.gridSlots.empty() ? volume(launch.grid) : INT32_MAX);
        resident.sharedBytes = std::max(resident.sharedBytes, launch.sharedBytes);
    }
    resident.grid[0] = static_cast<std::uint32_t>(blocks);
    resident.block = hasMixedBlocks(subject.loop) ? Dim3{static_cast<std::uint32_t>(threads), 1, 1}
                                                  : subject.loop.launches[0].block;
    return resident;
}

Launch launchOfWholeLoop(const StrategyForm& form, const CodeSubject& subject) {
    if (form.shape == StrategyForm::Shape::Resident)
        return residentLaunch(subject, form.kernel);
    Launch launch = generatedLaunch(subject, form.kernel);
    if (form.shape == StrategyForm::Shape::OfStep)
        takeShape(subject.loop.launches[0], launch);
    return launch;
}

Launch nodeOfWhileBody(const StrategyForm& form, const CodeSubject& subject, int index, std::int64_t step) {
    Launch node = subject.loop.launches[index];
    if (form.has({"while_step", index})) {
        Launch wrapper = withSecond(generatedLaunch(subject, fmt::format("lab_while_step{}", index)), step);
        takeShape(node, wrapper);
        return wrapper;
    }
    for (PointerSlot& slot : node.pointers)
        slot.buffer = subject.loop.repeat.storageOf(slot.buffer, step);
    return node;
}

std::vector<Launch> whileBody(const StrategyForm& form, const CodeSubject& subject) {
    const char* between = form.has({"while_between"}) ? "lab_while_between" : "lab_between";
    std::vector<Launch> body;
    for (std::int64_t step = 0; step < form.stepsPerGraph; ++step) {
        if (form.has({"clearing"}))
            body.push_back(withSecond(clearingLaunch(subject), step));
        for (int index = 0; index < std::ssize(subject.loop.launches); ++index)
            body.push_back(nodeOfWhileBody(form, subject, index, step));
        if (form.has({"between"}) && step + 1 < form.stepsPerGraph)
            body.push_back(withSecond(generatedLaunch(subject, between), step));
    }
    body.push_back(withSecond(generatedLaunch(subject, "lab_while_end"), form.stepsPerGraph));
    return body;
}

void makeProgrammatic(Trigger trigger, Schedule& schedule) {
    const auto useCopy = [trigger](Launch& launch, const std::string& role) {
        launch.kernel = programmaticName(trigger, role);
        launch.startsEarly = true;
    };
    for (std::size_t i = 0; i < schedule.launches.size(); ++i)
        useCopy(schedule.launches[i], fmt::format("step{}", i));
    if (schedule.between)
        useCopy(*schedule.between, "between");
    if (schedule.clearing)
        useCopy(*schedule.clearing, "clearing");
}

}  // namespace

Schedule scheduleFor(Drive drive, const StrategyForm& form, const CodeSubject& subject) {
    const Repetition& repeat = subject.loop.repeat;
    if (!form.kernel.empty())
        return {.drive = drive,
                .launches = {launchOfWholeLoop(form, subject)},
                .repeat = repeat,
                .stateBuffer = subject.parameter.stateBuffer()};

    Schedule schedule = subject.loop.onHost();
    schedule.drive = drive;
    schedule.stepsPerGraph = form.stepsPerGraph;
    if (form.has({"between"}))
        schedule.between = withEachStep(generatedLaunch(subject, "lab_between"));
    if (form.has({"clearing"}))
        schedule.clearing = withEachStep(clearingLaunch(subject));
    if (schedule.between && repeat.until) {
        schedule.goesOnBuffer = subject.parameter.goesOnBuffer();
        schedule.between->pointers.push_back({schedule.between->offsets[2], schedule.goesOnBuffer});
    }
    if (form.trigger)
        makeProgrammatic(*form.trigger, schedule);
    if (drive == Drive::GraphWhile) {
        schedule.body = whileBody(form, subject);
        schedule.stepsPerGraph = repeat.steps - (repeat.until ? 0 : repeat.steps % form.stepsPerGraph);
        schedule.stateBuffer = subject.parameter.stateBuffer();
    }
    return schedule;
}

}  // namespace kernellab
