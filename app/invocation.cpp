#include "app/invocation.h"

#include "core/base/text/strings.h"
#include "core/lab/export/project.h"

#include <CLI/CLI.hpp>

#include <algorithm>

namespace kernellab {
namespace {

void addRepeatable(CLI::App& command, const char* name, std::vector<std::string>& values,
                   const char* valueName, const char* help) {
    command
        .add_option_function<std::vector<std::string>>(
            name, [&values](const auto& given) { values = given; }, help)
        ->type_name(valueName)
        ->allow_extra_args(false);
}

std::string whyNotPositive(const std::string& text) {
    return std::atof(text.c_str()) > 0 ? "" : "must be a number above 0";
}

void addCudaOption(CLI::App& command, Inputs& inputs) {
    command
        .add_option("--cuda", inputs.overrides.cuda,
                    "The toolkit. Default: the one that suits the arch and the driver")
        ->check(CLI::IsMember(cudaMajors()))
        ->type_name("VERSION");
}

void addGpuOption(CLI::App& command, Inputs& inputs) {
    command
        .add_option_function<int>(
            "--gpu", [&inputs](int index) { inputs.run.gpu = index; },
            "Which of several GPUs, as `kernellab devices` numbers them")
        ->check(CLI::Range(0, 1023))
        ->type_name("N");
}

void addBuildOptions(CLI::App& command, Inputs& inputs) {
    Overrides& overrides = inputs.overrides;
    command.add_option("--arch", overrides.arch, "sm_XX or compute_XX. Default: the GPU's own, else sm_90")
        ->type_name("ARCH");
    addCudaOption(command, inputs);
    addRepeatable(command, "-I", overrides.includeFolders, "FOLDER", "Look for headers there too");
    addRepeatable(command, "-D", overrides.defines, "NAME[=VALUE]", "Define a macro");
    command.add_option("--std", overrides.standard, "c++11, c++14, c++17 (default) or c++20")
        ->type_name("STANDARD");
    addRepeatable(command, "--instantiate", overrides.instantiate, "NAME",
                  "Build this instance of a template, such as 'sum<float>'");
    addRepeatable(command, "--set", overrides.assignments, "NAME=VALUE", "Replace a value of [params]");
    command.add_flag("-G", overrides.debugInfo, "Build for debugging, without optimising");
    command.add_flag("--fast-math", overrides.fastMath, "Trade accuracy for speed");
    command.add_flag("--lto", overrides.lto, "Optimise across files when linking");
    command.add_option("--max-registers", overrides.maxRegisters, "Cap the registers of a thread")
        ->check(CLI::Range(16, 255));
    command
        .add_option("--build-timeout", overrides.buildSeconds, "End a build that takes longer. Default: 300")
        ->type_name("SECONDS")
        ->check(whyNotPositive);
    command.add_flag("--werror", overrides.warningsAreErrors, "Treat warnings as errors");
    command.add_flag_callback(
        "--no-rdc", [&overrides] { overrides.rdc = false; }, "Compile without relocatable device code");
    command.add_flag_callback(
        "--no-devrt", [&overrides] { overrides.devrt = false; }, "Link without cudadevrt");
}

void addRemoteOption(CLI::App& command, Inputs& inputs) {
    command
        .add_option("--remote", inputs.run.remote,
                    "Run behind this command, such as \"ssh HOST\" or \"srun --gres=gpu:1\"")
        ->type_name("PREFIX");
    addGpuOption(command, inputs);
}

void addDeviceOptions(CLI::App& command, Inputs& inputs) {
    addRemoteOption(command, inputs);
    const auto choose = [&inputs](const std::string& name) {
        const std::map<std::string, DeviceChoice> choices{
            {"auto", DeviceChoice::Auto}, {"gpu", DeviceChoice::Gpu}, {"cpu", DeviceChoice::Cpu}};
        inputs.run.device = choices.at(name);
    };
    command.add_option_function<std::string>("--device", choose, "Where to run. Default: auto")
        ->transform(CLI::IsMember({"auto", "gpu", "cpu"}, CLI::ignore_case));
    const auto order = [&inputs](const std::string& name) {
        const std::map<std::string, Order::Kind> kinds{{"forward", Order::Kind::Forward},
                                                       {"reverse", Order::Kind::Reverse},
                                                       {"shuffle", Order::Kind::Shuffle}};
        inputs.run.order.kind = kinds.at(name);
    };
    command
        .add_option_function<std::string>("--order", order,
                                          "On the CPU simulator: how to run what CUDA leaves unordered")
        ->transform(CLI::IsMember({"forward", "reverse", "shuffle"}, CLI::ignore_case));
    command.add_option("--seed", inputs.run.order.seed, "For --order shuffle. Default: 1")
        ->type_name("NUMBER");
    command.add_flag_callback(
        "--no-checks", [&inputs] { inputs.run.checks = false; },
        "On the CPU simulator: do not look for races, unwritten reads and endless waits");
    command.add_option("--timeout", inputs.run.timeoutSeconds, "Stop a run that takes longer. Default: 10")
        ->type_name("SECONDS")
        ->check(whyNotPositive);
}

void addProgramOptions(CLI::App& command, Inputs& inputs) {
    command.add_option("FILE", inputs.files, "CUDA source. Several files are one program")
        ->required()
        ->type_name("");
    addBuildOptions(command, inputs);
    addDeviceOptions(command, inputs);
}

void addRunOptions(CLI::App& command, Inputs& inputs) {
    addProgramOptions(command, inputs);
    addRepeatable(command, "--print", inputs.run.print, "BUFFER", "Print this buffer afterwards");
    const auto write = [&inputs](const std::vector<std::string>& pairs) {
        for (const std::string& pair : pairs) {
            if (!contains(pair, "=") || pair.ends_with('='))
                throw CLI::ValidationError("--write takes BUFFER=FILE, not '" + pair + "'.");
            inputs.run.write[pair.substr(0, pair.find('='))] = pair.substr(pair.find('=') + 1);
        }
    };
    command
        .add_option_function<std::vector<std::string>>(
            "--write", write, "Save this buffer afterwards, as .npy, .csv or raw bytes")
        ->type_name("BUFFER=FILE")
        ->allow_extra_args(false);
}

void addOptions(CLI::App& app, BuildCommand& build, Inputs& inputs) {
    addProgramOptions(app, inputs);
    app.add_option("--emit", build.emitKind, "What to write")
        ->transform(CLI::IsMember({"ptx", "sass", "symbols", "cubin", "occupancy", "flow", "launches"},
                                  CLI::ignore_case));
    app.add_option("-o,--output", build.output, "Write it to this file")->type_name("OUT");
    app.add_flag("--all-symbols", build.allSymbols, "List cudadevrt's own symbols too");
}

void addOptions(CLI::App& app, DiffCommand& diff, Inputs& inputs) {
    addProgramOptions(app, inputs);
    addRepeatable(app, "--with", diff.variants, "CHANGE",
                  "For the second build: an arch, debug, fast-math, lto or registers=N");
    app.add_option("--against", diff.otherFile, "Another version of the first file, for the second build")
        ->type_name("FILE");
    app.add_option("--emit", diff.emitKind, "What to compare. Default: sass")
        ->transform(CLI::IsMember({"ptx", "sass"}, CLI::ignore_case));
}

void addOptions(CLI::App& app, RunCommand& /*run*/, Inputs& inputs) {
    addRunOptions(app, inputs);
}

void addOptions(CLI::App& app, ExecCommand& /*exec*/, Inputs& inputs) {
    addProgramOptions(app, inputs);
    app.add_flag("--trace", inputs.run.main.traces, "List every grid afterwards");
    app.add_option("--record", inputs.run.main.recordTo,
                   "Write the source with run settings that replay this run")
        ->type_name("OUT.cu");
    app.footer("Words after -- are the program's arguments. Its host code runs with all your rights.");
}

void addOptions(CLI::App& app, TraceCommand& trace, Inputs& inputs) {
    addRunOptions(app, inputs);
    app.add_option("--chrome", trace.chromeFile, "Write the trace for Perfetto")->type_name("OUT.json");
    app.add_option("--chart", trace.chartFile, "Write the timeline")->type_name("OUT.svg|png");
}

void addOptions(CLI::App& app, DebugCommand& debug, Inputs& inputs) {
    addRunOptions(app, inputs);
    addRepeatable(app, "--at", debug.places, "[FILE:]LINE",
                  "List each thread that comes to this line, with its variables");
    app.add_option("--block", debug.block, "Only the stops in this block")->type_name("X,Y,Z");
    app.add_option("--thread", debug.thread, "Only the stops of this thread")->type_name("X,Y,Z");
    app.add_option("--if", debug.condition, "Only the stops where this holds")->type_name("CONDITION");
    addRepeatable(app, "--watch", debug.watches, "BUFFER[INDEX]", "List each write to this element");
    app.add_flag("--counts", debug.countsLines, "Count executions, lanes and memory sectors for each line");
}

void addOptions(CLI::App& app, CompareCommand& compare, Inputs& inputs) {
    addRunOptions(app, inputs);
    app.add_option("--save", compare.resultFile,
                   "Keep the samples, source, options and machine in a result file")
        ->type_name("OUT.json");
    app.add_option("--csv", compare.csvFile, "Write the table")->type_name("OUT");
    app.add_option("--chart", compare.chartFile, "Write the chart")->type_name("OUT.svg|png");
    app.add_flag("--all-forms", compare.chartsAllForms,
                 "Chart every strategy, not only the fastest of each family");
    app.add_option("--baseline", compare.baselineFile, "Draw this result file in the chart too")
        ->type_name("FILE.json");
    app.footer("FILE may also be a result file, which is shown again without running anything.");
}

void addOptions(CLI::App& app, ExportCommand& exporter, Inputs& inputs) {
    addProgramOptions(app, inputs);
    app.add_option("--to", exporter.target, "The framework")
        ->required()
        ->transform(CLI::IsMember(kExportTargets, CLI::ignore_case));
    app.add_option("--strategy", exporter.strategy,
                   "The way of looping, or a row such as merged. Default: what run runs")
        ->type_name("NAME");
    app.add_option("-o,--output", exporter.folder, "A new or empty folder")->required()->type_name("FOLDER");
}

void addOptions(CLI::App& app, ExplainCommand& /*explain*/, Inputs& inputs) {
    app.add_option("LOG", inputs.files, "A file, or - for standard input, which is the default")
        ->expected(0, 1)
        ->type_name("");
}

void addOptions(CLI::App& app, InspectCommand& inspect, Inputs& inputs) {
    app.add_option("BINARY", inputs.files)->required()->expected(1)->type_name("");
    app.add_option("--lookup", inspect.lookUp,
                   "Say whether cuModuleGetFunction would find this name, and if not, why")
        ->type_name("NAME");
    app.add_option("--arch", inputs.overrides.arch, "The GPU in mind. Default: this machine's, else sm_90")
        ->type_name("ARCH");
    addGpuOption(app, inputs);
    app.add_option("--driver", inspect.driverVersion,
                   "The CUDA version that nvidia-smi shows there. Default: this machine's, else 13.0")
        ->type_name("X.Y");
    app.add_option("--link", inspect.linkedFile,
                   "Link the code for that GPU with cudadevrt, and write the cubin")
        ->type_name("OUT");
    app.add_option("--emit", inspect.emitKind, "Write an image's listing")
        ->transform(CLI::IsMember({"ptx", "sass"}, CLI::ignore_case));
    app.add_option("--image", inspect.image,
                   "Which, by its number. Default: the one for that GPU, else the first")
        ->type_name("NUMBER");
    app.add_option("-o,--output", inspect.output, "Write it to this file")->type_name("OUT");
}

void addOptions(CLI::App& app, FixCommand& fix, Inputs& inputs) {
    addProgramOptions(app, inputs);
    app.add_option("-o,--output", fix.output, "Write the fixed source to this new file")->type_name("OUT");
    app.add_flag("--verify", fix.verifies,
                 "Run the main of both on the CPU simulator, with the words after --, and compare");
}

void addOptions(CLI::App& app, ReportCommand& report, Inputs& inputs) {
    addProgramOptions(app, inputs);
    app.add_option("-o,--output", report.output, "The page")->required()->type_name("OUT.html");
    app.add_option("--lesson", report.lesson,
                   "Check the file as an answer to this lesson, and show the verdict")
        ->type_name("LESSON");
}

void addOptions(CLI::App& app, GradeCommand& grade, Inputs& inputs) {
    app.add_option("LESSON", grade.lesson, "Its folder, or the number of one that ships")
        ->required()
        ->type_name("");
    app.add_option("FILE", inputs.files, "Answers, or folders of them")->required()->type_name("");
    app.add_option("--csv", grade.csvFile, "Write the marks as a table")->type_name("OUT");
    app.add_option("--build-timeout", grade.buildSeconds,
                   "Fail an answer whose build takes longer. Default: 20")
        ->type_name("SECONDS")
        ->check(whyNotPositive);
    app.add_flag("--worker", grade.isWorker)->group("");
    addDeviceOptions(app, inputs);
    for (const char* unheeded : {"--device", "--order", "--seed", "--no-checks"})
        app.get_option(unheeded)->group("");
}

void addOptions(CLI::App& app, DevicesCommand& /*devices*/, Inputs& inputs) {
    addRemoteOption(app, inputs);
    addCudaOption(app, inputs);
}

void addOptions(CLI::App& app, FetchCommand& fetch, Inputs& inputs) {
    addCudaOption(app, inputs);
    addRemoteOption(app, inputs);
    app.add_option("--arch", inputs.overrides.arch, "Get the toolkit that builds for it")->type_name("ARCH");
    app.add_option("--into", fetch.folder, "Where to put them. Default: ~/.local/share/kernellab/cuda")
        ->type_name("FOLDER");
}

/// Gives the command that the line named, with its options as far as they were read.
using CommandSource = std::function<Command()>;

void addCommands(CLI::App& app, Inputs& inputs, CommandSource& chosen) {
    const auto add = [&]<class Kind>(Kind blank, const char* name, const char* help) {
        const auto command = std::make_shared<Kind>(std::move(blank));
        CLI::App& subcommand = *app.add_subcommand(name, help);
        subcommand.preparse_callback(
            [&chosen, command](std::size_t) { chosen = [command] { return *command; }; });
        subcommand.add_flag("--json")->description(
            "Write one JSON object to standard output, and nothing else");
        addOptions(subcommand, *command, inputs);
    };
    add(BuildCommand(), "build", "Compile and link");
    add(DiffCommand(), "diff", "Show two builds side by side");
    add(RunCommand(), "run", "Run the file's [[launch]] list");
    add(ExecCommand(), "exec", "Build a whole program, and run its main");
    add(TraceCommand(), "trace", "Run, and list every grid, launched from host or device");
    add(DebugCommand(), "debug", "Run on the CPU simulator, and list stops and writes");
    add(CompareCommand(), "compare",
        "Time the file's [loop] in every way of looping, or its launches merged");
    add(ExportCommand(), "export", "Write a project that builds and runs without the lab");
    add(ExplainCommand(), "explain", "Name the cause of a build or run log, and its fix");
    add(InspectCommand(), "inspect", "Read a cubin, fatbin, PTX, object, library or executable");
    add(FixCommand(), "fix", "Show the first quick fix to the source as a diff");
    add(ReportCommand(), "report", "Trace and compare, and write it all as one HTML page");
    add(GradeCommand(), "grade", "Mark answers to a lesson");
    add(DevicesCommand(), "devices",
        "List the toolkit's parts and the devices, and how to get what is missing");
    add(FetchCommand(), "fetch", "Get the toolkit's missing parts from NVIDIA's wheels");
}

/// A mistyped command would otherwise be opened as a file.
void rejectUnknownCommand(const CLI::App& app, Invocation& call) {
    std::vector<std::string> names;
    for (const CLI::App* command : app.get_subcommands({}))
        names.push_back(command->get_name());
    if (!call.inputs.files.empty() && call.inputs.files[0].find_first_of("./") == std::string::npos &&
        !isFile(call.inputs.files[0]))
        call.mistakes.push_back(error("wrong-call"_id, "'" + call.inputs.files[0] +
                                                           "' is neither a command nor a file." +
                                                           suggestion(call.inputs.files[0], names)));
    else if (call.inputs.json)
        call.mistakes.push_back(error("wrong-call"_id, "--json needs a command: " + join(names, ", ") + "."));
}

}  // namespace

Invocation parseCommandLine(int argc, const char* const* argv) {
    Invocation call;
    // For the commands that run a main, what follows -- is the program's.
    const auto* const dashes = std::find(argv + 1, argv + argc, std::string_view("--"));
    if (dashes != argv + argc && std::any_of(argv + 1, dashes, [](std::string_view word) {
            return word == "exec" || word == "--verify";
        })) {
        call.inputs.run.main.arguments.assign(dashes + 1, argv + argc);
        argc = static_cast<int>(dashes - argv);
    }
    // Known even when the rest of the line is wrong, so that the complaint is JSON too.
    call.inputs.json = std::find(argv + 1, argv + argc, std::string_view("--json")) != argv + argc;
    CLI::App app("Kernel Lab: write, inspect, run and time CUDA kernels that launch kernels.\n"
                 "Without a command, it opens the window.",
                 "kernellab");
    app.set_version_flag("--version", "kernellab " KERNELLAB_VERSION);
    app.add_option("FILE", call.inputs.files, "Files to open in the window")->type_name("");
    app.add_flag("--json")->group("");
    app.require_subcommand(0, 1);
    addBuildOptions(app, call.inputs);
    addDeviceOptions(app, call.inputs);
    CommandSource chosen;
    addCommands(app, call.inputs, chosen);
    app.footer("Exit status: 0 done, 1 the code failed, 2 wrong call or unreadable input, 3 the machine "
               "lacks something.");
    try {
        app.parse(argc, argv);
        if (!chosen)
            rejectUnknownCommand(app, call);
    } catch (const CLI::Success& done) {
        std::ostringstream text;
        app.exit(done, text);
        call.info = text.str();
    } catch (const CLI::ParseError& problem) {
        call.mistakes.push_back(error("wrong-call"_id, problem.what()));
    }
    if (chosen)
        call.command = chosen();
    return call;
}

}  // namespace kernellab
