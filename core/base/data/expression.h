#pragma once

#include "core/base/data/number.h"
#include "core/base/text/result.h"

namespace kernellab {

/// C arithmetic over named constants and at most one variable, such as `(i * 7919) % n`.
class Expression {
public:
    static constexpr std::size_t kMaxLength = 4000;
    static constexpr int kMaxNesting = 100;

    /// Findings have no location: the caller knows where the text stands. `NAME[0]` may be used of each of
    /// the `elements`, whose values only say which are real.
    static Result<Expression> parse(std::string_view text, const Params& constants,
                                    std::string_view variable = {}, const Params& elements = {});

    /// Fails on an integer division by zero, and on a shift or bit operation that C leaves undefined.
    Result<Number> evaluate(std::int64_t variable = 0, const Params& elements = {}) const;

    bool usesVariable() const;
    bool isReal() const;
    bool usesReals() const;
    const Params& constantsUsed() const { return constantsUsed_; }
    const std::vector<std::string>& elementsUsed() const { return elementsUsed_; }

    /// NumPy is Python over an array of values of the variable.
    enum class Language { Cpp, Python, NumPy };

    struct Wording {
        Language language = Language::Cpp;
        std::string variable{};
        /// For constants, and for elements as "NAME[0]", all of 64 bits. A constant without one is written as
        /// its value.
        std::map<std::string, std::string> names{};
        std::string realProduct{};  // A function in place of *, where that would be fused with an addition.
    };

    /// The same arithmetic as source, with no more brackets than it needs. Python divides as C does through
    /// lab.divide and lab.remainder, which are left out where neither side can be negative: the variable
    /// and the constants are taken to keep their sign.
    std::string source(const Wording& wording) const;

    static std::string literal(const Number& number, Language language);

    enum class Operation : std::uint8_t;

private:
    struct Node {
        Operation operation{};
        bool isReal = false;  // The type of the node's value, which C fixes without evaluating it.
        Number constant{};
        std::vector<int> operands{};
        std::string name{};  // Of a param or an element.
    };
    class Parser;
    class Writer;

    Number valueOf(int node, std::int64_t variable, const Params& elements, const char*& problem) const;

    std::vector<Node> nodes_;  // The root is the last.
    Params constantsUsed_;
    std::vector<std::string> elementsUsed_;
};

Result<Number> evaluate(std::string_view text, const Params& constants);

}  // namespace kernellab
