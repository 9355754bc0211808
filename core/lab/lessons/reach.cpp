#include "core/lab/lessons/reach.h"

#include "core/base/text/strings.h"
#include "core/code/cpp/pasted_text.h"
#include "core/compiler/toolkit/toolkit.h"
#include "core/experiment/block/experiment.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>

namespace kernellab {
namespace {

bool liesIn(const fs::path& path, const fs::path& folder) {
    return !folder.empty() && std::ranges::mismatch(folder, path).in1 == folder.end();
}

bool isSolutionOrPage(const fs::path& file) {
    const std::string name = toLower(file.filename().string());
    return name == "solution.cu" || name == "lesson.md";
}

Failure outOfReach(const std::string& name, const Location& where) {
    return fail("out-of-reach"_id,
                fmt::format("An answer may not read '{}': only files of its own folder, the lesson's headers "
                            "and the toolkit's.",
                            name),
                where);
}

struct Inclusion {
    std::string name;  // Empty if a macro gives it.
    int line;
};

/// All that a compiler could take for an #include, whatever it makes of the comments, strings and conditions
/// around.
std::vector<Inclusion> possibleInclusions(std::string text) {
    static const RE2 splice(R"((?:\\|\?\?/)[ \t\f\v\r]*\n)", RE2::Latin1);
    static const std::string kGap = R"((?:[ \t\f\v]|(?s:/\*.*?\*/))*)";
    static const RE2 directive(R"((?m)(?:^|\r|\*/)[ \t\f\v]*(#|%:|\?\?=))" + kGap +
                                   R"((?:include\w*|import|embed)\b)" + kGap +
                                   R"re((?:"([^"\n]*)"|<([^>\n]*)>)?)re",
                               RE2::Latin1);
    RE2::GlobalReplace(&text, splice, "");
    std::vector<Inclusion> found;
    re2::StringPiece rest(text), mark;
    const char* counted = text.data();
    int line = 1;
    for (std::string quoted, bracketed; RE2::FindAndConsume(&rest, directive, &mark, &quoted, &bracketed);) {
        line += static_cast<int>(std::count(std::exchange(counted, mark.data()), mark.data(), '\n'));
        found.push_back({quoted + bracketed, line});
    }
    return found;
}

/// All of the folder but the hidden files.
void addTree(const fs::path& path, const std::vector<fs::path>& hidden, std::vector<fs::path>& readable) {
    std::error_code ignored;
    if (std::ranges::none_of(hidden, [&](const fs::path& file) { return liesIn(file, path); }))
        readable.push_back(path);
    else
        for (const fs::path& entry : entriesOf(path))
            if (!fs::is_symlink(entry, ignored))
                addTree(entry, hidden, readable);
}

}  // namespace

AnswerReach::AnswerReach(const Lesson& lesson, const SourceFile& answer)
    : own_(canonicalName(answer.folder().empty() ? "." : answer.folder())), lesson_(lesson.folder),
      usesOwnSettings_(lesson.check.usesOwnSettings) {
    for (const fs::path& folder : {lesson_, own_})
        for (const char* name : {"solution.cu", "lesson.md"})
            if (const std::optional<fs::path> file =
                    folder.empty() ? std::nullopt : findFileLoosely(folder, name))
                hidden_.emplace_back(canonicalName(*file));
    for (const int cuda : cudaMajors())
        for (const std::string& folder : installedToolkit(cuda).includeFolders())
            toolkit_.emplace_back(canonicalName(folder));
    // The teacher's own settings may name headers and sources that several lessons share.
    const Experiment settings = parseExperiment(lesson.settings()).value_or(Experiment());
    for (const auto* names : {&settings.includeFolders, &settings.sources})
        std::ranges::transform(*names, std::back_inserter(shared_), canonicalName);
}

bool AnswerReach::allows(const fs::path& file) const {
    const fs::path real = canonicalName(file);
    const auto holds = [&real](const fs::path& folder) { return liesIn(real, folder); };
    const auto isSame = [&real](const fs::path& other) {
        std::error_code ignored;
        return fs::equivalent(real, other, ignored);
    };
    return !isSolutionOrPage(real) && std::ranges::none_of(hidden_, isSame) &&
           (holds(own_) || holds(lesson_) || std::ranges::any_of(toolkit_, holds) ||
            std::ranges::any_of(shared_, holds));
}

/// Any text of the settings could name a file, or hold code.
Status AnswerReach::checkSettings(const Setting& setting, const fs::path& folder) const {
    const fs::path named =
        findFileLoosely(folder, setting.text).value_or(folder / replaceAll(setting.text, "\\", "/"));
    if ((!setting.text.empty() &&
         (isFile(named) || toLower(setting.key) == "include" || toLower(setting.key) == "file") &&
         !allows(named)) ||
        !possibleInclusions(setting.text).empty())
        return outOfReach(setting.text, setting.where);
    for (const Setting& item : setting.items)
        KL_CHECK(checkSettings(item, folder));
    return {};
}

Status AnswerReach::checkIncludes(const SourceFile& source, const std::vector<std::string>& includeFolders,
                                  std::set<std::string>& seen) const {
    std::vector<fs::path> places{source.folder().empty() ? "." : source.folder(), own_};
    places.insert(places.end(), includeFolders.begin(), includeFolders.end());
    places.insert(places.end(), toolkit_.begin(), toolkit_.end());
    for (const auto& [name, line] : possibleInclusions(asPlainSource(source.text))) {
        if (name.empty())
            return fail("out-of-reach"_id,
                        "In an answer, an #include must name its file, and not through a macro.",
                        {source.name, line});
        if (fs::path(name).is_absolute() && !allows(name))
            return outOfReach(name, {source.name, line});
        for (const fs::path& place : places) {
            const std::optional<fs::path> file = findFileLoosely(place, name);
            if (file && !allows(*file))
                return outOfReach(name, {source.name, line});
            const auto holds = [&](const fs::path& folder) { return liesIn(canonicalName(*file), folder); };
            if (!file || std::ranges::any_of(toolkit_, holds) || !seen.insert(canonicalName(*file)).second)
                continue;
            KL_ASSIGN(const SourceFile header, readSourceFile(*file));
            KL_CHECK(checkIncludes(header, includeFolders, seen));
        }
    }
    return {};
}

Status AnswerReach::check(const SourceFile& answer, const SourceFile& settings,
                          const std::vector<std::string>& includeFolders) const {
    const Experiment experiment = parseExperiment(settings).value_or(Experiment());
    if (usesOwnSettings_)
        KL_CHECK(checkSettings(experiment.root, experiment.folder));
    std::vector<std::string> folders = includeFolders;
    std::ranges::copy(experiment.includeFolders, std::back_inserter(folders));
    std::set<std::string> seen;
    for (const std::string& name : usesOwnSettings_ ? experiment.sources : std::vector<std::string>()) {
        KL_ASSIGN(const SourceFile source, readSourceFile(name));
        KL_CHECK(checkIncludes(source, folders, seen));
    }
    return checkIncludes(answer, folders, seen);
}

std::vector<fs::path> AnswerReach::readable() const {
    std::vector<fs::path> paths = toolkit_;
    for (const int cuda : cudaMajors())
        for (const ToolkitPart* part : installedToolkit(cuda).parts())
            if (part->isEssential && !part->path.empty())
                paths.push_back(fs::path(canonicalName(part->path)).parent_path());
    for (const fs::path& folder : shared_)
        addTree(folder, hidden_, paths);
    for (const fs::path& folder : {own_, lesson_})
        if (!folder.empty())
            addTree(folder, hidden_, paths);
    return paths;
}

}  // namespace kernellab
