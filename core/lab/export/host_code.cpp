#include "core/lab/export/host_code.h"

#include "core/base/data/expression.h"
#include "core/base/text/demangle.h"
#include "core/base/text/strings.h"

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
               const std::vector<BufferSpec>& buffers, ProjectFiles& files)
        : isCpp_(language == Language::Cpp), program_(program), schedule_(schedule), buffers_(buffers),
          files_(files), depth_(isCpp_ ? 1 : 0) {}

    Result<std::string> write(const Limits& limits) && {
        // By CUlimit.
        for (const auto& [limit, value] : {std::pair(0, limits.stackBytes),
                                           {1, limits.printfBytes},
                                           {2, limits.heapBytes},
                                           {4, limits.pendingLaunches}})
            if (value != 0)
                say(fmt::format("check(cuCtxSetLimit(CUlimit({}), {}));", limit, value),
                    fmt::format("set_limit({}, {})", limit, value));
        for (int i = 0; i < std::ssize(buffers_); ++i)
            finishFilling(i);
        for (std::size_t i = 0; i < schedule_.launches.size(); ++i)
            declare(schedule_.launches[i], fmt::format("launch{}", i));
        for (std::size_t i = 0; i < schedule_.body.size(); ++i)
            declare(schedule_.body[i], fmt::format("node{}", i));
        KL_CHECK(drive());
        for (int i = 0; i < std::ssize(buffers_); ++i)
            if (isUsersVariable(buffers_[i]))
                copy(fmt::format("buffers[{}]", i), address(i), buffers_[i].bytes());
        wait();
        if (schedule_.stateBuffer >= 0) {
            readFirst("lost", schedule_.stateBuffer, Scalar::I32);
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

    static bool isUsersVariable(const BufferSpec& buffer) {
        return !buffer.internal && !buffer.variable.empty();
    }

    std::string address(int buffer) const {
        const std::string& symbol = buffers_[buffer].variable;
        return symbol.empty() ? fmt::format("buffers[{}]", buffer) : fmt::format("variable(\"{}\")", symbol);
    }

    void copy(const std::string& to, const std::string& from, std::uint64_t bytes) {
        say(fmt::format("check(cuMemcpyDtoDAsync({}, {}, {}, stream));", to, from, bytes),
            fmt::format("copy({}, {}, {})", to, from, bytes));
    }

    /// A variable's values come in a buffer of its own. What the block does not set stays as the source has
    /// it.
    void finishFilling(int index) {
        const BufferSpec& buffer = buffers_[index];
        if (isUsersVariable(buffer) && buffer.fill != BufferSpec::Fill::Zero)
            copy(address(index), fmt::format("buffers[{}]", index), buffer.bytes());
        else if (isUsersVariable(buffer))
            for (const Patch& patch : buffer.patches)
                copy(fmt::format("{} + {}", address(index), patch.offset),
                     fmt::format("buffers[{}] + {}", index, patch.offset), patch.bytes.size());
        for (const PointerSlot& slot : buffer.pointers) {
            const std::string arguments =
                fmt::format("{} + {}, {}", address(index), slot.offset, address(slot.buffer));
            say(fmt::format("store_pointer({}, stream);", arguments),
                fmt::format("store_pointer({})", arguments));
        }
    }

    /// Python's arithmetic is not C's, so the argument's value at each step is worked out now.
    Status tabulate(const StepSlot& slot) {
        constexpr std::int64_t kMostSteps = 10'000'000;
        if (schedule_.repeat.steps > kMostSteps)
            return fail("cannot-export"_id,
                        fmt::format("For Python, '{}' is exported as a table, which holds up to {}.",
                                    slot.expression, counted(kMostSteps, "step")),
                        schedule_.launches[0].where,
                        "Pass plain \"step\" and do the arithmetic in the kernel.");
        KL_ASSIGN(const Expression expression, Expression::parse(slot.expression, slot.params, "step"));
        Bytes values(schedule_.repeat.steps * sizeOf(slot.scalar));
        for (std::int64_t step = 0; step < schedule_.repeat.steps; ++step) {
            KL_ASSIGN(const Number value, expression.evaluate(step));
            storeNumber(value, slot.scalar, &values[step * sizeOf(slot.scalar)]);
        }
        files_[fmt::format("data/step-argument{}.bin", slot.offset)] = asText(values);
        say("", fmt::format("by_step{0} = np.fromfile(\"data/step-argument{0}.bin\", \"<{1}\").tolist()",
                            slot.offset, packCode(slot.scalar)));
        return {};
    }

    bool needsTable(const StepSlot& slot) const { return !isCpp_ && trim(slot.expression) != "step"; }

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
        say(fmt::format("{1} {0}; check(cuMemcpyDtoH(&{0}, {2}, sizeof {0}));", variable,
                        scalarType(scalar).name, address(buffer)),
            fmt::format("{} = load({}, \"{}\")", variable, address(buffer), packCode(scalar)));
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
            put(name, slot.offset, Scalar::Pointer, address(slot.buffer), buffers_[slot.buffer].name);
        if (launch.shrinksToFit)
            say(name + ".shrink_to_fit();", name + ".shrink_to_fit()");
    }

    std::string storageInStep(int buffer) const {
        const std::string even = address(buffer);
        const std::string odd = address(schedule_.repeat.storageOf(buffer, 1));
        return isCpp_ ? fmt::format("step % 2 ? {} : {}", odd, even)
                      : fmt::format("{} if step % 2 else {}", odd, even);
    }

    Status stepLoop() {
        for (const StepSlot& slot : schedule_.launches[0].stepSlots)
            if (needsTable(slot))
                KL_CHECK(tabulate(slot));
        const std::int64_t first = schedule_.drive == Drive::GraphWhile ? schedule_.stepsPerGraph : 0;
        say(fmt::format("for (long long step = {}; step < {}; ++step) {{", first, schedule_.repeat.steps),
            fmt::format("for step in range({}):", schedule_.repeat.steps));
        ++depth_;
        say("Launch& launch = launch0;", "launch = launch0");
        for (const PointerSlot& slot : schedule_.launches[0].pointers)
            put("launch", slot.offset, Scalar::Pointer, storageInStep(slot.buffer), {});
        for (const StepSlot& slot : schedule_.launches[0].stepSlots)
            put("launch", slot.offset, slot.scalar,
                needsTable(slot)
                    ? fmt::format("by_step{}[step]", slot.offset)
                    : Expression::parse(slot.expression, slot.params, "step")->source({.variable = "step"}),
                {});
        launch("launch");
        if (schedule_.drive == Drive::HostSync)
            wait();
        if (const auto& until = schedule_.repeat.until; until && schedule_.drive == Drive::HostSync) {
            readFirst("value", until->buffer, until->scalar);
            const std::string test =
                fmt::format("value {} {}", until->test, Number::ofReal(until->limit).text());
            say(fmt::format("if ({} || step + 1 == {}) break;", test, schedule_.repeat.steps),
                fmt::format("if {} or step + 1 == {}:\n        break", test, schedule_.repeat.steps));
            if (until->reset)
                say(fmt::format("value = {}; check(cuMemcpyHtoDAsync({}, &value, sizeof value, stream));",
                                *until->reset, address(until->buffer)),
                    fmt::format("store({}, \"{}\", {})", address(until->buffer), packCode(until->scalar),
                                *until->reset));
        }
        --depth_;
        say("}", "");
        return {};
    }

    Status drive() {
        const bool isGraph = schedule_.drive == Drive::Graph || schedule_.drive == Drive::GraphWhile;
        if (isGraph)
            say("Graph graph(stream);", "");
        const std::vector<Launch>& body = schedule_.body;
        if (!body.empty())
            say(fmt::format("node{}.put({}, graph.capture_while());", body.size() - 1,
                            body.back().offsets.back()),
                "");
        for (std::size_t i = 0; i < body.size(); ++i)
            launch(fmt::format("node{}", i));
        if (isGraph)
            say("graph.capture();", "stream.begin_capture()");
        if (schedule_.drive != Drive::InOrder)
            KL_CHECK(stepLoop());
        for (std::size_t i = 0; schedule_.drive == Drive::InOrder && i < schedule_.launches.size(); ++i)
            launch(fmt::format("launch{}", i));
        if (isGraph)
            say("graph.launch_once();", "stream.end_capture().launch(stream)");
        return {};
    }

    bool isCpp_;
    const Program& program_;
    const Schedule& schedule_;
    const std::vector<BufferSpec>& buffers_;
    ProjectFiles& files_;
    int depth_;
    std::string text_;
};

}  // namespace

Result<std::string> hostStatements(Language language, const Program& program, const Schedule& schedule,
                                   const std::vector<BufferSpec>& buffers, const Limits& limits,
                                   ProjectFiles& files) {
    return HostWriter(language, program, schedule, buffers, files).write(limits);
}

}  // namespace kernellab
