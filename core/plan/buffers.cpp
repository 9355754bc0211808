#include "core/plan/buffers.h"

#include "core/base/strings.h"
#include "core/data/expression.h"
#include "core/data/npy.h"
#include "core/plan/types.h"
#include "core/plan/values.h"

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
        buffer.expressions.push_back(std::move(expression));
    }
    buffer.params = plan.params;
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

Status planCount(const Setting& table, const PlanInputs& inputs, const Params& params, BufferSpec& buffer) {
    const Setting* count = table.find("count");
    const Setting* init = table.find("init");
    const Setting* file = dataFileOf(init);
    if (count) {
        KL_ASSIGN(buffer.count, count->asInteger(params, 0, kMaxBufferBytes / buffer.type.size));
    }
    if (file && (inputs.readDataFiles || !count)) {
        KL_ASSIGN(Bytes bytes, readDataFile(*file, inputs.experiment.folder, buffer.type));
        const std::uint64_t held = bytes.size() / buffer.type.size;
        if (count && held != buffer.count)
            return file->mistake(fmt::format("The file holds {}, but 'count' is {}.", counted(held, "value"),
                                             withCommas(buffer.count)));
        buffer.count = held;
        buffer.patches.push_back({0, std::move(bytes)});
    } else if (!count && init && init->kind == Kind::Array) {
        buffer.count =
            init->items.size() / (listsComponents(*init, buffer.type) ? buffer.type.fields.size() : 1);
    } else if (!count) {
        KL_CHECK(table.require("count"));
    }
    return {};
}

Result<BufferSpec> declareBuffer(const Setting& table, const PlanInputs& inputs, const Params& params) {
    KL_CHECK(table.allowOnly({"type", "count", "init", "seed"}));
    if (params.contains(table.key))
        return fail("invalid-experiment", fmt::format("'{}' names both a param and a buffer.", table.key),
                    table.keyWhere);
    KL_ASSIGN(const Setting* type, table.require("type"));
    KL_CHECK(type->asText());
    BufferSpec buffer{table.key, {}};
    buffer.where = table.keyWhere;
    KL_ASSIGN(buffer.type, type->locate(resolveType(inputs.program, type->text)));
    KL_CHECK(planCount(table, inputs, params, buffer));
    buffer.seed = stableHash(buffer.name);
    if (const Setting* seed = table.find("seed")) {
        KL_ASSIGN(buffer.seed, seed->asInteger(params, 0, INT64_MAX));
    }
    return buffer;
}

}  // namespace

Result<Bytes> readDataFile(const Setting& name, const fs::path& folder, const ValueType& type) {
    const auto path = findFileLoosely(folder, name.text);
    if (!path)
        return fail("unreadable-input", fmt::format("There is no file '{}' beside this one.", name.text),
                    name.where);
    KL_ASSIGN(const std::string file, name.locate(readFile(*path, kMaxDataFileBytes)));
    if (!isNpy(file) && toLower(path->extension().string()) != ".npy") {
        if (file.size() % type.size != 0)
            return name.mistake(fmt::format("The file's {} are no whole number of {} values.",
                                            counted(file.size(), "byte"), type.name));
        return Bytes(file.begin(), file.end());
    }
    KL_ASSIGN(const NpyArray array, name.locate(parseNpy(file)));
    const std::size_t perElement = type.fields.size();
    if (array.count() % perElement != 0)
        return name.mistake(fmt::format("The file's {} are no whole number of {} values.",
                                        counted(array.count(), "number"), type.name));
    Bytes bytes(array.count() / perElement * type.size);
    for (std::uint64_t i = 0; i < array.count(); ++i) {
        const Field& field = type.fields[i % perElement];
        storeNumber(loadNumber(array.scalar, &array.bytes[i * sizeOf(array.scalar)]), field.scalar,
                    &bytes[i / perElement * type.size + field.offset]);
    }
    return bytes;
}

Status planBuffers(const PlanInputs& inputs, Plan& plan) {
    const Setting* buffers = inputs.experiment.root.find("buffers");
    if (!buffers)
        return {};
    if (buffers->kind != Kind::Table)
        return buffers->mistake(
            R"(Write the buffers as a table: [buffers], then a line such as a = { type = "float", count = 8 }.)");
    // All are declared before any is filled, since one may point to a later one.
    for (const Setting& table : buffers->items) {
        KL_ASSIGN(BufferSpec buffer, declareBuffer(table, inputs, plan.params));
        plan.buffers.push_back(std::move(buffer));
    }
    for (std::size_t i = 0; i < buffers->items.size(); ++i)
        if (const Setting* init = buffers->items[i].find("init"); init && !dataFileOf(init))
            KL_CHECK((init->kind == Kind::Array ? planList : planFormula)(*init, plan, plan.buffers[i]));
    return {};
}

}  // namespace kernellab
