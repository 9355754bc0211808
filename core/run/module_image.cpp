#include "core/run/module_image.h"

#include "core/build/builder.h"

#include <algorithm>

namespace kernellab {

std::vector<BufferSpec> variablesAsBuffers(const Program& program) {
    std::vector<BufferSpec> buffers;
    for (const auto& unit : program.units) {
        for (const ptx::Variable& variable : unit->module.variables) {
            const Symbol* symbol = program.findSymbol(variable.name);
            if (variable.space != ptx::Space::Global || variable.linkage == ptx::Linkage::External ||
                symbol->isInternal)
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
    KL_ASSIGN(image.cubin, cubinFor(program, device.sm));
    image.hasVariables = std::ranges::any_of(program.symbols, [](const Symbol& symbol) {
        return symbol.kind == SymbolKind::Variable && !symbol.isInternal;
    });
    for (const char* allocator : {"malloc", "__cudaCDP2Malloc"})
        if (const Symbol* symbol = program.findSymbol(allocator))
            image.usesHeap |= !symbol->isInternal;
    return image;
}

}  // namespace kernellab
