#include "core/experiment/plan/values.h"

#include "core/base/data/expression.h"
#include "core/base/text/strings.h"

#include <fmt/core.h>

#include <algorithm>

namespace kernellab {
namespace {

/// Unsigned types also take negative values, since -1 is how C asks for all bits set.
bool fitsIn(std::int64_t value, Scalar scalar) {
    const std::uint32_t bits = 8 * sizeOf(scalar);
    return bits == 64 ||
           (value >= -(1LL << (bits - 1)) && value < 1LL << (isSigned(scalar) ? bits - 1 : bits));
}

Status writeScalar(const Setting& setting, Scalar scalar, std::uint64_t offset, const std::string& label,
                   const Plan& plan, const ValueSink& sink) {
    const std::string typeName = scalarType(scalar).name;
    const bool isText = setting.kind == Setting::Kind::Text;
    if (scalar == Scalar::Pointer) {
        if (setting.kind == Setting::Kind::Number && setting.number.asReal() == 0)
            return {};
        if (!isText || plan.params.contains(setting.text))
            return setting.mistake(fmt::format("{} is a pointer: give the name of a buffer, or 0.", label));
        KL_ASSIGN(const int buffer, findBuffer(setting, plan));
        sink.pointers.push_back({offset, buffer});
        return {};
    }
    if (isText && plan.findBuffer(setting.text))
        return setting.mistake(fmt::format(
            "{} takes a number ({}), but '{}' is a buffer.{}", label, typeName, setting.text,
            sink.stepSlots ? fmt::format(" For its first element, write {}[0].", setting.text) : ""));
    if (sink.stepSlots) {
        KL_ASSIGN(auto slot, planStepSlot(setting, offset, scalar, plan));
        if (slot) {
            sink.stepSlots->push_back(std::move(*slot));
            return {};
        }
    }
    KL_ASSIGN(const Number number, setting.asNumber(plan.params));
    if (!isReal(scalar) && !(number.whole() && fitsIn(*number.whole(), scalar)))
        return setting.mistake(
            fmt::format("{} is of type {}, which cannot hold {}.", label, typeName, number.text()));
    storeNumber(number, scalar, &sink.bytes[offset]);
    return {};
}

/// Gives `setting` to the fields whose names begin with `path`, from `next` on if they are taken in order.
Status assignFields(const Setting& setting, const std::string& path, const ValueType& type,
                    std::vector<const Setting*>& assigned, std::size_t& next) {
    const auto isUnder = [](const Field& field, const std::string& prefix) {
        return prefix.empty() || field.name == prefix || field.name.starts_with(prefix + ".") ||
               field.name.starts_with(prefix + "[");
    };
    if (setting.kind == Setting::Kind::Table) {
        // A table within an array describes one element of it.
        const std::string& upcoming = type.fields[std::min(next, type.fields.size() - 1)].name;
        const std::string base =
            upcoming.starts_with(path + "[") ? upcoming.substr(0, upcoming.find(']', path.size()) + 1) : path;
        for (const Setting& item : setting.items) {
            const std::string member = base + (base.empty() ? "" : ".") + item.key;
            const auto first =
                std::ranges::find_if(type.fields, [&](const Field& field) { return isUnder(field, member); });
            if (first == type.fields.end()) {
                std::vector<std::string> names;
                for (const Field& field : type.fields)
                    names.push_back(field.name.substr(0, field.name.find('[')));
                return fail(
                    "invalid-experiment"_id,
                    fmt::format("{} has no field '{}'.{}", type.name, member, suggestion(member, names)),
                    item.keyWhere);
            }
            std::size_t at = first - type.fields.begin();
            KL_CHECK(assignFields(item, member, type, assigned, at));
        }
        while (next < type.fields.size() && isUnder(type.fields[next], base))
            ++next;
    } else if (setting.kind == Setting::Kind::Array) {
        for (const Setting& item : setting.items)
            KL_CHECK(assignFields(item, path, type, assigned, next));
    } else if (next < type.fields.size() && isUnder(type.fields[next], path)) {
        assigned[next++] = &setting;
    } else {
        return setting.mistake(
            fmt::format("There are more values than {} has fields.", path.empty() ? type.name : path));
    }
    return {};
}

}  // namespace

bool startsWithPlainNumber(const BufferSpec& buffer) {
    const Scalar scalar = buffer.type.fields[0].scalar;
    return buffer.type.isScalar() && buffer.count > 0 && scalar != Scalar::F16 && scalar != Scalar::BF16;
}

Result<std::optional<StepSlot>> planStepSlot(const Setting& setting, std::uint64_t offset, Scalar scalar,
                                             const Plan& plan) {
    if (setting.kind != Setting::Kind::Text)
        return std::nullopt;
    Params readable;
    for (const BufferSpec& buffer : plan.buffers)
        if (!buffer.internal && contains(setting.text, buffer.name) && startsWithPlainNumber(buffer))
            readable[buffer.name].isReal = isReal(buffer.type.fields[0].scalar);
    KL_ASSIGN(const Expression expression,
              setting.locate(Expression::parse(setting.text, plan.params, "step", readable)));
    if (!expression.usesVariable() && expression.elementsUsed().empty())
        return std::nullopt;
    StepSlot slot{.offset = static_cast<std::uint32_t>(offset),
                  .scalar = scalar,
                  .expression = setting.text,
                  .params = expression.constantsUsed()};
    for (const std::string& name : expression.elementsUsed()) {
        const int buffer = *plan.findBuffer(name);
        slot.elements.push_back({name, buffer, plan.buffers[buffer].type.fields[0].scalar});
    }
    return slot;
}

Result<int> findBuffer(const Setting& name, const Plan& plan) {
    KL_ASSIGN(const std::string text, name.asText());
    if (const auto index = plan.findBuffer(text))
        return *index;
    return name.mistake(
        fmt::format("There is no buffer '{}'.{}", text, suggestion(text, plan.bufferNames())));
}

Result<std::vector<const Setting*>> settingsByField(const Setting& setting, const ValueType& type) {
    std::vector<const Setting*> assigned(type.fields.size());
    std::size_t next = 0;
    KL_CHECK(assignFields(setting, "", type, assigned, next));
    return assigned;
}

Status writeValue(const Setting& setting, const ValueType& type, std::uint64_t offset,
                  const std::string& label, const Plan& plan, const ValueSink& sink) {
    if (type.isScalar())
        return writeScalar(setting, type.fields[0].scalar, offset, label, plan, sink);
    if (type.fields.size() > 1 && setting.kind != Setting::Kind::Table &&
        setting.kind != Setting::Kind::Array)
        return setting.mistake(fmt::format("{} is a {}: give a table such as {{ {} = 1 }}, or an array.",
                                           label, type.name,
                                           type.fields[0].name.substr(0, type.fields[0].name.find('['))));
    KL_ASSIGN(const auto settings, settingsByField(setting, type));
    for (std::size_t i = 0; i < settings.size(); ++i)
        if (const Field& field = type.fields[i]; settings[i])
            KL_CHECK(writeScalar(*settings[i], field.scalar, offset + field.offset,
                                 fmt::format("Field '{}'", field.name), plan, sink));
    return {};
}

}  // namespace kernellab
