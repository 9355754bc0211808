#include "core/code/port/tail_port.h"

#include "core/base/text/strings.h"
#include "core/base/text/text_edits.h"
#include "core/code/port/waits.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace kernellab::port {
namespace {

/// Puts `indent` before each line of the text.
std::string indented(std::string_view text, std::string_view indent) {
    std::string result;
    for (const std::string_view line : split(text.substr(0, text.find_last_not_of('\n') + 1), '\n'))
        result += fmt::format("{}{}\n", line.empty() ? "" : indent, line);
    return result;
}

class PortWriter {
public:
    PortWriter(const Survey& survey, std::string_view text, std::vector<Wait> waits)
        : survey_(survey), text_(text), waits_(std::move(waits)) {}

    std::string write() {
        TextEdits edits;
        for (const Function& function : survey_.functions) {
            addEdits(function.body.tokens, edits);
            addLaterKernels(function, edits);
        }
        updateHostCode(edits);
        return edits.appliedTo(text_);
    }

private:
    std::size_t beginOf(const Token& token) const { return token.text.data() - text_.data(); }
    std::size_t endOf(const Token& token) const { return beginOf(token) + token.text.size(); }
    std::size_t lineStartOf(const Token& token) const { return text_.rfind('\n', beginOf(token)) + 1; }

    std::string_view indentOf(const Token& token) const {
        const std::string_view line = text_.substr(lineStartOf(token));
        return line.substr(0, line.find_first_not_of(" \t"));
    }

    /// One level, as the function has it.
    std::string indentUnitOf(const Function& function) const {
        const std::string_view inner = indentOf(function.body.tokens[1]);
        const std::size_t outer = indentOf(function.tokens[0]).size();
        return inner.size() > outer ? std::string(inner.substr(outer)) : "    ";
    }

    std::string kernelNameOf(const Wait& wait) const {
        const auto number = std::count_if(waits_.data(), &wait + 1, [&wait](const Wait& other) {
            return other.function->name == wait.function->name && !other.pieces.empty();
        });
        std::string name = wait.function->name + "_resume" + (number > 1 ? std::to_string(number) : "");
        while (mentions(survey_.tokens, name))
            name += "_";
        return name;
    }

    std::string tailLaunchOf(const Wait& wait) const {
        std::vector<std::string> arguments(wait.passed.size());
        std::ranges::transform(wait.passed, arguments.begin(), &Variable::name);
        std::vector<std::string> types;
        for (const Tokens parameter : splitAt(wait.function->templateParameters, ",", true))
            if (!parameter.empty())
                types.emplace_back(parameter.back().text);
        return fmt::format("{}{}<<<1, 1, 0, cudaStreamTailLaunch>>>({});", kernelNameOf(wait),
                           types.empty() ? "" : "<" + join(types, ", ") + ">", join(arguments, ", "));
    }

    /// Empty for a statement that only waits. Otherwise the wait's value is success.
    std::string withoutWait(const Wait& wait) const {
        const Tokens tokens = wait.statement().tokens;
        if (doesNothingButWait(wait.statement()))
            return {};
        return TextEdits()
            .replace(beginOf(*wait.call), endOf(wait.call[2]), "cudaSuccess")
            .appliedTo(text_, beginOf(tokens.front()), endOf(tokens.back()));
    }

    /// Whether every thread that starts these statements leaves them through a tail launch.
    bool alwaysHandsOver(std::span<const Statement> statements) const {
        return std::ranges::any_of(waits_, [statements](const Wait& wait) {
            return !wait.pieces.empty() && &wait.statement() >= statements.data() &&
                   &wait.statement() < statements.data() + statements.size();
        });
    }

    bool runsOnce(const Statement& loop) const {
        const Statement& body = loop.children[0];
        return !mentions(body.tokens, "break") && body.kind == Statement::Kind::Block &&
               alwaysHandsOver(body.children);
    }

    void removeWait(const Wait& wait, TextEdits& edits) const {
        const Tokens tokens = wait.statement().tokens;
        const std::string kept = withoutWait(wait);
        const std::size_t begin = beginOf(tokens.front());
        const std::size_t end = endOf(tokens.back());
        const bool isInBlock = wait.path.end()[-2]->kind == Statement::Kind::Block;
        const char* comment = "/* No wait: the grid ends only when its children have. */";
        edits.replace(begin, end,
                      !kept.empty() ? kept
                      : isInBlock   ? comment
                                    : fmt::format("{{ {} }}", comment));
    }

    /// What follows in the same block goes with it.
    void handOver(const Wait& wait, const Token& last, TextEdits& edits) const {
        const Statement& outer = *wait.path.end()[-2];
        const bool isInBlock = outer.kind == Statement::Kind::Block;
        std::vector<std::string> lines{withoutWait(wait)};
        for (const Statement& statement : wait.staying)
            lines.emplace_back(textOf(statement.tokens));
        lines.push_back(tailLaunchOf(wait));
        lines.emplace_back(&outer == &wait.function->body ? "" : "return;");
        std::erase(lines, "");
        const Token& first = wait.statement().tokens.front();
        if (isInBlock)
            edits.replace(beginOf(first), endOf(*std::min(&last, &outer.children.back().tokens.back())),
                          join(lines, fmt::format("\n{}", indentOf(first))));
        else
            edits.replace(beginOf(first), endOf(wait.statement().tokens.back()),
                          "{ " + join(lines, " ") + " }");
    }

    /// For the waits among these tokens.
    void addEdits(Tokens tokens, TextEdits& edits) const {
        std::set<const Statement*> loops;
        for (const Wait& wait : waits_) {
            if (wait.call < tokens.data() || wait.call > &tokens.back())
                continue;
            if (wait.pieces.empty())
                removeWait(wait, edits);
            else
                handOver(wait, tokens.back(), edits);
            for (std::size_t level = 1; level < wait.path.size(); ++level)
                if (const Statement& loop = *wait.path[level]; loop.isLoop() &&
                                                               loop.tokens.data() >= tokens.data() &&
                                                               runsOnce(loop) && loops.insert(&loop).second)
                    unloop(loop, *wait.path[level - 1], tokens.back(), edits);
        }
    }

    /// A loop whose first turn hands over is no loop any more.
    void unloop(const Statement& loop, const Statement& outer, const Token& last, TextEdits& edits) const {
        const Token& keyword = loop.tokens[0];
        if (loop.kind == Statement::Kind::While && outer.kind == Statement::Kind::Block)
            edits.replace(beginOf(keyword), endOf(keyword), "if");
        if (loop.kind == Statement::Kind::Do && outer.kind == Statement::Kind::Block) {
            edits.erase(beginOf(keyword), beginOf(loop.tokens[1]));
            edits.erase(endOf(loop.children[0].tokens.back()),
                        endOf(*std::min(&last, &outer.children.back().tokens.back())));
        }
    }

    /// The tokens with their waits rewritten, as lines that start at the margin.
    std::string moved(Tokens tokens, std::size_t begin) const {
        TextEdits edits;
        addEdits(tokens, edits);
        const std::string text = edits.appliedTo(text_, begin, endOf(tokens.back()));
        return replaceAll(text, fmt::format("\n{}", indentOf(tokens.front())), "\n") + "\n";
    }

    /// With the comments on the lines before them.
    std::string movedStatements(std::span<const Statement> statements) const {
        const Tokens tokens(statements.front().tokens.data(), &statements.back().tokens.back() + 1);
        const std::size_t nextLine = text_.find('\n', endOf(*(tokens.data() - 1)));
        return moved(tokens, std::min(beginOf(tokens.front()), text_.find_first_not_of(" \t\n", nextLine)));
    }

    std::string nextTurnOf(const Statement& loop) const {
        const std::vector<Tokens> parts = splitAt(loop.condition, ";");
        const bool isFor = loop.kind == Statement::Kind::For;
        const std::string_view condition = textOf(isFor ? parts[1] : loop.condition);
        const std::string_view advance = isFor ? textOf(parts[2]) : "";
        const Tokens body = loop.children[0].tokens;
        const std::string heading = !runsOnce(loop) && isFor
                                        ? fmt::format("for (; {}; {})", condition, advance)
                                        : fmt::format("{} ({})", runsOnce(loop) ? "if" : "while",
                                                      condition.empty() ? "true" : condition);
        return fmt::format("{}{} {}", advance.empty() ? "" : std::string(advance) + ";\n", heading,
                           moved(body, beginOf(body.front())));
    }

    /// Whether it declares a name that a parameter has, or that later pieces use.
    bool needsScope(const Wait& wait, const Wait::Piece& piece) const {
        const auto isTaken = [&](const Variable& declared) {
            const auto usesIt = [&](const Statement& statement) {
                return survey_.wordsOf(statement.tokens).contains(declared.name);
            };
            for (const Wait::Piece* later = &piece + 1; later != wait.pieces.data() + wait.pieces.size();
                 ++later)
                if (later->loop ? std::ranges::count(later->loop->condition, declared.name, &Token::text) > 0
                                : std::ranges::any_of(later->statements, usesIt))
                    return true;
            return std::ranges::count(wait.passed, declared.name, &Variable::name) > 0;
        };
        return std::ranges::any_of(piece.statements, [&](const Statement& statement) {
            return statement.kind == Statement::Kind::Simple &&
                   std::ranges::any_of(variablesDeclaredBy(statement.tokens), isTaken);
        });
    }

    std::string bodyOf(const Wait& wait, const std::string& unit) const {
        std::string body;
        bool mayBreak = false;
        bool hasHandedOver = false;
        for (const Wait::Piece& piece : wait.pieces) {
            if (piece.loop) {
                body += hasHandedOver ? "" : nextTurnOf(*piece.loop);
                if (mayBreak)
                    body = "do {  // A break leaves what is left of the loop.\n" + indented(body, unit) +
                           "} while (false);\n";
                hasHandedOver &= !std::exchange(mayBreak, false);
            } else if (!hasHandedOver) {
                const std::string text = movedStatements(piece.statements);
                body += needsScope(wait, piece) ? "{\n" + indented(text, unit) + "}\n" : text;
                mayBreak |=
                    std::ranges::any_of(wait.path, &Statement::isLoop) && mentions(tokenize(text), "break");
                hasHandedOver = alwaysHandsOver(piece.statements);
            }
        }
        // The loop may be behind a return.
        return mayBreak &&
                       std::ranges::count(wait.pieces, nullptr, &Wait::Piece::loop) == std::ssize(wait.pieces)
                   ? "do {\n" + indented(body, unit) + "} while (false);\n"
                   : body;
    }

    void addLaterKernels(const Function& function, TextEdits& edits) const {
        std::string declarations, definitions;
        const std::string unit = indentUnitOf(function);
        const bool bracesStandAlone = function.body.tokens[0].line != (function.body.tokens.data() - 1)->line;
        for (const Wait& wait : waits_) {
            if (wait.function != &function || wait.pieces.empty())
                continue;
            std::vector<std::string> parameters;
            for (const Variable& variable : wait.passed)
                parameters.push_back(replaceAll(variable.type, "register ", "") + " " + variable.name);
            const std::string heading =
                fmt::format("{}__global__ void {}({})",
                            function.templateParameters.empty()
                                ? ""
                                : fmt::format("template <{}>\n", textOf(function.templateParameters)),
                            kernelNameOf(wait), join(parameters, ", "));
            declarations += heading + ";\n";
            definitions += fmt::format("\n\n// Goes on where {} waited. A tail launch starts when the grid "
                                       "and its children are done.\n{}{}{{\n{}}}",
                                       function.name, heading, bracesStandAlone ? "\n" : " ",
                                       indented(bodyOf(wait, unit), unit));
        }
        if (declarations.empty())
            return;
        // Above the kernel's comment.
        const Token& first = function.tokens[0];
        const std::size_t before = &first == survey_.tokens.data() ? 0 : endOf(*(&first - 1));
        const std::size_t gap = text_.rfind("\n\n", beginOf(first));
        const bool isClear =
            gap != std::string_view::npos && gap >= before &&
            std::ranges::all_of(
                split(text_.substr(gap + 2, beginOf(first) - gap - 2), '\n'),
                [](std::string_view line) { return trim(line).empty() || trim(line).starts_with("//"); });
        edits.insert(isClear ? gap + 2 : beginOf(first), declarations + "\n");
        edits.insert(endOf(function.tokens.back()), definitions);
    }

    /// The old runtime had a limit of depth, and overflowed its pending launches into a slower pool.
    void updateHostCode(TextEdits& edits) const {
        const Tokens tokens = survey_.tokens;
        constexpr std::string_view kRaised = "cudaLimitDevRuntimePendingLaunchCount, 32768";
        const auto isInDeviceCode = [this](const Token& token) {
            return std::ranges::any_of(survey_.functions, [&token](const Function& function) {
                return &token >= function.tokens.data() && &token <= &function.tokens.back();
            });
        };
        const bool hasOwnLimit = mentions(tokens, "cudaLimitDevRuntimePendingLaunchCount");
        for (std::size_t at = 2; at + 2 < tokens.size(); ++at) {
            const Token& token = tokens[at];
            if (token.is("cudaThreadExit") || (token.is("cudaThreadSynchronize") && !isInDeviceCode(token)))
                edits.replace(beginOf(token), endOf(token),
                              token.is("cudaThreadExit") ? "cudaDeviceReset" : "cudaDeviceSynchronize");
            if (token.is("cudaLimitDevRuntimeSyncDepth") && tokens[at - 2].is("cudaDeviceSetLimit")) {
                std::size_t close = at;
                for (int depth = 1; close + 1 < tokens.size() && depth > 0; depth += tokens[close].is("(") ? 1
                                                                                     : tokens[close].is(")")
                                                                                         ? -1
                                                                                         : 0)
                    ++close;
                if (hasOwnLimit)
                    edits.replace(beginOf(tokens[at - 2]), endOf(tokens[close]),
                                  "cudaError_t(cudaSuccess) /* There is no limit of depth now. */");
                else
                    edits.replace(beginOf(token), beginOf(tokens[close]), std::string(kRaised));
            }
            if (token.is("(") && tokens[at - 1].is("main") && !hasOwnLimit &&
                !mentions(tokens, "cudaLimitDevRuntimeSyncDepth")) {
                const auto open =
                    std::find_if(tokens.begin() + static_cast<std::ptrdiff_t>(at), tokens.end() - 1,
                                 [](const Token& next) { return next.is("{"); });
                if (open != tokens.end() - 1)
                    edits.insert(endOf(*open), fmt::format("\n{}cudaDeviceSetLimit({});  // Launches past "
                                                           "this limit fail, and no longer wait.{}",
                                                           indentOf(open[1]), kRaised,
                                                           open[1].line == open->line ? "\n" : ""));
            }
        }
    }

    const Survey& survey_;
    std::string_view text_;
    std::vector<Wait> waits_;
};

}  // namespace
}  // namespace kernellab::port

namespace kernellab {

Result<std::string> portToTailLaunches(const SourceFile& source, const std::vector<Header>& headers) {
    const port::Survey survey(source, headers);
    KL_ASSIGN(std::vector<port::Wait> waits, port::findWaits(survey, source));
    if (waits.empty())
        return fail("device-sync-removed"_id,
                    "No function of this file that is marked __global__ or __device__ has the wait.",
                    {source.name});
    return port::PortWriter(survey, source.text, std::move(waits)).write();
}

}  // namespace kernellab
