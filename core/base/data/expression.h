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
    bool usesReals() const;
    const Params& constantsUsed() const { return constantsUsed_; }
    const std::vector<std::string>& elementsUsed() const { return elementsUsed_; }

    /// How source() writes what is not plain arithmetic.
    struct Wording {
        std::string variable;
        std::map<std::string, std::string> elements{};
        std::string realProduct{};  // A function in place of *, where that would be fused with an addition.
    };

    /// The same arithmetic as C++ source, with the constants filled in.
    std::string source(const Wording& wording) const;

    enum class Operation : std::uint8_t;

private:
    struct Node {
        Operation operation{};
        bool isReal = false;  // The type of the node's value, which C fixes without evaluating it.
        Number constant{};    // For an element, its index in elementsUsed_.
        std::vector<int> operands{};
    };
    class Parser;

    Number valueOf(int node, std::int64_t variable, const Params& elements, const char*& problem) const;
    std::string sourceOf(int node, const Wording& wording) const;

    std::vector<Node> nodes_;  // The root is the last.
    Params constantsUsed_;
    std::vector<std::string> elementsUsed_;
};

Result<Number> evaluate(std::string_view text, const Params& constants);

}  // namespace kernellab
