#pragma once

#include "tests/support/builds.h"

namespace kernellab {

/// Runs text on the device under test, through one session, as the window does.
class DeviceFixture {
public:
    bool hasDevice() { return session.chooseDevice(testDevice()).has_value(); }

    RunReport run(const std::string& text, const Overrides& overrides = {}) {
        return perform(runLaunches, text, overrides);
    }
    RunReport trace(const std::string& text, const Overrides& overrides = {}) {
        return perform(traceLaunches, text, overrides);
    }
    CompareReport compare(const std::string& text, const Overrides& overrides = {}) {
        return perform(compareLoops, text, overrides);
    }

    /// A buffer of the report as "1 2 3", or the report's findings if it has none of that name.
    QString values(const Report& report, const std::string& name) {
        for (const BufferHandle& buffer : report.buffers) {
            if (buffer.name != name)
                continue;
            const Bytes bytes = session.read(buffer, {0, buffer.count}).value();
            QStringList parts;
            for (std::size_t at = 0; at < bytes.size(); at += buffer.type.size)
                parts << qt(formatValue(buffer.type, &bytes[at]));
            return parts.join(' ');
        }
        return messagesOf(report.findings);
    }

    Session session;
    RunOptions options{testDevice(), 60, 0.05};
    Control control;

private:
    template <class JobReport>
    JobReport perform(JobReport (*job)(Session&, const Build&, const RunOptions&, const Control&),
                      const std::string& text, const Overrides& overrides) {
        const auto build = buildExperiment(
            {{{"test.cu", text}}, overrides, targetOf(session.chooseDevice(options.device).value())});
        JobReport report =
            build->ok() ? job(session, *build, options, control) : JobReport{{.findings = build->findings}};
        // Tests may share the GPU.
        std::erase_if(report.findings, [](const Finding& finding) { return finding.id == "gpu-busy"_id; });
        return report;
    }
};

}  // namespace kernellab
