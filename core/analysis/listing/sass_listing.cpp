#include "core/analysis/listing/sass_listing.h"

#include "core/analysis/listing/ptx_listing.h"
#include "core/base/os/tool.h"
#include "core/base/text/lru_cache.h"
#include "core/base/text/strings.h"
#include "core/base/text/utf8.h"
#include "core/code/binary/cubin.h"
#include "core/code/ptx/device_runtime.h"
#include "core/code/ptx/scanner.h"
#include "core/compiler/toolkit/choice.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace kernellab {

namespace {

constexpr std::string_view kSassHeading = "//--------------------- .text.";

Result<std::string> runNvdisasm(ByteView cubin, const std::vector<int>& symbols,
                                std::vector<std::string> command, const std::stop_token& stop) {
    static LruCache<std::string> cache(32 << 20);
    KL_ASSIGN(const fs::path tool, nvdisasmFor(readCubin(cubin).value_or(Cubin()).sm));
    std::vector<std::string> indices(symbols.size());
    std::ranges::transform(symbols, indices.begin(), [](int index) { return std::to_string(index); });
    command.insert(command.begin(), {tool.string(), "-c", "-fun", join(indices, ","), "/dev/fd/3"});
    std::string key = join(command, " ").append(asText(cubin));
    if (auto cached = cache.find(key))
        return std::move(*cached);
    const ToolOutput ran = runTool(command, asText(cubin), 600, stop);
    if (stop.stop_requested())
        return fail("stopped"_id, "Stopped.");
    if (!ran.succeeded)
        return fail("no-toolkit"_id, "nvdisasm failed: " + ran.errors);
    std::string text = toValidUtf8(ran.output);
    cache.insert(std::move(key), text, text.size());
    return text;
}

Listing withParts(std::string text) {
    Listing listing{std::move(text)};
    const std::string_view all = listing.text;
    for (std::size_t at = all.find(kSassHeading); at != std::string_view::npos;) {
        const std::size_t next = all.find(kSassHeading, at + 1);
        listing.parts.push_back(
            {std::string(between(all.substr(at), kSassHeading, " ")), {at, std::min(next, all.size())}});
        at = next;
    }
    listing.lines.resize(std::ranges::count(all, '\n') + 1);
    return listing;
}

/// Line information holds until the next. A place takes a line for each level of inlining, innermost first.
void readLineInformation(Listing& listing, const Program& program) {
    std::map<std::string, std::string> userFiles;
    for (const auto& unit : program.units)
        for (const auto& [path, name] : unit->userFiles)
            userFiles[path] = userFiles[canonicalName(path)] = name;
    Listing::Line current;
    int ptxLines = 0;
    bool startsPlace = true;
    std::size_t number = 0;
    for (const std::string_view line : split(listing.text, '\n')) {
        if (line.starts_with(kSassHeading)) {
            ptxLines = ptxLinesBefore(program, between(line, kSassHeading, " "));
            current = {};
        } else if (trim(line).starts_with("//## File")) {
            const std::string file =
                ptx::unquote(ptx::Scanner(line.substr(std::min(line.find('"'), line.size()))).next());
            const auto place =
                static_cast<int>(parseInteger(between(std::string(line) + " ", ", line ", " ")).value_or(0));
            if (file.starts_with(".nv_debug_ptx_txt")) {
                current.ptxLine = program.options.lto ? 0 : ptxLines + place;
            } else {
                if (std::exchange(startsPlace, false))
                    listing.places.emplace_back();
                current.place = static_cast<int>(listing.places.size()) - 1;
                if (const auto name = userFiles.find(file); name != userFiles.end())
                    listing.places.back().push_back({name->second, place});
            }
        } else if (!sassInstruction(line).empty()) {
            listing.lines[number] = current;
            startsPlace = true;
        }
        ++number;
    }
}

/// Calls `visit` with each instruction's function and offset, and its line and line number.
template <class Visit>
void forEachInstruction(std::string_view text, Visit visit) {
    std::string_view function;
    std::size_t number = 0;
    for (const std::string_view line : split(text, '\n')) {
        if (line.starts_with(kSassHeading))
            function = between(line, kSassHeading, " ");
        else if (!sassInstruction(line).empty())
            visit(std::pair(function, between(line, "/*", "*/")), line, number);
        ++number;
    }
}

/// The run that counts them drops the line information, so the two are joined by offset.
void addLiveRegisters(Listing& listing, std::string_view counted) {
    std::map<std::pair<std::string_view, std::string_view>, int> counts;
    forEachInstruction(counted, [&counts](const auto& place, std::string_view line, std::size_t) {
        counts[place] = static_cast<int>(parseInteger(trim(between(line, "// |", "|"))).value_or(0));
    });
    forEachInstruction(listing.text, [&](const auto& place, std::string_view, std::size_t number) {
        if (const auto count = counts.find(place); count != counts.end())
            listing.lines[number].liveRegisters = count->second;
    });
}

}  // namespace

std::string_view sassInstruction(std::string_view line) {
    line = trim(line);
    return line.starts_with("/*") && contains(line, "*/") ? trim(line.substr(line.find("*/") + 2))
                                                          : std::string_view();
}

Status requireMachineCode(const Program& program) {
    const Arch& arch = program.options.arch;
    if (arch.isVirtual) {
        Finding finding =
            error("virtual-arch-no-cubin"_id,
                  fmt::format("{} is a virtual arch, so there is PTX but no SASS or cubin.", arch.name()));
        finding.remedy = useArch(arch.real());
        return fail(std::move(finding));
    }
    if (!program.isLinked())
        return fail("not-built"_id, "There is no machine code until the program compiles and links.");
    return {};
}

Result<Listing> disassemble(ByteView cubin, const std::vector<int>& symbols, const std::stop_token& stop) {
    if (symbols.empty())
        return fail("no-kernels"_id, "There are no functions to show.");
    return runNvdisasm(cubin, symbols, {"-gi", "-gp"}, stop).map(withParts);
}

Result<Listing> disassemble(const Program& program, bool withLiveRegisters, const std::stop_token& stop) {
    KL_CHECK(requireMachineCode(program));
    // Leaving out cudadevrt's functions halves the time.
    std::vector<int> symbols;
    for (const Symbol& symbol : program.symbols)
        if (symbol.elfIndex > 0 && !symbol.isInternal && ptx::runtimeCallOf(symbol.name).empty() &&
            (symbol.kind == SymbolKind::Kernel || symbol.kind == SymbolKind::Function))
            symbols.push_back(symbol.elfIndex);
    KL_ASSIGN(Listing listing, disassemble(program.cubin, symbols, stop));
    readLineInformation(listing, program);
    if (withLiveRegisters) {
        KL_ASSIGN(const std::string counted, runNvdisasm(program.cubin, symbols, {"-lrm", "count"}, stop));
        addLiveRegisters(listing, counted);
    }
    return listing;
}

}  // namespace kernellab
