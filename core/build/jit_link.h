#pragma once

#include "core/base/bytes.h"
#include "core/build/arch.h"

namespace kernellab {

struct LinkInput {
    std::string name;
    ByteView bytes;
    bool isPtx = false;
};

struct LinkOutput {
    bool succeeded = false;
    std::string log;
    Bytes cubin;
};

/// Fails only when a part of the toolkit is missing; a broken link is an output that has not succeeded.
Result<LinkOutput> runJitLink(const std::vector<LinkInput>& inputs, const Arch& arch, bool withDevrt);

}  // namespace kernellab
