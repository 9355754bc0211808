#include "core/experiment/loop_code/launch_writer.h"

#include "core/base/text/demangle.h"
#include "core/base/text/strings.h"
#include "core/experiment/plan/types.h"
#include "core/experiment/plan/values.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <bit>

namespace kernellab {
namespace {

CodeLanguage languageOf(Launching how) {
    return how == Launching::FromPython ? CodeLanguage::Python : CodeLanguage::Cpp;
}

bool seesUsersTypes(Launching how) {
    return how == Launching::FromKernel || how == Launching::ByName;
}

/// "float*", for "const float* __restrict__".
std::string bareType(const std::string& type) {
    static const RE2 qualifiers(R"(\b(const|volatile|__restrict__|__restrict|__grid_constant__)\b| )");
    std::string bare = type;
    RE2::GlobalReplace(&bare, qualifiers, "");
    return bare;
}

std::string castTo(const std::string& type, const std::string& value) {
    if (isIdentifier(type))
        return fmt::format("{}({})", type, value);
    return fmt::format(fmt::runtime(isIdentifier(value) || parseInteger(value) ? "({}){}" : "({})({})"), type,
                       value);
}

std::string shapeText(const Workload& work, const std::vector<std::string>& formulas, CodeLanguage language) {
    std::vector<std::string> sizes;
    for (const std::string& formula : formulas)
        sizes.push_back(work.write(formula, language));
    return "(" + join(sizes, ", ") + ")";
}

}  // namespace

bool usesName(const std::string& code, const std::string& name) {
    for (std::size_t at = code.find(name); at != std::string::npos; at = code.find(name, at + 1)) {
        const std::string_view before = std::string_view(code).substr(0, at);
        const bool isPart =
            (at > 0 && isWordCharacter(before.back())) || isWordCharacter(code[at + name.size()]);
        if (!isPart && !before.ends_with('.') && !before.ends_with("->") && !before.ends_with("::"))
            return true;
    }
    return false;
}

std::string numPyTypeOf(Scalar scalar) {
    constexpr const char* kNames[] = {"np.bool_",   "np.int8",   "np.uint8",   "np.int16",  "np.uint16",
                                      "np.int32",   "np.uint32", "np.int64",   "np.uint64", "np.uint64",
                                      "np.float16", "np.uint16", "np.float32", "np.float64"};
    return kNames[static_cast<int>(scalar)];
}

std::string endOfSymbol(const std::string& symbol) {
    static const RE2 ofFile(R"((?:__nv_static_(\d+)_|(\d+)(?:_GLOBAL__N_|_INTERNAL_)))");
    std::string rest = symbol;
    for (std::array<re2::StringPiece, 3> match;
         ofFile.Match(rest, 0, rest.size(), RE2::UNANCHORED, match.data(), 3);) {
        const bool isPrefix = !match[1].empty();
        const re2::StringPiece length = match[isPrefix ? 1 : 2];
        const std::size_t end = length.data() + length.size() - rest.data() +
                                std::stoul(std::string(length)) + (isPrefix ? 2 : 0);
        rest.erase(0, end);
    }
    return rest;
}

std::string launchStatement(Launching how, const LaunchText& launch) {
    std::vector<std::string> shape{launch.grid, launch.block, launch.shared, "stream"};
    if (seesUsersTypes(how) && launch.function.empty()) {
        if (how == Launching::FromKernel)
            shape.resize(launch.shared == "0" ? 2 : 3);
        return fmt::format("{}<<<{}>>>({})", launch.kernel, join(shape, ", "), join(launch.arguments, ", "));
    }
    shape.insert(shape.end(), launch.arguments.begin(), launch.arguments.end());
    return fmt::format("lab{}{}({}, {})", how == Launching::FromPython ? "." : "::",
                       launch.function.empty() ? "launch" : launch.function, launch.kernel,
                       join(shape, ", "));
}

std::string LaunchWriter::handleOf(const std::string& wantedName, const std::string& symbol, Launching how) {
    const std::string key = endOfSymbol(symbol);
    if (!handles_.contains(key)) {
        const auto isTaken = [this](const std::string& name) {
            return std::ranges::any_of(handles_, [&name](const auto& entry) { return entry.second == name; });
        };
        std::string name = isIdentifier(wantedName)
                               ? wantedName
                               : work_->unusedName(parseFunctionName(symbol).bareName() + "_kernel");
        while (isTaken(name))
            name = work_->unusedName(name + "_");
        handles_[key] = name;
    }
    return (how == Launching::ByHandle ? "kernels::" : "") + handles_[key];
}

std::string LaunchWriter::extent(const Workload::Call& call, const std::string& key, Launching how,
                                 Prepared& launch) {
    std::vector<std::string> formulas;
    for (const Setting* size : call.table->find(key)->asList())
        formulas.push_back(Workload::formulaOf(*size));
    const CodeLanguage language = languageOf(how);
    if (key == "grid" && (!call.launch.gridSlots.empty() || volume(call.launch.grid) == 0)) {
        const std::string name = work_->unusedName("blocks_now");
        const std::string shape = shapeText(*work_, formulas, language);
        launch.locals.push_back(how == Launching::FromPython ? fmt::format("{} = lab.dim3{}", name, shape)
                                                             : "const dim3 " + name + shape);
        launch.condition =
            how == Launching::FromPython ? "all(" + name + ")" : "lab::has_blocks(" + name + ")";
        return name;
    }
    if (const std::string only = work_->write(formulas[0], language);
        formulas.size() == 1 && !contains(only, " "))
        return only;
    if (const auto known =
            std::ranges::find(shapes_, formulas, [](const auto& shape) { return shape.second; });
        known != shapes_.end())
        return known->first;
    const auto earlier =
        std::ranges::count_if(shapes_, [&key](const auto& shape) { return shape.first.starts_with(key); });
    std::string name = earlier == 0 ? key : key + std::to_string(earlier + 1);
    const auto isName = [&name](const auto& named) { return named.name == name; };
    if (std::ranges::any_of(work_->params, isName) || std::ranges::any_of(work_->buffers, isName) ||
        std::ranges::any_of(work_->setup, isName) || std::ranges::any_of(work_->calls, isName))
        name = work_->unusedName(name);
    return shapes_.emplace_back(name, formulas).first;
}

/// The device's sine is not the host's to the last bit, and every thread would pay for it.
std::string LaunchWriter::number(const Setting& setting, const std::string& label, Launching how) {
    const std::string formula = Workload::formulaOf(setting);
    const Expression expression = work_->parse(formula);
    if (how != Launching::FromKernel || !expression.usesVariable() || !expression.usesReals() ||
        !expression.elementsUsed().empty())
        return work_->write(formula, languageOf(how),
                            work_->isLoop || !work_->plan.params.contains("step") ? "step" : "");
    auto table = std::ranges::find(tables_, formula, &Table::formula);
    if (table == tables_.end())
        table = tables_.insert(
            table, {work_->unusedName(fmt::format("{}_by_step{}", label,
                                                  tables_.empty() ? "" : std::to_string(tables_.size() + 1))),
                    formula});
    return table->name + "[step]";
}

/// Where the kernel's signature is not at hand, the value must have the very type.
std::string LaunchWriter::scalar(const Setting& setting, Scalar type, const std::string& label,
                                 Launching how) {
    const bool isPython = how == Launching::FromPython;
    if (const auto buffer = work_->plan.findBuffer(setting.text))
        return work_->buffers[*buffer].name;
    if (type == Scalar::Pointer)
        return isPython ? "np.uint64(0)" : "nullptr";
    const std::string value = number(setting, label, how);
    const bool isShortReal = type == Scalar::F16 || type == Scalar::BF16;
    if (isPython && type == Scalar::BF16)
        return fmt::format("lab.bfloat16({})", value);
    if (isPython && !isReal(type) && !isSigned(type) && contains(value, "-"))
        return fmt::format("np.int64({}).astype({})", value, numPyTypeOf(type));
    if (isPython)
        return fmt::format("{}({})", numPyTypeOf(type), value);
    if (isShortReal)
        return fmt::format("{}(double({}))", type == Scalar::F16 ? "__half" : "__nv_bfloat16", value);
    return seesUsersTypes(how) ? value : castTo(scalarType(type).name, value);
}

std::string LaunchWriter::structArgument(const Setting& setting, const Parameter& parameter, Launching how,
                                         Prepared& launch) {
    const bool isBlank = setting.kind == Setting::Kind::Table && setting.items.empty();
    const ValueType type = isBlank ? ValueType() : resolveType(*work_->program, parameter).value();
    const std::vector<const Setting*> given =
        isBlank ? std::vector<const Setting*>() : settingsByField(setting, type).value();
    const std::string name = work_->unusedName(fmt::format(
        "{}_value", parameter.name.empty() ? "at" + std::to_string(parameter.offset) : parameter.name));
    if (seesUsersTypes(how))
        launch.locals.push_back(
            fmt::format("auto {} = lab::zeroed<{}>()", name, replaceAll(parameter.type, "const ", "")));
    else
        launch.locals.push_back(how == Launching::FromPython
                                    ? fmt::format("{} = lab.Struct({}, alignment={})", name, parameter.size,
                                                  1 << std::countr_zero(parameter.offset | 16))
                                    : fmt::format("lab::Struct<{}> {}", parameter.size, name));
    for (std::size_t i = 0; i < given.size(); ++i) {
        if (!given[i])
            continue;
        const Field& field = type.fields[i];
        const std::string value = scalar(*given[i], field.scalar, parameter.name, how);
        launch.locals.push_back(
            seesUsersTypes(how)
                ? fmt::format("lab::assign({}.{}, {})", name, field.name, value)
                : fmt::format("{}.set(\"{}\", {}, {})", name, field.name, field.offset, value));
    }
    return name;
}

std::string LaunchWriter::argument(const Setting& setting, const Parameter& parameter, bool isOverloaded,
                                   Launching how, Prepared& launch) {
    if (!parameter.scalar)
        return structArgument(setting, parameter, how, launch);
    std::string value = scalar(setting, *parameter.scalar, parameter.name, how);
    if (!seesUsersTypes(how) || parameter.type.empty())
        return value;
    bool converts = value == "nullptr" || builtInType(parameter.type).has_value();
    if (const auto buffer = work_->plan.findBuffer(setting.text)) {
        const auto pointee = bareType(parameter.type).ends_with('*')
                                 ? builtInType(parameter.type.substr(0, parameter.type.rfind('*')))
                                 : std::nullopt;
        const std::string given = work_->buffers[*buffer].pointee();
        // Some types have two spellings, such as long and long long.
        converts = bareType(parameter.type) == "void*" ||
                   (pointee && pointee->name == given &&
                    replaceAll(bareType(parameter.type), "unsignedint", "unsigned") == bareType(given) + "*");
    }
    return converts && !isOverloaded ? value : castTo(parameter.type, value);
}

LaunchWriter::Prepared LaunchWriter::prepare(const Workload::Call& call, Launching how) {
    Prepared launch{
        .text = {.kernel = seesUsersTypes(how) ? call.name : handleOf(call.name, call.launch.kernel, how)}};
    for (const FirstElement& element : call.launch.elementsRead()) {
        const std::string& buffer = work_->buffers[element.buffer].name;
        const std::string name = work_->elementName(element.buffer);
        const std::string value =
            how == Launching::FromKernel ? buffer + "[0]" : "lab::read(" + buffer + ", stream)";
        launch.reads.push_back(how == Launching::FromPython
                                   ? fmt::format("{} = lab.read({}, stream)", name, buffer)
                                   : fmt::format("const {} {} = {}",
                                                 isReal(element.scalar) ? "double" : "long long", name,
                                                 value));
    }
    launch.text.grid = extent(call, "grid", how, launch);
    launch.text.block = extent(call, "block", how, launch);
    if (const Setting* shared = call.table->find("shared"))
        launch.text.shared = work_->writeWhole(Workload::formulaOf(*shared), languageOf(how));
    if (call.launch.isCooperative)
        launch.text.function = "launch_cooperative";

    const auto isNamesake = [&call](const Symbol& other) {
        return other.kind == SymbolKind::Kernel && shortName(other.name) == shortName(call.kernel->name);
    };
    const bool isOverloaded = std::ranges::count_if(work_->program->symbols, isNamesake) > 1;
    const Setting* given = call.table->find("args");
    for (std::size_t i = 0; i < call.kernel->parameters.size(); ++i)
        launch.text.arguments.push_back(
            argument(*given->asList()[i], call.kernel->parameters[i], isOverloaded, how, launch));
    return launch;
}

LaunchText LaunchWriter::shapeOf(const Workload::Call& call, Launching how) {
    Workload::Call fixed = call;
    fixed.launch.grid = {1, 1, 1};
    Prepared unused;
    const Setting* shared = call.table->find("shared");
    return {.kernel = {},
            .grid = call.launch.gridSlots.empty() ? extent(fixed, "grid", how, unused)
                                                  : std::to_string(INT32_MAX),
            .block = extent(call, "block", how, unused),
            .shared = shared ? work_->writeWhole(Workload::formulaOf(*shared), languageOf(how)) : "0"};
}

void LaunchWriter::write(const Prepared& launch, Launching how, CodeText& code) const {
    // Another launch may have locals of the same names.
    const bool isScoped = !code.isPython() && work_->setup.size() + work_->calls.size() > 1 &&
                          !(launch.reads.empty() && launch.locals.empty());
    if (isScoped)
        code.open("");
    for (const auto* statements : {&launch.reads, &launch.locals})
        for (const std::string& statement : *statements)
            code.statement(statement);
    if (launch.condition.empty())
        code.statement(launchStatement(how, launch.text));
    else
        code.ifThen(launch.condition, launchStatement(how, launch.text));
    if (isScoped)
        code.close();
}

void LaunchWriter::declareShapes(const std::string& body, CodeText& code) const {
    for (const auto& [name, formulas] : shapes_) {
        const std::string shape =
            shapeText(*work_, formulas, code.isPython() ? CodeLanguage::Python : CodeLanguage::Cpp);
        if (usesName(body, name))
            code.statement(code.isPython() ? fmt::format("{} = lab.dim3{}", name, shape)
                                           : "const dim3 " + name + shape);
    }
}

std::vector<TypedName> LaunchWriter::namesUsedIn(const std::string& body) const {
    CodeText shapes(false);
    declareShapes(body, shapes);
    const std::string code = shapes.text() + body;
    std::vector<TypedName> names;
    for (const Workload::Buffer& buffer : work_->buffers)
        names.push_back({buffer.pointee() + "*", buffer.name});
    for (const Table& table : tables_)
        names.push_back({"const double*", table.name});
    for (const Workload::Param& param : work_->params)
        names.push_back({param.value.isReal ? "double" : "long long", param.name});
    std::erase_if(names, [&code](const TypedName& one) { return !usesName(code, one.name); });
    return names;
}

}  // namespace kernellab
