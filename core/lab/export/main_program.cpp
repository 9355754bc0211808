#include "core/lab/export/main_program.h"

#include "core/base/text/strings.h"
#include "core/lab/export/first_values.h"

#include <fmt/core.h>

namespace kernellab {
namespace {

constexpr const char* kUsage =
    "Runs the function as the lab would. Arguments: NAME=VALUE for a param, and --time.";

void readParams(const Workload& work, CodeText& code) {
    for (const Workload::Param& param : work.params) {
        if (!param.formula.empty())
            continue;
        const char* type = param.value.isReal ? "double" : "long long";
        const std::string usual =
            Expression::literal(param.value, code.isPython() ? CodeLanguage::Python : CodeLanguage::Cpp);
        code.statement(code.isPython()
                           ? fmt::format("{} = arguments.get(\"{}\", {})", param.name, param.key, usual)
                           : fmt::format("const auto {} = arguments.get<{}>(\"{}\", {})", param.name, type,
                                         param.key, usual));
    }
    code.statement("arguments.expect_no_more()");
}

void declareBuffer(const Subject& subject, const Workload::Buffer& buffer, CodeText& code) {
    const Workload& work = subject.work;
    const std::string accessor = accessorOf(work, buffer) + "()";
    if (!code.isPython())
        return code.statement(fmt::format("harness::Buffer {}(\"{}\", {}, {}{})", buffer.name,
                                          fileStemOf(buffer),
                                          work.writeWhole(buffer.count, CodeLanguage::Cpp),
                                          buffer.spec.type.size, buffer.isVariable() ? ", " + accessor : ""));
    const std::string array = numPyArrayOf(work, buffer);
    const std::size_t comma = array.find(", ");
    const bool isTorch = subject.target == ExportTarget::PyTorch;
    std::string made = fmt::format("lab.empty({}, {})", array.substr(comma + 2), array.substr(0, comma));
    if (isTorch && buffer.pointee() != "void" && buffer.spec.type.fields[0].scalar == Scalar::BF16)
        made += ".view(torch.bfloat16)";
    if (buffer.isVariable())
        made = fmt::format("{}.{}, is_variable=True", isTorch ? "exported" : "loop", accessor);
    code.statement(fmt::format("{} = harness.Buffer(\"{}\", {}, {})", buffer.name, fileStemOf(buffer),
                               buffer.spec.type.size, made));
}

std::vector<std::string> argumentsOfCall(const Workload& work, const char* ofBuffer) {
    std::vector<std::string> arguments;
    for (const Workload::Buffer& buffer : work.buffers)
        if (!buffer.isVariable())
            arguments.push_back(buffer.name + ofBuffer);
    for (const Workload::Param& param : work.params)
        if (param.formula.empty())
            arguments.push_back(param.name);
    return arguments;
}

void writeCall(const Subject& subject, CodeText& code) {
    const Workload& work = subject.work;
    std::vector<std::string> buffers;
    for (const Workload::Buffer& buffer : work.buffers)
        buffers.push_back((code.isPython() ? "" : "&") + buffer.name);
    std::vector<std::string> arguments = argumentsOfCall(work, code.isPython() ? ".array" : "");
    if (subject.target == ExportTarget::PyTorch) {
        code.open("with torch.cuda.stream(stream)");
        code.statement(fmt::format("harness.perform(arguments, [{}], stream, lambda: exported.run({}))",
                                   join(buffers, ", "), join(arguments, ", ")));
        return code.close();
    }
    arguments.emplace_back("stream");
    const std::string call = fmt::format("{}({})", work.function, join(arguments, ", "));
    if (code.isPython())
        return code.statement(fmt::format("harness.perform(arguments, [{}], stream, lambda: loop.{})",
                                          join(buffers, ", "), call));
    code.open(fmt::format("harness::perform(arguments, {{{}}}, stream, [&]", join(buffers, ", ")));
    code.statement(work.isLoop ? "return " + call : call);
    if (!work.isLoop)
        code.statement("return 1");
    code.close(");");
}

std::string importsFor(ExportTarget target, const std::string& body) {
    std::string text =
        usesName(body, "math") ? "import math\n\nimport numpy as np\n" : "import numpy as np\n";
    if (target == ExportTarget::PyCuda)
        text += "import pycuda.autoinit  # noqa: F401\n";
    return text + (target == ExportTarget::PyTorch
                       ? "import torch\n\nimport exported\nimport harness\nimport lab\n"
                       : "\nimport harness\nimport lab\nimport loop\n");
}

}  // namespace

Status addMainProgram(const Subject& subject, ProjectFiles& files) {
    const Workload& work = subject.work;
    const bool isPython = subject.isPython() || subject.target == ExportTarget::PyTorch;
    CodeText buffers(isPython, isPython ? 0 : 1);
    for (const Workload::Buffer& buffer : work.buffers)
        declareBuffer(subject, buffer, buffers);
    for (const Workload::Buffer& buffer : work.buffers)
        KL_CHECK(writeFirstValues(work, buffer, buffers, files));

    CodeText code(isPython, isPython ? 0 : 1);
    code.statement(isPython ? "arguments = harness.Arguments()" : "harness::Arguments arguments(argc, argv)");
    readParams(work, code);
    declareDerivedParams(work, buffers.text(), code);
    code.blankLine();
    if (!isPython)
        code.statement("lab::start_cuda()");
    code.statement(isPython ? "stream = lab.new_stream()" : "const lab::Stream stream = lab::new_stream()");
    code.append(buffers.text() + "\n");
    writeCall(subject, code);

    files["data/"] = {};
    if (isPython) {
        files["harness.py"] = filledResource("harness.py.in");
        files["main.py"] = fmt::format("\"\"\"{}\"\"\"\n\n{}\n{}", kUsage,
                                       importsFor(subject.target, code.text()), code.text());
        return {};
    }
    files["harness.h"] = filledResource("harness.h");
    files["main.cpp"] = fmt::format(
        "// {}\n#include \"harness.h\"\n#include \"loop.h\"\n\nusing std::abs, std::max, std::min;\n\n"
        "int main(int argc, char** argv) try {{\n{}}} catch (const std::exception& problem) {{\n"
        "  std::fprintf(stderr, \"%s\\n\", problem.what());\n  return 1;\n}}\n",
        kUsage, code.text());
    return {};
}

}  // namespace kernellab
