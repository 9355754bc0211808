#include "core/base/text/finding.h"

#include <algorithm>

namespace kernellab {

Finding error(FindingId id, std::string message, Location where, std::string fix) {
    return {id, Severity::Error, std::move(message), std::move(where), std::move(fix)};
}

Finding warning(FindingId id, std::string message, Location where, std::string fix) {
    return {id, Severity::Warning, std::move(message), std::move(where), std::move(fix)};
}

Finding note(FindingId id, std::string message, Location where, std::string fix) {
    return {id, Severity::Note, std::move(message), std::move(where), std::move(fix)};
}

bool hasErrors(const Findings& findings) {
    return std::ranges::any_of(findings, [](const Finding& f) { return f.severity == Severity::Error; });
}

bool hasFinding(const Findings& findings, FindingId id) {
    return std::ranges::any_of(findings, [id](const Finding& f) { return f.id == id; });
}

void append(Findings& to, const Findings& more) {
    to.insert(to.end(), more.begin(), more.end());
}

Findings withSeverity(Findings findings, Severity severity) {
    for (Finding& finding : findings)
        finding.severity = severity;
    return findings;
}

std::string_view nameOf(Severity severity) {
    switch (severity) {
    case Severity::Error: return "error";
    case Severity::Warning: return "warning";
    case Severity::Note: break;
    }
    return "note";
}

std::string describe(const Location& where) {
    std::string text = where.file;
    if (where.line > 0)
        text += ":" + std::to_string(where.line);
    if (where.line > 0 && where.column > 0)
        text += ":" + std::to_string(where.column);
    return text;
}

}  // namespace kernellab
