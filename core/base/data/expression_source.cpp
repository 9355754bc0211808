// Writes an expression as C++ or Python.
#include "core/base/data/expression_operations.h"
#include "core/base/text/strings.h"

#include <fmt/core.h>

#include <cmath>
#include <limits>

namespace kernellab {

using namespace arithmetic;

class Expression::Writer {
public:
    Writer(const Expression& expression, const Wording& wording)
        : nodes_(expression.nodes_), wording_(wording), isCpp_(wording.language == Language::Cpp),
          isNumPy_(wording.language == Language::NumPy) {}

    std::string write() const { return termOf(nodes_.back()).text; }

private:
    static constexpr int kChoiceRank = 0;
    static constexpr int kProductRank = 10;
    static constexpr int kPrefixRank = 11;
    static constexpr int kAtomRank = 12;

    struct Term {
        std::string text;
        int rank = kAtomRank;
        bool isReal = false;
        bool isWide = true;  // In C++, a long long or a double, and no int.
        bool mayBeNegative = true;

        std::string within(int lowestRank) const { return rank < lowestRank ? "(" + text + ")" : text; }
    };

    Term literal(const Number& number) const {
        Term term{.text = number.text(),
                  .isReal = number.isReal,
                  .isWide = number.isReal,
                  .mayBeNegative = !(number.asReal() >= 0)};
        if (number.isReal && !std::isfinite(number.real)) {
            const char* sign = number.real < 0 ? "-" : "";
            term.text = isCpp_ ? fmt::format("({}{} / 0.0)", sign, std::isnan(number.real) ? "0.0" : "1.0")
                               : fmt::format("{}math.{}", sign, std::isnan(number.real) ? "nan" : "inf");
        } else if (!number.isReal && number.integer == std::numeric_limits<std::int64_t>::min()) {
            term.text = "(-9223372036854775807 - 1)";
        }
        term.rank = term.text.starts_with('-') ? kPrefixRank : kAtomRank;
        return term;
    }

    Term widened(Term term) const {
        if (!isCpp_ || term.isWide)
            return term;
        const bool isLiteral = parseInteger(term.text).has_value();
        term.text = isLiteral ? term.text + "LL" : "(long long)" + term.within(kAtomRank);
        term.rank = isLiteral ? term.rank : kPrefixRank;
        term.isWide = true;
        return term;
    }

    Term asReal(const Term& term) const {
        if (term.isReal || !isCpp_)
            return term;
        return {.text = parseInteger(term.text) ? term.text + ".0" : "double(" + term.text + ")",
                .isReal = true};
    }

    static Term call(std::string_view function, const std::vector<Term>& arguments) {
        std::vector<std::string> texts(arguments.size());
        std::ranges::transform(arguments, texts.begin(), &Term::text);
        return {.text = fmt::format("{}({})", function, join(texts, ", "))};
    }

    Term functionCall(const Node& node, std::vector<Term> arguments) const {
        const Op op = node.operation;
        for (Term& argument : arguments)
            argument = node.isReal ? asReal(argument) : widened(argument);
        const std::string name(spellingOf(kMathFunctions, op));
        const bool isOfAnyType = op == Op::Min || op == Op::Max || op == Op::Abs;
        if (isCpp_)
            return call(isOfAnyType && node.isReal ? "f" + name : name, arguments);
        if (!isNumPy_)
            return call(isOfAnyType ? name : "math." + name, arguments);
        static const std::map<Op, std::string> kOfNumPy{
            {Op::Min, "fmin"}, {Op::Max, "fmax"}, {Op::Pow, "float_power"}};
        return call("np." + (kOfNumPy.contains(op) ? kOfNumPy.at(op) : name), arguments);
    }

    Term choice(const std::vector<Term>& parts) const {
        if (isNumPy_)
            return call("np.where", parts);
        const std::string condition = parts[0].within(1);
        const std::string yes = parts[1].within(1);
        return {.text = isCpp_ ? fmt::format("{} ? {} : {}", condition, yes, parts[2].text)
                               : fmt::format("{} if {} else {}", yes, condition, parts[2].text),
                .rank = kChoiceRank,
                .isWide = parts[1].isWide || parts[2].isWide};
    }

    Term prefixed(Op op, const Term& operand) const {
        if (op == Op::Not && !isCpp_)
            return truth({.text = operand.within(kPrefixRank) + " == 0", .rank = 6});
        return {.text = std::string(spellingOf(kPrefixOperators, op)) + operand.within(kAtomRank),
                .rank = kPrefixRank,
                .isWide = operand.isWide && op != Op::Not};
    }

    /// An array of booleans does not add up as numbers do.
    Term truth(Term term) const {
        term.isWide = false;
        return isNumPy_ ? Term{.text = "1 * " + term.within(kAtomRank), .rank = kProductRank} : term;
    }

    std::optional<Term> infixAsCall(const Node& node, const Term& left, const Term& right) const {
        const Op op = node.operation;
        const bool isSigned = left.mayBeNegative || right.mayBeNegative;
        if (op == Op::Multiply && node.isReal && !wording_.realProduct.empty())
            return call(wording_.realProduct, {left, right});
        if (op == Op::Remainder && node.isReal)
            return call(isCpp_ ? "fmod" : "np.fmod", {asReal(left), asReal(right)});
        if (isCpp_)
            return std::nullopt;
        if (op == Op::And || op == Op::Or)
            return isNumPy_ ? truth(call(op == Op::And ? "np.logical_and" : "np.logical_or", {left, right}))
                            : call("bool", {{.text = left.within(1) + (op == Op::And ? " and " : " or ") +
                                                     right.within(1)}});
        if (op == Op::Divide && node.isReal && right.text == "0.0")
            return call("np.divide", {left, right});
        if ((op == Op::Divide || op == Op::Remainder) && !node.isReal && isSigned)
            return call(op == Op::Divide ? "lab.divide" : "lab.remainder", {left, right});
        return std::nullopt;
    }

    Term infix(const Node& node, Term left, const Term& right) const {
        const Op op = node.operation;
        if (const auto called = infixAsCall(node, left, right))
            return *called;
        const auto isSmall = [](const Term& term) {
            return std::abs(parseInteger(term.text).value_or(INT32_MAX)) < 1 << 15;
        };
        const bool shifts = op == Op::ShiftLeft || op == Op::ShiftRight;
        if (shifts ||
            (op >= Op::Add && op <= Op::Multiply && !right.isWide && !(isSmall(left) && isSmall(right))))
            left = widened(left);
        const Spelling& sign = *std::ranges::find(kInfixOperators, op, &Spelling::operation);
        // Few remember the ranks of the operators on bits, Python has others, and it chains comparisons.
        const int lowest = worksOnBits(op)                       ? kPrefixRank
                           : givesTruthValue(op) && op > Op::And ? 8
                                                                 : sign.rank;
        const bool floors = op == Op::Divide && !node.isReal && !isCpp_;
        const Term term{.text = fmt::format("{} {} {}", left.within(lowest), floors ? "//" : sign.text,
                                            right.within(std::max(lowest, sign.rank + 1))),
                        .rank = sign.rank,
                        .isWide = left.isWide || right.isWide};
        return givesTruthValue(op) ? truth(term) : term;
    }

    static bool mayBeNegative(Op op, const std::vector<Term>& parts) {
        if (givesTruthValue(op) || op == Op::Abs)
            return false;
        if (op == Op::Max)
            return parts[0].mayBeNegative && parts[1].mayBeNegative;
        // A hash lets its products overflow.
        const bool keepsSign =
            op == Op::Choose || op == Op::Min || op == Op::Add || op == Op::Divide || op == Op::Remainder ||
            (op >= Op::BitOr && op <= Op::ShiftRight) ||
            (op == Op::Multiply && parts[0].rank == kAtomRank && parts[1].text.size() < 10);
        return !keepsSign || std::ranges::any_of(parts, &Term::mayBeNegative);
    }

    Term termOf(const Node& node) const {
        const Op op = node.operation;
        if (op == Op::Variable)
            return {.text = wording_.variable, .mayBeNegative = false};
        if (const auto name = wording_.names.find(op == Op::Element ? node.name + "[0]" : node.name);
            name != wording_.names.end())
            return {.text = name->second,
                    .isReal = node.isReal,
                    .mayBeNegative = op == Op::Element || !(node.constant.asReal() >= 0)};
        if (op == Op::Constant)
            return literal(node.constant);
        std::vector<Term> parts;
        for (const int operand : node.operands)
            parts.push_back(termOf(nodes_[operand]));
        Term term;
        if (op == Op::Choose)
            term = choice(parts);
        else if (op >= Op::Min)
            term = functionCall(node, parts);
        else
            term = parts.size() == 1 ? prefixed(op, parts[0]) : infix(node, parts[0], parts[1]);
        term.isReal = node.isReal;
        term.mayBeNegative = mayBeNegative(op, parts);
        return term;
    }

    const std::vector<Node>& nodes_;
    const Wording& wording_;
    bool isCpp_;
    bool isNumPy_;
};

std::string Expression::literal(const Number& number, Language language) {
    Expression constant;
    constant.nodes_.push_back({.operation = Op::Constant, .isReal = number.isReal, .constant = number});
    return constant.source({.language = language});
}

std::string Expression::source(const Wording& wording) const {
    return Writer(*this, wording).write();
}

}  // namespace kernellab
