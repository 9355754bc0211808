#include "core/base/data/expression.h"
#include "core/base/data/small_floats.h"
#include "core/base/data/value_type.h"
#include "core/base/text/bytes.h"
#include "core/base/text/strings.h"
#include "tests/support/harness.h"

#include <random>

namespace kernellab {

class DataTest : public QObject {
    Q_OBJECT
private slots:
    void evaluatesAsC_data() {
        QTest::addColumn<QString>("result");
        const std::pair<const char*, const char*> rows[] = {
            {"(n + 255) / 256", "16"},
            {"-7 / 2", "-3"},
            {"-7 % 3", "-1"},
            {"7 / 2.0", "3.5"},
            {"1 / 2 * 2.0", "0.0"},
            {"1 << 40", "1099511627776"},
            {"1 + 2 << 3 & 31 | 4", "28"},
            {"n > 1 ? 1 : 2.0", "1.0"},
            {"0 && 1 / 0", "0"},
            {"1e-5", "1e-05"},
            {"0xE-1", "13"},
            {"010 + 2ull + .5f", "10.5"},
            {"min(n, 3) + sqrt(4)", "5.0"},
            {"!n + ~0", "-1"},
            {"9223372036854775807 + 1", "-9223372036854775808"},
            {"1 / 0", "Division by zero."},
            {"m + 1", "Unknown name 'm'. Did you mean 'n'?"},
            {"(1", "A ')' is missing."},
            {"1 2", "Unexpected '2'."},
            {"1.5 << 1", "Shifts and bit operations need integers."},
            {"1 << 64", "A shift must be by 0 to 63 bits."}};
        for (const auto& [text, result] : rows)
            QTest::newRow(text) << result;
    }
    void evaluatesAsC() {
        const auto value = evaluate(QTest::currentDataTag(), {{"n", Number::ofInteger(4096)}});
        QTEST(qt(value ? value->text() : value.error()[0].message), "result");
    }

    void refusesDeepAndLongExpressions() {
        KL_VERIFY_CONTAINS(
            messagesOf(evaluate(std::string(500, '(') + "1" + std::string(500, ')'), {}).error()), "deeper");
        KL_VERIFY_CONTAINS(messagesOf(evaluate(std::string(1'000'000, '-'), {}).error()), "longer");
    }

    void writesPythonThatDividesAsC() {
        const auto python = [](const char* text) {
            return qt(Expression::parse(text, {{"n", Number::ofInteger(8)}}, "step")
                          ->source({.language = Expression::Language::Python,
                                    .variable = "step",
                                    .names = {{"n", "n"}}}));
        };
        QCOMPARE(python("((n + 255)) / 256"), "(n + 255) // 256");
        QCOMPARE(python("(step - 4) / 3 % 2"), "lab.remainder(lab.divide(step - 4, 3), 2)");
        QCOMPARE(python("step & 1 == 1 ? 1 < n < 3 : sqrt(n)"),
                 "(1 < n) < 3 if step & (1 == 1) else math.sqrt(n)");
    }

    void writesSourceWithTheSameValue() {
        const auto withoutCasts = [](const std::string& code) { return replaceAll(code, "(long long)", ""); };
        std::mt19937 random(2);
        const char* pieces[] = {"i",  "3", "7", "2.5", "+", "-", "*", "/",
                                "<<", "&", "<", "(",   ")", "?", ":", "!"};
        int parsed = 0;
        for (int round = 0; round < 40000; ++round) {
            std::string text;
            for (auto n = random() % 8; n > 0; --n)
                text += std::string(pieces[random() % std::size(pieces)]) + " ";
            const auto expression = Expression::parse(text, {}, "i");
            if (const auto value = expression ? expression->evaluate(5) : Failure(Findings())) {
                QCOMPARE(evaluate(withoutCasts(expression->source({.variable = "5"})), {}).value().text(),
                         value->text());
                ++parsed;
            }
        }
        QVERIFY(parsed > 1000);
    }

    void knowsTheUsualSpellingsOfTypes() {
        const std::pair<const char*, const char*> rows[] = {{"unsigned int", "unsigned"},
                                                            {"uint8_t", "unsigned char"},
                                                            {"long", "long long"},
                                                            {"std::size_t", "unsigned long long"},
                                                            {"long unsigned int", "unsigned long long"},
                                                            {"const Float", "float"},
                                                            {"signed char", "char"},
                                                            {"uchar4", "uchar4"},
                                                            {"half2", "__half2"},
                                                            {"float32", "float"},
                                                            {"short int", "short"}};
        for (const auto& [spelling, name] : rows)
            QCOMPARE(builtInType(spelling).value().name, name);
        QCOMPARE(builtInType("double3")->size, 24U);
        QVERIFY(!builtInType("float5"));
    }

    void convertsEveryHalfBothWays() {
        for (unsigned bits = 0; bits < 0x10000; ++bits)
            if (const double value = Half::toDouble(bits); !std::isnan(value))
                QCOMPARE(unsigned{Half::fromDouble(value)}, bits);
        QCOMPARE(Half::toDouble(Half::fromDouble(2049)), 2048.0);
        QCOMPARE(Half::toDouble(Half::fromDouble(2049, Rounding::Up)), 2050.0);
        QVERIFY(std::isinf(Half::toDouble(Half::fromDouble(65520))));
    }
};

KL_TEST(DataTest)

}  // namespace kernellab

#include "data_test.moc"
