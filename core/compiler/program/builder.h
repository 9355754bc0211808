#pragma once

#include "core/compiler/program/program.h"

#include <stop_token>

namespace kernellab {

/// Gives other PTX to link in place of a unit's own, or nothing to leave the unit alone.
using PtxRewrite = std::function<std::optional<std::string>(const Unit&)>;

/// Compiles and links in this process. Safe on any thread; units that were compiled lately come from a cache.
std::shared_ptr<const Program> buildProgram(const std::vector<SourceFile>& sources,
                                            const BuildOptions& options, const PtxRewrite& rewrite = {},
                                            const std::stop_token& stop = {});

/// Gives what buildProgram() gives, but may not measure functions that the link drops. Where it can, it
/// leaves ptxas to the link, and meanwhile calls `beside` on another thread, with a program that has only its
/// units. It does not for units that came from the cache.
std::shared_ptr<const Program> buildProgramBeside(const std::function<void(const Program&)>& beside,
                                                  const std::vector<SourceFile>& sources,
                                                  const BuildOptions& options, const std::stop_token& stop);

/// A program of units that were compiled elsewhere.
std::shared_ptr<const Program> linkProgram(const std::vector<SourceFile>& sources,
                                           const BuildOptions& options,
                                           std::vector<std::shared_ptr<const Unit>> units);

/// The program with these units in place of its own, linked.
std::shared_ptr<const Program> relinked(const Program& program,
                                        std::vector<std::shared_ptr<const Unit>> units);

/// One file, without a link.
Result<std::shared_ptr<const Unit>> compileUnit(const SourceFile& source, const BuildOptions& options);

/// The program's machine code for a GPU that checkLoads() has passed. That of a virtual arch is made now,
/// from its PTX.
Result<Bytes> cubinFor(const Program& program, int gpuSm);

}  // namespace kernellab
