#include "core/doctor/causes.h"

#include "core/base/embedded.h"
#include "core/base/strings.h"
#include "core/source/tokens.h"

#include <toml++/toml.h>

#include <algorithm>
#include <set>

namespace kernellab {
namespace {

std::vector<Cause> loadCauses() {
    const toml::table file = toml::parse(embeddedText("resources/causes.toml"));
    std::vector<Cause> loaded;
    for (const toml::node& node : *file["cause"].as_array()) {
        const toml::table& entry = *node.as_table();
        Cause cause{entry["id"].value_or(""),
                    entry["meaning"].value_or(""),
                    std::string(trim(entry["fix"].value_or(""))),
                    static_cast<ExitStatus>(entry["exit"].value_or(1)),
                    {}};
        if (const toml::array* phrases = entry["phrases"].as_array())
            for (const toml::node& phrase : *phrases)
                cause.phrases.emplace_back(phrase.value_or(""));
        loaded.push_back(std::move(cause));
    }
    return loaded;
}

bool silences(const Token& token, const Finding& finding) {
    // "compiler" is an everyday word, so alone it silences nothing.
    return token.kind == Token::Kind::Comment && token.line == finding.where.line &&
           contains(token.text, contains(finding.id, "-") ? finding.id : "ignore " + finding.id);
}

}  // namespace

const std::vector<Cause>& causes() {
    static const std::vector<Cause> all = loadCauses();
    return all;
}

const Cause* findCause(std::string_view id) {
    const auto found = std::ranges::find(causes(), id, &Cause::id);
    return found == causes().end() ? nullptr : &*found;
}

std::string causeOfMessage(std::string_view message) {
    for (const Cause& cause : causes())
        for (const std::string& phrase : cause.phrases)
            if (contains(message, phrase))
                return cause.id;
    return "compiler";
}

ExitStatus exitStatusOf(const Findings& findings) {
    for (const Finding& finding : findings) {
        if (finding.severity == Severity::Error) {
            const Cause* cause = findCause(finding.id);
            return cause ? cause->exit : ExitStatus::CodeFailed;
        }
    }
    return ExitStatus::Done;
}

Findings presented(Findings findings) {
    std::set<std::string> seen;
    Findings kept;
    for (Finding& finding : findings) {
        if (const Cause* cause = findCause(finding.id); cause && finding.fix.empty())
            finding.fix = cause->fix;
        if (seen.insert(describe(finding.where) + finding.message).second)
            kept.push_back(std::move(finding));
    }
    std::ranges::stable_sort(kept, {}, &Finding::severity);
    return kept;
}

void dropSilenced(Findings& findings, const std::vector<SourceFile>& sources) {
    for (const SourceFile& source : sources) {
        const auto mayBeSilenced = [&source](const Finding& finding) {
            return finding.severity != Severity::Error && finding.where.file == source.name;
        };
        if (std::ranges::none_of(findings, mayBeSilenced))
            continue;
        const std::vector<Token> tokens = tokenize(source.text);
        std::erase_if(findings, [&](const Finding& finding) {
            return mayBeSilenced(finding) && std::ranges::any_of(tokens, [&finding](const Token& token) {
                       return silences(token, finding);
                   });
        });
    }
}

}  // namespace kernellab
