#include "core/experiment/experiment.h"

#include "core/base/strings.h"
#include "core/data/expression.h"

#include <fmt/core.h>

#include <algorithm>

namespace kernellab {
namespace {

/// Calls `take` for each string under `key`, which may be one string or a list.
template <class Take>
Status forEachText(const Setting& table, std::string_view key, Take take) {
    if (const Setting* setting = table.find(key)) {
        for (const Setting* item : setting->asList()) {
            KL_CHECK(item->asText());
            KL_CHECK(take(*item));
        }
    }
    return {};
}

Status readDefines(Experiment& experiment) {
    const auto add = [&experiment](const Setting& setting, const std::string& definition) -> Status {
        if (!isMacroDefinition(definition))
            return setting.mistake(
                fmt::format("'{}' is not a macro definition, such as TILE=16.", definition));
        experiment.defines.push_back(definition);
        return {};
    };
    const Setting* defines = experiment.root.find("define");
    if (!defines || defines->kind != Setting::Kind::Table)
        return forEachText(experiment.root, "define",
                           [&add](const Setting& item) { return add(item, item.text); });
    for (const Setting& item : defines->items)
        KL_CHECK(
            add(item, item.key + "=" +
                          (item.kind == Setting::Kind::Text ? item.text
                                                            : item.asNumber({}).value_or(Number()).text())));
    return {};
}

Status readTargets(Experiment& experiment) {
    const auto spelled = [](const Setting& setting) {
        return setting.kind == Setting::Kind::Number ? setting.number.text() : setting.text;
    };
    if (const Setting* arch = experiment.root.find("arch")) {
        experiment.arch = parseArch(spelled(*arch));
        experiment.archWhere = arch->where;
        if (!experiment.arch)
            return fail("unsupported-arch",
                        fmt::format("'{}' is not the name of an arch, such as sm_90.", spelled(*arch)),
                        arch->where);
    }
    if (const Setting* standard = experiment.root.find("std")) {
        experiment.standard = parseStandard(spelled(*standard));
        if (!experiment.standard)
            return standard->mistake("'std' must be c++11, c++14, c++17 or c++20.");
    }
    return {};
}

Status readFiles(Experiment& experiment) {
    KL_CHECK(forEachText(experiment.root, "sources", [&experiment](const Setting& item) -> Status {
        const auto path = findFileLoosely(experiment.folder, item.text);
        if (!path)
            return fail("unreadable-input", fmt::format("There is no file '{}' beside this one.", item.text),
                        item.where);
        experiment.sources.push_back(path->string());
        return {};
    }));
    return forEachText(experiment.root, "include", [&experiment](const Setting& item) {
        experiment.includeFolders.push_back((experiment.folder / replaceAll(item.text, "\\", "/")).string());
        return Status();
    });
}

Status readInstantiations(Experiment& experiment) {
    const auto add = [&experiment](const Setting& item) {
        experiment.instantiate.push_back({item.text, item.where});
        return Status();
    };
    KL_CHECK(forEachText(experiment.root, "instantiate", add));
    std::vector<const Setting*> launches = experiment.launches();
    launches.push_back(experiment.loop());
    for (const Setting* launch : launches)
        if (const Setting* kernel = launch ? launch->find("kernel") : nullptr;
            kernel && contains(kernel->text, "<"))
            KL_CHECK(add(*kernel));
    return {};
}

}  // namespace

std::vector<const Setting*> Experiment::launches() const {
    const Setting* list = root.find("launch");
    return list ? list->asList() : std::vector<const Setting*>();
}

Result<Experiment> parseExperiment(const SourceFile& source) {
    Experiment experiment;
    experiment.folder = source.folder();
    KL_ASSIGN(std::optional<Setting> root, parseBlock(source));
    if (!root)
        return experiment;
    experiment.hasBlock = true;
    experiment.root = std::move(*root);
    KL_CHECK(experiment.root.allowOnly({"params", "buffers", "launch", "loop", "limits", "arch", "sources",
                                        "include", "define", "std", "instantiate"}));
    KL_CHECK(readTargets(experiment));
    KL_CHECK(readFiles(experiment));
    KL_CHECK(readDefines(experiment));
    KL_CHECK(readInstantiations(experiment));
    return experiment;
}

Result<Params> resolveParams(const Experiment& experiment, const std::vector<std::string>& assignments) {
    static const Setting kNone;
    const Setting& table = experiment.root.find("params") ? *experiment.root.find("params") : kNone;
    if (table.kind != Setting::Kind::Table)
        return table.mistake("Write the params as a table: [params], then a line such as n = 4096.");
    std::vector<std::string> names;
    for (const Setting& param : table.items)
        names.push_back(param.key);

    std::map<std::string, std::string> assigned;
    for (const std::string& assignment : assignments) {
        const std::size_t equals = assignment.find('=');
        const std::string name(trim(assignment.substr(0, equals)));
        if (equals == std::string::npos)
            return fail("wrong-call", fmt::format("--set takes NAME=VALUE, not '{}'.", assignment));
        if (std::ranges::find(names, name) == names.end())
            return fail("wrong-call", fmt::format("--set names '{}', which is not in [params].{}", name,
                                                  suggestion(name, names)));
        assigned[name] = assignment.substr(equals + 1);
    }

    Params params;
    for (const Setting& param : table.items) {
        if (!isIdentifier(param.key))
            return fail("invalid-experiment",
                        fmt::format("'{}' cannot name a param: use letters, digits and _.", param.key),
                        param.keyWhere);
        const auto given = assigned.find(param.key);
        const Result<Number> value =
            given == assigned.end() ? param.asNumber(params) : evaluate(given->second, params);
        if (!value && given != assigned.end())
            return fail("wrong-call", fmt::format("--set {}: {}", param.key, value.error()[0].message));
        KL_ASSIGN(params[param.key], Result<Number>(value));
    }
    return params;
}

}  // namespace kernellab
