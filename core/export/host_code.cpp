#include "core/export/host_code.h"

#include "core/base/demangle.h"
#include "core/base/strings.h"
#include "core/data/expression.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace kernellab {
namespace {

/// For Python's struct module, in the order of Scalar.
char packCode(Scalar scalar) {
    return "?bBhHiIqQQeHfd"[static_cast<int>(scalar)];
}

class HostWriter {
public:
    HostWriter(Language language, const Program& program, const Schedule& schedule,
               const std::vector<BufferSpec>& buffers)
        : isCpp_(language == Language::Cpp), program_(program), schedule_(schedule), buffers_(buffers),
          depth_(isCpp_ ? 1 : 0) {}

    Result<std::string> write(const Limits& limits) && {
        // By CUlimit.
        for (const auto& [limit, value] : {std::pair(0, limits.stackBytes),
                                           {1, limits.printfBytes},
                                           {2, limits.heapBytes},
                                           {4, limits.pendingLaunches}})
            if (value != 0)
                say(fmt::format("check(cuCtxSetLimit(CUlimit({}), {}));", limit, value),
                    fmt::format("set_limit({}, {})", limit, value));
        for (std::size_t i = 0; i < schedule_.launches.size(); ++i)
            declare(schedule_.launches[i], fmt::format("launch{}", i));
        KL_CHECK(drive());
        wait();
        if (schedule_.errorBuffer >= 0) {
            readFirst("lost", schedule_.errorBuffer, Scalar::I32);
            say(R"(if (lost) throw std::runtime_error("A device launch was lost.");)",
                R"(assert not lost, "A device launch was lost.")");
        }
        return std::move(text_);
    }

private:
    void say(const std::string& cpp, const std::string& python) {
        if (const std::string& line = isCpp_ ? cpp : python; !line.empty())
            text_ += std::string(static_cast<std::size_t>(depth_) * (isCpp_ ? 2 : 4), ' ') + line + "\n";
    }

    void wait() { say("check(cuStreamSynchronize(stream));", "stream.synchronize()"); }
    void launch(const std::string& name) { say(name + "(stream);", name + "()"); }

    void put(const std::string& launch, std::uint64_t offset, Scalar scalar, const std::string& value,
             const std::string& remark) {
        say(fmt::format("{}.put<{}>({}, {});{}", launch,
                        scalar == Scalar::Pointer ? "CUdeviceptr" : scalarType(scalar).name, offset, value,
                        remark.empty() ? "" : "  // " + remark),
            fmt::format("{}.put({}, \"{}\", {}){}", launch, offset, packCode(scalar), value,
                        remark.empty() ? "" : "  # " + remark));
    }

    void readFirst(const char* variable, int buffer, Scalar scalar) {
        say(fmt::format("{1} {0}; check(cuMemcpyDtoH(&{0}, buffers[{2}], sizeof {0}));", variable,
                        scalarType(scalar).name, buffer),
            fmt::format("{} = first_element({}, \"{}\")", variable, buffer, packCode(scalar)));
    }

    /// What is zero is left out. A struct is written a word at a time.
    void putValue(const Launch& launch, const std::string& name, const Parameter& parameter) {
        const std::uint8_t* bytes = &launch.parameters[parameter.offset];
        const bool isPlain = parameter.scalar && *parameter.scalar != Scalar::F16 &&
                             *parameter.scalar != Scalar::BF16 &&
                             std::isfinite(loadNumber(*parameter.scalar, bytes).asReal());
        const Scalar unit = isPlain ? *parameter.scalar : parameter.size % 4 == 0 ? Scalar::U32 : Scalar::U8;
        for (std::uint32_t at = 0; at < parameter.size; at += sizeOf(unit))
            if (std::any_of(bytes + at, bytes + at + sizeOf(unit),
                            [](std::uint8_t byte) { return byte != 0; }))
                put(name, parameter.offset + at, unit,
                    isReal(unit) ? loadNumber(unit, bytes + at).text() : formatScalar(unit, bytes + at),
                    parameter.name);
    }

    void declare(const Launch& launch, const std::string& name) {
        std::vector<std::string> offsets;
        for (const std::uint32_t offset : launch.offsets)
            offsets.push_back(std::to_string(offset));
        const auto braced = [](const Dim3& extent) {
            return fmt::format("{{{}, {}, {}}}", extent[0], extent[1], extent[2]);
        };
        say("// " + demangle(launch.kernel), "# " + demangle(launch.kernel));
        say(fmt::format("Launch {}{{kernel(\"{}\"), {}, {}, {}, {}, {{{}}}, std::vector<char>({})}};", name,
                        launch.kernel, braced(launch.grid), braced(launch.block), launch.sharedBytes,
                        launch.isCooperative, join(offsets, ", "), launch.parameters.size()),
            fmt::format("{} = Launch(\"{}\", {}, {}, {}, [{}], {})", name, launch.kernel,
                        describe(launch.grid), describe(launch.block), launch.sharedBytes,
                        join(offsets, ", "), launch.parameters.size()));
        for (const Parameter& parameter : program_.findSymbol(launch.kernel)->parameters)
            putValue(launch, name, parameter);
        for (const PointerSlot& slot : launch.pointers)
            put(name, slot.offset, Scalar::Pointer, fmt::format("buffers[{}]", slot.buffer),
                buffers_[slot.buffer].name);
        if (launch.shrinksToFit)
            say(name + ".shrink_to_fit();", name + ".shrink_to_fit()");
    }

    Status stepLoop() {
        say(fmt::format("for (long long step = 0; step < {}; ++step) {{", schedule_.steps),
            fmt::format("for step in range({}):", schedule_.steps));
        ++depth_;
        say("Launch& launch = step % 2 ? launch1 : launch0;", "launch = launch1 if step % 2 else launch0");
        for (const StepSlot& slot : schedule_.launches[0].stepSlots) {
            if (!isCpp_ && trim(slot.expression) != "step")
                return fail("cannot-export",
                            fmt::format("Python does not work out '{}' as C does.", slot.expression),
                            schedule_.launches[0].where,
                            "Pass plain \"step\" and do the arithmetic in the kernel, or export to C++.");
            put("launch", slot.offset, slot.scalar,
                Expression::parse(slot.expression, slot.params, "step")->source("step"), {});
        }
        launch("launch");
        if (schedule_.drive == Drive::HostSync)
            wait();
        if (const auto& until = schedule_.until) {
            readFirst("value", until->buffer, until->scalar);
            const std::string test =
                fmt::format("value {} {}", until->test, Number::ofReal(until->limit).text());
            say(fmt::format("if ({} || step + 1 == {}) break;", test, schedule_.steps),
                fmt::format("if {} or step + 1 == {}:\n        break", test, schedule_.steps));
            if (until->reset)
                say(fmt::format(
                        "value = {}; check(cuMemcpyHtoDAsync(buffers[{}], &value, sizeof value, stream));",
                        *until->reset, until->buffer),
                    fmt::format("set_first_element({}, \"{}\", {})", until->buffer, packCode(until->scalar),
                                *until->reset));
        }
        --depth_;
        say("}", "");
        return {};
    }

    Status drive() {
        const bool isGraph = schedule_.drive == Drive::Graph || schedule_.drive == Drive::GraphWhile;
        const int inBody = schedule_.drive == Drive::GraphWhile ? schedule_.bodySize : 0;
        if (isGraph)
            say("Graph graph(stream);", "");
        if (inBody > 0)
            say(fmt::format("launch{}.put({}, graph.capture_while());", inBody - 1,
                            schedule_.launches[inBody - 1].offsets.back()),
                "");
        for (int i = 0; i < inBody; ++i)
            launch(fmt::format("launch{}", i));
        if (isGraph)
            say("graph.capture();", "stream.begin_capture()");
        if (schedule_.steps > 0)
            KL_CHECK(stepLoop());
        for (std::size_t i = inBody; schedule_.steps == 0 && i < schedule_.launches.size(); ++i)
            launch(fmt::format("launch{}", i));
        if (isGraph)
            say("graph.launch_once();", "stream.end_capture().launch(stream)");
        return {};
    }

    bool isCpp_;
    const Program& program_;
    const Schedule& schedule_;
    const std::vector<BufferSpec>& buffers_;
    int depth_;
    std::string text_;
};

}  // namespace

Result<std::string> hostStatements(Language language, const Program& program, const Schedule& schedule,
                                   const std::vector<BufferSpec>& buffers, const Limits& limits) {
    return HostWriter(language, program, schedule, buffers).write(limits);
}

}  // namespace kernellab
