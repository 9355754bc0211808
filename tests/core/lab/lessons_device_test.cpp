#include "core/base/text/strings.h"
#include "core/lab/lessons/examiner.h"
#include "tests/support/device_fixture.h"

namespace kernellab {

/// The lessons that ship.
class LessonsDeviceTest : public QObject {
    Q_OBJECT
    DeviceFixture device_;
    const std::vector<Lesson> lessons_ = lessons();
    std::map<int, Examiner> examiners_;

    QString verdictOn(int number, const std::string& text) {
        Examiner& examiner = examiners_.try_emplace(number, lessons_[number - 1]).first->second;
        return qt(join(examiner.check(device_.session, {"answer.cu", text}, device_.options).reasons, " "));
    }

private slots:
    void initTestCase() {
        if (!device_.hasDevice())
            QSKIP("This machine does not have the device.");
    }

    void failsAtTheStartAndPassesOnTheSolution_data() {
        QTest::addColumn<int>("number");
        int number = 0;
        for (const Lesson& lesson : lessons_)
            QTest::newRow(lesson.title.c_str()) << ++number;
        QCOMPARE(number, 19);
    }
    void failsAtTheStartAndPassesOnTheSolution() {
        QFETCH(int, number);
        const Lesson& lesson = lessons_[number - 1];
        KL_VERIFY_CLEAN(lesson.mistakes);
        QVERIFY(lesson.check.hints.size() >= 2);
        KL_VERIFY_CLEAN(Examiner(lesson).prepare(device_.session, device_.options).value());
        QVERIFY(!verdictOn(number, lesson.start.text).isEmpty());
        QCOMPARE(verdictOn(number, lesson.solution->text), "");
        KL_VERIFY_CLEAN(device_.run(lesson.solution->text).findings);
    }

    void refusesATemptingAnswer_data() {
        QTest::addColumn<int>("number");
        QTest::addColumn<QString>("answer");
        QTest::addColumn<QString>("reason");
        // Each is the solution with one change.
        const auto row = [this](int number, const char* right, const char* wrong, const char* reason) {
            QVERIFY2(contains(lessons_[number - 1].solution->text, right), right);
            QTest::addRow("%d: %s", number, wrong)
                << number << qt(replaceAll(lessons_[number - 1].solution->text, right, wrong)) << reason;
        };
        row(1, "<<<1, 4>>>", "<<<4, 1>>>", "Are the two swapped?");
        row(1, "squares<<<1, 4>>>(out);", "", "No child was launched.");
        row(1, "squares<<<1, 4>>>(out);", "out[1] = 1; out[2] = 4; out[3] = 9; squares<<<1, 1>>>(out);",
            "asks for a launch of squares");
        row(2, "threadIdx.x == 0", "blockIdx.x == 0", "out[0] is 32, and should be 1.");
        row(2, "threadIdx.x == 0", "threadIdx.x == 1", "With threads = 1");
        row(2, "threadIdx.x == 0", "threadIdx.x % 32 == 0", "With threads = 100");
        row(3, "4>>>(out);\n",
            "4, 0, cudaStreamFireAndForget>>>(out); // ignore unordered-launches data-race\n",
            "Nothing orders the two launches");
        row(3, "squares<<<1, 4>>>", "squares<<<1, 4, 0, cudaStreamTailLaunch>>>",
            "out[1] is 1, and should be 2.");
        row(4, "total<<<1, 1, 0, cudaStreamTailLaunch>>>(out);", "out[4] = 14;", "With first = 5");
        row(4, "out[0] + out[1] + out[2] + out[3]", "14", "With first = 5");
        row(4, "cudaStreamTailLaunch", "cudaStreamFireAndForget", "Nothing orders the two launches");
        row(5, "= weights.of[threadIdx.x]", "= threadIdx.x == 2 ? 5 : threadIdx.x + 2", "With scale = 7");
        row(5, "<<<1, 3>>>", "<<<3, 1>>>", "Are the two swapped?");
        row(6, ", 0, cudaStreamTailLaunch", "", "does not wait for the other blocks");
        row(6, "out[1] = out[0]", "out[1] = 200000", "With blocks = 77");
        row(7, "n <= 16", "n < 16", "15 grids ran, and there should be 7.");
        row(7, "n <= 16", "n == 16", "With n = 8");
        row(7, "first + i)", "first)", "should be 2016");
        row(8, "n / 256, 256", "16, 256", "With n = 768");
        row(8, "n / 256, 256", "1, n", "failed");
        row(9, "// [buffers]", "// arch = 'compute_90' # ignore virtual-arch-no-cubin\n// [buffers]",
            "compute_90");
        row(9, "count = 4 }", "count = 4, init = 'i * i' }", "must start with the values");
        row(10, "return x * x;", "return x + x;", "out[1] is 2");
        row(10, "square(out[threadIdx.x])", "threadIdx.x * threadIdx.x", "With first = 6");
        row(11, "extern \"C\" ", "", "no symbol 'parent'");
        row(11, "child<<<1, 4>>>(out);", "printf(\"child 3\");", "No child was launched.");
        row(12, "answer(out);", "*out = 42;", "With half = 50");
        row(12, "kernel = \"ask\"", "kernel = \"answer\"", "answer");
        row(13, "steps = \"n\"", "steps = 200", "With n = 7");
        row(13, "block = 32", "block = 1", "out[1] is 200");
        row(14, "__syncthreads();", "__syncwarp();", "A child is sure to see only");
        row(14, "__syncthreads();", "__threadfence();", "A child is sure to see only");
        row(15, "atomicAdd(total, sum)", "__syncthreads(); *total += sum", "Nothing orders the two launches");
        row(15, "atomicAdd(total, sum)", "*total = 496", "With rows = 9");
        row(16, "cudaStreamTailLaunch", "cudaStreamFireAndForget", "");
        row(16, "values[0] > 1", "*rounds < 6", "With first = 5000");
        row(17, "2 * height[i];", "2 * height[i]; __threadfence(); height[i] += 0 * left + speed[i];",
            "No barrier lies between them");
        row(17, "kernel = \"move\"", "kernel = \"pull\"", "height[1] is 1");
        row(19, "r * kWidth", "r * 4", "sums[1]");
        row(18, "i < r % 16 + 1", "i < 16", "variant:flat: sums[0] is 120");
        row(18, "  if (r >= rows) return;\n", "  if (r >= rows - 1) return;\n", "sums[999]");
    }
    void refusesATemptingAnswer() {
        QFETCH(int, number);
        QFETCH(QString, answer);
        QFETCH(QString, reason);
        const QString verdict = verdictOn(number, answer.toStdString());
        QVERIFY(!verdict.isEmpty());
        KL_VERIFY_CONTAINS(verdict, reason);
    }

    void aLessonOnLoopsHasRecordedTimes() {
        for (const Lesson& lesson : lessons_) {
            if (!lesson.check.compares)
                continue;
            const Mark mark = Examiner(lesson).check(
                device_.session, {lesson.start.name, lesson.solution->text}, device_.options);
            const std::optional<Comparison>& recorded = std::get<CompareReport>(mark.report).recorded;
            QVERIFY(recorded && contains(recorded->device.name, "H100"));
            QCOMPARE(recorded->sources[0].text, lesson.solution->text);
        }
    }
};

KL_TEST(LessonsDeviceTest)

}  // namespace kernellab

#include "lessons_device_test.moc"
