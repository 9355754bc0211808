#include "core/experiment/merge/survey.h"

#include "core/base/text/demangle.h"
#include "core/base/text/strings.h"
#include "core/code/ptx/device_runtime.h"
#include "core/experiment/compare/block_in_turn.h"

#include <algorithm>
#include <fmt/core.h>
#include <numeric>

namespace kernellab {
namespace {

struct Definition {
    const Unit* unit;
    const ptx::Function* function;

    std::string_view textOf(const ptx::Instruction& instruction) const {
        return std::string_view(unit->output.ptx)
            .substr(instruction.text.begin, instruction.text.end - instruction.text.begin);
    }

    Failure refuse(const ptx::Instruction& instruction, std::string why) const {
        Location where = ptx::userLocation(unit->module, instruction.place, unit->userFiles);
        where.column = 0;
        return fail("cannot-merge"_id, std::move(why), where);
    }
};

bool isMergedCall(const ptx::Instruction& instruction) {
    return std::ranges::count(kMergedCalls, ptx::runtimeCallOf(instruction),
                              [](const auto& call) { return call.first; }) > 0;
}

bool isIndirectCall(const ptx::Instruction& instruction) {
    return ptx::calleeOf(instruction) && ptx::calleeOf(instruction)->name.starts_with('%');
}

/// Empty for a call that may stay as it is.
std::string_view whyNotMergeable(std::string_view call) {
    if (call.starts_with("Event") || call == "StreamWaitEvent")
        return "Events order launches in ways that waves cannot follow.";
    if (call.starts_with("Memcpy") || call.starts_with("Memset"))
        return "A copy or fill that a kernel queues cannot be put into a wave.";
    if (call == "LaunchDevice" || call == "GetParameterBuffer" || call.ends_with("_ptsz"))
        return "Only launches that are written with <<< >>> can be merged.";
    if (call == "DeviceSynchronize")
        return "Merged children run only after their parent's grid, so it cannot wait for them.";
    if (call.starts_with("FuncGet") || call.starts_with("Occupancy"))
        return "A kernel asks about a child's resources, which merging changes.";
    return {};
}

bool tiesThreadsTogether(const Definition& code, const ptx::Instruction& instruction) {
    const std::string_view text = code.textOf(instruction);
    for (const char* sign :
         {".shared", ".volatile", ".cas", ".acquire", ".relaxed", ".release", ".acq_rel", "%lane", "%warpid"})
        if (contains(text, sign))
            return true;
    for (const char* name :
         {"membar", "fence", "activemask", "shfl", "vote", "mma", "wmma", "movmatrix", "nanosleep"})
        if (instruction.mnemonic() == name)
            return true;
    return isMeetingOfThreads(instruction) || isMergedCall(instruction);
}

class Surveyor {
public:
    explicit Surveyor(const Program& program) : program_(program) {
        for (const auto& unit : program.units) {
            for (const ptx::Function& function : unit->module.functions)
                if (function.hasBody)
                    definitions_.emplace(function.name, Definition{unit.get(), &function});
            for (const ptx::Variable& variable : unit->module.variables)
                pointedTo_.merge(program.references.reachedFrom(variable.name));
            for (const ptx::Function& function : unit->module.functions)
                for (const ptx::Instruction& instruction : function.instructions)
                    if (instruction.mnemonic() == "mov")
                        pointedTo_.insert(instruction.operands.back().name);
        }
    }

    Result<LaunchSurvey> run(const std::vector<std::string>& roots) {
        std::set<std::string> children;
        for (std::vector<std::string> open = roots; !open.empty();) {
            const std::string kernel = std::move(open.back());
            open.pop_back();
            for (const Definition& code : codeOf(kernel)) {
                KL_CHECK(checkCalls(code));
                survey_.functions.insert(code.function->name);
                for (const std::string& child : program_.references.kernelsLaunchedBy(code.function->name))
                    if (children.insert(child).second)
                        open.push_back(child);
            }
        }
        for (const std::string& root : roots)
            if (anyInstruction(
                    root, [](const Definition&, const ptx::Instruction& one) { return isMergedCall(one); }))
                survey_.parents.insert(root);
        for (const std::string& child : children) {
            KL_ASSIGN(survey_.children.emplace_back(), describeChild(child));
        }
        return std::move(survey_);
    }

private:
    /// The kernel, and the functions that it may call.
    std::vector<Definition> codeOf(const std::string& kernel) const {
        std::vector<Definition> code;
        const auto add = [&](const std::set<std::string>& names) {
            for (const auto& [name, definition] : definitions_)
                if (names.contains(name) && (name == kernel || !definition.function->isKernel) &&
                    std::ranges::count(code, definition.function, &Definition::function) == 0)
                    code.push_back(definition);
        };
        add({kernel});
        add(program_.references.reachedFrom(kernel));
        if (std::ranges::any_of(code, [](const Definition& one) {
                return std::ranges::any_of(one.function->instructions, isIndirectCall);
            })) {
            add(pointedTo_);
            for (const std::string& name : pointedTo_)
                if (definitions_.contains(name) && !definitions_.find(name)->second.function->isKernel)
                    add(program_.references.reachedFrom(name));
        }
        return code;
    }

    template <class Test>
    bool anyInstruction(const std::string& kernel, Test test) const {
        for (const Definition& code : codeOf(kernel))
            for (const ptx::Instruction& instruction : code.function->instructions)
                if (test(code, instruction))
                    return true;
        return false;
    }

    Status checkCalls(const Definition& code) const {
        for (const ptx::Instruction& instruction : code.function->instructions) {
            if (const std::string_view why = whyNotMergeable(ptx::runtimeCallOf(instruction)); !why.empty())
                return code.refuse(instruction, std::string(why));
            bool readsTable = false;
            ptx::forEachName(instruction, [&](const std::string& name) {
                readsTable |=
                    !definitions_.contains(name) && !program_.references.kernelsLaunchedBy(name).empty();
            });
            if (readsTable)
                return code.refuse(instruction,
                                   "A variable holds the addresses of kernels, which merging replaces.");
        }
        return {};
    }

    Status checkInChild(const Definition& code, const ptx::Instruction& instruction) const {
        const std::string_view text = code.textOf(instruction);
        const std::string name = shortName(code.function->name);
        for (const char* sign :
             {".cluster", "%cluster", "%ncluster", "%envreg", "%gridid", "_smem_size", "griddepcontrol"})
            if (contains(text, sign))
                return code.refuse(
                    instruction,
                    fmt::format("{} depends on its own grid or cluster, or on the size of its shared memory.",
                                name));
        if (isBlockBarrier(instruction) && !isPlainBarrier(instruction))
            return code.refuse(instruction, fmt::format("{} uses named barriers.", name));
        if (isMeetingOfThreads(instruction) && program_.options.arch.sm < 70)
            return code.refuse(instruction, "Below sm_70, a child with a barrier or a warp operation cannot "
                                            "run in another kernel's block.");
        const bool readsIndex = contains(text, "tid.") || contains(text, "ctaid.");
        if (!code.function->isKernel &&
            (readsIndex || isMeetingOfThreads(instruction) || instruction.mnemonic() == "exit"))
            return code.refuse(instruction,
                               fmt::format("{} is not inlined, and {}. __forceinline__ may help.", name,
                                           readsIndex ? "reads a thread's or a block's index"
                                                      : "has a barrier, a warp operation or an exit"));
        return {};
    }

    Result<Child> describeChild(const std::string& kernel) const {
        const auto definition = definitions_.find(kernel);
        if (definition == definitions_.end())
            return fail("cannot-merge"_id,
                        fmt::format("The code of {} is not in the program.", shortName(kernel)));
        const ptx::Function& function = *definition->second.function;
        if (function.linkage == ptx::Linkage::Internal && definitions_.count(kernel) > 1)
            return definition->second.refuse(
                function.instructions.at(0),
                fmt::format("Several files have a static kernel {}.", shortName(kernel)));
        for (const Definition& code : codeOf(kernel))
            for (const ptx::Instruction& instruction : code.function->instructions)
                KL_CHECK(checkInChild(code, instruction));
        Child child{.symbol = kernel,
                    .isPlain = !anyInstruction(kernel, tiesThreadsTogether),
                    .launches = anyInstruction(kernel, [](const Definition&, const ptx::Instruction& one) {
                        return isMergedCall(one);
                    })};
        if (const auto bounds = function.tuning.find("maxntid"); bounds != function.tuning.end())
            child.mostThreads =
                std::min(child.mostThreads, std::accumulate(bounds->second.begin(), bounds->second.end(),
                                                            std::int64_t{1}, std::multiplies<>()));
        return child;
    }

    const Program& program_;
    std::multimap<std::string, Definition> definitions_;
    std::set<std::string> pointedTo_;  // What an indirect call may reach.
    LaunchSurvey survey_;
};

}  // namespace

Result<LaunchSurvey> surveyLaunches(const Program& program, const std::vector<std::string>& roots) {
    return Surveyor(program).run(roots);
}

}  // namespace kernellab
