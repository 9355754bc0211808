#include "core/build/disassembler.h"

#include "core/base/lru_cache.h"
#include "core/base/strings.h"
#include "core/build/toolkit.h"
#include "core/os/process.h"

#include <fmt/core.h>

namespace kernellab {

Status requireMachineCode(const Program& program) {
    const Arch& arch = program.options.arch;
    if (arch.isVirtual) {
        Finding finding =
            error("virtual-arch-no-cubin",
                  fmt::format("{} is a virtual arch, so there is PTX but no SASS or cubin.", arch.name()));
        finding.remedy = useArch(arch.real());
        return fail(std::move(finding));
    }
    if (!program.isLinked())
        return fail("not-built", "There is no machine code until the program compiles and links.");
    return {};
}

Result<Listing> disassemble(const Program& program, const std::stop_token& stop) {
    static LruCache<Listing> cache(16 << 20);
    KL_CHECK(requireMachineCode(program));
    std::string key(asText(program.cubin));
    if (auto cached = cache.find(key))
        return std::move(*cached);

    // Leaving out cudadevrt's functions halves the time.
    std::vector<std::string> indices;
    for (const Symbol& symbol : program.symbols)
        if (symbol.elfIndex > 0 && !symbol.isInternal && !symbol.name.starts_with("__cudaCDP") &&
            (symbol.kind == SymbolKind::Kernel || symbol.kind == SymbolKind::Function))
            indices.push_back(std::to_string(symbol.elfIndex));
    if (indices.empty())
        return fail("no-kernels", "The program has no functions to show.");

    KL_ASSIGN(const fs::path tool, installedToolkit().nvdisasm.require());
    const Descriptor cubin = Descriptor::inMemory();
    cubin.writeAll(key);
    const auto process =
        Process::start({tool.string(), "-c", "-gi", "-fun", join(indices, ","), "/dev/fd/3"}, &cubin);
    if (!process)
        return fail("no-toolkit", fmt::format("{} does not start: {}.", tool.string(), process.error()));
    std::string text;
    while ((*process)->read(text, [&stop] { return stop.stop_requested(); }) == Process::Transfer::Done) {
    }
    if (stop.stop_requested())
        return fail("stopped", "Stopped.");
    if ((*process)->finish() != 0)
        return fail("no-toolkit", "nvdisasm failed: " + toValidUtf8((*process)->takeErrorOutput()));

    Listing listing = sassListing(toValidUtf8(text));
    cache.insert(std::move(key), listing, listing.text.size());
    return listing;
}

}  // namespace kernellab
