#include "core/base/strings.h"
#include "core/doctor/causes.h"
#include "tests/support/harness.h"

#include <QDirIterator>
#include <QRegularExpression>

namespace kernellab {

class CausesTest : public QObject {
    Q_OBJECT
private slots:
    void everyIdInTheCodeHasAnEntry() {
        const QRegularExpression use(R"re(\b(?:fail|error|warning|note)\(\s*"([a-z]+(?:-[a-z]+)*)",)re");
        int seen = 0;
        for (const char* folder : {"core", "app", "ui"}) {
            for (QDirIterator files(folder, {"*.cpp", "*.h"}, QDir::Files, QDirIterator::Subdirectories);
                 files.hasNext();) {
                for (const auto& match :
                     use.globalMatch(qt(readFile(files.next().toStdString(), 1 << 20).value()))) {
                    QVERIFY2(findCause(match.captured(1).toStdString()), qPrintable(match.captured(1)));
                    ++seen;
                }
            }
        }
        QVERIFY(seen > 50);
    }

    /// KERNELLAB_UPDATE=1 rewrites the table instead.
    void theDocsListEveryCause() {
        std::string table = "| Id | Meaning | Fix | Exit |\n|---|---|---|---|\n";
        const auto cell = [](const std::string& text) {
            return replaceAll(replaceAll(text, "<", "\\<"), "__", "\\_\\_");
        };
        for (const Cause& cause : causes())
            table += "| `" + cause.id + "` | " + cell(cause.meaning) + " | " + cell(cause.fix) + " | " +
                     std::to_string(static_cast<int>(cause.exit)) + " |\n";
        const std::string page = readFile("docs/findings.md", 1 << 20).value();
        const std::size_t start = page.find("| Id |");
        if (qEnvironmentVariableIsSet("KERNELLAB_UPDATE"))
            QVERIFY(writeFileAtomically("docs/findings.md", page.substr(0, start) + table));
        else
            QCOMPARE(qt(page.substr(start)), qt(table));
    }
};

KL_TEST(CausesTest)

}  // namespace kernellab

#include "causes_test.moc"
