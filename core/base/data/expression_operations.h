#pragma once

#include "core/base/data/expression.h"

#include <algorithm>
#include <span>

namespace kernellab {

// clang-format off
enum class Expression::Operation : std::uint8_t {
    Constant, Variable, Element, Choose, Negate, Not, Complement,
    Or, And, Equal, Unequal, AtMost, AtLeast, Less, Greater,
    BitOr, BitXor, BitAnd, ShiftLeft, ShiftRight, Add, Subtract, Multiply, Divide, Remainder,
    Min, Max, Abs, Pow, Sqrt, Sin, Cos, Exp, Log, Floor, Ceil,
};
// clang-format on

namespace arithmetic {

using Op = Expression::Operation;

struct Spelling {
    std::string_view text;
    Op operation;
    int rank;  // An operator's precedence, or a function's number of arguments.
};

// Longer spellings stand before their prefixes.
constexpr Spelling kInfixOperators[] = {
    {"||", Op::Or, 1},        {"&&", Op::And, 2},        {"==", Op::Equal, 6},   {"!=", Op::Unequal, 6},
    {"<<", Op::ShiftLeft, 8}, {">>", Op::ShiftRight, 8}, {"<=", Op::AtMost, 7},  {">=", Op::AtLeast, 7},
    {"|", Op::BitOr, 3},      {"^", Op::BitXor, 4},      {"&", Op::BitAnd, 5},   {"<", Op::Less, 7},
    {">", Op::Greater, 7},    {"+", Op::Add, 9},         {"-", Op::Subtract, 9}, {"*", Op::Multiply, 10},
    {"/", Op::Divide, 10},    {"%", Op::Remainder, 10}};
constexpr Spelling kPrefixOperators[] = {{"-", Op::Negate, 1}, {"!", Op::Not, 1}, {"~", Op::Complement, 1}};
constexpr Spelling kMathFunctions[] = {{"min", Op::Min, 2},     {"max", Op::Max, 2},   {"abs", Op::Abs, 1},
                                       {"pow", Op::Pow, 2},     {"sqrt", Op::Sqrt, 1}, {"sin", Op::Sin, 1},
                                       {"cos", Op::Cos, 1},     {"exp", Op::Exp, 1},   {"log", Op::Log, 1},
                                       {"floor", Op::Floor, 1}, {"ceil", Op::Ceil, 1}};

inline std::string_view spellingOf(std::span<const Spelling> table, Op operation) {
    const auto found = std::ranges::find(table, operation, &Spelling::operation);
    return found == table.end() ? "" : found->text;
}

inline bool givesTruthValue(Op op) {
    return op == Op::Not || (op >= Op::Or && op <= Op::Greater);
}

inline bool worksOnBits(Op op) {
    return op == Op::Complement || (op >= Op::BitOr && op <= Op::ShiftRight);
}

}  // namespace arithmetic
}  // namespace kernellab
