// What is known about code when it is translated.
#pragma once

#include <algorithm>
#include <array>
#include <string>

#include "base/bits.h"
#include "cpu/condition.h"
#include "cpu/unicorn/engine.h"

namespace twoworlds::a9 {

constexpr unsigned SP = 13, LR = 14, PC = 15;

// What an instruction can wait for, as bits: r0-r14, then these. A busy unit is like a register
// whose value is late.
using Resources = uint64_t;
enum Resource : uint8_t {
    FLAGS = 15,
    SINGLES = 16,    // s0-s31
    HIGH_QUADS = 48, // q8-q15
    FLOAT_FLAGS = 56,
    TRANSFER_UNIT, // loads and stores; VFP and NEON issue through it too
    MULTIPLIER,
    DIVIDER,
    RESOURCES,
};

constexpr Resources resource(unsigned number) { return Resources{1} << number; }

// The engine runs Plain instructions, and the core the others.
enum class Op : uint8_t {
    Plain,
    // Their block goes on after these.
    Nop,
    Preload,
    LoadExclusive,
    StoreExclusive,
    ClearExclusive,
    Swap,
    Sev,
    Mrs,
    ReadCoprocessor,
    ReadFloatSystem,
    DataBarrier,
    Srs,
    // These change how later instructions are fetched or run.
    Isb,
    Msr,
    Cps,
    Setend,
    WriteCoprocessor,
    WriteFloatSystem,
    UserMultiple,
    ReturnWithResult,
    Rfe,
    Wfi,
    Wfe,
    Svc,
    Smc,
    Bkpt,
    Undefined,
};

enum class Branch : uint8_t { None, Jump, Call, Return };

// What must be enabled for an instruction to be defined.
enum Extension : uint8_t { VFP = 1, NEON = 2, HIGH_DOUBLES = 4 };

struct Instruction {
    uint32_t pc = 0;
    uint32_t word = 0;   // for the core's own instructions: the Arm encoding, in Thumb state too
    uint16_t offset = 0; // what only Thumb's exclusives can say
    uint8_t second = 0;  // the same, for the second register of a pair
    uint8_t size = 0;
    uint8_t it_state = 0;
    uint8_t condition = kAlways;
    Op op = Op::Plain;
    Branch branch = Branch::None;
    bool direct = false; // a branch whose target is in the instruction
    uint8_t extensions = 0;

    bool loads = false;
    bool stores = false;
    bool unprivileged = false;
    bool word_aligned = false;  // whatever SCTLR.A says
    uint8_t base_alignment = 1; // NEON's qualifier
    uint8_t overwrites = PC;    // a register of its address that its first word replaces

    Resources reads = 0;
    Resources address = 0; // those of `reads` that form it
    Resources results = 0;
    Resources written_back = 0;
    Resources units = 0;
    uint16_t latency = 1;
    uint16_t occupancy = 1; // of its units
    bool folded = false;    // takes no slot

    uint8_t index = 0;
    uint32_t at = 0; // the cycle of its dispatch, counted from its block's
    const Instruction* next = nullptr;

    // Time may pass in it that its block's schedule does not know of.
    bool unpredictable() const { return loads || stores || op != Op::Plain; }
    bool ends_block() const { return op >= Op::Isb; }
    bool serialises() const { return op >= Op::ReadCoprocessor; }
};

// Its stamp is the core's view of its code when this block last matched it.
struct alignas(64) Block : EngineGate {
    Block() : EngineGate{} {}

    uint32_t pc = 0;
    uint32_t end = 0;
    uint32_t cycles = 0; // if every access hits
    uint16_t count = 0;
    uint16_t lines = 0;
    Branch branch = Branch::None;
    bool conditional = false;
    bool direct = false;
    uint8_t extensions = 0;
    uint32_t slack = 0;      // the most by which it can delay the next block
    uint16_t branch_lag = 0; // how long after the block's end its branch resolves

    Resources unfinished = 0; // at its end
    Resources needed = 0;     // from before its start
    const Instruction* first = nullptr;
    std::string bytes;
    std::array<uint16_t, RESOURCES> finishes{}; // how long after the end
    std::array<uint16_t, RESOURCES> needs{};    // how long after the start
    void* translation = nullptr;

    // For how long what this block left unfinished holds up the next.
    [[gnu::always_inline]] unsigned delay_of(const Block& next) const {
        int delay = 0;
        for_each_bit(unfinished & next.needed,
                     [&](unsigned n) { delay = std::max(delay, finishes[n] - next.needs[n]); });
        return delay;
    }
};

} // namespace twoworlds::a9
