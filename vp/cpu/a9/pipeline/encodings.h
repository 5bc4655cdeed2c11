#pragma once

#include "cpu/a9/pipeline/block.h"

namespace twoworlds::a9 {

// Gives `is(mask, value)` for an encoding.
inline auto matcher_of(uint32_t encoding) {
    return [encoding](uint32_t mask, uint32_t value) { return (encoding & mask) == value; };
}

struct Pattern {
    uint32_t mask;
    uint32_t value;

    constexpr bool matches(uint32_t encoding) const { return (encoding & mask) == value; }
};

// Fills in all that affects behaviour: who runs the instruction, its condition, its accesses and
// their alignment. `word` becomes its Arm form, or zero for a Thumb instruction that needs none.
void classify(Instruction& instruction, uint32_t encoding, bool thumb);

} // namespace twoworlds::a9
