#include "core/compiler/program/compiler_log.h"

#include "core/base/causes/causes.h"
#include "core/base/text/demangle.h"
#include "core/base/text/strings.h"
#include "core/compiler/toolkit/toolkit.h"

#include <fmt/core.h>
#include <re2/re2.h>

namespace kernellab {
namespace {

Severity severityNamed(std::string_view word) {
    if (contains(word, "error") || word == "fatal")
        return Severity::Error;
    return word == "warning" ? Severity::Warning : Severity::Note;
}

/// A line that opens a message of the front end, the optimiser or ptxas.
std::optional<Finding> parseHeadline(const std::string& line) {
    static const RE2 frontEnd(
        R"((\S.*?)\((\d+)\): ((?:catastrophic |internal )?error|warning|note|remark)(?: #\S+)?: (.*))");
    static const RE2 optimiser(R"((error|warning): (.*?)\((\d+)\) ?: (?:Warning|Error): (.*))");
    static const RE2 hostCompiler(R"((\S.*?):(\d+):\d+: (?:fatal )?(error): (.*))");
    static const RE2 unplaced(
        R"((?:ptxas|nvrtc|Command-line)?(?:[^;]*;)?:? *(error|warning|fatal)(?: #\S+)? *: (.*))");
    Finding finding;
    std::string severity;
    Location& where = finding.where;
    if (!RE2::FullMatch(line, optimiser, &severity, &where.file, &where.line, &finding.message) &&
        !RE2::FullMatch(line, frontEnd, &where.file, &where.line, &severity, &finding.message) &&
        !RE2::FullMatch(line, hostCompiler, &where.file, &where.line, &severity, &finding.message) &&
        (line.starts_with(' ') || !RE2::FullMatch(line, unplaced, &severity, &finding.message)))
        return std::nullopt;
    finding.severity = severityNamed(severity);
    // NVRTC 13.0 ends this message with stray bytes.
    if (const std::size_t at = finding.message.find(" obtained at"); at != std::string::npos)
        finding.message.erase(at);
    return finding;
}

/// A message goes on with more text, the source line, a caret under that, and the instantiations that led
/// there.
void addDetail(Finding& finding, std::string_view line, std::string_view next) {
    constexpr std::size_t kEchoIndent = 2;
    static const RE2 instantiation(R"(\s+(?:detected during:? ?)?\s*(.*) at line (\d+)(?: of (.*))?)");
    Related related{finding.where, {}};
    std::string file;
    if (trim(next) == "^") {
        const std::size_t caret = next.find('^');
        if (caret >= kEchoIndent && line.size() >= kEchoIndent && finding.where.column == 0)
            finding.where.column = countCharacters(line.substr(kEchoIndent, caret - kEchoIndent)) + 1;
    } else if (RE2::FullMatch(std::string(line), instantiation, &related.message, &related.where.line,
                              &file)) {
        related.where = {file.empty() ? finding.where.file : file, related.where.line};
        finding.related.push_back(std::move(related));
    } else if (line.starts_with("    ") && trim(line) != "^" && !contains(line.substr(0, 8), "|") &&
               !trim(line).starts_with("detected during")) {
        finding.message.append("; ").append(trim(line));
    }
}

Findings parseLog(std::string_view log) {
    Findings findings;
    const std::vector<std::string_view> lines = split(log, '\n');
    bool inNote = false;
    for (std::size_t i = 0; i < lines.size(); ++i) {
        if (std::optional<Finding> headline = parseHeadline(std::string(lines[i]))) {
            inNote = headline->severity == Severity::Note && !findings.empty();
            if (inNote)
                findings.back().related.push_back({headline->where, headline->message});
            else if (!contains(headline->message, "aborted due to errors"))
                findings.push_back(std::move(*headline));
        } else if (!findings.empty() && !inNote) {
            addDetail(findings.back(), lines[i], i + 1 < lines.size() ? lines[i + 1] : "");
        }
    }
    return findings;
}

void nameCause(Finding& finding, const Unit& unit, const BuildOptions& options) {
    finding.id = causeOfMessage(finding.message);
    const std::string undefined(between(finding.message, "identifier \"", "\" is undefined"));
    if (!options.rdc && finding.id == "compiler"_id && undefined.starts_with("cuda"))
        finding.id = "rdc-off"_id;
    if (finding.id == "rdc-off"_id && !options.rdc)
        finding.remedy = turnOnRdc();
    if (const std::string symbol(between(finding.message, "extern function '", "'")); !symbol.empty())
        if (const Declaration* declared = findDeclaration(unit.part.declarations, symbol,
                                                          parseFunctionName(symbol).parameterTypes.size()))
            finding.where = declared->where;
    if (finding.where.file.empty() || canonicalName(finding.where.file) == canonicalName(unit.source.name))
        finding.where.file = unit.source.name;
}

bool isInToolkitHeader(const Location& where, const BuildOptions& options) {
    return std::ranges::any_of(
        installedToolkit(options.cuda).includeFolders(),
        [&where](const std::string& folder) { return where.file.starts_with(folder + '/'); });
}

bool isFalseAlarm(const Finding& finding, const Unit& unit, const BuildOptions& options) {
    // CUDA 12.9 says so of each arch that 13 has dropped, and that is why it was chosen.
    if (contains(finding.message, "may be removed in a future release") &&
        contains(finding.message, "rchitectures prior to"))
        return true;
    // A static kernel that no code launches is still used: by the block.
    const auto isItsKernel = [&finding](const Declaration& declared) {
        return declared.isKernel && declared.where == finding.where;
    };
    if (contains(finding.message, "never referenced"))
        return std::ranges::any_of(unit.part.declarations, isItsKernel);
    // NVRTC 13.3 and 13.4 warn where NVIDIA's own headers name `double4` and its kin.
    if (finding.severity == Severity::Warning && contains(finding.message, "was declared deprecated"))
        return isInToolkitHeader(finding.where, options);
    // libcu++ spells the limits of our stand-in headers in its own way.
    return contains(finding.message, "redefinition of macro") && isInToolkitHeader(finding.where, options);
}

}  // namespace

Remedy turnOnRdc() {
    return {Remedy::Kind::EnableRdc, "Turn on -rdc"};
}

Findings readCompilerLog(const Unit& unit, const BuildOptions& options) {
    Findings findings = parseLog(unit.output.log);
    if (!unit.output.succeeded && !hasErrors(findings))
        findings.push_back(error("compiler"_id, std::string(trim(unit.output.log))));
    for (Finding& finding : findings)
        nameCause(finding, unit, options);
    std::erase_if(findings, [&](const Finding& finding) { return isFalseAlarm(finding, unit, options); });
    return findings;
}

}  // namespace kernellab
