#include "app/commands/run_commands.h"

#include "core/base/text/strings.h"
#include "core/experiment/compare/result_file.h"
#include "core/lab/report/csv.h"
#include "core/lab/report/html.h"
#include "core/lab/report/trace_formats.h"
#include "ui/panes/results/chart_file.h"
#include "ui/panes/results/timeline_painter.h"
#include "ui/window/report_pictures.h"

namespace kernellab {

namespace {

/// Builds for the device that will run it, which may be a remote one.
Status buildForDevice(std::vector<SourceFile> sources, const Inputs& inputs,
                      const std::vector<std::string>& outputs, Session& session, Answer& answer) {
    session.connectTo(inputs.run.remote);
    session.useGpu(inputs.run.gpu);
    if (!inputs.run.remote.empty())
        KL_CHECK(session.machine(tellingProgress()));
    const Result<DeviceInfo> device = session.chooseDevice(inputs.run.device);
    answer.build = buildExperiment({.sources = std::move(sources),
                                    .overrides = inputs.overrides,
                                    .gpu = device ? std::optional(targetOf(*device)) : std::nullopt});
    answer.findings = answer.build->findings;
    return checkOutputs(inputs, outputs, answer);
}

template <class JobFunction, class JobAnswer>
Status buildAndDo(JobFunction job, std::vector<SourceFile> sources, const Inputs& inputs,
                  const std::vector<std::string>& outputs, JobAnswer& answer) {
    Session session;
    KL_CHECK(buildForDevice(std::move(sources), inputs, outputs, session, answer));
    if (answer.build->ok())
        answer.report = job(session, *answer.build, inputs.run, {});
    if (const Result<DeviceInfo> device = session.chooseDevice(inputs.run.device))
        answer.report.device = *device;
    append(answer.findings, answer.report.findings);
    return {};
}

Status checkChartName(const std::string& chartFile) {
    if (!chartFile.empty() && !isChartFileName(chartFile))
        return fail("wrong-call"_id, "The name of a chart must end in .svg or .png.");
    return {};
}

}  // namespace

Status RunCommand::perform(const Inputs& inputs, Answer& answer) const {
    KL_ASSIGN(std::vector<SourceFile> sources, readSources(inputs.files));
    return buildAndDo(runLaunches, std::move(sources), inputs, {}, answer);
}

Status TraceCommand::perform(const Inputs& inputs, Answer& answer) const {
    KL_CHECK(checkChartName(chartFile));
    KL_ASSIGN(std::vector<SourceFile> sources, readSources(inputs.files));
    KL_CHECK(buildAndDo(traceLaunches, std::move(sources), inputs, {chromeFile, chartFile}, answer));

    const std::shared_ptr<const Trace>& trace = answer.report.trace;
    if (trace && !chromeFile.empty())
        KL_CHECK(writeFileAtomically(chromeFile, toChromeTrace(*trace)));
    if (trace && !chartFile.empty())
        KL_CHECK(saveTimeline(trace, chartFile));
    return {};
}

Status compareSources(std::vector<SourceFile> sources, const Inputs& inputs, CompareAnswer& answer) {
    return buildAndDo(compareLoops, std::move(sources), inputs, {}, answer);
}

Status CompareCommand::perform(const Inputs& inputs, Answer& answer) const {
    KL_CHECK(checkChartName(chartFile));
    const std::vector outputs{resultFile, csvFile, chartFile};
    KL_CHECK(checkOutputs(inputs, outputs, answer));
    std::optional<Comparison> baseline;
    if (!baselineFile.empty()) {
        KL_ASSIGN(baseline, readResultFile(baselineFile));
    }
    if (toLower(inputs.files[0]).ends_with(".json")) {
        KL_ASSIGN(answer.report.comparison, readResultFile(inputs.files[0]));
        answer.report.device = answer.report.comparison->device;
    } else {
        KL_ASSIGN(std::vector<SourceFile> sources, readSources(inputs.files));
        KL_CHECK(buildAndDo(compareLoops, std::move(sources), inputs, outputs, answer));
    }

    const std::optional<Comparison>& comparison = answer.report.comparison;
    if (comparison && !resultFile.empty())
        KL_CHECK(writeFileAtomically(resultFile, toResultFile(*comparison)));
    if (comparison && !csvFile.empty())
        KL_CHECK(writeFileAtomically(csvFile, toCsv(*comparison)));
    if (comparison && !chartFile.empty())
        KL_CHECK(saveChart(*comparison,
                           {.baseline = baseline ? &*baseline : nullptr,
                            .open = chartsAllForms ? allFamilies() : Families()},
                           chartFile));
    return {};
}

Status ReportCommand::perform(const Inputs& inputs, Answer& answer) const {
    if (output.empty())
        return fail("wrong-call"_id, "-o needs the name of a file.");
    KL_ASSIGN(std::vector<SourceFile> sources, readSources(inputs.files));
    ReportParts parts;
    Inputs withLesson = inputs;
    if (!lesson.empty()) {
        KL_ASSIGN(parts.lesson, findLesson(lesson));
        if (!parts.lesson->folder.empty())
            withLesson.overrides.includeFolders.push_back(parts.lesson->folder.string());
    }
    Session session;
    KL_CHECK(buildForDevice(std::move(sources), withLesson, {output}, session, answer));

    const Build& build = *answer.build;
    parts.build = answer.build;
    const auto take = [&](const AnyReport& report) {
        parts.add(report);
        append(answer.findings, commonPart(report).findings);
        if (parts.values.empty())
            parts.values = firstValuesOf(session, commonPart(report).buffers);
    };
    if (parts.lesson) {
        const Mark mark = Examiner(*parts.lesson).check(session, build.request.sources[0], inputs.run);
        parts.verdict = mark;
        take(mark.report);
    }
    if (!parts.lesson && build.ok() && !build.experiment.launches().empty())
        take(traceLaunches(session, build, inputs.run));
    if (!parts.lesson && build.ok() && build.experiment.loop())
        take(compareLoops(session, build, inputs.run));
    addPictures(parts);
    return writeFileAtomically(output, toHtml(parts));
}

}  // namespace kernellab
