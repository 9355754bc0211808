#include "core/code/cpp/shared_names.h"
#include "core/runner/cpu/block.h"
#include "core/runner/cpu/decoder.h"

#include <algorithm>

namespace kernellab::cpu {
namespace {

template <class T>
void copyLanes(Warp& warp, Slot& to, Slot& from) {
    const Pattern& pattern = from.pattern;
    if (warp.isPatterned(from))
        warp.setPattern(to, static_cast<T>(pattern.first), static_cast<T>(pattern.across),
                        static_cast<T>(pattern.down));
    else
        warp.setLanes(to, warp.lanesOf<T>(from));
}

}  // namespace

/// Adds the ops that announce lines and keep the values of variables, and writes the routine's SourceMap.
class Decoder::SourceMapper {
public:
    explicit SourceMapper(Decoder& code)
        : code_(code), function_(code.function_), map_(*code.routine_.source) {
        map_.info = code.unit_.debugInfo;
        for (const ptx::Label& label : function_.labels) {
            labels_[label.name] = &label;
            if (const auto found = map_.info->scopes.find(label.name); found != map_.info->scopes.end())
                sources_ = found->second;
        }
        for (const ptx::Instruction& instruction : function_.instructions)
            if (instruction.mnemonic() == "bra")
                jumpedTo_.insert(instruction.operands.at(0).name);
        map_.scopes.reserve(sources_.size());
        for (const ptx::SourceScope& source : sources_)
            addScope(source);
        for (const ptx::SourceVariable& global : map_.info->globals)
            if (!userFile(global.file).empty())
                map_.globals.emplace_back(inMemory(global)).isGlobal = true;
    }

    void forgetValues() {
        std::vector<Value> flags;
        for (const SourceMap::Scope& scope : map_.scopes)
            for (const SourceMap::Variable& variable : scope.variables)
                if (variable.copy)
                    flags.push_back(variable.isSet);
        code_.emit([flags](Warp& warp) {
            for (const Value flag : flags)
                warp.setTruth(flag, 0);
        });
    }

    void before(std::size_t index) {
        code_.instruction_ = &function_.instructions[index];
        code_.shared_ = {.place = code_.placeOf(*code_.instruction_)};
        copyAll(before_[index]);
        markLine(index);
    }

    void after(std::size_t index) {
        code_.shared_ = {.place = code_.shared_.place};
        copyAll(after_[index]);
    }

    void finish(const std::vector<std::uint32_t>& firstOps) {
        for (SourceMap::Scope& scope : map_.scopes) {
            scope.begin = firstOps[scope.begin];
            scope.end = firstOps[scope.end];
        }
    }

private:
    using Copies = std::map<SourceMap::Variable*, std::string>;

    std::size_t indexOf(const std::string& label, std::size_t otherwise) const {
        const auto found = labels_.find(label);
        return found == labels_.end() ? otherwise : found->second->instruction;
    }

    std::string userFile(int file) const {
        const auto path = code_.unit_.module.files.find(file);
        const ptx::UserFiles& users = code_.unit_.userFiles;
        return path != code_.unit_.module.files.end() && users.contains(path->second) ? users.at(path->second)
                                                                                      : "";
    }

    SourceMap::Variable inMemory(const ptx::SourceVariable& source) {
        SourceMap::Variable variable{.name = source.name, .type = source.type, .line = source.line};
        variable.pointsToShared = variable.name.starts_with(kSharedNamePrefix);
        if (variable.pointsToShared)
            variable.name.erase(0, kSharedNamePrefix.size());
        code_.instruction_ = function_.instructions.data();
        if (const Binding* binding = code_.findBinding(source.symbol)) {
            variable.space = binding->space;
            variable.address = binding->address + source.offset;
        }
        return variable;
    }

    void addScope(const ptx::SourceScope& source) {
        SourceMap::Scope& scope = map_.scopes.emplace_back(SourceMap::Scope{
            source.parent, indexOf(source.begin, 0), indexOf(source.end, 0), source.function});
        if (const std::string file = userFile(source.callFile); !file.empty()) {
            scope.callPlace = static_cast<int>(code_.image_.places.size());
            code_.image_.places.push_back({file, source.callLine});
        }
        scope.variables.reserve(source.variables.size());
        for (const ptx::SourceVariable& one : source.variables) {
            if (userFile(one.file).empty())
                continue;
            SourceMap::Variable& variable = scope.variables.emplace_back(inMemory(one));
            if (one.stays.empty())
                continue;
            variable.copy = Value{code_.routine_.registers++, Bank::Frame};
            variable.isSet = Value{code_.routine_.registers++, Bank::Frame};
            for (const ptx::SourceVariable::Stay& stay : one.stays)
                planCopies(variable, stay, scope.begin);
        }
    }

    /// A value arrives where its stay begins, and wherever its register is written during the stay.
    void planCopies(SourceMap::Variable& variable, const ptx::SourceVariable::Stay& stay,
                    std::size_t scopeBegin) {
        code_.holdersOfVariables_.insert(stay.holder);
        const std::size_t begin = indexOf(stay.begin, 0),
                          end = indexOf(stay.end, function_.instructions.size());
        const auto isHolder = [&stay](const ptx::Operand& operand) {
            return operand.kind == ptx::Operand::Kind::Name && operand.name == stay.holder;
        };
        std::size_t firstWrite = SIZE_MAX;
        for (std::size_t index = begin; index + 1 < end; ++index) {
            const std::vector<ptx::Operand>& operands = function_.instructions[index].operands;
            if (!operands.empty() &&
                (isHolder(operands[0]) || std::ranges::any_of(operands[0].items, isHolder))) {
                after_[index][&variable] = stay.holder;
                firstWrite = std::min(firstWrite, index);
            }
        }
        const auto label = labels_.find(stay.begin);
        if (label == labels_.end()) {
            // An inlined call's argument may have been computed long before.
            if (firstWrite < scopeBegin)
                before_[scopeBegin][&variable] = stay.holder;
            return;
        }
        // Of two labels at one instruction, a jump passes only those after its own.
        bool isPassedByJumps = begin == 0;
        for (const ptx::Label* other = label->second;
             other > function_.labels.data() && (--other)->instruction == begin;)
            isPassedByJumps |= jumpedTo_.contains(other->name);
        (isPassedByJumps ? before_[begin] : after_[begin - 1])[&variable] = stay.holder;
    }

    void copyAll(const Copies& copies) {
        for (const auto& [variable, holder] : copies) {
            const std::optional<Value> from = code_.findRegister(holder);
            if (!from) {
                code_.emit([isSet = variable->isSet](Warp& warp) { warp.setTruth(isSet, 0); });
                continue;
            }
            variable->copy->isWide = from->isWide;
            variable->copy->isPredicate = from->isPredicate;
            variable->firstSetAt = std::min<std::uint32_t>(variable->firstSetAt, code_.routine_.code.size());
            code_.emit([from = *from, to = *variable->copy, isSet = variable->isSet](Warp& warp) {
                if (from.isPredicate)
                    warp.setTruth(to, warp.truthOf(from));
                else
                    (from.isWide ? copyLanes<std::uint64_t> : copyLanes<std::uint32_t>)(warp, warp.slot(to),
                                                                                        warp.slot(from));
                warp.setTruth(isSet, kAllLanes);
            });
        }
    }

    void markLine(std::size_t index) {
        const ptx::Module& module = code_.unit_.module;
        const int place = function_.instructions[index].place;
        // Column 0 is the prologue, in which the parameters are not yet in their places.
        if (place < 0 || module.places[place].line == 0 || module.places[place].column == 0 ||
            userFile(module.places[place].file).empty() || sources_.empty())
            return;
        int function = -1, inlineDepth = -1;
        for (int scope = map_.scopeAt(index); scope >= 0; scope = map_.scopes[scope].parent)
            if (!map_.scopes[scope].function.empty() && ++inlineDepth == 0)
                function = scope;
        const int line = module.places[place].line;
        if (function < 0 || std::exchange(lastLines_[function], line) == line)
            return;
        const bool isEntry = seenLines_.emplace(function, line).second;
        const LineMark* mark = &map_.marks.emplace_back(
            LineMark{code_.shared_.place, sources_[function].line, inlineDepth, isEntry});
        code_.emit([mark](Warp& warp) { warp.block().machine.announce(&Observer::onLine, warp, *mark); });
    }

    Decoder& code_;
    const ptx::Function& function_;
    SourceMap& map_;
    std::span<const ptx::SourceScope> sources_;
    std::map<std::string, const ptx::Label*> labels_;
    std::set<std::string> jumpedTo_;
    std::map<std::size_t, Copies> before_, after_;  // By instruction.
    std::map<int, int> lastLines_;                  // By the scope of a function.
    std::set<std::pair<int, int>> seenLines_;
};

void Decoder::decodeForDebugging() {
    std::vector<std::uint32_t> firstOps;
    routine_.source = std::make_unique<SourceMap>();
    if (function_.instructions.empty())
        return finish({0});
    SourceMapper mapper(*this);
    mapper.forgetValues();
    for (std::size_t index = 0; index < function_.instructions.size(); ++index) {
        firstOps.push_back(static_cast<std::uint32_t>(routine_.code.size()));
        mapper.before(index);
        decodeOrNoteUnsupported(function_.instructions[index]);
        mapper.after(index);
    }
    firstOps.push_back(static_cast<std::uint32_t>(routine_.code.size()));
    mapper.finish(firstOps);
    finish(firstOps);
}

}  // namespace kernellab::cpu
