#include "core/experiment/plan/buffers.h"

#include "core/base/data/expression.h"
#include "core/base/text/demangle.h"
#include "core/base/text/strings.h"
#include "core/experiment/block/keys.h"
#include "core/experiment/plan/data_file.h"
#include "core/experiment/plan/types.h"
#include "core/experiment/plan/values.h"

#include <fmt/core.h>

namespace kernellab {
namespace {

using Kind = Setting::Kind;

const Setting* dataFileOf(const Setting* init) {
    const Setting* file = init ? init->find("file") : nullptr;
    return file && file->kind == Kind::Text && init->items.size() == 1 ? file : nullptr;
}

/// An array lists elements, or for vectors all their components in a row.
bool listsComponents(const Setting& init, const ValueType& type) {
    return !type.isScalar() && !init.items.empty() && init.items[0].kind != Kind::Array &&
           init.items[0].kind != Kind::Table;
}

Result<std::string> fillExpression(const Setting& init, const Params& params) {
    const std::string word = toLower(trim(init.text));
    if (init.kind == Kind::Text && !params.contains(init.text) && (word == "zero" || word == "index"))
        return word == "zero" ? "0" : "i";
    if (init.kind != Kind::Text) {
        KL_ASSIGN(const Number number, init.asNumber(params));
        return number.isReal && !std::isfinite(number.real)
                   ? fmt::format("{} / 0.0", std::isnan(number.real) ? 0
                                             : number.real > 0       ? 1
                                                                     : -1)
                   : number.text();
    }
    if (const std::string hint = suggestion(word, {"zero", "index", "random"});
        !hint.empty() && word.size() > 3 && !Expression::parse(init.text, params, "i"))
        return init.mistake(fmt::format("Unknown init '{}'.{}", init.text, hint));
    KL_CHECK(init.locate(Expression::parse(init.text, params, "i")));
    return init.text;
}

Status planFormula(const Setting& init, const Plan& plan, BufferSpec& buffer) {
    if (init.kind == Kind::Text && toLower(trim(init.text)) == "random") {
        buffer.fill = BufferSpec::Fill::Random;
        return {};
    }
    std::vector<const Setting*> settings{&init};
    if (init.kind == Kind::Table) {
        KL_ASSIGN(settings, settingsByField(init, buffer.type));
    }
    for (const Setting* setting : settings) {
        KL_ASSIGN(std::string expression, setting ? fillExpression(*setting, plan.params) : "0");
        KL_ASSIGN(const Expression parsed, init.locate(Expression::parse(expression, plan.params, "i")));
        buffer.params.insert(parsed.constantsUsed().begin(), parsed.constantsUsed().end());
        buffer.expressions.push_back(std::move(expression));
    }
    if (buffer.expressions != std::vector<std::string>{"0"} || !buffer.variable.empty())
        buffer.fill = BufferSpec::Fill::Expressions;
    return {};
}

Status planList(const Setting& init, const Plan& plan, BufferSpec& buffer) {
    const ValueType& type = buffer.type;
    const std::size_t perElement = listsComponents(init, type) ? type.fields.size() : 1;
    if (init.items.size() != buffer.count * perElement)
        return init.mistake(fmt::format("'init' lists {}, but '{}' takes {}.",
                                        counted(init.items.size(), "value"), buffer.name,
                                        withCommas(buffer.count * perElement)));
    Patch patch{0, Bytes(buffer.bytes())};
    for (std::size_t i = 0; i < init.items.size(); ++i) {
        const Field& field = type.fields[i % perElement];
        KL_CHECK(writeValue(init.items[i], perElement == 1 ? type : scalarType(field.scalar),
                            i / perElement * type.size + (perElement == 1 ? 0 : field.offset),
                            fmt::format("{}[{}]", buffer.name, i / perElement), plan,
                            {patch.bytes, buffer.pointers}));
    }
    buffer.patches.push_back(std::move(patch));
    return {};
}

Result<std::uint64_t> planCount(const Setting& table, const PlanInputs& inputs, Plan& plan,
                                const ValueType& type) {
    const Setting* init = table.find("init");
    if (const Setting* file = dataFileOf(init); file && !table.find("count"))
        return readDataFile(*file, inputs.experiment.folder, type, plan.warnings)
            .map([&type](const Bytes& bytes) { return bytes.size() / type.size; });
    if (init && init->kind == Kind::Array && !table.find("count"))
        return init->items.size() / (listsComponents(*init, type) ? type.fields.size() : 1);
    KL_ASSIGN(const Setting* count, table.require("count"));
    return count->asInteger(plan.params, 0, kMaxBufferBytes / type.size);
}

/// `set = { 0 = 1, "n / 2" = 5 }`: single elements, after the fill.
Status planOverrides(const Setting& set, const Plan& plan, BufferSpec& buffer) {
    if (set.kind != Kind::Table)
        return set.mistake(R"('set' gives elements by their index, as in { 0 = 1, "n / 2" = 5 }.)");
    for (const Setting& item : set.items) {
        const Setting key{.kind = Kind::Text,
                          .key = "the index",
                          .keyWhere = item.keyWhere,
                          .where = item.keyWhere,
                          .text = item.key};
        KL_ASSIGN(const std::uint64_t index,
                  key.asInteger(plan.params, 0, static_cast<std::int64_t>(buffer.count) - 1));
        Patch patch{index * buffer.type.size, Bytes(buffer.type.size)};
        std::vector<PointerSlot> pointers;
        KL_CHECK(writeValue(item, buffer.type, 0, fmt::format("{}[{}]", buffer.name, index), plan,
                            {patch.bytes, pointers}));
        for (const PointerSlot& slot : pointers)
            buffer.pointers.push_back({patch.offset + slot.offset, slot.buffer});
        buffer.patches.push_back(std::move(patch));
    }
    return {};
}

/// The source tells a variable's type and size.
Result<BufferSpec> declareVariable(const Setting& table, const PlanInputs& inputs, const Plan& plan) {
    KL_CHECK(table.allowOnly({"init", "set"}));
    if (plan.findBuffer(table.key) || plan.params.contains(table.key))
        return fail("invalid-experiment"_id,
                    fmt::format("'{}' already names a buffer or a param.", table.key), table.keyWhere);
    std::vector<std::string> names;
    for (const Symbol& symbol : inputs.program.symbols) {
        if (symbol.kind != SymbolKind::Variable || symbol.isInternal || symbol.size.value_or(0) == 0)
            continue;
        names.push_back(shortName(symbol.name));
        if (names.back() != table.key)
            continue;
        KL_ASSIGN(const ValueType type, table.locate(resolveVariableType(inputs.program, table.key)));
        BufferSpec buffer{table.key, type, *symbol.size / type.size};
        buffer.seed = stableHash(buffer.name);
        buffer.variable = symbol.name;
        buffer.where = table.keyWhere;
        return buffer;
    }
    return fail("invalid-experiment"_id,
                fmt::format("The program has no __device__ or __constant__ variable '{}'.{}", table.key,
                            suggestion(table.key, names)),
                table.keyWhere);
}

Result<BufferSpec> declareBuffer(const Setting& table, const PlanInputs& inputs, Plan& plan) {
    const Params& params = plan.params;
    KL_CHECK(table.allowOnly(keysOfSection("buffer")));
    if (params.contains(table.key))
        return fail("invalid-experiment"_id, fmt::format("'{}' names both a param and a buffer.", table.key),
                    table.keyWhere);
    KL_ASSIGN(const Setting* type, table.require("type"));
    KL_CHECK(type->asText());
    BufferSpec buffer{table.key, {}};
    buffer.where = table.keyWhere;
    KL_ASSIGN(buffer.type, type->locate(resolveType(inputs.program, type->text)));
    KL_ASSIGN(buffer.count, planCount(table, inputs, plan, buffer.type));
    buffer.seed = stableHash(buffer.name);
    if (const Setting* seed = table.find("seed")) {
        KL_ASSIGN(buffer.seed, seed->asInteger(params, 0, INT64_MAX));
    }
    return buffer;
}

}  // namespace

Status planContents(const Setting& init, const PlanInputs& inputs, Plan& plan, BufferSpec& buffer) {
    const Setting* file = dataFileOf(&init);
    if (!file) {
        // One struct or pointer is a value, and may name buffers; a formula cannot.
        if (buffer.count == 1 && init.kind != Kind::Array &&
            std::ranges::count(buffer.type.fields, Scalar::Pointer, &Field::scalar) > 0)
            return planList({.kind = Kind::Array,
                             .key = init.key,
                             .keyWhere = init.where,
                             .where = init.where,
                             .items = {init}},
                            plan, buffer);
        return (init.kind == Kind::Array ? planList : planFormula)(init, plan, buffer);
    }
    if (!inputs.readDataFiles)
        return {};
    KL_ASSIGN(Bytes bytes, readDataFile(*file, inputs.experiment.folder, buffer.type, plan.warnings));
    if (bytes.size() != buffer.bytes())
        return file->mistake(fmt::format("The file holds {}, but {} are needed.",
                                         counted(bytes.size() / buffer.type.size, "value"),
                                         withCommas(buffer.count)));
    buffer.patches.push_back({0, std::move(bytes)});
    return {};
}

Status planBuffers(const PlanInputs& inputs, Plan& plan) {
    // All are declared before any is filled, since one may point to a later one.
    std::vector<const Setting*> tables;
    for (const std::string_view name : {"buffers", "variables"}) {
        const Setting* section = inputs.experiment.root.find(name);
        if (section && section->kind != Kind::Table)
            return section->mistake(
                fmt::format("Write the {0} as a table: [{0}], then a line NAME = {{ ... }} for each.", name));
        for (std::size_t i = 0; section && i < section->items.size(); ++i) {
            const Setting& table = *tables.emplace_back(&section->items[i]);
            KL_ASSIGN(BufferSpec buffer, name == "buffers" ? declareBuffer(table, inputs, plan)
                                                           : declareVariable(table, inputs, plan));
            plan.buffers.push_back(std::move(buffer));
        }
    }
    for (std::size_t i = 0; i < tables.size(); ++i) {
        if (const Setting* init = tables[i]->find("init"))
            KL_CHECK(planContents(*init, inputs, plan, plan.buffers[i]));
        if (const Setting* set = tables[i]->find("set"))
            KL_CHECK(planOverrides(*set, plan, plan.buffers[i]));
    }
    return {};
}

}  // namespace kernellab
