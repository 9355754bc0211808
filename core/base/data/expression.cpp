#include "core/base/data/expression.h"

#include "core/base/data/expression_operations.h"
#include "core/base/text/strings.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>

namespace kernellab {

using namespace arithmetic;

namespace {

template <class T>
bool holds(Op op, T a, T b) {
    switch (op) {
    case Op::Not: return a == 0;
    case Op::Equal: return a == b;
    case Op::Unequal: return a != b;
    case Op::AtMost: return a <= b;
    case Op::AtLeast: return a >= b;
    case Op::Less: return a < b;
    default: return a > b;
    }
}

double applyToReals(Op op, double a, double b) {
    switch (op) {
    case Op::Negate: return -a;
    case Op::Add: return a + b;
    case Op::Subtract: return a - b;
    case Op::Multiply: return a * b;
    case Op::Divide: return a / b;
    case Op::Remainder: return std::fmod(a, b);
    case Op::Min: return std::fmin(a, b);
    case Op::Max: return std::fmax(a, b);
    case Op::Abs: return std::abs(a);
    case Op::Pow: return std::pow(a, b);
    case Op::Sqrt: return std::sqrt(a);
    case Op::Sin: return std::sin(a);
    case Op::Cos: return std::cos(a);
    case Op::Exp: return std::exp(a);
    case Op::Log: return std::log(a);
    case Op::Floor: return std::floor(a);
    default: return std::ceil(a);
    }
}

/// Overflow wraps, as it does on the GPU.
std::uint64_t applyToIntegers(Op op, std::int64_t a, std::int64_t b, const char*& problem) {
    const auto x = static_cast<std::uint64_t>(a);
    const auto y = static_cast<std::uint64_t>(b);
    if ((op == Op::Divide || op == Op::Remainder) && b == 0) {
        problem = "Division by zero.";
        return 0;
    }
    if ((op == Op::ShiftLeft || op == Op::ShiftRight) && y > 63) {
        problem = "A shift must be by 0 to 63 bits.";
        return 0;
    }
    switch (op) {
    case Op::Negate: return 0 - x;
    case Op::Complement: return ~x;
    case Op::BitOr: return x | y;
    case Op::BitXor: return x ^ y;
    case Op::BitAnd: return x & y;
    case Op::ShiftLeft: return x << y;
    case Op::ShiftRight: return a >> b;
    case Op::Add: return x + y;
    case Op::Subtract: return x - y;
    case Op::Multiply: return x * y;
    case Op::Divide: return b == -1 ? 0 - x : a / b;
    case Op::Remainder: return b == -1 ? 0 : a % b;
    case Op::Min: return std::min(a, b);
    case Op::Max: return std::max(a, b);
    default: return a < 0 ? 0 - x : x;
    }
}

std::optional<Number> parseLiteral(std::string_view text) {
    const std::string lower = toLower(text);
    std::string_view digits = lower;
    const bool hex = digits.starts_with("0x");
    if (!hex && digits.find_first_of(".e") != std::string_view::npos) {
        digits.remove_suffix(digits.ends_with('f') ? 1 : 0);
        double value = 0;
        const auto [end, problem] = std::from_chars(digits.begin(), digits.end(), value);
        return problem == std::errc() && end == digits.end() ? std::optional(Number::ofReal(value))
                                                             : std::nullopt;
    }
    digits = digits.substr(0, digits.find_last_not_of("ul") + 1);
    const int base = hex ? 16 : digits.starts_with("0b") ? 2 : digits.starts_with('0') ? 8 : 10;
    digits.remove_prefix(base == 16 || base == 2 ? 2 : 0);
    std::uint64_t value = 0;
    const auto [end, problem] = std::from_chars(digits.begin(), digits.end(), value, base);
    if (problem != std::errc() || end != digits.end())
        return std::nullopt;
    return Number::ofInteger(static_cast<std::int64_t>(value));
}

}  // namespace

class Expression::Parser {
public:
    Parser(std::string_view text, const Params& constants, std::string_view variable, const Params& elements)
        : rest_(text), constants_(constants), variable_(variable), elements_(elements) {}

    Result<Expression> run() {
        KL_CHECK(conditional(0));
        if (!trim(rest_).empty())
            return mistake(fmt::format("Unexpected '{}'.", trim(rest_)));
        return std::move(expression_);
    }

private:
    static Failure mistake(std::string message) { return fail("invalid-experiment"_id, std::move(message)); }

    bool take(std::string_view word) {
        rest_ = trim(rest_);
        const bool found = rest_.starts_with(word);
        rest_.remove_prefix(found ? word.size() : 0);
        return found;
    }

    Status expect(std::string_view word) {
        return take(word) ? Status() : mistake(fmt::format("A '{}' is missing.", word));
    }

    int addConstant(Number number, std::string_view name = {}) {
        expression_.nodes_.push_back({.operation = Op::Constant,
                                      .isReal = number.isReal,
                                      .constant = number,
                                      .name = std::string(name)});
        return static_cast<int>(expression_.nodes_.size()) - 1;
    }

    Result<int> add(Op op, std::vector<int> operands) {
        auto& nodes = expression_.nodes_;
        const bool anyReal = std::any_of(operands.begin() + (op == Op::Choose ? 1 : 0), operands.end(),
                                         [&nodes](int node) { return nodes[node].isReal; });
        if (anyReal && worksOnBits(op))
            return mistake("Shifts and bit operations need integers.");
        nodes.push_back({op, (anyReal || op >= Op::Pow) && !givesTruthValue(op), {}, std::move(operands)});
        return static_cast<int>(nodes.size()) - 1;
    }

    Result<int> conditional(int depth) {
        KL_ASSIGN(const int condition, infix(1, depth));
        if (!take("?"))
            return condition;
        KL_ASSIGN(const int yes, conditional(depth + 1));
        KL_CHECK(expect(":"));
        KL_ASSIGN(const int no, conditional(depth + 1));
        return add(Op::Choose, {condition, yes, no});
    }

    Result<int> infix(int lowestRank, int depth) {
        KL_ASSIGN(int left, operand(depth));
        for (;;) {
            const auto* next = std::ranges::find_if(
                kInfixOperators, [this](const Spelling& op) { return trim(rest_).starts_with(op.text); });
            if (next == std::end(kInfixOperators) || next->rank < lowestRank)
                return left;
            take(next->text);
            KL_ASSIGN(const int right, infix(next->rank + 1, depth));
            KL_ASSIGN(left, add(next->operation, {left, right}));
        }
    }

    Result<int> operand(int depth) {
        if (depth > kMaxNesting)
            return mistake(fmt::format("The expression nests deeper than {} levels.", kMaxNesting));
        if (take("+"))
            return operand(depth + 1);
        for (const Spelling& prefix : kPrefixOperators)
            if (take(prefix.text))
                return operand(depth + 1).and_then([&](int inner) { return add(prefix.operation, {inner}); });
        if (take("(")) {
            KL_ASSIGN(const int inner, conditional(depth + 1));
            KL_CHECK(expect(")"));
            return inner;
        }
        const std::string_view word = takeWord();
        if (word.empty())
            return mistake(rest_.empty() ? "The expression ends too early."
                                         : fmt::format("Unexpected '{}'.", rest_));
        if (isIdentifier(word) && take("["))
            return element(std::string(word));
        if (isIdentifier(word))
            return take("(") ? call(word, depth) : named(word);
        if (const auto number = parseLiteral(word))
            return addConstant(*number);
        return mistake(fmt::format("'{}' is not a number that fits in 64 bits.", word));
    }

    std::string_view takeWord() {
        const bool decimal = !rest_.empty() && (isDigit(rest_[0]) || rest_[0] == '.') &&
                             !toLower(rest_.substr(0, 2)).starts_with("0x");
        std::size_t end = 0;
        const auto continuesNumber = [&] {
            return rest_[end] == '.' ||
                   ((rest_[end] == '-' || rest_[end] == '+') && (rest_[end - 1] | 32) == 'e');
        };
        while (end < rest_.size() && (isWordCharacter(rest_[end]) || (decimal && continuesNumber())))
            ++end;
        const std::string_view word = rest_.substr(0, end);
        rest_.remove_prefix(end);
        return word;
    }

    Result<int> element(const std::string& name) {
        const auto found = elements_.find(name);
        if (found == elements_.end())
            return mistake(
                fmt::format("'{}[…]' cannot be read here. Only the 'grid' and 'args' of a loop read "
                            "elements, of buffers that hold integers, floats or doubles.",
                            name));
        if (!take("0") || !take("]"))
            return mistake(fmt::format("Only the first element can be read: write {}[0].", name));
        std::vector<std::string>& used = expression_.elementsUsed_;
        if (std::ranges::count(used, name) == 0)
            used.push_back(name);
        expression_.nodes_.push_back(
            {.operation = Op::Element, .isReal = found->second.isReal, .name = name});
        return static_cast<int>(expression_.nodes_.size()) - 1;
    }

    Result<int> named(std::string_view name) {
        if (name == variable_)
            return add(Op::Variable, {});
        if (const auto found = constants_.find(std::string(name)); found != constants_.end()) {
            expression_.constantsUsed_.insert(*found);
            return addConstant(found->second, name);
        }
        if (elements_.contains(std::string(name)))
            return mistake(fmt::format("'{0}' is a buffer. For its first element, write {0}[0].", name));
        std::vector<std::string> known;
        for (const auto& constant : constants_)
            known.push_back(constant.first);
        if (!variable_.empty())
            known.emplace_back(variable_);
        return mistake(fmt::format("Unknown name '{}'.{}", name, suggestion(name, known)));
    }

    Result<int> call(std::string_view name, int depth) {
        const auto* function = std::ranges::find(kMathFunctions, name, &Spelling::text);
        if (function == std::end(kMathFunctions))
            return mistake(fmt::format("Unknown function '{}'.", name));
        std::vector<int> arguments(function->rank);
        for (int& argument : arguments) {
            KL_ASSIGN(argument, conditional(depth + 1));
            KL_CHECK(expect(&argument == &arguments.back() ? ")" : ","));
        }
        return add(function->operation, std::move(arguments));
    }

    std::string_view rest_;
    const Params& constants_;
    std::string_view variable_;
    const Params& elements_;
    Expression expression_;
};

Result<Expression> Expression::parse(std::string_view text, const Params& constants,
                                     std::string_view variable, const Params& elements) {
    if (text.size() > kMaxLength)
        return fail("invalid-experiment"_id,
                    fmt::format("The expression is longer than {} characters.", kMaxLength));
    return Parser(text, constants, variable, elements).run();
}

Number Expression::valueOf(int node, std::int64_t variable, const Params& elements,
                           const char*& problem) const {
    const Node& at = nodes_[node];
    const Op op = at.operation;
    if (op == Op::Constant)
        return at.constant;
    if (op == Op::Variable)
        return Number::ofInteger(variable);
    if (op == Op::Element)
        return elements.at(at.name);
    const auto operand = [&](int i) { return valueOf(at.operands[i], variable, elements, problem); };
    const Number a = operand(0);
    if (op == Op::Choose) {
        const Number chosen = operand(a.asReal() != 0 ? 1 : 2);
        return at.isReal ? Number::ofReal(chosen.asReal()) : chosen;
    }
    if (op == Op::And)
        return Number::ofInteger(a.asReal() != 0 && operand(1).asReal() != 0);
    if (op == Op::Or)
        return Number::ofInteger(a.asReal() != 0 || operand(1).asReal() != 0);
    const Number b = at.operands.size() > 1 ? operand(1) : Number();
    if (givesTruthValue(op))
        return Number::ofInteger(a.isReal || b.isReal ? holds(op, a.asReal(), b.asReal())
                                                      : holds(op, a.integer, b.integer));
    if (at.isReal)
        return Number::ofReal(applyToReals(op, a.asReal(), b.asReal()));
    return Number::ofInteger(static_cast<std::int64_t>(applyToIntegers(op, a.integer, b.integer, problem)));
}

Result<Number> Expression::evaluate(std::int64_t variable, const Params& elements) const {
    const char* problem = nullptr;
    const Number value = valueOf(static_cast<int>(nodes_.size()) - 1, variable, elements, problem);
    if (problem)
        return fail("invalid-experiment"_id, problem);
    return value;
}

bool Expression::usesVariable() const {
    return std::ranges::find(nodes_, Op::Variable, &Node::operation) != nodes_.end();
}

bool Expression::isReal() const {
    return nodes_.back().isReal;
}

bool Expression::usesReals() const {
    return std::ranges::any_of(nodes_, &Node::isReal);
}

Result<Number> evaluate(std::string_view text, const Params& constants) {
    return Expression::parse(text, constants).and_then([](const Expression& parsed) {
        return parsed.evaluate();
    });
}

}  // namespace kernellab
