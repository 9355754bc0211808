#include "core/lab/export/first_values.h"

#include "core/base/text/strings.h"
#include "core/experiment/plan/values.h"

#include <fmt/core.h>

#include <algorithm>

namespace kernellab {
namespace {

using Kind = Setting::Kind;

constexpr std::uint64_t kMaxExportedDataBytes = 1 << 30;
constexpr std::size_t kMostListedInCode = 16;

bool holdsFormula(const Setting& setting, const Plan& plan) {
    return (setting.kind == Kind::Text && !plan.findBuffer(setting.text)) ||
           std::ranges::any_of(setting.items,
                               [&plan](const Setting& item) { return holdsFormula(item, plan); });
}

class ValueWriter {
public:
    ValueWriter(const Workload& work, const Workload::Buffer& buffer, CodeText& code)
        : work_(work), buffer_(buffer), type_(buffer.spec.type), code_(code),
          language_(code.isPython() ? CodeLanguage::Python : CodeLanguage::Cpp) {}

    void fill() {
        const BufferSpec& spec = buffer_.spec;
        for (std::size_t index = 0; spec.fill != BufferSpec::Fill::Zero && index < type_.fields.size();
             ++index) {
            const Field& field = type_.fields[index];
            if (field.scalar == Scalar::Pointer)
                continue;
            const std::string value =
                spec.fill == BufferSpec::Fill::Random
                    ? randomValue(index)
                    : work_.write(spec.expressions[index % spec.expressions.size()],
                                  code_.isPython() ? CodeLanguage::NumPy : language_, "i");
            if (value == "0" && !buffer_.isVariable())
                continue;
            const char* named = usesName(value, "i") ? " i" : "";
            store("fill", field,
                  code_.isPython() ? "lambda i: " + converted(value, field)
                                   : fmt::format("[&](long long{}) {{ return {}; }}", named, value));
        }
    }

    void list(const Setting& init) {
        const bool isOne = init.kind != Kind::Array;
        const bool listsComponents = !isOne && init.items.size() != buffer_.spec.count;
        for (std::size_t at = 0; at < (isOne ? 1 : init.items.size()); ++at) {
            if (listsComponents)
                setField(std::to_string(at / type_.fields.size()), type_.fields[at % type_.fields.size()],
                         init.items[at]);
            else
                setElement(std::to_string(at), isOne ? init : init.items[at]);
        }
    }

    void setElement(const std::string& index, const Setting& value) {
        if (type_.isScalar())
            return setField(index, type_.fields[0], value);
        code_.statement(fmt::format("{}.clear({})", buffer_.name, index));
        const std::vector<const Setting*> given = settingsByField(value, type_).value();
        for (std::size_t field = 0; field < given.size(); ++field)
            if (given[field])
                setField(index, type_.fields[field], *given[field]);
    }

private:
    void setField(const std::string& index, const Field& field, const Setting& value) {
        if (field.scalar != Scalar::Pointer)
            store("set", field,
                  index + ", " + converted(work_.write(Workload::formulaOf(value), language_, {}), field));
    }

    std::string converted(const std::string& value, const Field& field) const {
        return code_.isPython() && field.scalar == Scalar::BF16 ? "lab.bfloat16(" + value + ")" : value;
    }

    void store(const char* method, const Field& field, const std::string& arguments) {
        const std::string offset = field.offset == 0 ? "" : fmt::format(", {}", field.offset);
        code_.statement(code_.isPython() ? fmt::format("{}.{}({}, {}{})", buffer_.name, method,
                                                       numPyTypeOf(field.scalar), arguments, offset)
                                         : fmt::format("{}.{}<{}>({}{})", buffer_.name, method,
                                                       scalarType(field.scalar).name, arguments, offset));
    }

    /// As randomNumber() of core/base/data/buffer_contents.cpp.
    std::string randomValue(std::size_t field) const {
        static const std::map<Scalar, int> kFractionBits{
            {Scalar::F64, 53}, {Scalar::F32, 24}, {Scalar::F16, 8}, {Scalar::BF16, 8}};
        const Scalar scalar = type_.fields[field].scalar;
        const int wholeLimit = sizeOf(scalar) == 1 ? 100 : 10000;
        return fmt::format(
            "harness{}random_{}({:#x}, {}, {})",
            code_.isPython() ? "." : "::", isReal(scalar) ? "fraction" : "below", buffer_.spec.seed,
            type_.fields.size() == 1 ? "i" : fmt::format("{} * i + {}", type_.fields.size(), field),
            isReal(scalar) ? kFractionBits.at(scalar) : (scalar == Scalar::Bool ? 2 : wholeLimit));
    }

    const Workload& work_;
    const Workload::Buffer& buffer_;
    const ValueType& type_;
    CodeText& code_;
    CodeLanguage language_;
};

Status addDataFile(const Workload::Buffer& buffer, ProjectFiles& files) {
    const BufferSpec& spec = buffer.spec;
    if (spec.bytes() > kMaxExportedDataBytes)
        return fail("cannot-export"_id,
                    fmt::format("'{}' is larger than the {} that an export holds.", spec.name,
                                describeBytes(kMaxExportedDataBytes)),
                    spec.where);
    files["data/" + fileStemOf(buffer) + ".bin"] = asText(initialValues(spec, 0, spec.count).value());
    return {};
}

}  // namespace

std::string fileStemOf(const Workload::Buffer& buffer) {
    return isIdentifier(buffer.spec.name) ? buffer.spec.name : buffer.name;
}

Status writeFirstValues(const Workload& work, const Workload::Buffer& buffer, CodeText& code,
                        ProjectFiles& files) {
    const Setting* init = buffer.table->find("init");
    const Setting* set = buffer.table->find("set");
    const bool isListed = init && buffer.spec.fill == BufferSpec::Fill::Zero &&
                          buffer.spec.patches.size() > (set ? set->items.size() : 0);
    const bool isFile = isListed && init->find("file") && init->items.size() == 1;
    if (isFile || (isListed && init->items.size() > kMostListedInCode && !holdsFormula(*init, work.plan))) {
        KL_CHECK(addDataFile(buffer, files));
        code.statement(fmt::format("{}.load({})", buffer.name, code.isPython() ? "True" : "true"));
    } else {
        ValueWriter writer(work, buffer, code);
        if (isListed)
            writer.list(*init);
        writer.fill();
        for (const Setting& item : set ? set->items : std::vector<Setting>())
            writer.setElement(
                work.writeWhole(item.key, code.isPython() ? CodeLanguage::Python : CodeLanguage::Cpp), item);
    }
    for (const PointerSlot& slot : buffer.spec.pointers)
        code.statement(
            fmt::format("{}.point({}, {})", buffer.name, slot.offset, work.buffers[slot.buffer].name));
    return {};
}

}  // namespace kernellab
