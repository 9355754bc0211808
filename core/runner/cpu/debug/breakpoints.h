#pragma once

#include "core/runner/cpu/block.h"

namespace kernellab::cpu {

/// Ties each breakpoint to the marks of its line, or of the next line of its function that has code. The
/// findings tell of those that moved, or have no code.
Findings armBreakpoints(const Image& image, const std::vector<Breakpoint>& breakpoints);

/// Whether it is for this thread, and its condition holds. The caller tests the block, once for the warp.
Result<bool> appliesTo(const Breakpoint& breakpoint, Warp& warp, int lane);

template <class Visit>
void forEachMark(const Image& image, Visit visit) {
    for (const Routine& routine : image.routines)
        if (routine.source)
            for (const LineMark& mark : routine.source->marks)
                visit(mark, image.places[mark.place]);
}

}  // namespace kernellab::cpu
