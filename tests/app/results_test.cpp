#include "core/experiment/compare/json_parts.h"
#include <QXmlStreamReader>
#include <QtEndian>

#include "core/experiment/compare/result_file.h"
#include "core/experiment/compare/sweep.h"
#include "core/lab/report/csv.h"
#include "tests/app/command.h"
#include "tests/support/builds.h"

namespace kernellab {

class ResultsTest : public QObject {
    Q_OBJECT

    // Written by the first version with result files, on an H100. It must open in every later one.
    const QString sweep_ = "tests/cases/results/sweep_format_1.json";

private slots:
    void opensFormat1Whole() {
        const Comparison comparison = readResultFile(sweep_.toStdString()).value();
        QCOMPARE(comparison.swept, std::vector<std::string>{"n"});
        // Written again, it gains keys and loses nothing.
        const Json stored = Json::parse(readFile(sweep_.toStdString(), 1 << 24).value());
        for (const Json& change : Json::diff(stored, Json::parse(toResultFile(comparison))))
            QVERIFY2(change["op"] == "add", change.dump().c_str());
    }

    void refusesWhatIsNoResultFile() {
        for (const std::string& text : std::vector<std::string>{
                 "", "[]", "{}", R"({"format":"kernellab-results","version":1})", std::string(100000, '[')})
            QCOMPARE(idsOf(parseResultFile(text, "f").error()), "unreadable-input");
        KL_VERIFY_CONTAINS(
            messagesOf(parseResultFile(R"({"format":"kernellab-results","version":99})", "f").error()),
            "newer");
    }

    void findsWhereTheLinesCross() {
        const auto at = [](const char* strategy, int n, double us) {
            return Row{strategy, {{"n", Number::ofInteger(n)}}, Row::State::Matches, {}, {us}};
        };
        Comparison comparison{
            {},
            {at("host-sync", 10, 1), at("graph", 10, 2), at("host-sync", 1000, 4), at("graph", 1000, 2)},
            {}};
        comparison.swept = {"n"};
        QCOMPARE(findCrossovers(seriesOf(comparison)).at(0).x, 100.0);
        QCOMPARE(verdict(comparison), "host-sync is fastest up to about n = 100, then graph.");
    }

    void keepsTextAsTextInCsvAndSvg() {
        Comparison comparison = readResultFile("resources/recorded/smooth_loop.json").value();
        comparison.rows.back().strategy = "own:sum<b, 2>";
        comparison.device.name = "=cmd&\"x\"";
        KL_VERIFY_CONTAINS(qt(toCsv(comparison)), "\n\"own:sum<b, 2>\",");
        KL_VERIFY_CONTAINS(qt(toCsv(comparison)), ",\"'=cmd&\"\"x\"\"\",");
        const Scratch scratch;
        QCOMPARE(runKernellab({"compare", qt(scratch.write("r.json", toResultFile(comparison))), "--chart",
                               qt(scratch.path("c.SVG"))})
                     .status,
                 0);
        QString text;
        QXmlStreamReader svg(QByteArray::fromStdString(scratch.read("c.SVG")));
        while (!svg.atEnd())
            text += svg.readNext() == QXmlStreamReader::Characters ? svg.text().toString() : QString();
        QVERIFY(!svg.hasError());
        KL_VERIFY_CONTAINS(text.simplified(), "own:sum<b, 2>");
    }

    void writesAPictureWithNoDisplay() {
        const Scratch scratch;
        const CommandResult result = runKernellab({"compare", sweep_, "--chart", qt(scratch.path("c.png")),
                                                   "--csv", qt(scratch.path("c.csv")), "--json"});
        QCOMPARE(result.status, 0);
        const std::string picture = scratch.read("c.png");
        QCOMPARE(qt(picture.substr(1, 3)), "PNG");
        constexpr int kWidthOffset = 16;
        QCOMPARE(qFromBigEndian<qint32>(picture.data() + kWidthOffset), 1800);
        QCOMPARE(qt(scratch.read("c.csv")).count('\n'), result.json["rows"].toArray().size() + 1);
    }
};

KL_TEST(ResultsTest)

}  // namespace kernellab

#include "results_test.moc"
