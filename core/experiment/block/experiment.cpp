#include "core/experiment/block/experiment.h"

#include "core/base/text/strings.h"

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

Status readDefines(const Setting& table, std::vector<std::string>& found) {
    const auto add = [&found](const Setting& setting, const std::string& definition) -> Status {
        if (!isMacroDefinition(definition))
            return setting.mistake(
                fmt::format("'{}' is not a macro definition, such as TILE=16.", definition));
        found.push_back(definition);
        return {};
    };
    const Setting* defines = table.find("define");
    if (!defines || defines->kind != Setting::Kind::Table)
        return forEachText(table, "define", [&add](const Setting& item) { return add(item, item.text); });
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
            return fail("unsupported-arch"_id,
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
            return fail("unreadable-input"_id,
                        fmt::format("There is no file '{}' beside this one.", item.text), item.where);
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
    for (const Setting* launch : experiment.allLaunches())
        if (const Setting* kernel = launch->find("kernel"); kernel && contains(kernel->text, "<"))
            KL_CHECK(add(*kernel));
    return {};
}

std::vector<const Setting*> listUnder(const Setting& table, std::string_view key) {
    const Setting* list = table.find(key);
    return list ? list->asList() : std::vector<const Setting*>();
}

Status readVariants(Experiment& experiment) {
    constexpr std::size_t kMostVariants = 32;
    for (const Setting* table : listUnder(experiment.root, "variant")) {
        KL_CHECK(table->allowOnly({"name", "define", "launch"}));
        KL_ASSIGN(const Setting* name, table->require("name"));
        KL_CHECK(name->asText());
        Variant variant{.name = std::string(trim(name->text)), .table = *table};
        KL_CHECK(readDefines(*table, variant.defines));
        if (variant.name.empty() || std::ranges::count(experiment.variants, variant.name, &Variant::name) > 0)
            return name->mistake("Each variant needs a name of its own.");
        if (variant.defines.empty() && variant.launches().empty())
            return name->mistake("A variant needs a [[variant.launch]] list, or a 'define'.");
        if (experiment.loop() || experiment.launches().empty())
            return name->mistake(
                "A variant stands beside the [[launch]] list, in a file that has no [loop].");
        if (experiment.variants.size() == kMostVariants)
            return name->mistake(fmt::format("A file can have up to {} variants.", kMostVariants));
        experiment.variants.push_back(std::move(variant));
    }
    return {};
}

}  // namespace

std::vector<const Setting*> Variant::launches() const {
    return listUnder(table, "launch");
}

std::vector<const Setting*> Experiment::setup() const {
    return listUnder(root, "setup");
}

std::vector<const Setting*> Experiment::launches() const {
    return listUnder(root, "launch");
}

std::vector<const Setting*> Experiment::loopLaunches() const {
    if (!loop())
        return {};
    return loop()->find("launch") ? listUnder(*loop(), "launch") : std::vector{loop()};
}

std::vector<const Setting*> Experiment::allLaunches() const {
    std::vector<const Setting*> all;
    for (const auto& list : {setup(), launches(), loopLaunches()})
        all.insert(all.end(), list.begin(), list.end());
    for (const Variant& variant : variants)
        if (variant.defines.empty())
            std::ranges::copy(variant.launches(), std::back_inserter(all));
    return all;
}

Result<Experiment> parseExperiment(const SourceFile& source) {
    Experiment experiment;
    experiment.folder = source.folder();
    KL_ASSIGN(std::optional<Setting> root, parseBlock(source));
    if (!root)
        return experiment;
    experiment.hasBlock = true;
    experiment.root = std::move(*root);
    KL_CHECK(experiment.root.allowOnly({"params", "buffers", "setup", "launch", "loop", "limits", "variables",
                                        "check", "arch", "sources", "include", "define", "std", "instantiate",
                                        "variant", "outputs", "tolerance"}));
    KL_CHECK(readTargets(experiment));
    KL_CHECK(readFiles(experiment));
    KL_CHECK(readDefines(experiment.root, experiment.defines));
    KL_CHECK(readVariants(experiment));
    KL_CHECK(readInstantiations(experiment));
    return experiment;
}

}  // namespace kernellab
