#pragma once

#include "cpu/a53/pipeline/block.h"

namespace twoworlds::a53 {

// Fills in what follows from the instruction's word. A64 keeps its registers in fixed fields, so
// its groups of encodings are all that timing needs to tell apart.
Demands decode(Instruction& instruction, const Config::Pipeline& cycles);

// Bits [24:14] of the syndrome of a load or store that a hypervisor can emulate, or zero.
uint32_t access_syndrome(uint32_t word);

} // namespace twoworlds::a53
