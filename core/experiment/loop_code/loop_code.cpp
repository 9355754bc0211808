#include "core/experiment/loop_code/loop_code.h"

#include "core/base/text/demangle.h"
#include "core/base/text/strings.h"
#include "core/compiler/program/compiler.h"
#include "core/experiment/loop_code/strategy_writer.h"

#include <fmt/core.h>

#include <algorithm>

namespace kernellab {
namespace {

constexpr std::uint32_t kSharedBytesUnasked = 48 << 10;

/// Writes the function around a strategy's statements.
class FunctionWriter {
public:
    FunctionWriter(const Workload& work, HostApi api, Launching how, LaunchWriter& launches)
        : work_(work), api_(api), how_(how), isPython_(api == HostApi::Python),
          language_(isPython_ ? CodeLanguage::Python : CodeLanguage::Cpp), launches_(launches) {}

    std::string signature() const {
        std::vector<std::string> parameters;
        for (const Workload::Buffer& buffer : work_.buffers)
            if (!buffer.isVariable())
                parameters.push_back(isPython_ ? buffer.name : buffer.pointee() + "* " + buffer.name);
        for (const Workload::Param& param : work_.params)
            if (param.formula.empty())
                parameters.push_back(isPython_
                                         ? param.name + "=" + Expression::literal(param.value, language_)
                                         : (param.value.isReal ? "double " : "long long ") + param.name);
        constexpr const char* kStreams[] = {"cudaStream_t stream", "CUstream stream", "stream=None"};
        parameters.emplace_back(kStreams[static_cast<int>(api_)]);
        const char* result = work_.isLoop ? "long long" : "void";
        return fmt::format("{} {}({})", isPython_ ? "def" : result, work_.function, join(parameters, ", "));
    }

    void launchEach(const std::vector<Workload::Call>& calls, CodeText& body) {
        for (const Workload::Call& call : calls)
            launches_.write(launches_.prepare(call, how_), how_, body);
    }

    std::string around(const std::string& body) {
        CodeText first(isPython_, 1);
        if (isPython_)
            requireArrays(first);
        askForRoom(first);
        nameVariables(body, first);
        launches_.declareShapes(body, first);
        tabulate(first);

        CodeText code(isPython_);
        declareHandles(code);
        defineVariables(code);
        code.open(signature());
        declareDerivedParams(work_, first.text() + body, code);
        code.append(first.text() + body);
        code.close();
        return code.text();
    }

    bool needsPendingLaunches = true;

private:
    void requireArrays(CodeText& code) const {
        code.statement("stream = lab.stream_or_current(stream)");
        for (const Workload::Buffer& buffer : work_.buffers)
            if (!buffer.isVariable())
                code.statement(
                    fmt::format("lab.require(\"{0}\", {0}, {1})", buffer.name, numPyArrayOf(work_, buffer)));
    }

    void askForRoom(CodeText& code) {
        const Setting* limits = work_.experiment->root.find("limits");
        for (const Setting& limit : limits ? limits->items : std::vector<Setting>())
            if (needsPendingLaunches || toLower(limit.key) != "pending_launches")
                code.statement(fmt::format("lab{}raise_limit(lab{}{}, {})",
                                           isPython_ ? "." : "::", isPython_ ? "." : "::", toLower(limit.key),
                                           work_.writeWhole(Workload::formulaOf(limit), language_)));
        // The launch of a handle asks by itself.
        for (const auto* calls : {&work_.setup, &work_.calls}) {
            for (const Workload::Call& call : *calls) {
                const Setting* shared = call.table->find("shared");
                if (how_ == Launching::ByName && shared &&
                    (shared->kind == Setting::Kind::Text || call.launch.sharedBytes > kSharedBytesUnasked))
                    code.statement(fmt::format("lab::allow_shared({}, {})", call.name,
                                               launches_.shapeOf(call, how_).shared));
            }
        }
    }

    void nameVariables(const std::string& body, CodeText& code) const {
        for (const Workload::Buffer& buffer : work_.buffers)
            if (buffer.isVariable() && usesName(body, buffer.name))
                code.statement(fmt::format("{}{} = {}()", isPython_ ? "" : "auto ", buffer.name,
                                           accessorOf(work_, buffer)));
    }

    void defineVariables(CodeText& code) const {
        for (const Workload::Buffer& buffer : work_.buffers) {
            if (!buffer.isVariable())
                continue;
            const std::string symbol = "\"" + endOfSymbol(buffer.spec.variable) + "\"";
            if (isPython_) {
                code.open(fmt::format("def {}()", accessorOf(work_, buffer)));
                code.statement(
                    fmt::format("return lab.variable({}, {})", symbol, numPyArrayOf(work_, buffer)));
            } else {
                code.open(fmt::format("{}* {}()", buffer.pointee(), accessorOf(work_, buffer)));
                code.statement(fmt::format("return ({}*)lab::{}", buffer.pointee(),
                                           how_ == Launching::ByName
                                               ? "address_of(::" + shortName(buffer.spec.variable) + ")"
                                               : "variable(" + symbol + ")"));
            }
            code.close();
            code.append(isPython_ ? "\n\n" : "\n");
        }
    }

    void tabulate(CodeText& code) const {
        for (const LaunchWriter::Table& table : launches_.tables()) {
            const std::string steps = LoopTerms(work_).steps(language_);
            const std::string value = work_.write(table.formula, language_);
            code.statement(isPython_ ? fmt::format("{} = lab.tabulate({}, stream, lambda step: {})",
                                                   table.name, steps, value)
                                     : fmt::format("const double* {} = lab::tabulate({}, stream, [=](long "
                                                   "long step) {{ return {}; }})",
                                                   table.name, steps, value));
        }
    }

    void declareHandles(CodeText& code) const {
        if (launches_.handles().empty())
            return;
        code.append(isPython_ ? "" : "namespace kernels {\n");
        for (const auto& [symbol, name] : launches_.handles())
            code.statement(isPython_ ? fmt::format("{} = lab.Kernel(\"{}\")", name, symbol)
                                     : fmt::format("static lab::Kernel {}(\"{}\")", name, symbol));
        code.append(isPython_ ? "\n\n" : "}  // namespace kernels\n\n");
    }

    const Workload& work_;
    HostApi api_;
    Launching how_;
    bool isPython_;
    CodeLanguage language_;
    LaunchWriter& launches_;
};

}  // namespace

std::string accessorOf(const Workload& work, const Workload::Buffer& variable) {
    return work.unusedName("variable_" + variable.name);
}

std::string numPyArrayOf(const Workload& work, const Workload::Buffer& buffer) {
    const ValueType& type = buffer.spec.type;
    const Scalar scalar = buffer.pointee() == "void" ? Scalar::U8 : type.fields[0].scalar;
    const std::uint32_t each = type.size / sizeOf(scalar);
    return fmt::format(
        "{}, {}", buffer.pointee() == "void" ? "None" : numPyTypeOf(scalar),
        work.writeWhole(each == 1 ? buffer.count : fmt::format("({}) * {}", buffer.count, each),
                        CodeLanguage::Python));
}

void declareDerivedParams(const Workload& work, const std::string& user, CodeText& code) {
    const CodeLanguage language = code.isPython() ? CodeLanguage::Python : CodeLanguage::Cpp;
    std::vector<std::string> statements;
    std::string users = user;
    for (auto param = work.params.rbegin(); param != work.params.rend(); ++param) {
        if (param->formula.empty() || !usesName(users, param->name))
            continue;
        const char* type = param->value.isReal ? "const double " : "const long long ";
        statements.push_back(fmt::format("{}{} = {}", code.isPython() ? "" : type, param->name,
                                         work.write(param->formula, language, {})));
        users += statements.back() + "\n";
    }
    for (auto statement = statements.rbegin(); statement != statements.rend(); ++statement)
        code.statement(*statement);
}

LoopCode writeLoopCode(const Workload& work, std::string_view strategy, HostApi api,
                       const MergedList* merged) {
    LaunchWriter launches(work);
    std::optional<StrategyWriter> loop;
    if (work.isLoop)
        loop.emplace(work, kindOfStrategy(strategy), api, launches);
    LoopCode code;
    code.loadsCubin = api != HostApi::Runtime || merged || (loop && loop->changesKernels()) ||
                      std::ranges::any_of(work.program->sources, isPtxSource);
    Launching how = code.loadsCubin ? Launching::ByHandle : Launching::ByName;
    if (api == HostApi::Python)
        how = Launching::FromPython;

    FunctionWriter function(work, api, how, launches);
    CodeText body(api == HostApi::Python, 1);
    if (!merged)
        function.launchEach(work.setup, body);
    if (merged) {
        function.needsPendingLaunches = false;
        writeMergedLaunches(work, *merged, how, launches, body);
    } else if (loop) {
        loop->write(how, body);
        code.kernels = loop->kernels();
        if (loop->changesKernels())
            code.additions = loop->additions();
    } else {
        function.launchEach(work.calls, body);
        if (how == Launching::ByName)
            body.statement("lab::check(cudaGetLastError())");
    }
    code.signature = function.signature();
    code.host = function.around(body.text());
    return code;
}

}  // namespace kernellab
