#include "core/lab/export/guide.h"

#include "core/base/text/strings.h"
#include "core/experiment/compare/strategy_table.h"
#include "core/lab/export/first_values.h"

#include <fmt/core.h>

#include <algorithm>

namespace kernellab {
namespace {

/// What follows the command in a call of the lab on the project's copy of the files.
std::vector<std::string> labArguments(const Subject& subject, const PlacedSources& placed) {
    const Build& build = subject.build;
    const Overrides& overrides = build.request.overrides;
    const BuildOptions& options = build.program->options;
    std::vector<std::string> words;
    for (std::size_t index = 0; index < placed.originals.size(); ++index)
        if (std::ranges::count(build.request.sources, build.program->sources[index].name, &SourceFile::name) >
            0)
            words.push_back(placed.originals[index]);
    words.insert(words.end(), {"--arch", options.arch.name(), "--std", options.standard});
    if (options.cuda != cudaMajors().front())
        words.insert(words.end(), {"--cuda", std::to_string(options.cuda)});
    for (const auto& [isOn, flag] : {std::pair(options.debugInfo, "-G"), {options.fastMath, "--fast-math"}})
        if (isOn)
            words.emplace_back(flag);
    if (options.maxRegisters > 0)
        words.insert(words.end(), {"--max-registers", std::to_string(options.maxRegisters)});
    for (const auto& [flag, values] : {std::pair("-I", &placed.givenFolders),
                                       {"-D", &overrides.defines},
                                       {"--instantiate", &overrides.instantiate}})
        for (const std::string& value : *values)
            words.insert(words.end(), {flag, value});
    // Of a sweep, the first point.
    for (const Workload::Param& param : subject.work.params) {
        const Setting& written =
            *std::ranges::find(build.experiment.root.find("params")->items, param.key, &Setting::key);
        const auto isSet = [&param](const std::string& text) {
            return trim(text.substr(0, text.find('='))) == param.key;
        };
        if (!written.items.empty() || std::ranges::any_of(overrides.assignments, isSet))
            words.insert(words.end(), {"--set", param.key + "=" + param.value.text()});
    }
    return words;
}

/// For Python's struct module. Padding and pointers are skipped.
std::string layoutOf(const ValueType& type) {
    std::string layout = "<";
    std::uint32_t at = 0;
    for (const Field& field : type.fields) {
        if (field.scalar == Scalar::Pointer || field.offset < at)
            continue;
        layout += field.offset > at ? fmt::format("{}x", field.offset - at) : "";
        layout += "?bBhHiIqQQeHfd"[static_cast<int>(field.scalar)];
        at = field.offset + sizeOf(field.scalar);
    }
    return layout + (type.size > at ? fmt::format("{}x", type.size - at) : "");
}

std::string checkScript(const Subject& subject, const PlacedSources& placed, const std::string& runCommand) {
    const Workload& work = subject.work;
    const Loop* loop =
        subject.strategy.empty() || subject.merged || !work.plan.loop ? nullptr : &*work.plan.loop;
    const Compared& compared = loop ? loop->compared : work.plan.compared;
    std::string outputs;
    for (int index = 0; index < std::ssize(work.buffers); ++index)
        if (const Workload::Buffer& buffer = work.buffers[index];
            !compared.outputs || std::ranges::count(*compared.outputs, index) > 0)
            outputs += fmt::format("    ({}, \"{}\", \"{}\"),\n", quotedText(buffer.spec.name),
                                   fileStemOf(buffer), layoutOf(buffer.spec.type));
    std::vector<std::string> lab = labArguments(subject, placed);
    // Run would run the [[launch]] list, where there is one.
    lab.insert(lab.begin(), loop && !work.plan.launches.empty() ? "compare" : "run");
    return filledResource(
        "check.py.in",
        {{"@PROJECT@",
          runCommand.starts_with("python3") ? "[sys.executable, \"main.py\"]" : quotedList({runCommand})},
         {"@LAB@", quotedList(lab)},
         {"@OUTPUTS@\n", outputs},
         {"@TOLERANCE@", Expression::literal(Number::ofReal(compared.tolerance), CodeLanguage::Python)}});
}

std::string asShellWord(const std::string& word) {
    const bool isPlain = std::ranges::all_of(word, [](char c) {
        return isWordCharacter(c) || contains("./=+-:", {&c, 1});
    });
    return isPlain ? word : "'" + replaceAll(word, "'", "'\\''") + "'";
}

std::string howToMakeThePtxAgain(const Subject& subject, const PlacedSources& placed) {
    std::vector<std::string> words = labArguments(subject, placed);
    std::ranges::transform(words, words.begin(), asShellWord);
    return fmt::format(
        "\n## The generated PTX\n\nThis strategy changes your kernels' bodies, which no compiler does for "
        "you. So they run from "
        "`generated/`, and an edit in `src/` has no effect until you make that again:\n\n"
        "    kernellab export {} --strategy {} --to {} -o again\n    cp again/generated/* generated/\n",
        join(words, " "), subject.strategy, kExportTargets[static_cast<int>(subject.target)]);
}

}  // namespace

void addGuide(const Subject& subject, const PlacedSources& placed, const std::vector<std::string>& commands,
              ProjectFiles& files) {
    files["check.py"] = checkScript(subject, placed, commands.back());
    const char* loopFile = subject.target == ExportTarget::Driver ? "loop.cpp" : "loop.cu";
    std::string text =
        fmt::format("# Exported from Kernel Lab\n\n{}\n\nWith CUDA {}'s nvcc on the path, in this "
                    "folder:\n\n```sh\n{}\n```\n\n"
                    "The program takes `NAME=VALUE` for a param, and `--time`. Its buffers start as the run "
                    "settings say, or from "
                    "`data/NAME.bin` where that is there. They end in `NAME.out`, as raw bytes.\n\n"
                    "`python3 check.py [NAME=VALUE]...` runs it, and compares its outputs with the lab's.\n\n"
                    "## In your own code\n\n`src/` holds your files, unchanged. `{}` has the one function to "
                    "call{}:\n\n    {}\n\n{}",
                    subject.strategy.empty() ? "The experiment's launches, in order."
                                             : kindOfStrategy(subject.strategy).ordering,
                    subject.build.cuda, join(commands, "\n"), subject.isPython() ? "loop.py" : loopFile,
                    subject.target == ExportTarget::PyTorch
                        ? ", which Python calls as `exported.run`, with tensors and without the stream"
                        : "",
                    subject.code.signature, contractOf(subject));
    if (const auto& packages = installedToolkit(subject.build.cuda).release.condaPackages;
        packages.contains("nvcc"))
        text += fmt::format("\n## Getting nvcc\n\nIt comes with NVIDIA's CUDA {} toolkit, and with `conda "
                            "create -c conda-forge -n cuda {}`.\n",
                            subject.build.cuda, packages.at("nvcc"));
    if (subject.code.additions || subject.merged)
        text += howToMakeThePtxAgain(subject, placed);
    files["README.md"] = text;
}

}  // namespace kernellab
