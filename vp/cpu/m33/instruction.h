#pragma once

#include <cstdint>

#include "cpu/condition.h"

namespace twoworlds::m33 {

constexpr unsigned SP = 13, LR = 14, PC = 15;

// What the core must do about an instruction, besides timing it.
enum class Op : uint8_t {
    // The engine executes these.
    Plain,
    Divide,
    Multiple, // LDM, STM, PUSH and POP, which an interrupt may split
    FloatingPoint,
    // The core executes these itself.
    Nop,
    Undefined,
    Coprocessor,
    Mrs,
    Msr,
    Cps,
    Isb,
    Svc,
    Bkpt,
    Wfi,
    Wfe,
    Sev,
    LoadPairOverBase, // LDRD whose first register is its base
    LoadExclusive,
    StoreExclusive,
    ClearExclusive,
    Sg,
    Bxns,
    Blxns,
    Tt,
    DoublePrecision,
    FixedToFloat,
    Vlstm,
    Vlldm,
};

// Everything that is known about an instruction before it runs.
struct Instruction {
    uint32_t pc = 0;
    uint32_t last_word = 0; // the address of the word that holds its last byte
    uint32_t bytes = 0;     // as they lay in memory when it was translated
    uint32_t bytes_mask = 0;
    uint32_t encoding = 0; // as the manual writes it: first halfword on top
    uint16_t register_list = 0;

    // Bits 0-15 are r0-r15, bits 16-47 are s0-s31.
    uint64_t operands = 0;     // needed as it issues
    uint64_t late_results = 0; // not ready for the next instruction

    uint8_t size = 2;
    uint8_t it_state = 0;
    uint8_t condition = kAlways;
    uint8_t cycles = 1;        // without its second and later memory transfers
    uint8_t fpu_cycles = 0;    // for which it blocks the FPU
    int8_t redirect_delay = 0; // if it branches: from its end to the request for the target
    Op op = Op::Plain;

    bool pairs_first = false;  // can issue together with the next instruction
    bool pairs_second = false; // or with the one before
    bool sets_flags = false;
    bool aligned_only = false;
    bool unprivileged = false; // LDRT and STRT
    bool continuable = false;  // a Multiple that resumes in the middle, rather than restarts
    bool transfers = false;    // loads or stores
    bool literal = false;      // at a fixed distance from the PC

    bool starts_block = false;
    uint8_t position = 0; // in its Segment

    bool replaced() const { return op >= Op::Nop; }
};

} // namespace twoworlds::m33
