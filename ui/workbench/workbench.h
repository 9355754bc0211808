#pragma once

#include "core/analysis/listing/listing.h"
#include "ui/editor/editor_tabs.h"
#include "ui/workbench/results.h"
#include "ui/workbench/run_controller.h"

#include <QTimer>

namespace kernellab {

/// A signal cannot carry a Result by itself, since Qt would compile its operator==.
struct Disassembly {
    Result<Listing> sass;
};

/// Keeps the program on view built, and runs it when asked. It owns no widgets: it tells its observers what
/// came out.
class Workbench : public QObject {
    Q_OBJECT
public:
    Workbench(EditorTabs& tabs, const RunOptions& options);

    EditorTabs& tabs() { return tabs_; }
    RunController& runs() { return runs_; }
    Worker& builder() { return builder_; }

    /// The latest build of the current document; null until there is one.
    const std::shared_ptr<const Build>& build() const { return build_; }
    bool isBuilding() const { return building_; }
    bool isRunning() const { return runs_.isBusy() || waitingJob_; }

    /// A run, or a build that takes long enough to notice.
    bool canStop() const { return isRunning() || (building_ && !buildGetsLong_.isActive()); }

    /// Those of the build, and of the last run of that build.
    Findings findings() const;

    /// Why what came from that build is not of the present text and options. Empty if it is.
    QString whyOutdated(const std::shared_ptr<const Build>& producer) const;
    /// The same for build(), which counts as present for the moment that the next one usually takes.
    QString whyBuildIsOutdated() const;

    void rebuild();
    void setArch(const QString& arch);
    /// 0 lets the lab choose.
    void setCuda(int major);
    void setRdc(bool on);
    void setDevrt(bool on);
    void apply(const Remedy& remedy);

    bool canStart() const;
    /// Waits for the build of the text as it is now.
    void start(JobKind job, std::optional<DeviceChoice> onlyThisOnce = {});
    /// It runs even if the build has errors.
    void startCustom(decltype(RunOptions::custom) job);
    /// Runs the program's main, whether or not it has run settings. The user is asked first.
    void startMain(const std::string& recordTo = {});
    void stop();

    /// Answers with disassembled(). A second call, or a new build, drops the first.
    void disassemble();
    void setLiveRegisters(bool areWanted);

    /// Tells the observers which function the user wants to see.
    void chooseFunction(const std::string& symbol) { emit functionChosen(symbol); }

signals:
    void archsKnown(const std::vector<int>& sms);
    void cleared();  // Another document is current, and nothing shown belongs to it.
    void built();
    void disassembled(const Disassembly& result);
    void functionChosen(const std::string& symbol);
    void findingsChanged();
    void runningChanged();

    void compared(const Comparison& soFar);
    void printed(const std::string& more);   // By a main, while it runs.
    void reported(const AnyReport& report);  // When a job ends.
    void
    resultShown(const JobResult& result);  // Then too, and for each of a tab's results when it comes back.
    void outdatedChanged();

private:
    void onTabChanged();
    void onBuilt(const std::shared_ptr<const Build>& build);
    void fetchToolkit(int major);
    void changeOption(const Remedy& remedy);
    void changeText(const Remedy& remedy);
    void askNvcc(BuildRequest request);
    void askForArchs();
    void onMachineKnown();
    void onFinished(const AnyReport& report);
    void queue(JobKind job, RunOptions options);
    void startWaitingJob();

    EditorTabs& tabs_;
    std::shared_ptr<const Build> build_;
    QPointer<Document> shownDocument_, runDocument_;
    std::shared_ptr<const Build> runBuild_;
    bool isEdited_ = false;  // Since build_ was asked for.
    bool building_ = false;
    QTimer buildGetsLong_;
    bool isFetching_ = false;
    bool wantsLiveRegisters_ = false;
    std::optional<JobKind> waitingJob_;
    JobKind lastJob_ = JobKind::Run;
    RunOptions waitingOptions_;
    RunController runs_;
    Worker builder_;
    Worker disassembler_;
    Worker afterwards_;  // For nvcc and Run's wrapper, which must not hold up the next edit.
};

}  // namespace kernellab
