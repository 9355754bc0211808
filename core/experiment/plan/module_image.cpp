#include "core/experiment/plan/module_image.h"

#include "core/base/text/strings.h"
#include "core/compiler/program/builder.h"
#include "core/runner/protocol/device_records.h"

namespace kernellab {

std::vector<BufferSpec> variablesAsBuffers(const Program& program) {
    std::set<std::string> used;  // Each constexpr value is a variable too, which no code touches.
    for (const Symbol& symbol : program.symbols)
        if (symbol.kind == SymbolKind::Kernel)
            used.merge(program.references.reachedFrom(symbol.name));
    std::vector<BufferSpec> buffers;
    for (const auto& unit : program.units) {
        for (const ptx::Variable& variable : unit->module.variables) {
            const Symbol* symbol = program.findSymbol(variable.name);
            if (variable.space != ptx::Space::Global || variable.linkage == ptx::Linkage::External ||
                !symbol || symbol->isInternal || !used.contains(variable.name))
                continue;
            BufferSpec buffer{symbol->demangled, scalarType(Scalar::U8), variable.bytes()};
            buffer.variable = variable.name;
            buffer.internal = true;
            buffers.push_back(std::move(buffer));
        }
    }
    return buffers;
}

Result<ModuleImage> moduleImage(const Program& program, const DeviceInfo& device) {
    ModuleImage image;
    if (device.kind == DeviceKind::Cpu) {
        for (const auto& unit : program.units)
            image.ptx.push_back({unit->output.ptx, unit->userFiles});
        return image;
    }
    KL_ASSIGN(image.cubin, cubinFor(program, device.sm));
    // A trace's records must start as zeros too.
    image.hasVariables =
        !variablesAsBuffers(program).empty() || contains(program.units[0]->output.ptx, kRecordsVariable);
    for (const char* allocator : {"malloc", "__cudaCDP2Malloc", "cudaMalloc"})
        if (const Symbol* symbol = program.findSymbol(allocator))
            image.usesHeap |= !symbol->isInternal;
    return image;
}

}  // namespace kernellab
