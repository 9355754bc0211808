#include "core/experiment/loop_code/loop_terms.h"

#include "core/base/text/strings.h"
#include "core/experiment/compare/step_facts.h"

#include <fmt/core.h>

#include <algorithm>

namespace kernellab {

LoopTerms::LoopTerms(const Workload& work)
    : repeat(work.plan.loop->repeat), hasChores(repeat.until || !repeat.zero.empty()),
      changesEachStep(std::ranges::any_of(work.calls, &Launch::changesEachStep, &Workload::Call::launch)),
      work_(work) {
    for (const int buffer : repeat.zero)
        (isLargeZero(work.buffers[buffer].spec.bytes()) ? largeZeros : smallZeros).push_back(buffer);
}

std::string LoopTerms::setting(const char* key, const char* usual, CodeLanguage language) const {
    const Setting* given = work_.experiment->loop()->find(key);
    const std::string text = given ? work_.writeWhole(Workload::formulaOf(*given), language) : usual;
    return contains(text, " ") ? "(" + text + ")" : text;
}

std::string LoopTerms::steps(CodeLanguage language) const {
    return setting("steps", "", language);
}

std::string LoopTerms::every(CodeLanguage language) const {
    return setting("every", "1", language);
}

std::string LoopTerms::isTested(CodeLanguage language) const {
    return every(language) == "1" ? "" : fmt::format("(step + 1) % {} == 0", every(language));
}

bool LoopTerms::hasFixedTests() const {
    return parseInteger(steps(CodeLanguage::Cpp)) && parseInteger(every(CodeLanguage::Cpp));
}

void LoopTerms::swap(CodeText& code, const std::optional<std::vector<int>>& names) const {
    for (const std::vector<int>& rotation : repeat.rotations) {
        if (names && std::ranges::find_first_of(rotation, *names) == rotation.end())
            continue;
        std::vector<std::string> before;
        for (const int buffer : rotation)
            before.push_back(work_.buffers[buffer].name);
        std::vector<std::string> after = before;
        std::rotate(after.begin(), after.begin() + 1, after.end());
        code.statement(code.isPython() ? join(before, ", ") + " = " + join(after, ", ")
                                       : fmt::format("lab::{}({})", before.size() == 2 ? "swap" : "rotate",
                                                     join(before, ", ")));
    }
}

std::int64_t LoopTerms::wholePeriods(std::int64_t wanted) const {
    Repetition endless = repeat;
    endless.steps = INT32_MAX;
    return std::max<std::int64_t>(1, wanted / endless.period()) * endless.period();
}

}  // namespace kernellab
