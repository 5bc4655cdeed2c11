#include "cpu/a9/pipeline/decoder.h"

#include <algorithm>
#include <capstone/capstone.h>
#include <utility>

#include "cpu/a9/pipeline/encodings.h"

namespace twoworlds::a9 {

namespace {

constexpr Resources kHighQuads = Resources{0xFF} << HIGH_QUADS;

// The PC is no resource: it is always known.
Resources resources_of(unsigned reg) {
    if (reg >= ARM_REG_R0 && reg <= ARM_REG_R12) {
        return resource(reg - ARM_REG_R0);
    }
    if (reg >= ARM_REG_S0 && reg <= ARM_REG_S31) {
        return resource(SINGLES + reg - ARM_REG_S0);
    }
    if (reg >= ARM_REG_D0 && reg <= ARM_REG_D31) {
        const unsigned n = reg - ARM_REG_D0;
        return n < 16 ? Resources{3} << (SINGLES + 2 * n) : resource(HIGH_QUADS + (n - 16) / 2);
    }
    if (reg >= ARM_REG_Q0 && reg <= ARM_REG_Q15) {
        const unsigned n = reg - ARM_REG_Q0;
        return n < 8 ? Resources{15} << (SINGLES + 4 * n) : resource(HIGH_QUADS + n - 8);
    }
    return bit_if(reg == ARM_REG_SP, SP) | bit_if(reg == ARM_REG_LR, LR);
}

Resources resources_of(const cs_regs registers, unsigned count) {
    Resources all = 0;
    for (unsigned i = 0; i < count; ++i) {
        all |= resources_of(registers[i]);
    }
    return all;
}

bool names(const cs_arm& arm, unsigned reg, unsigned from = 0) {
    return std::any_of(arm.operands + std::min<unsigned>(from, arm.op_count),
                       arm.operands + arm.op_count, [reg](const cs_arm_op& operand) {
                           return operand.type == ARM_OP_REG &&
                                  static_cast<unsigned>(operand.reg) == reg;
                       });
}

// Capstone does not always know which of a transfer's registers are read and which written.
void add_transfer_dependencies(Instruction& instruction, const cs_insn& decoded) {
    const cs_arm& arm = decoded.detail->arm;
    const cs_arm_op* end = arm.operands + arm.op_count;
    const cs_arm_op* memory = std::find_if(
        arm.operands, end, [](const cs_arm_op& operand) { return operand.type == ARM_OP_MEM; });
    const bool stack = decoded.id == ARM_INS_PUSH || decoded.id == ARM_INS_POP ||
                       decoded.id == ARM_INS_VPUSH || decoded.id == ARM_INS_VPOP;
    const cs_arm_op* first = arm.operands;
    Resources base = resource(SP);
    if (memory != end) {
        base = resources_of(memory->mem.base);
        instruction.address = resources_of(memory->mem.index);
    } else if (!stack && first != end) {
        base = resources_of((first++)->reg);
    }
    Resources data = 0;
    for (const cs_arm_op* operand = first; operand != end; ++operand) {
        (operand < memory ? data : instruction.address) |=
            operand->type == ARM_OP_REG ? resources_of(operand->reg) : 0;
    }
    instruction.address |= base;
    instruction.reads = instruction.address | (instruction.stores ? data : 0);
    instruction.results = instruction.loads ? data : 0;
    const bool post_indexed = memory != end && memory + 1 != end;
    instruction.written_back =
        stack || arm.writeback || post_indexed ? base & ~instruction.results : 0;
    // The path is 64 bits wide, and a high quadword stands for two such transfers or one.
    const unsigned words =
        __builtin_popcountll(data & ~kHighQuads) + 4 * __builtin_popcountll(data & kHighQuads);
    instruction.occupancy = std::max((words + 1) / 2, 1U);
}

void add_branch(Instruction& instruction, const cs_insn& decoded, bool writes_pc) {
    const cs_arm& arm = decoded.detail->arm;
    const unsigned id = decoded.id;
    if (id == ARM_INS_BL || id == ARM_INS_BLX) {
        instruction.branch = Branch::Call;
    } else if (writes_pc || id == ARM_INS_B || id == ARM_INS_BX || id == ARM_INS_CBZ ||
               id == ARM_INS_CBNZ || id == ARM_INS_TBB || id == ARM_INS_TBH) {
        const bool to_link = (id == ARM_INS_BX || id == ARM_INS_MOV) && names(arm, ARM_REG_LR);
        const bool pops = instruction.loads && instruction.address == resource(SP);
        instruction.branch = to_link || pops ? Branch::Return : Branch::Jump;
    } else {
        return;
    }
    instruction.direct =
        !writes_pc && arm.operands[std::max(arm.op_count - 1, 0)].type == ARM_OP_IMM;
    if (instruction.direct && id != ARM_INS_CBZ && id != ARM_INS_CBNZ) {
        instruction.reads = 0;
    }
    if (id == ARM_INS_B && arm.cc != ARM_CC_AL && arm.cc != ARM_CC_INVALID) {
        instruction.reads |= resource(FLAGS);
    }
}

void add_dependencies(Instruction& instruction, csh capstone, const cs_insn& decoded) {
    const cs_arm& arm = decoded.detail->arm;
    const unsigned id = decoded.id;
    bool writes_pc = false;
    if (instruction.loads || instruction.stores) {
        add_transfer_dependencies(instruction, decoded);
        const bool single = id == ARM_INS_LDR || id == ARM_INS_POP;
        writes_pc = instruction.loads && (single || instruction.word_aligned) &&
                    names(arm, ARM_REG_PC, single ? 0 : 1);
    } else {
        cs_regs read{};
        cs_regs written{};
        uint8_t reads = 0;
        uint8_t writes = 0;
        cs_regs_access(capstone, &decoded, read, &reads, written, &writes);
        instruction.reads = resources_of(read, reads);
        instruction.results = resources_of(written, writes);
        writes_pc = arm.op_count > 1 && arm.operands[0].type == ARM_OP_REG &&
                    arm.operands[0].reg == ARM_REG_PC &&
                    std::count(written, written + writes, ARM_REG_PC) != 0;
        const bool compares =
            id == ARM_INS_CMP || id == ARM_INS_CMN || id == ARM_INS_TST || id == ARM_INS_TEQ;
        const bool quiet = instruction.size == 2 && instruction.it_state != 0;
        instruction.results |= bit_if(compares || (arm.update_flags && !quiet), FLAGS);
        instruction.reads |=
            bit_if(id == ARM_INS_ADC || id == ARM_INS_SBC || id == ARM_INS_RSC, FLAGS);
    }
    if (id == ARM_INS_VCMP || id == ARM_INS_VCMPE) {
        instruction.reads |= std::exchange(instruction.results, resource(FLOAT_FLAGS));
    } else if (Pattern{0x0FFFFF10, 0x0EF1FA10}.matches(instruction.word)) { // VMRS APSR_nzcv
        instruction.reads = resource(FLOAT_FLAGS);
        instruction.results = resource(FLAGS);
    }
    if (instruction.op == Op::Plain) {
        add_branch(instruction, decoded, writes_pc);
    }
    const bool shifts = id == ARM_INS_LSL || id == ARM_INS_LSR || id == ARM_INS_ASR ||
                        id == ARM_INS_ROR || id == ARM_INS_MOV;
    if (!shifts && arm.op_count > 0 &&
        arm.operands[arm.op_count - 1].shift.type != ARM_SFT_INVALID) {
        instruction.latency = 2;
    }
}

// How many 16-bit steps the multiplier takes; none for other instructions.
unsigned multiplier_steps(const EngineInstruction& found) {
    const auto is = matcher_of(found.encoding);
    if (found.thumb) {
        return is(0xFF800000, 0xFB800000)                             ? 3
               : is(0xFFF00000, 0xFB100000)                           ? 1
               : is(0xFF000000, 0xFB000000) || is(0xFFFFFFC0, 0x4340) ? 2
                                                                      : 0;
    }
    return found.encoding >> 28 == 0xF                                ? 0
           : is(0x0F8000F0, 0x00800090)                               ? 3
           : is(0x0F900090, 0x01000080)                               ? 1
           : is(0x0F8000F0, 0x00000090) || is(0x0F800010, 0x07000010) ? 2
                                                                      : 0;
}

} // namespace

Decoder::Decoder(const Config::Pipeline& timing) : timing_(timing) {
    for (const bool thumb : {false, true}) {
        size_t& capstone = capstones_[thumb ? 1 : 0];
        if (cs_open(CS_ARCH_ARM, thumb ? CS_MODE_THUMB : CS_MODE_ARM, &capstone) != CS_ERR_OK) {
            throw std::runtime_error("Capstone cannot decode Arm");
        }
        cs_option(capstone, CS_OPT_DETAIL, CS_OPT_ON);
    }
    decoded_ = cs_malloc(capstones_[0]);
}

Decoder::~Decoder() {
    cs_free(decoded_, 1);
    for (size_t& capstone : capstones_) {
        cs_close(&capstone);
    }
}

Instruction Decoder::decode(const EngineInstruction& found) {
    Instruction instruction;
    instruction.pc = found.pc;
    instruction.size = found.size;
    instruction.it_state = found.it_state;
    classify(instruction, found.encoding, found.thumb);

    // Capstone would remember an IT instruction, and apply it to whatever it sees next.
    const uint32_t bytes = bytes_of(found);
    const auto* code = reinterpret_cast<const uint8_t*>(&bytes);
    size_t size = found.size;
    uint64_t address = found.pc;
    const csh capstone = capstones_[found.thumb ? 1 : 0];
    if (!instruction.folded && cs_disasm_iter(capstone, &code, &size, &address, decoded_)) {
        add_dependencies(instruction, capstone, *decoded_);
    }
    instruction.reads |= bit_if(instruction.condition != kAlways, FLAGS);
    if (instruction.extensions == VFP &&
        ((instruction.reads | instruction.results) & kHighQuads) != 0) {
        instruction.extensions |= HIGH_DOUBLES;
    }
    add_costs(instruction, found);
    return instruction;
}

void Decoder::add_costs(Instruction& instruction, const EngineInstruction& found) const {
    if (instruction.loads || instruction.stores || instruction.op == Op::Preload) {
        instruction.units = resource(TRANSFER_UNIT);
        instruction.latency = timing_.load + instruction.occupancy - 1;
    } else if (instruction.op == Op::DataBarrier) {
        instruction.latency = timing_.barrier;
    } else if (instruction.op >= Op::Mrs) {
        instruction.latency = timing_.system_register;
    } else if (instruction.extensions != 0) {
        add_float_costs(instruction);
    } else if (const unsigned steps = multiplier_steps(found)) {
        instruction.units = resource(MULTIPLIER);
        instruction.occupancy = steps;
        instruction.latency = std::max(timing_.multiply + steps, 3U) - 2;
    }
}

void Decoder::add_float_costs(Instruction& instruction) const {
    const uint32_t e = instruction.word;
    const auto is = matcher_of(e);
    const unsigned wide = field(e, 8, 8);
    instruction.units = resource(TRANSFER_UNIT);
    if (instruction.extensions == NEON) {
        instruction.latency = timing_.neon;
        instruction.occupancy = is(0xFE800040, 0xF2000040) ? 2 : 1; // quadwords
    } else if (!is(0x0F000010, 0x0E000000)) {                       // to or from a core register
        instruction.latency = timing_.load;
    } else if (is(0x00B00000, 0x00800000) || is(0x00BF00C0, 0x00B100C0)) { // VDIV and VSQRT
        instruction.units = resource(DIVIDER);
        instruction.latency = wide != 0 ? timing_.double_divide : timing_.float_divide;
        instruction.occupancy =
            std::max<unsigned>(instruction.latency, timing_.float_add + 1) - timing_.float_add;
    } else if (!has_bit(e, 23) && !is(0x00300000, 0x00300000)) { // multiplies
        instruction.latency =
            timing_.float_multiply + wide + (has_bit(e, 21) ? 0 : timing_.float_add);
        instruction.occupancy = 1 + wide;
    } else if (is(0x00B00040, 0x00B00000) || is(0x00BE0000, 0x00B00000)) { // VMOV, VABS and VNEG
        instruction.latency = 1;
    } else {
        instruction.latency = timing_.float_add;
    }
}

} // namespace twoworlds::a9
