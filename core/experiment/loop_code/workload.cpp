#include "core/experiment/loop_code/workload.h"

#include "core/base/text/demangle.h"
#include "core/base/text/strings.h"
#include "core/code/cpp/tokens.h"
#include "core/experiment/plan/launches.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace kernellab {
namespace {

/// The keywords of C++ and Python, and the names that the written code has for itself.
constexpr std::string_view kTakenNames =
    " alignas alignof and as asm assert async auto await bool break case catch char class compl concept "
    "const continue "
    "def default del delete do double elif else enum except explicit export extern False false finally float "
    "for "
    "friend from global goto if import in inline int is lambda linux long mutable namespace new None "
    "nonlocal not "
    "nullptr operator or pass private protected public raise register requires return short signed sizeof "
    "static "
    "struct switch template this throw True true try typedef typename union unix unsigned using virtual void "
    "volatile while with xor yield abs all each_block exported kernels arguments argc argv at c10 ceil cos "
    "cupy dim3 end "
    "everyone exp fabs first floor "
    "fmax fmin fmod handle harness i lab log loop main math max min np pow queue range resident sin sqrt "
    "stage state std step stream "
    "torch ";

std::string identifierFrom(std::string_view text) {
    std::string name(text);
    std::ranges::replace_if(
        name, [](char c) { return !isWordCharacter(c); }, '_');
    return name.empty() || isDigit(name[0]) ? "_" + name : name;
}

}  // namespace

std::string Workload::formulaOf(const Setting& setting) {
    if (setting.kind == Setting::Kind::Text)
        return setting.text;
    const Number number = setting.asNumber({}).value_or(Number());
    if (!number.isReal || std::isfinite(number.real))
        return number.text();
    return std::isnan(number.real) ? "0 / 0.0" : fmt::format("{} / 0.0", number.real > 0 ? 1 : -1);
}

std::string Workload::localName(const std::string& key) {
    std::string name = identifierFrom(key);
    while (contains(kTakenNames, " " + name + " ") || !locals_.insert(name).second)
        name += "_";
    return name;
}

std::string Workload::unusedName(std::string wanted) const {
    wanted = identifierFrom(wanted);
    while (locals_.contains(wanted) || usersWords_.contains(wanted))
        wanted += "_";
    return wanted;
}

void Workload::nameParams(const std::vector<std::string>& assignments) {
    const Setting* table = experiment->root.find("params");
    for (const Setting& setting : table ? table->items : std::vector<Setting>()) {
        const auto isSet = [&setting](const std::string& text) {
            return trim(text.substr(0, text.find('='))) == setting.key;
        };
        const bool followsOthers = setting.kind == Setting::Kind::Text &&
                                   std::ranges::none_of(assignments, isSet) &&
                                   !Expression::parse(setting.text, plan.params)->constantsUsed().empty();
        params.push_back({.key = setting.key,
                          .name = localName(setting.key),
                          .value = plan.params.at(setting.key),
                          .formula = followsOthers ? setting.text : ""});
    }
}

void Workload::nameBuffers() {
    for (const char* section : {"buffers", "variables"}) {
        const Setting* tables = experiment->root.find(section);
        for (std::size_t i = 0; tables && i < tables->items.size(); ++i) {
            const BufferSpec& spec = plan.buffers[buffers.size()];
            const Setting* count = tables->items[i].find("count");
            buffers.push_back({.name = localName(spec.name),
                               .spec = spec,
                               .table = &tables->items[i],
                               .count = count ? formulaOf(*count) : std::to_string(spec.count)});
        }
    }
}

Result<std::vector<Workload::Call>> Workload::planCalls(const std::vector<const Setting*>& tables,
                                                        bool isStep) const {
    std::vector<Call> planned;
    for (const Setting* table : tables) {
        KL_ASSIGN(Launch launch, planLaunch(*table, {*experiment, *program}, plan, isStep));
        std::string name = nameFromGlobalScope(launch.kernel, table->find("kernel")->text);
        if (locals_.contains(name) || contains(kTakenNames, " " + name + " "))
            name.insert(0, "::");
        const Symbol* kernel = program->findSymbol(launch.kernel);
        planned.push_back(
            {.table = table, .launch = std::move(launch), .kernel = kernel, .name = std::move(name)});
    }
    return planned;
}

Result<Workload> Workload::make(const PlanInputs& inputs, const std::vector<std::string>& assignments,
                                const Params& values, const std::vector<const Setting*>& launches) {
    Workload work;
    work.experiment = &inputs.experiment;
    work.program = &inputs.program;
    work.isLoop = launches.empty();
    KL_ASSIGN(work.plan, makePlan(inputs, values));
    for (const auto& unit : inputs.program.units) {
        std::string text = unit->source.text;
        for (const Header& header : unit->headers)
            text += "\n" + header.file.text;
        for (const Token& token : codeTokens(text))
            work.usersWords_.emplace(token.text);
    }
    work.nameParams(assignments);
    work.nameBuffers();
    KL_ASSIGN(work.setup, work.planCalls(inputs.experiment.setup(), false));
    KL_ASSIGN(work.calls,
              work.planCalls(work.isLoop ? inputs.experiment.loopLaunches() : launches, work.isLoop));
    work.function = work.unusedName("run_" + fs::path(inputs.program.sources[0].name).stem().string());
    return work;
}

Expression Workload::parse(const std::string& formula, const std::string& variable) const {
    Params elements;
    for (const Buffer& buffer : buffers)
        if (contains(formula, buffer.spec.name))
            elements[buffer.spec.name].isReal = isReal(buffer.spec.type.fields[0].scalar);
    return Expression::parse(formula, plan.params, variable, elements).value();
}

std::string Workload::write(const std::string& formula, CodeLanguage language,
                            const std::string& variable) const {
    const Expression expression = parse(formula, variable);
    Expression::Wording wording{.language = language, .variable = variable};
    for (const auto& used : expression.constantsUsed())
        wording.names[used.first] = std::ranges::find(params, used.first, &Param::key)->name;
    for (const std::string& name : expression.elementsUsed())
        wording.names[name + "[0]"] = elementName(*plan.findBuffer(name));
    return expression.source(wording);
}

std::string Workload::writeWhole(const std::string& formula, CodeLanguage language) const {
    const std::string text = write(formula, language, {});
    if (!parse(formula, {}).isReal())
        return text;
    return fmt::format("{}({})", language == CodeLanguage::Cpp ? "(long long)" : "int", text);
}

std::string Workload::bytesOf(int buffer, CodeLanguage language) const {
    const std::string& count = buffers[buffer].count;
    const std::uint32_t size = buffers[buffer].spec.type.size;
    return writeWhole(count == "1" ? std::to_string(size) : fmt::format("({}) * {}", count, size), language);
}

}  // namespace kernellab
