#include "core/experiment/compare/generated_code.h"

#include "core/base/text/embedded.h"
#include "core/base/text/strings.h"
#include "core/code/cpp/tokens.h"
#include "core/experiment/compare/step_facts.h"
#include "core/experiment/compare/step_statements.h"

#include <fmt/core.h>

#include <algorithm>

namespace kernellab {
namespace {

/// By their marks in the pieces. A mark that fills a line takes the line's end with it.
using Fillings = std::vector<std::pair<std::string, std::string>>;

std::string filled(std::string text, const Fillings& fillings) {
    for (const auto& [mark, filling] : fillings)
        text = replaceAll(text, mark, filling);
    return text;
}

/// A launch that reads an element begins a new stage.
int stageOfLaunch(const Loop& loop, int launch) {
    return static_cast<int>(std::count_if(loop.launches.begin() + 1, loop.launches.begin() + launch + 1,
                                          [](const Launch& one) { return !one.elementsRead().empty(); }));
}

/// Division is slow, so it is left out for the axes that a grid does not have.
std::string blockIndexFromNext(const Launch& launch) {
    const auto has = [&launch](std::uint32_t axis) {
        return launch.grid[axis] > 1 || std::ranges::count(launch.gridSlots, axis, &StepSlot::offset) > 0;
    };
    if (has(2))
        return "next % grid.x, next / grid.x % grid.y, next / grid.x / grid.y";
    return has(1) ? "next % grid.x, next / grid.x, 0" : "next, 0, 0";
}

Fillings fillingsOfLaunch(const CodeSubject& subject, int index) {
    const Launch& launch = subject.loop.launches[index];
    std::string declarations;
    std::vector<std::string> types;
    std::vector<std::string> arguments;
    for (const ArgumentMember& member : membersOf(subject, index)) {
        declarations += fmt::format("    {} {};\n", member.type, member.name);
        types.push_back(member.type);
        arguments.push_back("launch.a." + member.name);
    }
    const std::string comma = types.empty() ? "" : ", ";
    const bool isElsewhere =
        homeOf(subject.program, launch.kernel) != homeOf(subject.program, subject.loop.launches[0].kernel);
    return {{"@I@", std::to_string(index)},
            {"@KERNEL@", subject.loop.kernelNames[index]},
            {"@CALLEE@", isElsewhere ? launch.kernel : subject.loop.kernelNames[index]},
            {"@DECLARATION@\n", isElsewhere ? fmt::format("extern \"C\" __global__ void {}({});\n",
                                                          launch.kernel, join(types, ", "))
                                            : ""},
            {"@MEMBERS@\n", declarations},
            {"@CHANGES@\n", changesInStep(subject, index)},
            {"@SKIP_IF_EMPTY@\n",
             launch.gridSlots.empty()
                 ? ""
                 : "  if (launch.grid.x == 0 || launch.grid.y == 0 || launch.grid.z == 0) return;\n"},
            {"@BARRIER_AFTER_READING@\n", launch.elementsRead().empty()
                                              ? ""
                                              : "  lab_grid_barrier(&loop.state->counter, expected);  // "
                                                "Before any block changes what was read.\n"},
            {"@BLOCK_INDEX@", blockIndexFromNext(launch)},
            {"@STAGE@", std::to_string(stageOfLaunch(subject.loop, index))},
            {"@ARGUMENTS@", join(arguments, ", ")},
            {"@MORE_ARGUMENTS@", comma + join(arguments, ", ")},
            {"@PARAMETER_TYPES@", join(types, ", ")},
            {"@MORE_PARAMETER_TYPES@", comma + join(types, ", ")}};
}

Fillings fillingsOfLoop(const CodeSubject& subject) {
    const Loop& loop = subject.loop;
    std::string members;
    for (const int buffer : subject.parameter.pointedTo())
        members += fmt::format("  void* {};\n", pointerMember(subject, buffer));
    return {
        {"@POINTERS@\n", members},
        {"@LOOP_BYTES@", std::to_string(subject.parameter.bytes())},
        {"@UNTIL@\n", untilTest(subject)},
        {"@READYING@\n", readyingForStep(subject)},
        {"@LARGE_ZEROS@\n", largeZeros(subject)},
        {"@CLEARING_SHAPE@",
         fmt::format("{}, {}", blocksForClearing(loop, subject.buffers), kThreadsForClearing)},
        {"@STAGES@", std::to_string(stageOfLaunch(loop, static_cast<int>(loop.launches.size()) - 1) + 1)}};
}

/// A line of a piece may begin with @EACH@, to be written for each launch, or with a condition.
class PieceWriter {
public:
    explicit PieceWriter(const CodeSubject& subject) : ofLoop_(fillingsOfLoop(subject)) {
        const Repetition& repeat = subject.loop.repeat;
        for (int launch = 0; launch < std::ssize(subject.loop.launches); ++launch)
            ofLaunches_.push_back(fillingsOfLaunch(subject, launch));
        conditions_ = {{"@IF_UNTIL@", repeat.until.has_value()},
                       {"@IF_NO_UNTIL@", !repeat.until},
                       {"@IF_ZERO@", !repeat.zero.empty()},
                       {"@IF_CHORES@", repeat.until || !repeat.zero.empty()},
                       {"@IF_LARGE@", blocksForClearing(subject.loop, subject.buffers) > 0},
                       {"@IF_MIXED@", hasMixedBlocks(subject.loop)}};
    }

    std::string write(const CodePiece& piece) const {
        std::string text;
        for (const std::string_view line :
             split(trim(embeddedText("resources/strategies/" + piece.name + ".cu")), '\n'))
            text += expanded(line);
        return filled(filled(text, ofLoop_), ofLaunches_[piece.launch]);
    }

private:
    std::string expanded(std::string_view line) const {
        for (const auto& [mark, holds] : conditions_)
            if (line.starts_with(mark))
                return holds ? std::string(line.substr(mark.size())) + "\n" : "";
        constexpr std::string_view kEach = "@EACH@";
        if (!line.starts_with(kEach))
            return std::string(line) + "\n";
        std::string lines;
        for (const Fillings& launch : ofLaunches_)
            lines += filled(std::string(line.substr(kEach.size())), launch) + "\n";
        return lines;
    }

    Fillings ofLoop_;
    std::vector<Fillings> ofLaunches_;
    std::map<std::string_view, bool> conditions_;
};

}  // namespace

std::string undefineClashes(const Program& program, const std::string& generated,
                            const std::string& usersWords) {
    std::set<std::string> macros;
    const auto collect = [&macros](const SourceFile& file) {
        for (const Token& token : tokenize(file.text))
            if (const auto words = token.kind == Token::Kind::Directive ? tokenize(token.text.substr(1))
                                                                        : std::vector<Token>();
                words.size() > 1 && words[0].is("define"))
                macros.emplace(words[1].text);
    };
    for (const auto& unit : program.units) {
        collect(unit->source);
        for (const Header& header : unit->headers)
            collect(header.file);
    }
    for (const std::string& define : program.options.defines)
        macros.insert(define.substr(0, define.find('=')));
    for (const Token& token : codeTokens(usersWords))
        macros.erase(std::string(token.text));
    std::string code;
    for (const Token& token : codeTokens(generated))
        if (macros.erase(std::string(token.text)) > 0)
            code += fmt::format("#undef {}\n", token.text);
    return code;
}

std::string generateCode(const CodeSubject& subject, const std::vector<CodePiece>& pieces) {
    std::vector<CodePiece> all;
    std::string usersWords = join(subject.loop.kernelNames, " ");
    for (int launch = 0; launch < std::ssize(subject.loop.launches); ++launch) {
        all.push_back({"arguments", launch});
        for (const ArgumentMember& member : membersOf(subject, launch))
            usersWords += " " + member.type;
    }
    if (contains(usersWords, "LabParameter<"))
        all.insert(all.begin(), {"deduce"});
    if (contains(usersWords, "LabBytes<"))
        all.insert(all.begin(), {"opaque"});
    all.push_back({"prelude"});
    for (const CodePiece& piece : pieces)
        if (std::ranges::count(all, piece) == 0)
            all.push_back(piece);

    const PieceWriter writer(subject);
    std::string code;
    for (const CodePiece& piece : all)
        code += (code.empty() ? "" : "\n") + writer.write(piece);
    return undefineClashes(subject.program, code, usersWords) + code;
}

}  // namespace kernellab
