#include "core/lab/lessons/examiner.h"

#include "core/base/causes/causes.h"
#include "core/base/os/confinement.h"
#include "core/base/text/strings.h"
#include "core/base/text/utf8.h"
#include "core/lab/lessons/reach.h"

#include <fmt/core.h>

#include <algorithm>

namespace kernellab {
namespace {

constexpr std::array kCheckedOrders{Order{Order::Kind::Forward}, Order{Order::Kind::Reverse},
                                    Order{Order::Kind::Shuffle, 1}};

std::string reasonOf(const Finding& finding) {
    constexpr std::size_t kLongest = 600;
    const std::string place =
        finding.where.line > 0
            ? fmt::format("{}:{}: ", fs::path(finding.where.file).filename().string(), finding.where.line)
            : "";
    return place + toValidUtf8(finding.message.substr(0, kLongest));
}

Mark refused(const Findings& why) {
    return {{{reasonOf(why.at(0))}}, RunReport{{.findings = presented(why)}}};
}

std::string describeRun(const Expectation& expected, const Order& order) {
    std::string text = expected.assignments.empty()
                           ? ""
                           : "With " + replaceAll(join(expected.assignments, ", "), "=", " = ");
    if (order.kind != Order::Kind::Forward)
        text += fmt::format("{}n {} order, which CUDA allows too", text.empty() ? "I" : ", i",
                            order.kind == Order::Kind::Reverse ? "reverse" : "a shuffled");
    return text.empty() ? text : text + ": ";
}

/// A student who writes the run settings could else type the answer into them.
Status checkGivenBuffers(const Lesson& lesson, const Experiment& answer) {
    const Experiment start = parseExperiment(lesson.settings()).value_or(Experiment());
    const Experiment solution =
        parseExperiment(lesson.solution.value_or(lesson.start)).value_or(Experiment());
    const auto find = [](const Experiment& experiment, const std::string& name) {
        const Setting* buffers = experiment.root.find("buffers");
        const Setting* buffer = buffers ? buffers->find(name) : nullptr;
        const Setting* init = buffer ? buffer->find("init") : nullptr;
        const Setting* set = buffer ? buffer->find("set") : nullptr;
        return Setting{.kind = Setting::Kind::Array,
                       .where = buffer ? buffer->where : Location(),
                       .items = {init ? *init : Setting(), set ? *set : Setting()}};
    };
    for (const Setting& checked : lesson.check.runs[0].buffers.value_or(Setting()).items) {
        const Setting given = find(start, checked.key), own = find(answer, checked.key);
        if (lesson.solution && given.meansTheSameAs(find(solution, checked.key)) &&
            !given.meansTheSameAs(own))
            return own.mistake(
                fmt::format("'{}' must start with the values that the lesson gives it.", checked.key));
    }
    return {};
}

}  // namespace

/// On the CPU device, unless that is missing or cannot run the lesson.
Examiner::Attempt Examiner::attemptWith(Session& session, const RunOptions& options,
                                        const Control& control) const {
    const bool isOnCpu = !needsGpu_ && session.chooseDevice(DeviceChoice::Cpu, control);
    return {session,
            control,
            {.device = isOnCpu ? DeviceChoice::Cpu : DeviceChoice::Auto,
             .timeoutSeconds = options.timeoutSeconds,
             .measureSeconds = 0,
             .remote = options.remote,
             .gpu = options.gpu}};
}

BuildRequest Examiner::requestFor(const SourceFile& source, const GpuTarget& gpu) const {
    BuildRequest request{
        .sources = {source}, .overrides = {.buildSeconds = buildSeconds}, .gpu = gpu, .isExamined = true};
    if (!lesson_.folder.empty())
        request.overrides.includeFolders = {lesson_.folder.string()};
    if (!lesson_.check.usesOwnSettings)
        request.settings = lesson_.settings();
    return request;
}

Result<std::shared_ptr<const Build>> Examiner::buildAnswer(const SourceFile& answer, const GpuTarget& gpu,
                                                           const Control& control) const {
    KL_CHECK(checkSourceLimits(answer));
    BuildRequest request = requestFor(answer, gpu);
    request.allowsNvcc = needsNvcc_;
    // The files that a student's own settings name are the lesson's, if it has any.
    const auto isData = [](const fs::path& file) {
        return !isSourceFileName(file.string()) && toLower(file.filename().string()) != "lesson.md";
    };
    if (!request.settings && std::ranges::any_of(entriesOf(lesson_.folder), isData))
        request.settings =
            SourceFile{(lesson_.folder / fs::path(answer.name).filename()).string(), answer.text};
    const AnswerReach reach(lesson_, answer);
    KL_CHECK(reach.check(answer, request.settings.value_or(answer), request.overrides.includeFolders));
    std::shared_ptr<const Build> build;
    const auto compile = [&] { build = buildExperiment(request, control.stop); };
    needsNvcc_ ? compile() : runReadingOnly(reach.readable(), compile);
    if (lesson_.check.usesOwnSettings && build->ok())
        KL_CHECK(checkGivenBuffers(lesson_, build->experiment));
    return build;
}

AnyReport Examiner::run(const Attempt& attempt, const Build& build, std::size_t index,
                        const Order& order) const {
    const Expectation& expected = lesson_.check.runs[index];
    RunOptions options = attempt.options;
    options.order = order;
    const std::optional<Setting>& named =
        needsModel(expected) ? lesson_.check.runs[0].buffers : expected.buffers;
    const Setting* all = needsModel(expected) && !lesson_.check.runs[0].prints
                             ? build.experiment.root.find("buffers")
                             : nullptr;
    for (const Setting& buffer : named.value_or(all ? *all : Setting()).items)
        options.print.push_back(buffer.key);
    Build varied;
    varied.request = build.request;
    varied.request.overrides.assignments = expected.assignments;
    varied.experiment = build.experiment;
    varied.arch = build.arch;
    varied.program = build.program;
    varied.findings = build.findings;
    if (lesson_.check.needsLoop && !build.experiment.loop())
        return CompareReport{{.findings = presented({nothingToRun(build, "[loop]")})}};
    return performJob(lesson_.check.compares ? JobKind::Compare : JobKind::Trace, attempt.session, varied,
                      options, attempt.control);
}

/// Errors, or else warnings.
std::vector<std::string> Examiner::reasonsOf(const Findings& findings) const {
    constexpr std::size_t kMost = 3;
    const Severity least = hasErrors(findings) ? Severity::Error : Severity::Warning;
    std::vector<std::string> reasons;
    for (const Finding& finding : withEachFaultOnce(findings))
        if (finding.severity == least &&
            (least == Severity::Error || !excusedIds_.contains(finding.id.text())) && reasons.size() < kMost)
            reasons.push_back(reasonOf(finding));
    return reasons;
}

Shortfall Examiner::judge(const AnyReport& report, std::size_t index, const Order& order) const {
    Findings faults = commonPart(report).findings;
    std::erase_if(faults, [](const Finding& finding) {
        return finding.severity != Severity::Error && finding.id != "data-race"_id &&
               finding.id != "unwritten-read"_id;
    });
    Expectation expected = lesson_.check.runs[index];
    // Lines come in any order from threads that nothing orders.
    if (order.kind != Order::Kind::Forward && expected.prints && contains(trim(*expected.prints), "\n"))
        expected.prints = "";
    Shortfall shortfall = hasErrors(faults)
                              ? Shortfall()
                              : compareWithExpected(report, expected, lesson_.check.tolerance,
                                                    index < models_.size() ? &models_[index] : nullptr);
    const std::vector<std::string> reasons = reasonsOf(faults);
    const bool isExplained = !shortfall.reasons.empty() && contains(shortfall.reasons[0], "swapped?");
    shortfall.reasons.insert(isExplained ? shortfall.reasons.end() : shortfall.reasons.begin(),
                             reasons.begin(), reasons.end());
    if (!shortfall.reasons.empty())
        shortfall.reasons[0].insert(0, describeRun(expected, order));
    return shortfall;
}

Status Examiner::runSolution(const Attempt& attempt, const GpuTarget& gpu) {
    const Location where{(lesson_.folder / "solution.cu").string()};
    const std::shared_ptr<const Build> build =
        buildExperiment(requestFor({where.file, lesson_.solution->text}, gpu), attempt.control.stop);
    needsNvcc_ = build->program->isFromNvcc();
    models_.clear();
    for (std::size_t index = 0; index < lesson_.check.runs.size(); ++index) {
        const AnyReport report = build->ok() ? run(attempt, *build, index, {}) : RunReport();
        Findings findings = build->findings;
        append(findings, commonPart(report).findings);
        if (hasErrors(findings))
            return Failure(presented(std::move(findings)));
        for (const Finding& finding : findings)
            if (finding.severity == Severity::Warning && excusedIds_.insert(finding.id.text()).second)
                warnings_->push_back(warning("weak-lesson"_id,
                                             fmt::format("The solution has a {}, so answers may too. {}",
                                                         finding.id.text(), finding.message),
                                             finding.where));
        models_.push_back(report);
        if (const Shortfall own = judge(report, index, {}); !own.reasons.empty())
            warnings_->push_back(
                warning("weak-lesson"_id, "The solution does not pass. " + own.reasons.back(), where));
        else if (!dependsOnOrder_ && commonPart(report).device->kind == DeviceKind::Cpu &&
                 !lesson_.check.compares &&
                 std::ranges::any_of(std::span(kCheckedOrders).subspan(1), [&](const Order& order) {
                     return !judge(run(attempt, *build, index, order), index, order).reasons.empty();
                 })) {
            dependsOnOrder_ = true;
            warnings_->push_back(
                warning("weak-lesson"_id,
                        "The solution fails in another order, so answers run in one order only.", where));
        }
    }
    return {};
}

Result<Findings> Examiner::prepare(Session& session, const RunOptions& options, const Control& control) {
    if (warnings_)
        return *warnings_;
    const auto tryIt = [&]() -> Status {
        const Attempt attempt = attemptWith(session, options, control);
        KL_ASSIGN(const DeviceInfo device, session.chooseDevice(attempt.options.device, control));
        warnings_.emplace();
        // The compiler's libraries are loaded here, where nothing limits what may be read.
        if (!lesson_.solution)
            needsNvcc_ = buildExperiment(requestFor(lesson_.start, targetOf(device)), control.stop)
                             ->program->isFromNvcc();
        return lesson_.solution ? runSolution(attempt, targetOf(device)) : Status();
    };
    Status status = tryIt();
    if (!status &&
        (hasFinding(status.error(), "unsupported-instruction"_id) ||
         hasFinding(status.error(), "run-timeout"_id)) &&
        options.device != DeviceChoice::Cpu && session.chooseDevice(DeviceChoice::Gpu, control)) {
        needsGpu_ = true;
        status = tryIt();
    }
    if (status)
        return *warnings_;
    const Finding cause = status.error()[0];
    const bool isLessonsFault =
        warnings_ && cause.id != "stopped"_id && exitStatusOf({cause}) == ExitStatus::CodeFailed;
    if (isLessonsFault && std::ranges::none_of(lesson_.check.runs, needsModel))
        return warnings_.emplace(
            {warning("weak-lesson"_id, "The solution does not pass. " + cause.message, cause.where)});
    warnings_.reset();
    return fail(isLessonsFault
                    ? error("invalid-lesson"_id,
                            "The trials need the solution, and it fails. " + cause.message, cause.where)
                    : cause);
}

Mark Examiner::check(Session& session, const SourceFile& answer, const RunOptions& options,
                     const Control& control) {
    if (const Result<Findings> prepared = prepare(session, options, control); !prepared)
        return refused(prepared.error());
    const Attempt attempt = attemptWith(session, options, control);
    const Result<DeviceInfo> device = session.chooseDevice(attempt.options.device, control);
    const auto built = device.and_then(
        [&](const DeviceInfo& found) { return buildAnswer(answer, targetOf(found), control); });
    if (!built)
        return refused(built.error());
    const Build& build = **built;
    if (!build.ok())
        return {{reasonsOf(build.findings)}, RunReport{{.findings = build.findings}}};
    if (const std::string& kernel = lesson_.check.kernel;
        !kernel.empty() && !build.program->findSymbol(kernel))
        return {{{fmt::format("The module has no symbol '{}'.", kernel)}}};

    const bool reorders = device->kind == DeviceKind::Cpu && !dependsOnOrder_ && !lesson_.check.compares;
    std::optional<AnyReport> first;
    for (std::size_t index = 0; index < lesson_.check.runs.size(); ++index) {
        for (const Order& order : std::span(kCheckedOrders).first(reorders ? kCheckedOrders.size() : 1)) {
            AnyReport report = run(attempt, build, index, order);
            if (Shortfall shortfall = judge(report, index, order); !shortfall.reasons.empty())
                return {std::move(shortfall), std::move(report)};
            if (first)
                continue;
            session.keep(commonPart(report).buffers, 1 << 20, control);
            first = std::move(report);
        }
    }
    return {{reasonsOf(build.findings)}, std::move(*first)};
}

}  // namespace kernellab
