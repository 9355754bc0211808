#include "app/commands/grade_command.h"

#include "core/base/os/system.h"
#include "core/base/text/strings.h"
#include "core/lab/report/csv.h"

#include <fmt/core.h>

#include <algorithm>

namespace kernellab {

Status GradeCommand::perform(const Inputs& inputs, Answer& answer) const {
    KL_ASSIGN(const Lesson found, findLesson(lesson));
    Examiner examiner(found);
    examiner.buildSeconds = buildSeconds;
    if (isWorker) {
        gradeAsWorker(examiner, inputs.files, inputs.run);
        return {};
    }
    Inputs expanded = inputs;
    const std::vector<std::string> files = expanded.files = answersAmong(inputs.files);
    std::ranges::copy(entriesOf(found.folder), std::back_inserter(expanded.files));
    KL_CHECK(checkOutputs(expanded, {csvFile}, answer));
    {
        Session session;
        session.connectTo(inputs.run.remote);
        session.useGpu(inputs.run.gpu);
        KL_ASSIGN(answer.findings, examiner.prepare(session, inputs.run));
    }
    std::vector<std::string> worker{(programFolder() / "kernellab").string(), "grade", "--worker",
                                    fmt::format("--timeout={}", inputs.run.timeoutSeconds),
                                    fmt::format("--build-timeout={}", buildSeconds)};
    if (!inputs.run.remote.empty())
        worker.push_back("--remote=" + inputs.run.remote);
    if (inputs.run.gpu)
        worker.push_back(fmt::format("--gpu={}", *inputs.run.gpu));
    worker.insert(worker.end(), {"--", lesson});
    // A worker's first file also waits for the solution. Each run and build has its own time-out before this
    // one.
    const double seconds = 60 + 2 * (buildSeconds + 12 * inputs.run.timeoutSeconds *
                                                        static_cast<double>(found.check.runs.size()));
    answer.grades = gradeApart(worker, files, seconds);

    if (!csvFile.empty())
        KL_CHECK(writeFileAtomically(csvFile, toCsv(answer.grades)));
    const auto failed =
        std::ranges::count_if(answer.grades, [](const Grade& grade) { return !grade.reasons.empty(); });
    if (failed > 0)
        return fail("answers-failed"_id,
                    fmt::format("{} of {} did not pass.", failed, counted(files.size(), "file")));
    return {};
}

}  // namespace kernellab
