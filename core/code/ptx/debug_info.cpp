#include "core/code/ptx/debug_info.h"

#include "core/base/text/demangle.h"
#include "core/base/text/strings.h"
#include "core/code/ptx/debug_entries.h"

#include <algorithm>

namespace kernellab::ptx {
namespace {

// DWARF's numbers.
enum class Tag : std::uint8_t {
    Array = 1,
    Class = 2,
    Enumeration = 4,
    Parameter = 5,
    Block = 11,
    Member = 13,
    Pointer = 15,
    Reference = 16,
    Unit = 17,
    Struct = 19,
    Typedef = 22,
    Union = 23,
    Inlined = 29,
    Range = 33,
    Plain = 36,
    Const = 38,
    Enumerator = 40,
    Function = 46,
    Variable = 52,
    Volatile = 53,
    Restrict = 55,
    Namespace = 57,
    Temporary = 66
};
enum class About : std::uint8_t {
    Location = 2,
    Name = 3,
    Bytes = 11,
    BitOffset = 12,
    Bits = 13,
    Begin = 17,
    End = 18,
    Value = 28,
    UpperBound = 47,
    Origin = 49,
    Count = 55,
    MemberLocation = 56,
    File = 58,
    Line = 59,
    Encoding = 62,
    Specification = 71,
    Type = 73,
    CallFile = 88,
    CallLine = 89
};
constexpr std::uint64_t kAddressOp = 3, kPlusOp = 35, kRegisterOp = 144;

/// What is declared in a namespace, a class or a function has its symbol for a name.
std::string bareNameOf(const std::string& symbol) {
    const std::string name = demangle(symbol);
    return name.substr(name.rfind(':') + 1);
}

std::string typeNameOf(const std::string& symbol) {
    return symbol.starts_with("_ZZ") ? bareNameOf(symbol) : shortName(symbol);
}

class InfoReader {
public:
    explicit InfoReader(std::string_view ptx) : sections_(readDebugSections(ptx)) {}

    DebugInfo read() && {
        for (const auto& [offset, entry] : sections_.entries) {
            if (tagOf(entry) == Tag::Function && find(entry, About::Begin))
                addScope(entry, -1, info_.scopes[nameAt(number(entry, About::Begin))]);
            if (tagOf(entry) == Tag::Unit || tagOf(entry) == Tag::Namespace)
                for (const std::uint64_t child : entry.children)
                    if (tagOf(at(child)) == Tag::Variable)
                        info_.globals.push_back(variableOf(at(child)));
        }
        addMembers();
        return std::move(info_);
    }

private:
    using Kind = SourceType::Kind;

    static Tag tagOf(const DebugEntry& entry) { return static_cast<Tag>(entry.tag < 256 ? entry.tag : 0); }

    const DebugEntry& at(std::uint64_t offset) const {
        static const DebugEntry kNothing;
        const auto found = sections_.entries.find(offset);
        return found == sections_.entries.end() ? kNothing : found->second;
    }

    /// What was inlined or declared earlier keeps most of its attributes there.
    const DebugEntry::Attribute* find(const DebugEntry& entry, About about, int hops = 3) const {
        for (const About one : {about, About::Origin, About::Specification})
            if (const auto found = entry.attributes.find(static_cast<std::uint64_t>(one));
                found != entry.attributes.end())
                return one == about                        ? &found->second
                       : hops > 0 && about != About::Begin ? find(at(found->second.number), about, hops - 1)
                                                           : nullptr;
        return nullptr;
    }

    template <class Integer = std::uint64_t>
    Integer number(const DebugEntry& entry, About about) const {
        const DebugEntry::Attribute* found = find(entry, about);
        return found ? static_cast<Integer>(found->number) : 0;
    }

    std::string bytes(const DebugEntry& entry, About about) const {
        const DebugEntry::Attribute* found = find(entry, about);
        return found ? found->bytes : "";
    }

    /// Not a pointer to virtual functions, nor a temporary of the compiler's, such as __T4.
    bool isUsers(const DebugEntry& entry) const {
        const std::string name = bytes(entry, About::Name);
        return name != "__vptr" && !(name.starts_with("__T") && parseInteger(name.substr(3)));
    }

    std::string nameAt(std::uint64_t index) const {
        return index < sections_.names.size() ? sections_.names[index] : "";
    }

    std::size_t typeIn(const DebugEntry& user) {
        const std::uint64_t offset = number(user, About::Type);
        const auto [known, isNew] = types_.try_emplace(offset, info_.types.size());
        const std::size_t index = known->second;
        if (!isNew)
            return index;
        const DebugEntry& entry = at(offset);
        info_.types.push_back(
            {.name = offset == 0 ? "void" : typeNameOf(bytes(entry, About::Name)), .target = index});
        info_.types[index] = describe(entry, info_.types[index]);
        withoutMembers_.emplace_back(index, &entry);
        return index;
    }

    /// Comes last, since a member's type may be made from that of its struct.
    void addMembers() {
        while (!withoutMembers_.empty()) {
            const auto [index, entry] = withoutMembers_.back();
            withoutMembers_.pop_back();
            for (const std::uint64_t child : entry->children)
                if (find(at(child), About::MemberLocation) && isUsers(at(child))) {
                    SourceType::Member member = memberOf(at(child));
                    info_.types[index].members.push_back(std::move(member));
                }
        }
    }

    SourceType describe(const DebugEntry& entry, SourceType type) {
        type.size = number<std::uint32_t>(entry, About::Bytes);
        switch (const Tag tag = tagOf(entry)) {
        case Tag::Plain: {
            static const std::map<std::uint64_t, Kind> kEncodings{
                {2, Kind::Bool}, {4, Kind::Real}, {5, Kind::Signed}, {6, Kind::Signed}};
            const auto found = kEncodings.find(number(entry, About::Encoding));
            type.kind = found == kEncodings.end() ? Kind::Unsigned : found->second;
            return type;
        }
        case Tag::Enumeration:
            for (const std::uint64_t child : entry.children)
                type.enumerators.emplace(number<std::int64_t>(at(child), About::Value),
                                         bareNameOf(bytes(at(child), About::Name)));
            // The compiler does not tell the underlying type.
            type.kind =
                type.enumerators.lower_bound(0) == type.enumerators.begin() ? Kind::Unsigned : Kind::Signed;
            return type;
        case Tag::Pointer:
        case Tag::Reference:
        case Tag::Temporary: {
            const std::size_t target = typeIn(entry);
            const bool isPointer = tag == Tag::Pointer;
            return {isPointer ? Kind::Pointer : Kind::Reference,
                    info_.types[target].name + (isPointer ? "*" : "&"), 8, target};
        }
        case Tag::Typedef:
        case Tag::Const:
        case Tag::Volatile:
        case Tag::Restrict: {
            const std::size_t target = typeIn(entry);
            SourceType same = info_.types[target];
            same.name = tag == Tag::Typedef                               ? type.name
                        : tag == Tag::Const && same.kind != Kind::Pointer ? "const " + same.name
                                                                          : same.name;
            return same;
        }
        case Tag::Array: return arrayOf(entry);
        case Tag::Class:
        case Tag::Struct:
        case Tag::Union:
            type.kind = type.name == "__half"          ? Kind::Real
                        : type.name == "__nv_bfloat16" ? Kind::Bfloat16
                                                       : Kind::Struct;
            return type;
        default: return type;
        }
    }

    SourceType arrayOf(const DebugEntry& entry) {
        std::size_t element = typeIn(entry);
        for (auto child = entry.children.rbegin(); child != entry.children.rend(); ++child) {
            const DebugEntry& range = at(*child);
            const std::uint64_t count = find(range, About::UpperBound) ? number(range, About::UpperBound) + 1
                                                                       : number(range, About::Count);
            std::string name = info_.types[element].name;
            name.insert(std::min(name.find('['), name.size()),
                        '[' + (count > 0 ? std::to_string(count) : "") + ']');
            info_.types.push_back({Kind::Array, name,
                                   static_cast<std::uint32_t>(count * info_.types[element].size), element,
                                   count});
            element = info_.types.size() - 1;
        }
        return info_.types[element];
    }

    SourceType::Member memberOf(const DebugEntry& entry) {
        const std::size_t type = typeIn(entry);
        const std::string location = bytes(entry, About::MemberLocation);
        const auto bits = number<std::uint32_t>(entry, About::Bits);
        // DWARF counts a bit-field's offset from the high end.
        const auto shift = 8 * number<std::uint32_t>(entry, About::Bytes) -
                           number<std::uint32_t>(entry, About::BitOffset) - bits;
        // NVIDIA makes a base class a member, called __b_ and its symbol, or __v_ if it is virtual.
        const std::string name = bytes(entry, About::Name);
        return {name.starts_with("__b_") || name.starts_with("__v_") ? "" : name,
                type,
                static_cast<std::uint32_t>(location.empty() ? number(entry, About::MemberLocation)
                                                            : DebugReader(location, 1).variable()),
                bits,
                bits > 0 ? shift % 64 : 0,
                name.starts_with("__v_")};
    }

    /// NVIDIA spells a register's name in the bytes of its number. Empty for any other expression.
    static std::string registerIn(const std::string& expression) {
        DebugReader in(expression);
        std::string name;
        for (std::uint64_t letters = in.fixed(1) == kRegisterOp ? in.variable() : 0; letters != 0;
             letters >>= 8)
            name.insert(name.begin(), static_cast<char>(letters));
        return in.atEnd() ? name : "";
    }

    /// `this` is declared in no file, and so takes its function's.
    SourceVariable variableOf(const DebugEntry& entry, int fileOfScope = 0) {
        SourceVariable variable{bareNameOf(bytes(entry, About::Name)), typeIn(entry),
                                find(entry, About::File) ? number<int>(entry, About::File) : fileOfScope,
                                number<int>(entry, About::Line)};
        const DebugEntry::Attribute* location = find(entry, About::Location);
        if (!location)
            return variable;
        if (location->bytes.empty()) {
            DebugReader list(sections_.locations, location->number);
            while (const std::uint64_t begin = list.fixed(8)) {
                const std::uint64_t end = list.fixed(8);
                variable.stays.push_back({registerIn(list.take(list.fixed(2))), nameAt(begin), nameAt(end)});
            }
        } else if (DebugReader in(location->bytes); in.fixed(1) == kAddressOp) {
            const std::string symbol = nameAt(in.fixed(8));
            const std::uint64_t next = in.fixed(1);
            variable.offset = static_cast<std::uint32_t>(in.variable());
            variable.symbol = (next == 0 || next == kPlusOp) && in.atEnd() ? symbol : "";
        } else {
            variable.stays.push_back({registerIn(location->bytes)});
        }
        return variable;
    }

    void addScope(const DebugEntry& entry, int parent, std::vector<SourceScope>& scopes) {
        const int index = static_cast<int>(scopes.size());
        scopes.push_back({parent, nameAt(number(entry, About::Begin)), nameAt(number(entry, About::End)),
                          bytes(entry, About::Name), number<int>(entry, About::Line),
                          number<int>(entry, About::CallFile), number<int>(entry, About::CallLine)});
        for (const std::uint64_t child : entry.children) {
            const Tag tag = tagOf(at(child));
            if (tag == Tag::Block || tag == Tag::Inlined)
                addScope(at(child), index, scopes);
            else if ((tag == Tag::Parameter || tag == Tag::Variable) && find(at(child), About::Name) &&
                     isUsers(at(child)))
                scopes[index].variables.push_back(variableOf(at(child), number<int>(entry, About::File)));
        }
    }

    DebugSections sections_;
    DebugInfo info_;
    std::map<std::uint64_t, std::size_t> types_;
    std::vector<std::pair<std::size_t, const DebugEntry*>> withoutMembers_;
};

}  // namespace

DebugInfo readDebugInfo(std::string_view ptx) {
    return InfoReader(ptx).read();
}

}  // namespace kernellab::ptx
