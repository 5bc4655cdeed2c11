#include "cpu/m33/decoder.h"

#include <capstone/capstone.h>
#include <initializer_list>

#include "base/bits.h"

namespace twoworlds::m33 {

namespace {

struct Pattern {
    uint32_t mask;
    uint32_t value;
    Op op = Op::Plain;

    constexpr bool matches(uint32_t encoding) const { return (encoding & mask) == value; }
};

// The first match wins.
constexpr std::initializer_list<Pattern> kNarrow = {
    {0xFFFF, 0xBF10, Op::Nop},      {0xFFFF, 0xBF20, Op::Wfe},      {0xFFFF, 0xBF30, Op::Wfi},
    {0xFFFF, 0xBF40, Op::Sev},      {0xFF00, 0xDF00, Op::Svc},      {0xFF00, 0xBE00, Op::Bkpt},
    {0xFFEC, 0xB660, Op::Cps},      {0xFF87, 0x4704, Op::Bxns},     {0xFF87, 0x4784, Op::Blxns},
    {0xF000, 0xC000, Op::Multiple}, {0xF600, 0xB400, Op::Multiple},
};

constexpr std::initializer_list<Pattern> kWide = {
    {0xFFFFFFFF, 0xE97FE97F, Op::Sg},
    {0xFFF0F03F, 0xE840F000, Op::Tt},
    {0xFFE00070, 0xE8C00070, Op::Undefined}, // doubleword exclusives
    {0xFFF00000, 0xE8400000, Op::StoreExclusive},
    {0xFFF00F40, 0xE8C00F40, Op::StoreExclusive},
    {0xFFF00F00, 0xE8500F00, Op::LoadExclusive},
    {0xFFF00F4F, 0xE8D00F4F, Op::LoadExclusive},
    {0xFFFFFFFF, 0xF3BF8F2F, Op::ClearExclusive},
    {0xFFFFFFF0, 0xF3BF8F60, Op::Isb},
    {0xFFFFFFE0, 0xF3BF8F40, Op::Nop}, // DSB and DMB: nothing is ever outstanding
    {0xFFFFFFFF, 0xF3AF8001, Op::Nop},
    {0xFFFFFFFF, 0xF3AF8002, Op::Wfe},
    {0xFFFFFFFF, 0xF3AF8003, Op::Wfi},
    {0xFFFFFFFF, 0xF3AF8004, Op::Sev},
    {0xFFF0F300, 0xF3808000, Op::Msr},
    {0xFFFFF000, 0xF3EF8000, Op::Mrs},
    {0xFE400000, 0xE8000000, Op::Multiple},
    {0xFFD0F0F0, 0xFB90F0F0, Op::Divide},
    {0xFFF0FFFF, 0xEC200A00, Op::Vlstm},
    {0xFFF0FFFF, 0xEC300A00, Op::Vlldm},
    {0xEF000000, 0xEF000000, Op::Undefined},
    {0xEF000F10, 0xEE000B00, Op::DoublePrecision},
    {0xFFBE0FD0, 0xEEBA0AC0, Op::FixedToFloat},
    {0xEC000E00, 0xEC000A00, Op::FloatingPoint},
    {0xEC000000, 0xEC000000, Op::Coprocessor},
};

// What needs the DSP extension, with the base architecture's exceptions to each group first.
constexpr std::initializer_list<Pattern> kWithoutDsp = {
    {0xFFE00000, 0xEAC00000, Op::Undefined}, // PKHBT and PKHTB
    {0xFF70F0C0, 0xF3200000, Op::Undefined}, // SSAT16 and USAT16
    {0xFFAFF080, 0xFA0FF080},
    {0xFF80F080, 0xFA00F080, Op::Undefined}, // extend and add, or extend two bytes
    {0xFF80F080, 0xFA80F000, Op::Undefined}, // parallel arithmetic
    {0xFFF0F0C0, 0xFA80F080, Op::Undefined}, // saturating arithmetic
    {0xFFF0F0F0, 0xFAA0F080, Op::Undefined}, // SEL
    {0xFFF00000, 0xFB000000},
    {0xFF800000, 0xFB000000, Op::Undefined}, // multiplies
    {0xFFD000F0, 0xFBC00000},
    {0xFFC00000, 0xFBC00000, Op::Undefined}, // long multiplies
};

constexpr std::initializer_list<Pattern> kNarrowBranches = {
    {0xF000, 0xD000}, {0xF800, 0xE000}, {0xF500, 0xB100}, {0xFF00, 0x4700}};
constexpr std::initializer_list<Pattern> kNarrowUnconditional = {{0xF800, 0xE000}};
constexpr std::initializer_list<Pattern> kWideUnconditional = {{0xF8009000, 0xF0009000}};
// LDRD and STRD, in their two forms; load-acquire and store-release.
constexpr std::initializer_list<Pattern> kAlignedOnly = {
    {0xFF400000, 0xE9400000}, {0xFE600000, 0xE8600000}, {0xFFE00080, 0xE8C00080}};
constexpr std::initializer_list<Pattern> kMultiplierAndSimd = {{0xFF000000, 0xFB000000},
                                                               {0xFF80F080, 0xFA80F000}};
constexpr std::initializer_list<Pattern> kNarrowTransfers = {
    {0xF800, 0x4800}, {0xF000, 0x5000}, {0xE000, 0x6000}, {0xE000, 0x8000}};
constexpr std::initializer_list<Pattern> kWideTransfers = {{0xFE000000, 0xF8000000},
                                                           {0xFA000000, 0xE8000000}};
constexpr std::initializer_list<Pattern> kLiterals = {{0xFFFFF800, 0x00004800},
                                                      {0xFE1F0000, 0xF81F0000},
                                                      {0xFF7F0000, 0xE95F0000},
                                                      {0xFF3F0E00, 0xED1F0A00}};
constexpr Pattern kLoadPair{0xFF700000, 0xE9500000}; // without writeback
constexpr Pattern kItOrHint{0xFF00, 0xBF00};
constexpr Pattern kUnprivileged{0xFE800F00, 0xF8000E00};

const Pattern* find(std::initializer_list<Pattern> patterns, uint32_t encoding) {
    for (const Pattern& pattern : patterns) {
        if (pattern.matches(encoding)) {
            return &pattern;
        }
    }
    return nullptr;
}

void describe_multiple(Instruction& instruction) {
    const uint32_t e = instruction.encoding;
    const bool wide = instruction.size == 4;
    const bool stack = !wide && field(e, 15, 12) == 0xB;
    const bool load = has_bit(e, wide ? 20 : 11);
    const unsigned narrow_base = stack ? SP : field(e, 10, 8);
    const unsigned base = wide ? field(e, 19, 16) : narrow_base;
    instruction.register_list =
        wide ? field(e, 15, 0) : field(e, 7, 0) | bit_if(stack && has_bit(e, 8), load ? PC : LR);
    // The exception's frame would overwrite what a push has stored so far.
    const bool restarts = load ? has_bit(instruction.register_list, base) : base == SP;
    instruction.continuable = !restarts && instruction.it_state == 0;
}

uint64_t register_bits(unsigned reg) {
    if (reg >= ARM_REG_R0 && reg <= ARM_REG_R12) {
        return 1ULL << (reg - ARM_REG_R0);
    }
    if (reg >= ARM_REG_S0 && reg <= ARM_REG_S31) {
        return 1ULL << (16 + reg - ARM_REG_S0);
    }
    if (reg >= ARM_REG_D0 && reg <= ARM_REG_D15) {
        return 3ULL << (16 + 2 * (reg - ARM_REG_D0));
    }
    return bit_if(reg == ARM_REG_SP, SP) | bit_if(reg == ARM_REG_LR, LR) |
           bit_if(reg == ARM_REG_PC, PC);
}

uint64_t register_bits(const cs_regs registers, unsigned count) {
    uint64_t bits = 0;
    for (unsigned i = 0; i < count; ++i) {
        bits |= register_bits(registers[i]);
    }
    return bits;
}

uint64_t operand_bits(const cs_arm& arm, int index) {
    const cs_arm_op& operand = arm.operands[index];
    return operand.type == ARM_OP_REG ? register_bits(operand.reg) : 0;
}

// The registers that form the address of a load or store; nothing for other instructions.
bool address_operands(const cs_arm& arm, uint64_t& registers) {
    for (unsigned i = 0; i < arm.op_count; ++i) {
        if (arm.operands[i].type == ARM_OP_MEM) {
            registers =
                register_bits(arm.operands[i].mem.base) | register_bits(arm.operands[i].mem.index);
            return true;
        }
    }
    return false;
}

bool has_shifted_operand(const cs_insn& decoded) {
    const cs_arm& arm = decoded.detail->arm;
    const bool plain_shift = decoded.id == ARM_INS_LSL || decoded.id == ARM_INS_LSR ||
                             decoded.id == ARM_INS_ASR || decoded.id == ARM_INS_ROR ||
                             decoded.id == ARM_INS_MOV;
    return !plain_shift && arm.op_count > 0 &&
           arm.operands[arm.op_count - 1].shift.type != ARM_SFT_INVALID;
}

bool is_multiplier_or_simd(const Instruction& instruction) {
    const bool plain_multiply = Pattern{0xFFF0F0F0, 0xFB00F000}.matches(instruction.encoding);
    return instruction.op == Op::Plain && !plain_multiply &&
           find(kMultiplierAndSimd, instruction.encoding) != nullptr;
}

} // namespace

Decoder::Decoder(const Timing& timing, bool dsp) : timing_(timing), dsp_(dsp) {
    const auto mode = CS_MODE_THUMB | CS_MODE_MCLASS | CS_MODE_V8;
    // NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange): the modes are flags
    if (cs_open(CS_ARCH_ARM, static_cast<cs_mode>(mode), &capstone_) != CS_ERR_OK) {
        throw std::runtime_error("Capstone cannot decode Thumb");
    }
    cs_option(capstone_, CS_OPT_DETAIL, CS_OPT_ON);
    decoded_ = cs_malloc(capstone_);
}

Decoder::~Decoder() {
    cs_free(decoded_, 1);
    cs_close(&capstone_);
}

Instruction Decoder::decode(uint32_t pc, uint32_t encoding, unsigned size, unsigned it_state) {
    const bool wide = size == 4;
    Instruction instruction;
    instruction.pc = pc;
    instruction.last_word = (pc + size - 1) & ~3U;
    instruction.bytes = wide ? encoding << 16 | encoding >> 16 : encoding;
    instruction.bytes_mask = byte_mask(size);
    instruction.encoding = encoding;
    instruction.size = size;
    instruction.it_state = it_state;
    if (const Pattern* pattern = find(wide ? kWide : kNarrow, encoding)) {
        instruction.op = pattern->op;
    } else if (const Pattern* absent = dsp_ ? nullptr : find(kWithoutDsp, encoding)) {
        instruction.op = absent->op;
    } else if (kLoadPair.matches(encoding) && field(encoding, 19, 16) == field(encoding, 15, 12)) {
        instruction.op = Op::LoadPairOverBase;
    }
    const bool unconditional = instruction.op == Op::Bkpt || instruction.op == Op::Sg;
    if (field(it_state, 3, 0) != 0 && !unconditional) {
        instruction.condition = std::min(field(it_state, 7, 4), kAlways);
    }

    instruction.aligned_only =
        instruction.op != Op::Plain || find(kAlignedOnly, encoding) != nullptr;
    instruction.unprivileged = kUnprivileged.matches(encoding) && field(encoding, 19, 16) != PC;
    instruction.transfers = instruction.op == Op::Multiple ||
                            find(wide ? kWideTransfers : kNarrowTransfers, encoding) != nullptr;
    instruction.literal = find(kLiterals, encoding) != nullptr;
    if (instruction.op == Op::Multiple) {
        describe_multiple(instruction);
    }

    const bool branch = !wide && find(kNarrowBranches, encoding) != nullptr;
    const bool it_or_hint = !wide && kItOrHint.matches(encoding);
    const bool direct = find(wide ? kWideUnconditional : kNarrowUnconditional, encoding) != nullptr;
    const bool simple = !wide && instruction.op == Op::Plain;
    instruction.pairs_second = simple && (branch || it_or_hint);
    instruction.pairs_first = simple && !branch;
    instruction.redirect_delay =
        static_cast<int8_t>((direct ? timing_.direct_branch : timing_.branch) - 1 - kFetchLatency);
    if (instruction.op == Op::Mrs || instruction.op == Op::Msr || instruction.op == Op::Cps) {
        instruction.cycles = timing_.special_register;
    }
    // Capstone would remember an IT, and apply it to whatever is decoded next.
    if (!it_or_hint) {
        add_dependencies(instruction);
    }
    return instruction;
}

void Decoder::add_dependencies(Instruction& instruction) {
    const auto* code = reinterpret_cast<const uint8_t*>(&instruction.bytes);
    size_t size = instruction.size;
    uint64_t address = instruction.pc;
    cs_regs read;
    cs_regs written;
    uint8_t read_count = 0;
    uint8_t written_count = 0;
    if (!cs_disasm_iter(capstone_, &code, &size, &address, decoded_) ||
        cs_regs_access(capstone_, decoded_, read, &read_count, written, &written_count) !=
            CS_ERR_OK) {
        return;
    }
    instruction.operands = register_bits(read, read_count);
    // Inside an IT block, of the narrow instructions only comparisons set flags.
    const uint64_t results = register_bits(written, written_count);
    const bool silenced = instruction.size == 2 && instruction.it_state != 0 && results != 0;
    instruction.sets_flags = decoded_->detail->arm.update_flags && !silenced;
    add_costs(instruction, results);
}

void Decoder::add_costs(Instruction& instruction, uint64_t results) const {
    const cs_arm& arm = decoded_->detail->arm;
    const unsigned id = decoded_->id;
    const auto loads_pc = [&] {
        instruction.redirect_delay = static_cast<int8_t>(timing_.load_branch - kFetchLatency);
    };
    uint64_t address = 0;
    if (instruction.op == Op::Multiple) {
        const bool stack = id == ARM_INS_PUSH || id == ARM_INS_POP;
        instruction.operands = stack ? bit(SP) : operand_bits(arm, 0);
        if (instruction.register_list != 0) {
            instruction.late_results = results & bit(31 - __builtin_clz(instruction.register_list));
        }
        loads_pc();
    } else if (address_operands(arm, address)) {
        instruction.operands = address; // data to be stored is needed a cycle later
        if (id != ARM_INS_VLDR) {
            instruction.late_results = results & operand_bits(arm, id == ARM_INS_LDRD ? 1 : 0);
        }
        loads_pc();
    } else if (instruction.op == Op::FloatingPoint || instruction.op == Op::FixedToFloat) {
        const bool accumulates = id == ARM_INS_VMLA || id == ARM_INS_VMLS || id == ARM_INS_VNMLA ||
                                 id == ARM_INS_VNMLS || id == ARM_INS_VFMA || id == ARM_INS_VFMS ||
                                 id == ARM_INS_VFNMA || id == ARM_INS_VFNMS;
        const unsigned busy = accumulates ? timing_.float_accumulate : 1;
        instruction.fpu_cycles =
            id == ARM_INS_VDIV || id == ARM_INS_VSQRT ? timing_.float_divide : busy;
        instruction.late_results = id == ARM_INS_VMOV ? 0 : results;
    } else if (is_multiplier_or_simd(instruction)) {
        // An accumulator is needed late, so accumulations chain.
        instruction.operands =
            bit(field(instruction.encoding, 19, 16)) | bit(field(instruction.encoding, 3, 0));
        instruction.late_results = results;
    } else if (has_shifted_operand(*decoded_)) {
        instruction.late_results = results;
    } else if (instruction.sets_flags) {
        const bool narrow_multiply = id == ARM_INS_MUL;
        // A logical operation takes its carry from a rotated constant.
        const bool rotated_constant =
            Pattern{0xFB008000, 0xF0000000}.matches(instruction.encoding) &&
            (instruction.encoding & 0x04004000) != 0;
        instruction.cycles = narrow_multiply || rotated_constant ? 2 : 1;
    }
}

} // namespace twoworlds::m33
