#include "core/binary/cubin.h"

#include <gelf.h>

#include <map>
#include <memory>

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

std::map<std::string, Section> sectionsByName(Elf* elf) {
    std::map<std::string, Section> sections;
    std::size_t names = 0;
    elf_getshdrstrndx(elf, &names);
    for (Section at; (at.section = elf_nextscn(elf, at.section)) != nullptr;)
        if (gelf_getshdr(at.section, &at.header))
            if (const char* name = elf_strptr(elf, names, at.header.sh_name))
                sections[name] = at;
    return sections;
}

/// `.nv.info` is a run of records: format, attribute, and a 16-bit value that is a payload's length in
/// format 4.
std::map<std::uint32_t, Resources> readResources(Elf_Scn* info) {
    constexpr std::uint8_t kWithPayload = 4;
    constexpr std::uint8_t kRegisters = 0x2F;
    constexpr std::uint8_t kFrame = 0x11;
    constexpr std::uint8_t kStack = 0x12;
    std::map<std::uint32_t, Resources> bySymbol;
    const Elf_Data* data = elf_rawdata(info, nullptr);
    ByteView rest = data && data->d_buf
                        ? ByteView(static_cast<const std::uint8_t*>(data->d_buf), data->d_size)
                        : ByteView();
    while (rest.size() >= 4) {
        const std::uint8_t attribute = rest[1];
        const std::size_t length = rest[0] == kWithPayload ? loadAs<std::uint16_t>(&rest[2]) : 0;
        if (length > rest.size() - 4)
            break;
        if (length == 8) {
            Resources& resources = bySymbol[loadAs<std::uint32_t>(&rest[4])];
            const auto value = loadAs<std::uint32_t>(&rest[8]);
            if (attribute == kRegisters)
                resources.registers = value;
            else if (attribute == kStack && value == UINT32_MAX)
                resources.stackIsUnbounded = true;
            else if (attribute == kStack || attribute == kFrame)
                resources.stackBytes = std::max(resources.stackBytes.value_or(0), value);
        }
        rest = rest.subspan(4 + length);
    }
    return bySymbol;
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

Result<Cubin> readCubin(ByteView bytes) {
    elf_version(EV_CURRENT);
    std::string image(asText(bytes));  // libelf may write to it.
    const std::unique_ptr<Elf, EndElf> elf(elf_memory(image.data(), image.size()));
    GElf_Ehdr header{};
    if (!elf || !gelf_getehdr(elf.get(), &header) || header.e_machine != EM_CUDA)
        return fail("invalid-image", "This is not a cubin.");
    const auto sections = sectionsByName(elf.get());
    const auto table = sections.find(".symtab");
    Elf_Data* symbols = table == sections.end() ? nullptr : elf_getdata(table->second.section, nullptr);
    if (!symbols)
        return fail("invalid-image", "The cubin is cut short or damaged: it has no symbol table.");

    Cubin cubin;
    cubin.sm =
        static_cast<int>((header.e_ident[EI_ABIVERSION] >= 8 ? header.e_flags >> 8 : header.e_flags) & 0xFF);
    cubin.isLinked = header.e_type == ET_EXEC;
    const auto info = sections.find(".nv.info");
    auto resources = readResources(info == sections.end() ? nullptr : info->second.section);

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
    return cubin;
}

}  // namespace kernellab
