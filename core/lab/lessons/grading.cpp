#include "core/lab/lessons/grading.h"

#include "core/base/text/strings.h"
#include "core/experiment/compare/json_parts.h"
#include "core/lab/session/build_watch.h"

#include <fmt/core.h>

#include <algorithm>

namespace kernellab {
namespace {

void addAnswers(const fs::path& folder, int depth, std::vector<std::string>& files) {
    constexpr int kDeepest = 8;
    std::error_code ignored;
    for (const fs::path& entry : entriesOf(folder)) {
        // Archives made on a Mac hold a hidden twin of each file.
        if (entry.filename().string().starts_with('.'))
            continue;
        if (!fs::is_directory(entry, ignored) && toLower(entry.extension().string()) == ".cu")
            files.push_back(entry.string());
        else if (depth < kDeepest && !fs::is_symlink(entry, ignored))
            addAnswers(entry, depth + 1, files);
    }
}

/// Adds the grades of some of the files, and at least of one.
void gradeBatch(std::vector<std::string> command, std::span<const std::string> files, double secondsForEach,
                std::vector<Grade>& grades) {
    command.insert(command.end(), files.begin(), files.end());
    const auto process = Process::start(command);
    if (!process)
        return grades.push_back({files[0], {"The lab could not start its own check: " + process.error()}});
    std::string output;
    for (const std::string& file : files) {
        const Stopwatch clock;
        Process::Transfer state = Process::Transfer::Done;
        while (!contains(output, "\n") && state == Process::Transfer::Done)
            state = (*process)->read(output, [&] { return clock.seconds() > secondsForEach; });
        const Json line = Json::parse(output.substr(0, output.find('\n')), nullptr, false);
        if (state != Process::Transfer::Done || !line.is_object())
            return grades.push_back(
                {file,
                 {state == Process::Transfer::GaveUp
                      ? fmt::format("Its check did not end within {:.0f} s.", secondsForEach)
                      : "The compiler crashed on it, or ran out of memory."}});
        output.erase(0, output.find('\n') + 1);
        grades.push_back({file, line["reasons"]});
        if (line["is_last"])
            return;
    }
}

std::vector<std::string> reasonsAgainst(Examiner& examiner, Session& session, const std::string& file,
                                        const RunOptions& options) {
    std::error_code ignored;
    if (fs::is_other(file, ignored))
        return {"It is not an ordinary file."};
    // A link could stand for the solution, or for any file of the teacher's.
    if (fs::is_symlink(file, ignored) &&
        fs::path(canonicalName(file)).parent_path() != canonicalName(fs::absolute(file).parent_path()))
        return {"It is a link to a file outside its own folder."};
    const Result<SourceFile> answer = readSourceFile(file);
    return answer ? examiner.check(session, *answer, options).reasons
                  : std::vector{answer.error()[0].message};
}

}  // namespace

std::vector<std::string> answersAmong(const std::vector<std::string>& paths) {
    std::vector<std::string> files;
    for (const std::string& path : paths) {
        const std::size_t before = files.size();
        addAnswers(path, 0, files);
        if (files.size() == before)
            files.push_back(path);
    }
    return files;
}

std::vector<Grade> gradeApart(const std::vector<std::string>& worker, const std::vector<std::string>& files,
                              double secondsForEach) {
    constexpr std::size_t kFilesOfAWorker = 50;
    std::vector<Grade> grades;
    while (grades.size() < files.size())
        gradeBatch(
            worker,
            std::span(files).subspan(grades.size(), std::min(kFilesOfAWorker, files.size() - grades.size())),
            secondsForEach, grades);
    return grades;
}

void gradeAsWorker(Examiner& examiner, const std::vector<std::string>& files, const RunOptions& options) {
    Session session;
    session.connectTo(options.remote);
    session.useGpu(options.gpu);
    for (const std::string& file : files) {
        const Json reasons = reasonsAgainst(examiner, session, file, options);
        // A compile that has run out of time goes on until its process ends.
        const bool isLast = lingeringBuilds() > 0;
        if (!writeFileAtomically(
                "-", std::string(trim(dumpJson({{"reasons", reasons}, {"is_last", isLast}}))) + "\n") ||
            isLast)
            return;
    }
}

}  // namespace kernellab
