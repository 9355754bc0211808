#include "core/lab/export/extension.h"

#include "core/base/text/strings.h"

#include <fmt/core.h>

#include <algorithm>

namespace kernellab {
namespace {

std::string tensorTypeOf(const Workload::Buffer& buffer) {
    // In the order of Scalar.
    constexpr const char* kTypes[] = {"Bool",    "Int8",     "UInt8",   "Int16",  "UInt16",
                                      "Int32",   "UInt32",   "Int64",   "UInt64", "UInt64",
                                      "Float16", "BFloat16", "Float32", "Float64"};
    return buffer.pointee() == "void"
               ? "std::nullopt"
               : fmt::format("torch::k{}", kTypes[static_cast<int>(buffer.spec.type.fields[0].scalar)]);
}

/// With `isOfList`, the tensors may have any type, and the params are the lab's.
void writeRun(const Workload& work, bool isOfList, CodeText& code) {
    std::vector<std::string> parameters;
    std::vector<std::string> arguments;
    std::string firstTensor;
    for (std::size_t index = 0; index < work.buffers.size(); ++index) {
        const Workload::Buffer& buffer = work.buffers[index];
        if (buffer.isVariable())
            continue;
        const std::string tensor = isOfList ? fmt::format("arguments.at({})", index) : buffer.name;
        firstTensor = firstTensor.empty() ? tensor : firstTensor;
        parameters.push_back("torch::Tensor " + buffer.name);
        arguments.push_back(fmt::format("checked<{}>(\"{}\", {}, {}, {})", buffer.pointee(), buffer.name,
                                        tensor, isOfList ? "std::nullopt" : tensorTypeOf(buffer),
                                        work.bytesOf(static_cast<int>(index), CodeLanguage::Cpp)));
    }
    CodeText constants = code.nested();
    for (const Workload::Param& param : work.params) {
        if (!param.formula.empty())
            continue;
        parameters.push_back((param.value.isReal ? "double " : "long long ") + param.name);
        constants.statement(fmt::format("const {} = {}", parameters.back(),
                                        Expression::literal(param.value, CodeLanguage::Cpp)));
        arguments.push_back(param.name);
    }
    arguments.emplace_back("c10::cuda::getCurrentCUDAStream()");

    const char* result = work.isLoop ? "long long" : "void";
    code.open(isOfList
                  ? fmt::format("static {} run_on_list(const std::vector<torch::Tensor>& arguments)", result)
                  : fmt::format("static {} run_on_tensors({})", result, join(parameters, ", ")));
    if (isOfList)
        code.append(constants.text());
    if (!firstTensor.empty())
        code.statement(fmt::format("const c10::cuda::OptionalCUDAGuard on_its_gpu({0}.is_cuda() ? "
                                   "std::optional({0}.device()) : std::nullopt)",
                                   firstTensor));
    declareDerivedParams(work, join(arguments, " "), code);
    code.statement(fmt::format("return {}(\n      {})", work.function, join(arguments, ",\n      ")));
    code.close();
}

}  // namespace

std::string extensionSource(const Subject& subject) {
    const Workload& work = subject.work;
    CodeText functions(false);
    CodeText definitions(false, 1);
    writeRun(work, false, functions);
    std::string names;
    for (const Workload::Buffer& buffer : work.buffers)
        names += buffer.isVariable() ? "" : fmt::format(", py::arg(\"{}\")", buffer.name);
    for (const Workload::Param& param : work.params)
        if (param.formula.empty())
            names += fmt::format(", py::arg(\"{}\") = {}", param.name,
                                 Expression::literal(param.value, CodeLanguage::Cpp));
    definitions.statement(fmt::format("module.def(\"run\", &run_on_tensors{})", names));

    const auto needsAddresses = [](const Workload::Buffer& buffer) {
        return buffer.isVariable() || !buffer.spec.pointers.empty();
    };
    if (std::ranges::none_of(work.buffers, needsAddresses)) {
        functions.blankLine();
        functions.comment(
            "The same for a list of tensors of any type, with the params as they were exported.");
        writeRun(work, true, functions);
        definitions.statement("module.def(\"run\", &run_on_list)");
    }
    for (const Workload::Buffer& buffer : work.buffers)
        if (buffer.isVariable())
            definitions.statement(
                fmt::format("module.def(\"{0}\", [] {{ return torch::from_blob({0}(), {{{1}}}, "
                            "torch::dtype(torch::kUInt8).device(torch::kCUDA)); }})",
                            accessorOf(work, buffer), buffer.spec.bytes()));
    return filledResource("extension.cpp",
                          {{"@FUNCTIONS@\n", functions.text()}, {"@DEFINITIONS@\n", definitions.text()}});
}

}  // namespace kernellab
