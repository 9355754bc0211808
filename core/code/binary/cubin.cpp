#include "core/code/binary/cubin.h"

#include <gelf.h>

#include <algorithm>
#include <map>
#include <memory>
#include <set>
#include <unordered_map>

namespace kernellab {
namespace {

constexpr unsigned kEntryFlag = 0x10;     // In st_other.
constexpr unsigned kCudaObjectType = 13;  // A variable of an unlinked cubin.
constexpr std::uint64_t kReservedShared = 1024;

struct EndElf {
    void operator()(Elf* elf) const { elf_end(elf); }
};

struct Section {
    GElf_Shdr header{};
    Elf_Scn* section = nullptr;
};

using Sections = std::unordered_map<std::string_view, Section>;

Sections sectionsByName(Elf* elf) {
    Sections sections;
    std::size_t names = 0;
    elf_getshdrstrndx(elf, &names);
    for (Section at; (at.section = elf_nextscn(elf, at.section)) != nullptr;)
        if (gelf_getshdr(at.section, &at.header))
            if (const char* name = elf_strptr(elf, names, at.header.sh_name))
                sections[name] = at;
    return sections;
}

/// `.nv.info` and `.nv.compat` are runs of records: format, attribute, and a 16-bit value that is a payload's
/// length in format 4. `visit` gets the attribute, that value and the payload.
template <class Visit>
void forEachRecord(const Sections& sections, std::string_view name, Visit visit) {
    constexpr std::uint8_t kWithPayload = 4;
    const auto section = sections.find(name);
    const Elf_Data* data =
        section == sections.end() ? nullptr : elf_rawdata(section->second.section, nullptr);
    ByteView rest = data && data->d_buf
                        ? ByteView(static_cast<const std::uint8_t*>(data->d_buf), data->d_size)
                        : ByteView();
    while (rest.size() >= 4) {
        const auto value = loadAs<std::uint16_t>(&rest[2]);
        const std::size_t length = rest[0] == kWithPayload ? value : 0;
        if (length > rest.size() - 4)
            break;
        visit(rest[1], value, rest.subspan(4, length));
        rest = rest.subspan(4 + length);
    }
}

std::map<std::uint32_t, Resources> readResources(const Sections& sections) {
    constexpr std::uint8_t kRegisters = 0x2F;
    constexpr std::uint8_t kFrame = 0x11;
    constexpr std::uint8_t kStack = 0x12;
    std::map<std::uint32_t, Resources> bySymbol;
    forEachRecord(sections, ".nv.info", [&bySymbol](std::uint8_t attribute, std::uint16_t, ByteView payload) {
        if (payload.size() == 8) {
            Resources& resources = bySymbol[loadAs<std::uint32_t>(payload.data())];
            const auto value = loadAs<std::uint32_t>(&payload[4]);
            if (attribute == kRegisters)
                resources.registers = value;
            else if (attribute == kStack && value == UINT32_MAX)
                resources.stackIsUnbounded = true;
            else if (attribute == kStack || attribute == kFrame)
                resources.stackBytes = std::max(resources.stackBytes.value_or(0), value);
        }
    });
    return bySymbol;
}

/// A function's relocations name what it calls and what it takes the address of.
void findWhatKernelsLack(const Sections& sections, std::vector<CubinSymbol>& symbols) {
    std::map<std::size_t, const CubinSymbol*> byIndex;
    for (const CubinSymbol& symbol : symbols)
        byIndex[symbol.index] = &symbol;
    const auto mentionedBy = [&](const CubinSymbol& function) {
        std::vector<const CubinSymbol*> mentioned;
        for (const auto& [prefix, size] :
             {std::pair(".rel.text.", sizeof(Elf64_Rel)), {".rela.text.", sizeof(Elf64_Rela)}}) {
            const auto section = sections.find(prefix + function.name);
            const Elf_Data* data =
                section == sections.end() ? nullptr : elf_rawdata(section->second.section, nullptr);
            for (std::size_t at = 0; data && data->d_buf && at + size <= data->d_size; at += size)
                if (const auto found = byIndex.find(
                        ELF64_R_SYM(loadAs<Elf64_Rel>(static_cast<const char*>(data->d_buf) + at).r_info));
                    found != byIndex.end())
                    mentioned.push_back(found->second);
        }
        return mentioned;
    };
    for (CubinSymbol& kernel : symbols) {
        std::set<const CubinSymbol*> seen;
        for (std::vector<const CubinSymbol*> open{&kernel};
             kernel.kind == SymbolKind::Kernel && !open.empty();) {
            const CubinSymbol& symbol = *open.back();
            open.pop_back();
            kernel.needsLink |= symbol.kind == SymbolKind::Variable || isFilledByDriver(symbol.name);
            if (symbol.kind == SymbolKind::Undefined && !isFilledByDriver(symbol.name) &&
                !isCompilersOwn(symbol.name))
                kernel.lacks.push_back(symbol.name);
            std::ranges::copy_if(mentionedBy(symbol), std::back_inserter(open),
                                 [&seen](const CubinSymbol* next) { return seen.insert(next).second; });
        }
        std::ranges::sort(kernel.lacks);
    }
}

std::optional<SymbolKind> kindOf(const GElf_Sym& symbol) {
    const unsigned type = GELF_ST_TYPE(symbol.st_info);
    if (type != STT_FUNC && type != STT_OBJECT && type != kCudaObjectType)
        return std::nullopt;
    if (symbol.st_shndx == SHN_UNDEF)
        return SymbolKind::Undefined;
    if (type != STT_FUNC)
        return SymbolKind::Variable;
    return (symbol.st_other & kEntryFlag) != 0 ? SymbolKind::Kernel : SymbolKind::Function;
}

}  // namespace

std::string_view nameOf(SymbolKind kind) {
    constexpr std::string_view kNames[] = {"kernel", "function", "variable", "undefined"};
    return kNames[static_cast<int>(kind)];
}

bool isCompilersOwn(std::string_view name) {
    return name.starts_with('$') || name.starts_with('.') || name.starts_with("__unnamed_") ||
           name.starts_with("__const_$") || name.starts_with("__cudart_") ||
           name.starts_with("__internal_") || name.starts_with("__UFT") || name.starts_with("__UDT") ||
           name.starts_with("__nv_reserved");
}

bool isFilledByDriver(std::string_view name) {
    return name == "vprintf" || name == "malloc" || name == "free" || name == "__assertfail" ||
           name == "cudaGraphSetConditional" || name.starts_with("__cuda_syscall") ||
           (name.starts_with("cnp") && name.size() > 3 && std::isupper(name[3]) != 0);
}

Result<Cubin> readCubin(ByteView bytes) {
    [[maybe_unused]] static const unsigned started = elf_version(EV_CURRENT);
    std::string image(asText(bytes));  // libelf may write to it.
    const std::unique_ptr<Elf, EndElf> elf(elf_memory(image.data(), image.size()));
    GElf_Ehdr header{};
    if (!elf || !gelf_getehdr(elf.get(), &header) || header.e_machine != EM_CUDA)
        return fail("invalid-image"_id, "This is not a cubin.");
    const auto sections = sectionsByName(elf.get());
    const auto table = sections.find(".symtab");
    Elf_Data* symbols = table == sections.end() ? nullptr : elf_getdata(table->second.section, nullptr);
    if (!symbols)
        return fail("invalid-image"_id, "The cubin is cut short or damaged: it has no symbol table.");

    Cubin cubin;
    cubin.sm =
        static_cast<int>((header.e_ident[EI_ABIVERSION] >= 8 ? header.e_flags >> 8 : header.e_flags) & 0xFF);
    constexpr unsigned kArchSpecificFlag = 0x800;
    cubin.isArchSpecific = header.e_ident[EI_ABIVERSION] == 7 && (header.e_flags & kArchSpecificFlag) != 0;
    cubin.isLinked = header.e_type == ET_EXEC;
    constexpr std::uint8_t kArchSpecific = 9;
    forEachRecord(sections, ".nv.compat", [&cubin](std::uint8_t attribute, std::uint16_t value, ByteView) {
        cubin.isArchSpecific |= attribute == kArchSpecific && (value & 0xFF) == 1;
    });
    auto resources = readResources(sections);

    GElf_Sym entry{};
    for (int index = 0; gelf_getsym(symbols, index, &entry); ++index) {
        const char* name = elf_strptr(elf.get(), table->second.header.sh_link, entry.st_name);
        const auto kind = kindOf(entry);
        if (!name || !kind)
            continue;
        CubinSymbol symbol{name, *kind, entry.st_size, index, resources[index]};
        if (kind == SymbolKind::Kernel) {
            const auto shared = sections.find(".nv.shared." + symbol.name);
            const std::uint64_t size = shared == sections.end() ? 0 : shared->second.header.sh_size;
            const bool reserves = cubin.isLinked && cubin.sm >= 90 && size >= kReservedShared;
            symbol.resources.sharedBytes = size - (reserves ? kReservedShared : 0);
        }
        cubin.symbols.push_back(std::move(symbol));
    }
    if (!cubin.isLinked)
        findWhatKernelsLack(sections, cubin.symbols);
    return cubin;
}

}  // namespace kernellab
