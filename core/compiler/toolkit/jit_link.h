#pragma once

#include "core/base/text/bytes.h"
#include "core/code/binary/arch.h"

namespace kernellab {

struct LinkInput {
    enum class Kind { Cubin, Ptx, LtoIr };
    std::string name;
    ByteView bytes;
    Kind kind = Kind::Cubin;
};

struct LinkOutput {
    bool succeeded = false;
    std::string log;
    std::string info;  // What ptxas says of the functions that it compiled.
    Bytes cubin;
    bool isFromCache = false;
};

/// Fails only when a part of the toolkit is missing; a broken link is an output that has not succeeded.
Result<LinkOutput> runJitLink(int cuda, const std::vector<LinkInput>& inputs, const Arch& arch,
                              bool withDevrt, int maxRegisters = 0);

}  // namespace kernellab
