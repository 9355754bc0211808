#include "core/base/text/strings.h"
#include "core/experiment/block/experiment.h"
#include "core/experiment/block/form.h"
#include "tests/support/harness.h"

namespace kernellab {

class FormTest : public QObject {
    Q_OBJECT

    const std::string text_ = "// /// kernellab\n// [buffers]  # kept\n// a = { type = \"int\", count = 4 }\n"
                              "// [[launch]]\n// grid = 1  # one\n// [limits]\n// ///\nint x;\n";
    const Setting root_ = parseExperiment({"a.cu", text_}).value().root;
    const Setting& buffer_ = root_.find("buffers")->items[0];
    const Setting& launch_ = root_.find("launch")->items[0];

    QString with(std::string_view from, std::string_view to) const { return qt(replaceAll(text_, from, to)); }

private slots:
    void addsKeys() {
        QCOMPARE(qt(join(missingKeys(buffer_, {"buffers", "a"}), " ")), "init seed set");
        QCOMPARE(qt(withKeyAdded(buffer_, text_, "init", "i % 2")), with("4 }", "4, init = \"i % 2\" }"));
        QCOMPARE(qt(withKeyAdded(launch_, text_, "shared", "64")), with("one\n", "one\n// shared = 64\n"));
        QCOMPARE(qt(withSectionValue(root_, text_, "limits", "heap_bytes", "8")),
                 with("[limits]\n", "[limits]\n// heap_bytes = 8\n"));
    }

    void addsSections() {
        QCOMPARE(qt(withSectionValue(root_, text_, "params", "n", "8")),
                 with("// ///\n", "//\n// [params]\n// n = 8\n// ///\n"));
        QCOMPARE(qt(withLinesAppended("int x;\r\n", "[limits]")),
                 "// /// kernellab\r\n// [limits]\r\n// ///\r\nint x;\r\n");
    }

    void turnsALoopsKernelIntoAListAndKeepsItsKeysAboveThat() {
        const auto rootOf = [](const std::string& text) {
            return parseExperiment({"a.cu", text}).value().root;
        };
        const std::string single =
            "// /// kernellab\n// [loop]\n// kernel = \"k\"  # kept\n// steps = 3\n// grid = 1\n// ///\n";
        const std::string listed = withStepLaunchAdded(*rootOf(single).find("loop"), single, "grid = 2");
        QCOMPARE(qt(withSectionValue(rootOf(listed), listed, "loop", "zero", R"(["a"])")),
                 "// /// kernellab\n// [loop]\n// steps = 3\n// zero = [\"a\"]\n//\n// [[loop.launch]]\n"
                 "// kernel = \"k\"  # kept\n// grid = 1\n//\n// [[loop.launch]]\n// grid = 2\n// ///\n");
        QCOMPARE(qt(join(missingKeys(*rootOf(listed).find("loop"), {"loop"}), " ")),
                 "zero swap until every reset outputs tolerance");
    }

    void removesKeysAndSections() {
        QCOMPARE(qt(withoutSetting(buffer_.items[0], text_)), with("type = \"int\", ", ""));
        QCOMPARE(qt(withoutSetting(buffer_.items[1], text_)), with(", count = 4", ""));
        QCOMPARE(qt(withoutSetting(buffer_, text_)), with("// a = { type = \"int\", count = 4 }\n", ""));
        QCOMPARE(qt(withoutSetting(launch_, text_)), with("// [[launch]]\n// grid = 1  # one\n", ""));
        QCOMPARE(qt(withoutSetting(*root_.find("limits"), text_)), with("// [limits]\n", ""));
    }
};

KL_TEST(FormTest)

}  // namespace kernellab

#include "form_test.moc"
