#include "core/lab/lessons/check_keys.h"

#include "core/base/text/strings.h"
#include "core/experiment/block/params.h"

#include <fmt/core.h>

#include <algorithm>

// A value of the wrong kind is refused, since it would else let every answer pass.

namespace kernellab {
namespace {

bool isNumber(const Setting* value) {
    return value->kind == Setting::Kind::Number;
}

Result<std::vector<std::string>> textsOf(const Setting* list) {
    std::vector<std::string> texts;
    for (const Setting* item : list ? list->asList() : std::vector<const Setting*>()) {
        KL_ASSIGN(texts.emplace_back(), item->asText());
    }
    return texts;
}

Result<Expectation> readExpectation(const Setting& table) {
    Expectation expected;
    if (const Setting* buffers = table.find("buffers")) {
        const auto holdsNumbers = [](const Setting& buffer) {
            return std::ranges::all_of(buffer.asList(), isNumber);
        };
        if (buffers->kind != Setting::Kind::Table || !std::ranges::all_of(buffers->items, holdsNumbers))
            return buffers->mistake("'buffers' lists numbers for each name, such as { out = [0, 1] }.");
        expected.buffers = *buffers;
    }
    if (const Setting* prints = table.find("prints")) {
        KL_ASSIGN(expected.prints, prints->asText());
    }
    if (const Setting* grids = table.find("grids")) {
        if (!isNumber(grids))
            return grids->mistake("'grids' must be a number.");
        expected.grids = grids->number.truncated();
    }
    KL_ASSIGN(expected.launches, textsOf(table.find("launches")));
    return expected;
}

/// `settings` are those that answers are run with, as far as the lesson knows them.
Result<Expectation> readTrial(const Setting& trial, const Lesson& lesson, const Experiment& settings) {
    KL_CHECK(trial.allowOnly({"set", "buffers", "prints", "grids", "launches"}));
    KL_ASSIGN(Expectation expected, readExpectation(trial));
    KL_ASSIGN(const Setting* set, trial.require("set"));
    if (set->kind != Setting::Kind::Table)
        return set->mistake("'set' gives params their values, such as { n = 1000 }.");
    for (const Setting& param : set->items) {
        if (!isNumber(&param) && param.kind != Setting::Kind::Text)
            return param.mistake(fmt::format("'{}' needs one number.", param.key));
        expected.assignments.push_back(param.key + "=" +
                                       (isNumber(&param) ? param.number.text() : param.text));
        if (const Result<Params> params = resolveParams(settings, expected.assignments);
            !params && settings.hasBlock)
            return param.mistake(replaceAll(params.error()[0].message, "--set", "'set'"));
    }
    if (!expected.buffers && !expected.prints && !lesson.solution)
        return trial.mistake(
            "This trial needs 'buffers' or 'prints', since there is no solution.cu to give them.");
    return expected;
}

Result<Setting> parseCheck(std::string_view toml, const Location& where) {
    std::string block = std::string(std::max(where.line - 2, 0), '\n') + std::string(kBlockOpening) + "\n";
    for (const std::string_view line : split(toml, '\n'))
        block += "// " + std::string(line) + "\n";
    auto parsed = parseBlock({where.file, block + std::string(kBlockClosing)});
    if (!parsed) {
        Finding mistake = parsed.error()[0];
        mistake.message = replaceAll(mistake.message, "The run settings are", "The check is");
        return fail(std::move(mistake));
    }
    (*parsed)->key = "the check";
    return **parsed;
}

Result<bool> usesOwnSettings(const Setting& check, const Result<Experiment>& start,
                             const Result<Experiment>& solution) {
    if (const Setting* own = check.find("own_settings"))
        return own->kind == Setting::Kind::Flag ? Result<bool>(own->flag)
                                                : own->mistake("'own_settings' is true or false.");
    if (!solution || !solution->hasBlock)
        return start && !start->hasBlock;
    return !start || !start->root.meansTheSameAs(solution->root);
}

Status checkBufferNames(const LessonCheck& check, const Experiment& settings) {
    std::vector<std::string> names;
    for (const char* section : {"buffers", "variables"})
        if (const Setting* table = settings.root.find(section))
            std::ranges::transform(table->items, std::back_inserter(names), &Setting::key);
    for (const Expectation& run : check.runs)
        for (const Setting& buffer : run.buffers.value_or(Setting()).items)
            if (std::ranges::count(names, buffer.key) == 0)
                return buffer.mistake(fmt::format("The run settings of start.cu have no buffer '{}'.{}",
                                                  buffer.key, suggestion(buffer.key, names)));
    return {};
}

}  // namespace

Result<LessonCheck> readCheck(std::string_view toml, const Location& where, const Lesson& lesson) {
    KL_ASSIGN(const Setting table, parseCheck(toml, where));
    KL_CHECK(table.allowOnly({"job", "prints", "buffers", "grids", "launches", "kernel", "tolerance", "hints",
                              "trials", "own_settings"}));
    LessonCheck check;
    if (const Setting* job = table.find("job")) {
        check.compares = toLower(job->text) == "compare";
        if (!check.compares && toLower(job->text) != "run")
            return job->mistake(R"('job' must be "run" or "compare".)");
    }
    if (const Setting* kernel = table.find("kernel")) {
        KL_ASSIGN(check.kernel, kernel->asText());
    }
    if (const Setting* tolerance = table.find("tolerance")) {
        check.tolerance = tolerance->number.asReal();
        if (!isNumber(tolerance) || !(*check.tolerance >= 0 && *check.tolerance < 1))
            return tolerance->mistake(
                "'tolerance' is a relative difference from 0 to below 1, such as 1e-5.");
    }
    KL_ASSIGN(check.hints, textsOf(table.find("hints")));

    const Result<Experiment> start = parseExperiment(lesson.settings());
    const Result<Experiment> solution = lesson.solution ? parseExperiment(*lesson.solution) : Experiment();
    check.needsLoop = check.compares && (!solution || !solution->hasBlock || solution->loop()) &&
                      !(start && !start->variants.empty());
    KL_ASSIGN(check.usesOwnSettings, usesOwnSettings(table, start, solution));
    if (!check.usesOwnSettings && !start)
        return Failure(start.error());
    const Experiment settings = (check.usesOwnSettings ? solution : start).value_or(Experiment());
    KL_ASSIGN(check.runs.emplace_back(), readExpectation(table));
    if (const Setting* trials = table.find("trials")) {
        for (const Setting* trial : trials->asList()) {
            KL_ASSIGN(check.runs.emplace_back(), readTrial(*trial, lesson, settings));
        }
    }
    if (!check.usesOwnSettings)
        KL_CHECK(checkBufferNames(check, settings));
    return check;
}

}  // namespace kernellab
