#include "core/experiment/compare/step_statements.h"

#include "core/base/text/demangle.h"
#include "core/base/text/strings.h"
#include "core/experiment/compare/step_facts.h"

#include <fmt/core.h>

#include <algorithm>

namespace kernellab {
namespace {

const Symbol& kernelOfLaunch(const CodeSubject& subject, int launch) {
    return *subject.program.findSymbol(subject.loop.launches[launch].kernel);
}

/// A type from the declaration's own text may not be visible at the end of the file.
bool isNameable(const Symbol& kernel, const Parameter& parameter) {
    return !parameter.type.empty() && parameter.type.find_first_of("({") == std::string::npos &&
           (parseFunctionName(kernel.name).isMangled || builtInType(replaceAll(parameter.type, "*", " ")));
}

/// For a kernel of another file, whose types this one may never have seen.
std::string typeOfSameLayout(const CodeSubject& subject, const Symbol& kernel, std::size_t index) {
    const Parameter& parameter = kernel.parameters[index];
    if (parameter.scalar == Scalar::Pointer)
        return "void*";
    if (parameter.scalar && parameter.scalar != Scalar::F16 && parameter.scalar != Scalar::BF16)
        return scalarType(*parameter.scalar).name;
    const ptx::Module& module = subject.program.units[homeOf(subject.program, kernel.name)]->module;
    return fmt::format("LabBytes<{}, {}>", parameter.size,
                       module.find(kernel.name)->parameters[index].align());
}

std::string storageInStep(const CodeSubject& subject, int buffer, std::string_view step) {
    const std::vector<int> storages = subject.loop.repeat.storagesOf(buffer);
    std::string choice;
    for (std::size_t turn = 0; turn + 1 < storages.size(); ++turn)
        choice += fmt::format("{} % {} == {} ? loop.{} : ", step, storages.size(), turn,
                              pointerMember(subject, storages[turn]));
    const std::string last = "loop." + pointerMember(subject, storages.back());
    return choice.empty() ? last : "(" + choice + last + ")";
}

std::string firstElementOf(const CodeSubject& subject, int buffer, std::string_view step) {
    return fmt::format("*(volatile {}*){}", scalarType(subject.buffers[buffer].type.fields[0].scalar).name,
                       storageInStep(subject, buffer, step));
}

std::string valueOfSlot(const CodeSubject& subject, const StepSlot& slot) {
    if (const auto table = subject.parameter.tableOf(slot))
        return fmt::format("((const double*)loop.{})[step]", pointerMember(subject, *table));
    Expression::Wording wording{.variable = "(long long)step", .realProduct = "__dmul_rn"};
    for (const FirstElement& element : slot.elements)
        wording.names[element.name + "[0]"] = "first_of_" + element.name;
    return "(" + slot.parsed().source(wording) + ")";
}

/// Sets an argument, or a field of one.
std::string assignment(const CodeSubject& subject, int launch, std::uint64_t offset, Scalar scalar,
                       const std::string& value) {
    const std::vector<Parameter>& parameters = kernelOfLaunch(subject, launch).parameters;
    const auto owner = std::ranges::find_if(parameters, [offset](const Parameter& parameter) {
        return offset < parameter.offset + parameter.size;
    });
    const std::string member = "launch.a." + membersOf(subject, launch)[owner - parameters.begin()].name;
    const bool isShortReal = scalar == Scalar::F16 || scalar == Scalar::BF16;
    if (owner->scalar)
        return fmt::format("  {0} = (decltype({0})){1}{2};\n", member, isShortReal ? "(double)" : "", value);
    return fmt::format("  {{ auto field = ({}){}; memcpy((char*)&{} + {}, &field, sizeof field); }}\n",
                       scalar == Scalar::Pointer ? "void*" : scalarType(scalar).name, value, member,
                       offset - owner->offset);
}

/// The widest word that fills the bytes. A variable is only sure to be aligned for its first field.
std::string zeroing(const CodeSubject& subject, int buffer, std::uint64_t bytes, std::string_view among) {
    std::uint64_t width = 16;
    for (const int storage : subject.loop.repeat.storagesOf(buffer))
        if (const BufferSpec& spec = subject.buffers[storage]; !spec.variable.empty())
            width = sizeOf(spec.type.fields[0].scalar);
    while (bytes % width != 0)
        width /= 2;
    static const std::map<std::uint64_t, const char*> kWords{
        {1, "char"}, {2, "short"}, {4, "int"}, {8, "long long"}, {16, "int4"}};
    return fmt::format("  lab_zero(({}*){}, {}, {});\n", kWords.at(width),
                       storageInStep(subject, buffer, "step"), bytes / width, among);
}

}  // namespace

std::vector<ArgumentMember> membersOf(const CodeSubject& subject, int launch) {
    const Symbol& kernel = kernelOfLaunch(subject, launch);
    const bool isElsewhere =
        homeOf(subject.program, kernel.name) != homeOf(subject.program, subject.loop.launches[0].kernel);
    std::vector<ArgumentMember> members;
    for (const Parameter& parameter : kernel.parameters) {
        std::string type = parameter.type;
        if (isElsewhere)
            type = typeOfSameLayout(subject, kernel, members.size());
        else if (!isNameable(kernel, parameter))
            type = fmt::format("LabParameter<{}, decltype(&::{})>::Type", members.size(),
                               subject.loop.kernelNames[launch]);
        else if (type.starts_with("const ") && !contains(type, "*"))
            type.erase(0, 6);
        members.push_back(
            {type, parameter.name.empty() ? fmt::format("argument{}", members.size() + 1) : parameter.name});
    }
    return members;
}

std::string pointerMember(const CodeSubject& subject, int buffer) {
    const std::string& name = subject.buffers[buffer].name;
    return isIdentifier(name) ? "at_" + name : fmt::format("buffer{}", buffer);
}

std::string changesInStep(const CodeSubject& subject, int launch) {
    const Launch& written = subject.loop.launches[launch];
    std::string code;
    for (const FirstElement& element : written.elementsRead())
        code += fmt::format("  const {} first_of_{} = {};\n", isReal(element.scalar) ? "double" : "long long",
                            element.name, firstElementOf(subject, element.buffer, "step"));
    for (const StepSlot& slot : written.gridSlots)
        code += fmt::format("  launch.grid.{} = {};\n", "xyz"[slot.offset], valueOfSlot(subject, slot));
    for (const PointerSlot& slot : written.pointers)
        if (subject.loop.repeat.storagesOf(slot.buffer).size() > 1)
            code += assignment(subject, launch, slot.offset, Scalar::Pointer,
                               storageInStep(subject, slot.buffer, "step"));
    for (const StepSlot& slot : written.stepSlots) {
        // As on the host, a real becomes a 64-bit integer before it is narrowed.
        const bool isWhole = !isReal(slot.scalar) && slot.scalar != Scalar::Bool && slot.parsed().usesReals();
        code += assignment(subject, launch, slot.offset, slot.scalar,
                           (isWhole ? "(long long)" : "") + valueOfSlot(subject, slot));
    }
    return code;
}

std::string untilTest(const CodeSubject& subject) {
    const Repetition& repeat = subject.loop.repeat;
    if (!repeat.until)
        return {};
    return fmt::format("  {}is_over |= {} {} loop.limit;\n",
                       repeat.every > 1 ? "if (step % loop.every == 0) " : "",
                       firstElementOf(subject, repeat.until->buffer, "ended"), repeat.until->test);
}

std::string readyingForStep(const CodeSubject& subject) {
    const Repetition& repeat = subject.loop.repeat;
    std::string code;
    if (repeat.until && repeat.until->reset)
        code += fmt::format("  {} = {}loop.reset;\n", firstElementOf(subject, repeat.until->buffer, "step"),
                            isReal(repeat.until->scalar) ? "" : "(long long)");
    for (const int buffer : repeat.zero) {
        // Of a large buffer, NAME[0] may be read before the rest is cleared.
        const BufferSpec& spec = subject.buffers[buffer];
        const std::uint64_t bytes =
            isLargeZero(spec.bytes()) ? sizeOf(spec.type.fields[0].scalar) : spec.bytes();
        code += zeroing(subject, buffer, bytes, "0, 1");
    }
    return code;
}

std::string largeZeros(const CodeSubject& subject) {
    std::string code;
    for (const int buffer : subject.loop.repeat.zero)
        if (const std::uint64_t bytes = subject.buffers[buffer].bytes(); isLargeZero(bytes))
            code += zeroing(subject, buffer, bytes, "thread, threads * gridDim.x");
    return code;
}

}  // namespace kernellab
