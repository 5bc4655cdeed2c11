// What is known of code before it runs. A block lies within one cache line and ends at a branch.
#pragma once

#include <array>

#include "cpu/a53/config.h"

namespace twoworlds::a53 {

// What the core does in place of the engine.
enum class Operation : uint8_t {
    None,
    Exclusive,
    Hint,
    Barrier,
    ChangeState,
    Maintain,
    ReadRegister,
    WriteRegister,
    RaiseException,
    ReturnFromException,
    Undefined,
};

enum class Branch : uint8_t { None, Conditional, Direct, Call, Indirect, IndirectCall, Return };

// Two instructions issue together only if they have none of these in common.
enum Unit : uint8_t {
    LOAD_STORE = 1,
    MULTIPLIER = 2,
    BRANCH_UNIT = 4,
    WIDE_VECTOR = 8,
    ALONE = 16, // and no other may have it
};

// A bit for each of x0-x30, sp, and v0-v31.
using RegisterSet = uint64_t;

struct Instruction {
    uint64_t pc = 0;
    uint32_t word = 0;
    // From its block's start. The second holds if the block's first instruction shares its cycle
    // with the one before.
    std::array<int16_t, 2> issue{};
    uint8_t index = 0; // in its block
    Operation operation = Operation::None;
    uint8_t row = 0;     // of its system register
    uint8_t element = 8; // bytes to which its accesses are aligned, at most; 16 for a whole vector
    bool uses_float = false;
    bool uses_stack = false;   // as the base of its access
    bool ordered = false;      // its access must be aligned
    bool unprivileged = false; // its access is
};

// What only scheduling needs of an instruction.
struct Demands {
    RegisterSet reads = 0;
    RegisterSet reads_late = 0; // what is stored or accumulated
    RegisterSet writes = 0;
    RegisterSet updates = 0; // a base register, which is ready at once
    bool reads_flags = false;
    bool writes_flags = false;
    uint8_t units = 0;
    unsigned occupancy = 1;
    unsigned latency = 1;
    Branch branch = Branch::None;
    bool keeps_stack_aligned = false; // though it writes the stack pointer
};

// Reasons to look at each instruction of a block, if they hold for both it and the core.
enum Concern : uint8_t {
    STACK_BITS = 15, // of the stack pointer, which the block uses as a base
    USES_FLOAT = 16,
    UNSURE_STACK = 32, // the block may misalign the stack pointer before using it
    WATCHED = 64,
};

struct Block {
    // As much of an instruction as decides whether it pairs with its neighbour in another block.
    struct Edge {
        RegisterSet registers = 0;
        uint8_t units = ALONE;
    };

    uint64_t pc = 0;
    uint64_t end = 0;
    uint64_t view = 0; // the core's, when it last found the block in its cache
    const Instruction* first = nullptr;
    RegisterSet pending = 0; // not yet ready at its end
    RegisterSet needed = 0;  // from earlier blocks
    std::array<uint16_t, 2> length{};
    std::array<bool, 2> ends_unpaired{};
    uint8_t count = 0;
    Branch branch = Branch::None;
    uint8_t concerns = WATCHED;
    Edge head, tail;

    uint64_t version = 0; // of the line in which its words were last found
    const Instruction* last = nullptr;
    void* translation = nullptr;
    std::array<uint32_t, kLine / 4> words{};
    std::array<uint8_t, 64> ready_after_end{}, needed_at{}; // by register, in cycles
};

} // namespace twoworlds::a53
