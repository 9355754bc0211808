#include "ui/workbench/workbench.h"

#include "core/analysis/listing/listing.h"
#include "core/analysis/listing/sass_listing.h"
#include "core/base/causes/causes.h"
#include "core/compiler/toolkit/fetch.h"
#include "core/compiler/toolkit/toolkit.h"
#include "core/lab/session/quick_fixes.h"
#include "ui/kit/plain_text.h"
#include "ui/workbench/fix_dialog.h"
#include "ui/workbench/main_dialog.h"

namespace kernellab {

Workbench::Workbench(EditorTabs& tabs, const RunOptions& options) : tabs_(tabs), runs_(options) {
    buildGetsLong_.setSingleShot(true);
    buildGetsLong_.setInterval(std::chrono::milliseconds(500));
    connect(&buildGetsLong_, &QTimer::timeout, this, &Workbench::runningChanged);
    connect(&buildGetsLong_, &QTimer::timeout, this, &Workbench::outdatedChanged);
    connect(&tabs_, &EditorTabs::currentEdited, this, [this] {
        isEdited_ = true;
        rebuild();
        emit outdatedChanged();
    });
    connect(&tabs_, &EditorTabs::currentChanged, this, &Workbench::onTabChanged);
    connect(&runs_, &RunController::connecting, this, &Workbench::runningChanged);
    connect(&runs_, &RunController::machineKnown, this, &Workbench::onMachineKnown);
    connect(&runs_, &RunController::compared, this, [this](const Comparison& soFar) {
        if (runDocument_ == tabs_.program() && !soFar.rows.empty())
            emit compared(soFar);
    });
    connect(&runs_, &RunController::printed, this, [this](const std::string& more) {
        if (runDocument_ == tabs_.program())
            emit printed(more);
    });
    connect(&runs_, &RunController::finished, this, &Workbench::onFinished);
}

void Workbench::onTabChanged() {
    // The panes go on showing the experiment that the generated code belongs to.
    if (tabs_.current()->isForReading()) {
        building_ = false;
        waitingJob_.reset();
        builder_.cancel();
        afterwards_.cancel();
        return emit runningChanged();
    }
    if (std::exchange(shownDocument_, tabs_.program()) != tabs_.program()) {
        build_.reset();
        isEdited_ = false;
        waitingJob_.reset();
        disassembler_.cancel();
        emit cleared();
        for (const JobResult& result : TabResults::of(*shownDocument_).all())
            emit resultShown(result);
        emit runningChanged();
    }
    emit findingsChanged();
    rebuild();
    emit outdatedChanged();
}

QString Workbench::whyOutdated(const std::shared_ptr<const Build>& producer) const {
    if (!producer || !shownDocument_)
        return {};
    QString earlierText = tr("This is from an earlier text.");
    const std::string& text = producer->request.sources[0].text;
    if (isEdited_)
        return earlierText;
    if (!build_)
        return text == shownDocument_->source().text ? QString() : earlierText;
    if (producer == build_ || areOfSameProgram(*producer, *build_))
        return {};
    const bool differsInOptions = build_->ok() && text == build_->request.sources[0].text &&
                                  describeOptions(*producer) != describeOptions(*build_);
    return differsInOptions ? tr("This is from a build with other options.") : earlierText;
}

QString Workbench::whyBuildIsOutdated() const {
    if (building_ && !buildGetsLong_.isActive())
        return tr("This is from an earlier text. The present one is being built.");
    return build_ && build_->program->units.empty() ? tr("This is from the last text that compiled.")
                                                    : QString();
}

void Workbench::askForArchs() {
    // Searching for the toolkits takes too long for the window's thread.
    builder_.post(buildableSms, [this](const std::vector<int>& sms) { emit archsKnown(sms); });
}

void Workbench::onMachineKnown() {
    askForArchs();
    const std::optional<GpuTarget> builtFor = build_ && !building_ ? build_->request.gpu : std::nullopt;
    if (chooseTarget({.gpu = runs_.gpu()}) != chooseTarget({.gpu = builtFor}) ||
        (runs_.gpu() && !checkServed(*runs_.gpu())))
        rebuild();
    if (const protocol::Machine& machine = *runs_.machine();
        machine.devices.empty() && !runs_.options.remote.empty())
        tabs_.banner().report(machine.whyNoGpu);
    startWaitingJob();
    emit runningChanged();
}

Findings Workbench::findings() const {
    Findings all;
    if (build_ && shownDocument_) {
        const std::vector<JobResult>& results = TabResults::of(*shownDocument_).all();
        if (!results.empty() && areOfSameProgram(*results.back().build, *build_))
            all = commonPart(results.back().report).findings;
        append(all, build_->findings);
        if (!build_->proposal.empty()) {
            all.push_back(nothingToRun(*build_, {}));
            all.back().severity = Severity::Note;
        }
    }
    return withEachFaultOnce(presented(std::move(all)));
}

void Workbench::rebuild() {
    Document* document = tabs_.program();
    afterwards_.cancel();
    building_ = document && !document->isHeld() && !document->isForReading();
    if (!building_)
        return builder_.cancel();
    BuildRequest request = tabs_.requestFor(*document);
    request.gpu = runs_.gpu();
    request.allowsNvcc = false;
    request.expectsRunOnGpu = request.gpu.has_value();
    builder_.replace([request](const std::stop_token& stop) { return buildExperiment(request, stop); },
                     [this](const std::shared_ptr<const Build>& build) { onBuilt(build); });
    if (!buildGetsLong_.isActive())
        buildGetsLong_.start();
}

void Workbench::onBuilt(const std::shared_ptr<const Build>& build) {
    // The toolbar wins over the file, until the user changes the file's own arch.
    if (Overrides& overrides = tabs_.program()->overrides;
        build_ && build->experiment.arch && build_->experiment.hasBlock &&
        build->experiment.arch != build_->experiment.arch && !overrides.arch.empty()) {
        overrides.arch.clear();
        build_ = build;
        return rebuild();
    }
    building_ = false;
    if (!buildGetsLong_.isActive())
        emit runningChanged();
    buildGetsLong_.stop();
    build_ = build;
    isEdited_ = false;
    disassembler_.cancel();
    // The runner loads the module while the panes are filled.
    if (build->ok())
        startWaitingJob();
    emit built();
    emit outdatedChanged();
    emit findingsChanged();
    startWaitingJob();
    if (build->program->mayNeedNvcc && !build->request.allowsNvcc)
        askNvcc(build->request);
    else if (build->ok() && runs_.gpu() && build->experiment.hasSomethingToRun() &&
             launchesChildren(*build->program))
        afterwards_.replace([build](const std::stop_token&) { return build->counting().has_value(); },
                            [](bool) {});
}

void Workbench::askNvcc(BuildRequest request) {
    request.allowsNvcc = true;
    afterwards_.replace([request](const std::stop_token& stop) { return buildExperiment(request, stop); },
                        [this](const std::shared_ptr<const Build>& build) {
                            if (build->program->isFromNvcc())
                                onBuilt(build);
                        });
}

void Workbench::setArch(const QString& arch) {
    tabs_.program()->overrides.arch = arch.toStdString();
    rebuild();
}

void Workbench::setCuda(int major) {
    tabs_.program()->overrides.cuda = major;
    rebuild();
}

void Workbench::setRdc(bool on) {
    tabs_.program()->overrides.rdc = on;
    rebuild();
}

void Workbench::setDevrt(bool on) {
    tabs_.program()->overrides.devrt = on;
    rebuild();
}

void Workbench::apply(const Remedy& remedy) {
    switch (remedy.kind) {
    case Remedy::Kind::SetArch:
    case Remedy::Kind::FreeToolkit:
    case Remedy::Kind::EnableRdc:
    case Remedy::Kind::EnableDevrt: return changeOption(remedy);
    case Remedy::Kind::AppendText:
        tabs_.program()->editor().appendLines(remedy.value);
        return start(JobKind::Run);
    case Remedy::Kind::OpenText:
        tabs_.openText(
            {fs::path(tabs_.program()->name()).replace_extension().string() + "_kernel.cu", remedy.value});
        return;
    case Remedy::Kind::FetchToolkit: return fetchToolkit(std::stoi(remedy.value));
    case Remedy::Kind::ReplaceText: return changeText(remedy);
    case Remedy::Kind::ReplayOnCpu: return start(lastJob_, DeviceChoice::Cpu);
    }
}

void Workbench::fetchToolkit(int major) {
    if (std::exchange(isFetching_, true))
        return;
    const auto tell = [this](const Progress& now) {
        builder_.deliver([this, now] { tabs_.banner().present(Severity::Note, qt(now.text) + "…"); });
    };
    builder_.post([tell, major] { return fetchMissingParts(major, userWheelFolder(), {.onProgress = tell}); },
                  [this](const Status& fetched) {
                      tabs_.banner().report(fetched
                                                ? Findings{{{}, Severity::Note, "The toolkit is complete."}}
                                                : fetched.error());
                      isFetching_ = false;
                      rebuild();
                      // The GPU may be of use now.
                      if (runs_.machine())
                          emit runs_.machineKnown();
                  });
}

void Workbench::changeOption(const Remedy& remedy) {
    Document* document = tabs_.program();
    const Overrides before = document->overrides;
    applyToOptions(remedy, document->overrides);
    rebuild();
    tabs_.current()->banner().present(Severity::Note, tr("Done: %1.").arg(qt(remedy.label)),
                                      {{tr("Undo"),
                                        [this, document = QPointer(document), before] {
                                            if (document)
                                                document->overrides = before;
                                            rebuild();
                                        }},
                                       {tr("Dismiss"), [] {}}});
}

void Workbench::changeText(const Remedy& remedy) {
    // The fix is the whole new text, so it holds only for the text that was built.
    const QPointer<Document> document = tabs_.program();
    const std::string text = document->source().text;
    if (build_ && text == build_->request.sources[0].text && confirmFix(tabs_, remedy, text) && document &&
        document->source().text == text)
        document->editor().replaceSource(remedy.value);
}

bool Workbench::canStart() const {
    // While a remote is being reached, a job waits for it.
    return !waitingJob_ && !(runs_.isBusy() && runs_.machine()) && !tabs_.current()->isForReading();
}

void Workbench::start(JobKind job, std::optional<DeviceChoice> onlyThisOnce) {
    if (!canStart())
        return;
    tabs_.current()->settleEdits();
    lastJob_ = job;
    RunOptions options = runs_.options;
    options.device = onlyThisOnce.value_or(runs_.options.device);
    options.checks |= onlyThisOnce == DeviceChoice::Cpu;
    Document& program = *tabs_.program();
    if (job == JobKind::Compare || !isRunByMain(program.source()))
        return queue(job, std::move(options));
    if (std::optional<MainOptions> agreed = askToRunMain(tabs_, program, program.name(), false)) {
        options.main = std::move(*agreed);
        options.main.traces = job == JobKind::Trace;
        queue(JobKind::Main, std::move(options));
    }
}

void Workbench::startCustom(decltype(RunOptions::custom) job) {
    if (!canStart())
        return;
    tabs_.current()->settleEdits();
    RunOptions options = runs_.options;
    options.custom = std::move(job);
    queue(JobKind::Custom, std::move(options));
}

void Workbench::startMain(const std::string& recordTo) {
    if (!canStart())
        return;
    tabs_.current()->settleEdits();
    Document& program = *tabs_.program();
    const std::vector<std::string> files = filesOf(tabs_.requestFor(program));
    if (!recordTo.empty() && std::ranges::count(files, canonicalName(recordTo), canonicalName) > 0)
        return tabs_.banner().report(
            {error("wrong-call"_id, "The recording would replace a file of the program.")});
    if (std::optional<MainOptions> agreed = askToRunMain(tabs_, program, program.name(), true)) {
        RunOptions options = runs_.options;
        options.main = std::move(*agreed);
        options.main.recordTo = recordTo;
        lastJob_ = JobKind::Run;
        queue(JobKind::Main, std::move(options));
    }
}

void Workbench::queue(JobKind job, RunOptions options) {
    waitingJob_ = job;
    waitingOptions_ = std::move(options);
    tabs_.current()->release();
    // A header or a further source may have changed on disk.
    if (!building_ && (!build_ || dependsOnOtherFiles(*build_)))
        rebuild();
    emit runningChanged();
    startWaitingJob();
}

void Workbench::startWaitingJob() {
    if (!waitingJob_ || building_ || !build_ || !runs_.machine())
        return;
    const JobKind job = *std::exchange(waitingJob_, std::nullopt);
    if (runDocument_ && runDocument_ != tabs_.program())
        runs_.keep(TabResults::of(*runDocument_).buffers());
    runDocument_ = tabs_.program();
    runBuild_ = build_;
    // nvcc builds what NVRTC cannot, such as a kernel that waits.
    if (build_->ok() || job == JobKind::Main || job == JobKind::Custom)
        runs_.start(job, build_, waitingOptions_);
    else
        onFinished(RunReport{{.findings = build_->findings}});
}

void Workbench::stop() {
    waitingJob_.reset();
    runs_.stop();
    if (building_) {
        builder_.cancel();
        const Document* document = tabs_.program();
        onBuilt(unfinishedBuild({{document->source()}, document->overrides, runs_.gpu()},
                                {error("stopped"_id, "The build was stopped.", {},
                                       "Edit the text, or run it, to build again.")}));
    }
    emit runningChanged();
}

void Workbench::onFinished(const AnyReport& report) {
    emit runningChanged();
    const JobResult result{std::move(runBuild_), report};
    if (runDocument_)
        TabResults::of(*runDocument_).add(result);
    if (!runDocument_ || runDocument_ != shownDocument_)
        return;
    emit findingsChanged();
    emit resultShown(result);
    emit reported(report);
    emit outdatedChanged();
    if (const auto* run = std::get_if<RunReport>(&report);
        run && !run->recordedFile.empty() && tabs_.open(qt(run->recordedFile))) {
        Findings leftOut = run->findings;
        std::erase_if(leftOut, [](const Finding& finding) { return finding.id != "recording-partial"_id; });
        if (!leftOut.empty())
            tabs_.banner().report(leftOut);
    }
}

void Workbench::disassemble() {
    if (!build_)
        return;
    disassembler_.replace(
        [program = build_->program, withLiveRegisters = wantsLiveRegisters_](const std::stop_token& stop) {
            return kernellab::disassemble(*program, withLiveRegisters, stop);
        },
        [this](const Result<Listing>& sass) { emit disassembled({sass}); });
}

void Workbench::setLiveRegisters(bool areWanted) {
    wantsLiveRegisters_ = areWanted;
    disassemble();
}

}  // namespace kernellab
