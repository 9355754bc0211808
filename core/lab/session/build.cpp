#include "core/lab/session/build.h"

#include "core/analysis/rules/source_rules.h"
#include "core/base/causes/causes.h"
#include "core/base/text/demangle.h"
#include "core/base/text/strings.h"
#include "core/code/cpp/pasted_text.h"
#include "core/code/cpp/tokens.h"
#include "core/compiler/program/builder.h"
#include "core/compiler/program/compiler_log.h"
#include "core/experiment/block/proposal.h"
#include "core/experiment/block/slips.h"
#include "core/lab/session/build_watch.h"
#include "core/lab/session/quick_fixes.h"
#include "core/lab/session/script_findings.h"
#include "core/lab/session/silencing.h"
#include "core/runner/protocol/hosted.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace kernellab {
namespace {

Result<BuildOptions> chooseOptions(Build& build) {
    const Overrides& overrides = build.request.overrides;
    const Experiment& experiment = build.experiment;
    BuildOptions options;
    TargetWish wish{.arch = experiment.arch, .cuda = overrides.cuda, .gpu = build.request.gpu};
    if (overrides.arch.empty() || toLower(overrides.arch) == "native")
        build.archWhere = experiment.archWhere;
    else if (const auto arch = parseArch(overrides.arch))
        wish.arch = *arch;
    else
        return fail("unsupported-arch"_id,
                    fmt::format("'{}' is not the name of an arch, such as sm_90.", overrides.arch));
    const BuildTarget target = chooseTarget(wish);
    build.arch = options.arch = target.arch;
    build.cuda = options.cuda = target.cuda;
    append(build.findings, checkArch(wish, build.archWhere));
    if (const Status served = wish.gpu && !hasErrors(build.findings) ? checkServed(*wish.gpu) : Status();
        !served)
        append(build.findings, withSeverity(served.error(), Severity::Note));

    const auto standard = overrides.standard.empty() ? experiment.standard.value_or(options.standard)
                                                     : parseStandard(overrides.standard);
    if (!standard)
        return fail("wrong-call"_id, "--std must be c++11, c++14, c++17 or c++20.");
    options.standard = *standard;
    options.rdc = overrides.rdc;
    options.devrt = overrides.devrt;
    options.debugInfo = overrides.debugInfo;
    options.fastMath = overrides.fastMath;
    options.lto = overrides.lto;
    options.maxRegisters = overrides.maxRegisters;
    options.allowsNvcc = build.request.allowsNvcc;
    options.precompiles = !build.request.isExamined;
    options.unsaved = build.request.unsaved;
    options.includeFolders = overrides.includeFolders;
    std::ranges::copy(experiment.includeFolders, std::back_inserter(options.includeFolders));

    std::set<std::string> macros;
    for (const auto* defines : {&overrides.defines, &experiment.defines}) {
        for (const std::string& define : *defines) {
            if (!isMacroDefinition(define))
                return fail("wrong-call"_id, fmt::format("-D takes NAME or NAME=VALUE, not '{}'.", define));
            if (macros.insert(define.substr(0, define.find_first_of("=("))).second)
                options.defines.push_back(define);
        }
    }
    std::set<std::string> instances(overrides.instantiate.begin(), overrides.instantiate.end());
    for (const Instantiation& instance : experiment.instantiate)
        instances.insert(instance.expression);
    options.instantiate.assign(instances.begin(), instances.end());
    return options;
}

Result<std::vector<SourceFile>> gatherSources(const Build& build) {
    std::vector<SourceFile> sources;
    const auto named = [](const std::vector<SourceFile>& files, const std::string& name) {
        return std::ranges::find(files, canonicalName(name),
                                 [](const SourceFile& file) { return canonicalName(file.name); });
    };
    for (const SourceFile& source : build.request.sources)
        if (named(sources, source.name) == sources.end())
            sources.push_back(source);
    for (const std::string& name : build.experiment.sources) {
        if (named(sources, name) != sources.end())
            continue;
        KL_ASSIGN(SourceFile source, readSourceFile(name, build.request.unsaved));
        sources.push_back(std::move(source));
    }
    for (SourceFile& source : sources)
        source.text = asPlainSource(source.text);
    return sources;
}

/// Counting failed launches takes a second run of ptxas, which need not wait for the first.
void compileForGpu(Build& build, const std::vector<SourceFile>& sources, const BuildOptions& options,
                   const std::stop_token& stop) {
    Result<Instrumented> counting;
    const auto count = [&counting](const Program& compiled) {
        if (launchesChildren(compiled))
            counting = withFailureCounts(compiled);
    };
    build.program = buildProgramBeside(count, sources, options, stop);
    if (!build.program->isLinked() || !counting || !counting->program)
        return;
    auto whole = std::make_shared<Program>(*counting->program);
    whole->symbols = build.program->symbols;
    whole->link = build.program->link;
    counting->program = std::move(whole);
    build.setCounting(std::move(*counting));
}

/// One bad name expression fails the whole compile, in a file that the user has never seen.
/// Finds out which it was, and builds without it.
void compileAroundBadNames(Build& build, const std::vector<SourceFile>& sources, BuildOptions options,
                           const std::stop_token& stop) {
    if (build.request.expectsRunOnGpu && build.experiment.hasSomethingToRun())
        compileForGpu(build, sources, options, stop);
    else
        build.program = buildProgram(sources, options, {}, stop);
    const auto isInName = [](const Finding& finding) {
        return contains(finding.where.file, kNameExpressionFile);
    };
    if (std::ranges::none_of(build.program->findings, isInName))
        return;
    for (const std::string& expression : std::exchange(options.instantiate, {})) {
        BuildOptions alone = options;
        alone.instantiate = {expression};
        const auto unit = compileUnit(sources[0], alone);
        const auto problem = unit ? Findings::const_iterator() : std::ranges::find_if(unit.error(), isInName);
        if (unit || problem == unit.error().end()) {
            options.instantiate.push_back(expression);
            continue;
        }
        const auto asked =
            std::ranges::find(build.experiment.instantiate, expression, &Instantiation::expression);
        build.findings.push_back(error(
            "kernel-not-in-module"_id, fmt::format("'{}' names no kernel: {}.", expression, problem->message),
            asked == build.experiment.instantiate.end() ? Location() : asked->where));
    }
    build.program = buildProgram(sources, options);
}

/// A float buffer for an int* is nearly always a slip. Bytes, and vectors of the same scalar, are how C is
/// written.
void warnOfBufferTypes(const Plan& plan, const Launch& launch, Build& build) {
    for (const PointerSlot& slot : launch.pointers) {
        for (const Parameter& parameter : build.program->findSymbol(launch.kernel)->parameters) {
            const auto pointee = parameter.type.ends_with('*')
                                     ? builtInType(parameter.type.substr(0, parameter.type.size() - 1))
                                     : std::nullopt;
            const BufferSpec& buffer = plan.buffers[slot.buffer];
            if (parameter.offset != slot.offset || !pointee || buffer.type.isStruct)
                continue;
            const Scalar wanted = pointee->fields[0].scalar;
            const Scalar given = buffer.type.fields[0].scalar;
            const bool sameKind =
                sizeOf(wanted) == sizeOf(given) && (isReal(wanted) == isReal(given) || sizeOf(given) == 2);
            if (!sameKind && sizeOf(wanted) > 1 && sizeOf(given) > 1)
                build.findings.push_back(
                    warning("buffer-type-mismatch"_id,
                            fmt::format("'{}' holds {}, but {} takes it as {}.", buffer.name,
                                        buffer.type.name, shortName(launch.kernel), parameter.type),
                            launch.where));
        }
    }
}

Result<std::vector<KnownLaunch>> checkBlock(Build& build) {
    KL_ASSIGN(const Params params, resolveParams(build.experiment, build.request.overrides.assignments));
    KL_ASSIGN(const Plan plan, makePlan({build.experiment, *build.program, false}, params));
    std::vector<Launch> launches = plan.setup;
    launches.insert(launches.end(), plan.launches.begin(), plan.launches.end());
    if (plan.loop)
        launches.insert(launches.end(), plan.loop->launches.begin(), plan.loop->launches.end());
    std::vector<KnownLaunch> known;
    for (const Launch& launch : launches) {
        warnOfBufferTypes(plan, launch, build);
        known.push_back(
            {launch.kernel, launch.gridSlots.empty() ? volume(launch.grid) : 0, volume(launch.block)});
    }
    return known;
}

void addRuleFindings(Build& build, const std::vector<KnownLaunch>& known) {
    // The rules know nothing of a kernel that waits, as one may under the old device runtime.
    const Findings found = build.program->findSymbol("cudaDeviceSynchronize")
                               ? Findings()
                               : applySourceRules(*build.program, known);
    // The compiler warns of some leaks too, in its own words.
    std::erase_if(build.findings, [&found](const Finding& finding) {
        return finding.id == "local-pointer-to-child"_id && finding.severity == Severity::Warning &&
               hasFinding(found, finding.id);
    });
    append(build.findings, found);
    append(build.findings, checkLookUps(build.request.sources[0], *build.program));
}

/// What the host code does may not fit the block after all.
std::string proposalFor(const Build& build) {
    std::string fromHost = proposeBlock(*build.program, true);
    const Result<Experiment> experiment = parseExperiment({build.request.sources[0].name, fromHost});
    const bool fits = experiment && resolveParams(*experiment, {}).and_then([&](const Params& params) {
        return makePlan({*experiment, *build.program, false}, params);
    });
    return fits && !fromHost.empty() ? fromHost : proposeBlock(*build.program, false);
}

Status buildAsFarAsPossible(Build& build, const std::stop_token& stop) {
    const SourceFile& first = build.request.sources.at(0);
    KL_CHECK(checkSourceLimits(first));
    append(build.findings, noteWhatIsBuilt(build.request.sources));
    // With a broken block, the code is still worth building.
    // A block in front of pasted Markdown or Python stands outside its code.
    const std::string plain = asPlainSource(first.text);
    const SourceFile withBlock =
        build.request.settings.value_or(SourceFile{first.name, findBlock(plain) ? plain : first.text});
    Result<Experiment> experiment = parseExperiment(withBlock);
    append(build.findings, experiment
                               ? findBlockSlips(withBlock, *experiment, build.request.overrides.assignments)
                               : experiment.error());
    if (experiment)
        build.experiment = std::move(*experiment);
    if (build.request.overrides.arch.empty())
        append(build.findings,
               takeArchOfScript(first, {.cuda = build.request.overrides.cuda, .gpu = build.request.gpu},
                                build.experiment));

    KL_ASSIGN(const BuildOptions options, chooseOptions(build));
    if ((experiment && hasErrors(build.findings)) || hasFinding(build.findings, "unsupported-arch"_id))
        return {};
    KL_CHECK(installedToolkit(options.cuda).nvrtc.require());
    KL_ASSIGN(std::vector<SourceFile> sources, gatherSources(build));
    sources[0].text = withoutBlock(sources[0].text);
    compileAroundBadNames(build, sources, options, stop);
    append(build.findings, build.program->findings);
    const bool isSound = experiment && !hasErrors(build.findings);
    if (isSound && !build.experiment.hasBlock)
        build.proposal = proposalFor(build);
    const auto known = isSound ? checkBlock(build) : std::vector<KnownLaunch>();
    addRuleFindings(build, known.value_or(std::vector<KnownLaunch>()));
    if (!build.request.isExamined)
        dropSilenced(build.findings, sources);
    return known.map([](const auto&) {});
}

Status buildHostAndDevice(Build& build, const std::stop_token& stop) {
    KL_CHECK(checkSourceLimits(build.request.sources.at(0)));
    KL_ASSIGN(build.experiment, parseExperiment(build.request.sources[0]));
    KL_ASSIGN(const BuildOptions options, chooseOptions(build));
    std::erase_if(build.findings,
                  [](const Finding& finding) { return finding.id == "virtual-arch-no-cubin"_id; });
    if (hasErrors(build.findings))
        return {};
    KL_ASSIGN(const std::vector<SourceFile> sources, gatherSources(build));
    KL_ASSIGN(build.whole, buildWholeProgram(sources, options, {kRegisterFunction, kOldWaitFunction}, stop));
    build.program = build.whole->device;
    append(build.findings, build.program->findings);
    // The rules know nothing of a kernel that waits, and the lab itself checks every launch of this run.
    if (build.ok() && !build.whole->oldWait)
        for (const Finding& finding : applySourceRules(*build.program, {}))
            if (finding.severity != Severity::Note && !finding.where.file.empty())
                build.findings.push_back(finding);
    return {};
}

using BuildSteps = Status (*)(Build&, const std::stop_token&);

void buildAndPresent(BuildSteps steps, Build& build, const std::stop_token& stop) {
    if (const Status status = steps(build, stop); !status)
        append(build.findings, status.error());
    if (!build.request.isExamined)
        dropSilenced(build.findings, build.request.sources);
    for (Finding& finding : build.findings)
        if (build.request.overrides.warningsAreErrors && finding.severity == Severity::Warning)
            finding.severity = Severity::Error;
    build.findings = presented(std::move(build.findings));
    offerQuickFixes(build, build.findings);
}

std::shared_ptr<Build> emptyBuild(const BuildRequest& request) {
    auto build = std::make_shared<Build>();
    build->request = request;
    build->program = std::make_shared<Program>();
    return build;
}

std::shared_ptr<const Build> buildWatched(BuildSteps steps, const BuildRequest& request,
                                          const std::stop_token& stop) {
    std::shared_ptr<Build> build = emptyBuild(request);
    const Status ended =
        watchBuild([steps, build](const std::stop_token& own) { buildAndPresent(steps, *build, own); },
                   request.overrides.buildSeconds, stop);
    return ended ? build : unfinishedBuild(request, ended.error());
}

}  // namespace

std::shared_ptr<const Build> buildExperiment(const BuildRequest& request, const std::stop_token& stop) {
    return buildWatched(buildAsFarAsPossible, request, stop);
}

std::shared_ptr<const Build> buildWithMain(const BuildRequest& request, const std::stop_token& stop) {
    return buildWatched(buildHostAndDevice, request, stop);
}

bool isRunByMain(const SourceFile& source) {
    const std::string text = asPlainSource(source.text);
    if (!contains(text, "main") || findBlock(source.text))
        return false;
    const std::vector<Token> tokens = codeTokens(text);
    for (std::size_t i = 2; i < tokens.size(); ++i)
        if (tokens[i].is("(") && tokens[i - 1].is("main") &&
            (tokens[i - 2].is("int") || tokens[i - 2].is("auto")))
            return true;
    return false;
}

std::shared_ptr<const Build> unfinishedBuild(const BuildRequest& request, const Findings& why) {
    const std::shared_ptr<Build> build = emptyBuild(request);
    build->experiment = parseExperiment(request.sources.at(0)).value_or(Experiment());
    (void)chooseOptions(*build);
    build->findings = presented(why);
    return build;
}

const Result<Instrumented>& Build::counting() const {
    std::call_once(isCounting_, [this] { counting_ = withFailureCounts(*program); });
    return counting_;
}

void Build::setCounting(Instrumented counting) {
    std::call_once(isCounting_, [&] { counting_ = std::move(counting); });
}

std::string cudaVersionOf(const Build& build) {
    return installedToolkit(build.cuda).release.version.text();
}

std::string describeOptions(const Build& build) {
    const BuildOptions& options = build.program->options;
    std::string text = fmt::format("--arch {} --std {}{}{}", options.arch.name(), options.standard,
                                   options.rdc ? "" : " --no-rdc", options.devrt ? "" : " --no-devrt");
    text += fmt::format("{}{}{}", options.debugInfo ? " -G" : "", options.fastMath ? " --fast-math" : "",
                        options.lto ? " --lto" : "");
    if (options.cuda != 0 && options.cuda != cudaMajors().front())
        text += fmt::format(" --cuda {}", options.cuda);
    if (options.maxRegisters > 0)
        text += fmt::format(" --max-registers {}", options.maxRegisters);
    for (const std::string& define : options.defines)
        text += " -D " + define;
    for (const std::string& assignment : build.request.overrides.assignments)
        text += " --set " + assignment;
    return text;
}

bool mayBeShown(const Build& build, const std::string& file) {
    return std::ranges::count(build.request.sources, file, &SourceFile::name) > 0 || isSourceFileName(file);
}

std::vector<std::string> filesOf(const BuildRequest& request) {
    Build build;
    build.request = request;
    build.experiment = parseExperiment(request.sources.at(0)).value_or(Experiment());
    std::vector<std::string> files = build.experiment.sources;
    std::vector<std::string> folders = build.request.overrides.includeFolders;
    std::ranges::copy(build.experiment.includeFolders, std::back_inserter(folders));
    for (const SourceFile& source : gatherSources(build).value_or(build.request.sources)) {
        files.push_back(source.name);
        for (const Header& header :
             findHeaders(source, folders, build.request.unsaved).value_or(std::vector<Header>()))
            files.push_back(header.file.name);
    }
    return files;
}

bool areOfSameProgram(const Build& one, const Build& other) {
    const auto textsOf = [](const Program& program) {
        std::vector<std::string_view> texts;
        for (const auto& unit : program.units) {
            texts.push_back(unit->source.text);
            for (const Header& header : unit->headers)
                texts.push_back(header.file.text);
        }
        return texts;
    };
    return one.request.sources[0].text == other.request.sources[0].text &&
           describeOptions(one) == describeOptions(other) && textsOf(*one.program) == textsOf(*other.program);
}

bool dependsOnOtherFiles(const Build& build) {
    const auto& units = build.program->units;
    return !build.ok() || units.size() != 1 || !units[0]->headers.empty();
}

Finding nothingToRun(const Build& build, std::string_view section) {
    const Location& where = build.experiment.root.where;
    if (build.experiment.hasBlock)
        return error(
            "no-experiment"_id, fmt::format("The run settings have no {}.", section), where,
            section == "[loop]"
                ? "Describe the step to repeat, for example:\n// [loop]\n// kernel = \"step\"\n// grid = "
                  "\"(n + 255) / 256\"\n"
                  "// block = 256\n// args = [\"a\", \"b\", \"n\"]\n// swap = [\"a\", \"b\"]\n// steps = 100"
                : "Add a [[launch]] with a kernel, grid, block and args, or a [loop].");
    Finding finding = error("no-experiment"_id, "The file has no run settings to say how it is run.",
                            {build.request.sources[0].name});
    if (!build.proposal.empty()) {
        finding.fix = "Put these proposed run settings below the code:\n" + std::string(trim(build.proposal));
        finding.remedy =
            Remedy{Remedy::Kind::AppendText, "Add the proposed run settings and run", build.proposal};
    }
    if (isRunByMain(build.request.sources[0]))
        finding.message += " `kernellab exec` runs its main, as Run does in the window, and --record writes "
                           "run settings with the real inputs.";
    return finding;
}

}  // namespace kernellab
