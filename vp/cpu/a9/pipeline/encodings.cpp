#include "cpu/a9/pipeline/encodings.h"

#include <algorithm>
#include <initializer_list>

namespace twoworlds::a9 {

namespace {

struct Known {
    Pattern pattern;
    Op op;
};

// The first match wins.
constexpr std::initializer_list<Known> kUnconditional = {
    {{0xFFF1FE20, 0xF1000000}, Op::Cps},
    {{0xFFFFFDFF, 0xF1010000}, Op::Setend},
    {{0xFE5FFFE0, 0xF84D0500}, Op::Srs},
    {{0xFE50FFFF, 0xF8100A00}, Op::Rfe},
    {{0xFFFFFFFF, 0xF57FF01F}, Op::ClearExclusive},
    {{0xFFFFFFE0, 0xF57FF040}, Op::DataBarrier},
    {{0xFFFFFFF0, 0xF57FF060}, Op::Isb},
    {{0xFF30F000, 0xF510F000}, Op::Preload},
    {{0xFF30F010, 0xF710F000}, Op::Preload},
};

constexpr std::initializer_list<Known> kConditional = {
    {{0x0F000000, 0x0F000000}, Op::Svc},
    {{0x0FF000F0, 0x01600070}, Op::Smc},
    {{0x0FF000F0, 0x01200070}, Op::Bkpt},
    {{0x0FB002F0, 0x01000000}, Op::Mrs},
    {{0x0FFF00FF, 0x03200000}, Op::Plain}, // NOP
    {{0x0FFF00FF, 0x03200002}, Op::Wfe},
    {{0x0FFF00FF, 0x03200003}, Op::Wfi},
    {{0x0FFF00FF, 0x03200004}, Op::Sev},
    {{0x0FFF0000, 0x03200000}, Op::Nop},
    {{0x0FB00000, 0x03200000}, Op::Msr},
    {{0x0FB002F0, 0x01200000}, Op::Msr},
    {{0x0FB000F0, 0x01000090}, Op::Swap},
    {{0x0F900FF0, 0x01900F90}, Op::LoadExclusive},
    {{0x0F900FF0, 0x01800F90}, Op::StoreExclusive},
    {{0x0F0000F0, 0x01000090}, Op::Undefined},
    {{0x0E400000, 0x08400000}, Op::UserMultiple},
    {{0x0D800000, 0x01000000}, Op::Plain}, // comparisons have no result
    {{0x0E10F000, 0x0210F000}, Op::ReturnWithResult},
    {{0x0E10F010, 0x0010F000}, Op::ReturnWithResult},
    {{0x0FEF0F10, 0x0EE10A10}, Op::Plain}, // FPSCR
    {{0x0FF00F10, 0x0EF00A10}, Op::ReadFloatSystem},
    {{0x0FF00F10, 0x0EE00A10}, Op::WriteFloatSystem},
    {{0x0F100E10, 0x0E100E10}, Op::ReadCoprocessor},
    {{0x0F100E10, 0x0E000E10}, Op::WriteCoprocessor},
    {{0x0E000E00, 0x0C000E00}, Op::Undefined},
};

uint32_t moved(uint32_t encoding, unsigned high, unsigned low, unsigned to) {
    return field(encoding, high, low) << to;
}

uint32_t narrow_as_arm(uint32_t e) {
    const auto is = matcher_of(e);
    if (is(0xFF00, 0xDF00)) {
        return 0xEF000000 | field(e, 7, 0); // SVC
    }
    if (is(0xFF00, 0xBE00)) {
        return 0xE1200070; // BKPT
    }
    if (is(0xFFE8, 0xB660)) {
        return 0xF1080000 | moved(e, 4, 4, 18) | moved(e, 2, 0, 6); // CPS
    }
    if (is(0xFFF7, 0xB650)) {
        return 0xF1010000 | moved(e, 3, 3, 9); // SETEND
    }
    return is(0xFF0F, 0xBF00) ? 0xE320F000 | field(e, 7, 4) : 0; // hints
}

uint32_t exclusive_as_arm(uint32_t e, Instruction& instruction) {
    static constexpr std::array<uint32_t, 4> kSizes{2, 3, 0, 1};
    const bool is_word = !has_bit(e, 23);
    instruction.offset = is_word ? 4 * field(e, 7, 0) : 0;
    instruction.second = field(e, 11, 8);
    const uint32_t common =
        0xE1800F90 | (is_word ? 0 : kSizes[field(e, 5, 4)] << 21) | (e & 0x1F0000);
    const uint32_t status = is_word ? field(e, 11, 8) : field(e, 3, 0);
    return common | (has_bit(e, 20) ? (e & 0xF000) | 0xF : status << 12 | field(e, 15, 12));
}

uint32_t wide_as_arm(uint32_t e, Instruction& instruction) {
    const auto is = matcher_of(e);
    const uint32_t base = e & 0xF0000;
    const uint32_t addressing = (has_bit(e, 23) ? bit(23) : bit(24)) | (e & bit(21));
    if (is(0xEF000000, 0xEF000000)) {
        return 0xF2000000 | moved(e, 28, 28, 24) | field(e, 23, 0); // NEON arithmetic
    }
    if (is(0xFF100000, 0xF9000000)) {
        return 0xF4000000 | field(e, 23, 0); // NEON transfers
    }
    if (is(0xEC000000, 0xEC000000)) {
        return e; // coprocessors and VFP
    }
    if (is(0xFFE00000, 0xE8400000) || is(0xFFE000E0, 0xE8C00040) || is(0xFFE000F0, 0xE8C00070)) {
        return exclusive_as_arm(e, instruction);
    }
    if (is(0xFFDFFFE0, 0xE80DC000) || is(0xFFDFFFE0, 0xE98DC000)) {
        return 0xF84D0500 | addressing | field(e, 4, 0); // SRS
    }
    if (is(0xFFD0FFFF, 0xE810C000) || is(0xFFD0FFFF, 0xE990C000)) {
        return 0xF8100A00 | addressing | base; // RFE
    }
    if (is(0xFFE0F020, 0xF3808000)) {
        return 0xE120F000 | moved(e, 20, 20, 22) | moved(e, 11, 8, 16) | field(e, 19, 16); // MSR
    }
    if (is(0xFFE0F020, 0xF3E08000)) {
        return 0xE10F0000 | moved(e, 20, 20, 22) | moved(e, 11, 8, 12); // MRS
    }
    if (is(0xFFF0D700, 0xF3A08000)) {
        return 0xE320F000 | field(e, 7, 0); // hints
    }
    if (is(0xFFF0D000, 0xF3A08000)) {
        return 0xF1000000 | moved(e, 10, 8, 17) | moved(e, 7, 5, 6) | field(e, 4, 0); // CPS
    }
    if (is(0xFFFFFF00, 0xF3BF8F00)) {
        return 0xF57FF000 | (field(e, 7, 0) == 0x2F ? 0x1F : field(e, 7, 0)); // CLREX and barriers
    }
    if (is(0xFFFFFF00, 0xF3DE8F00)) {
        return 0xE25EF000 | field(e, 7, 0); // SUBS PC, LR
    }
    if (is(0xFFF0F000, 0xF7F08000)) {
        return 0xE1600070; // SMC
    }
    if (is(0xFFD0F000, 0xF890F000)) {
        return 0xF5D0F000 | base | field(e, 11, 0); // PLD, in its three forms
    }
    if (is(0xFFD0FF00, 0xF810FC00)) {
        return 0xF550F000 | base | field(e, 7, 0);
    }
    return is(0xFFD0FFC0, 0xF810F000) ? 0xF7D0F000 | base | moved(e, 5, 4, 7) | field(e, 3, 0) : 0;
}

void set_direction(Instruction& instruction, bool loads) {
    instruction.loads = loads;
    instruction.stores = !loads;
}

unsigned neon_alignment(uint32_t e) {
    if (!has_bit(e, 23)) { // whole structures
        return field(e, 5, 4) == 0 ? 1 : 4U << field(e, 5, 4);
    }
    const unsigned elements = field(e, 9, 8) + 1;
    if (field(e, 11, 10) == 3) { // to all lanes
        const unsigned size = field(e, 7, 6);
        return !has_bit(e, 4) ? 1 : elements == 4 && size >= 2 ? 2U << size : elements << size;
    }
    const unsigned size = field(e, 11, 10);
    if (elements == 4 && size == 2) {
        return field(e, 5, 4) == 0 ? 1 : 4U << field(e, 5, 4);
    }
    return has_bit(e, 4) ? elements << size : 1;
}

// Where Arm and Thumb agree.
void classify_extensions(Instruction& instruction) {
    const uint32_t e = instruction.word;
    const auto is = matcher_of(e);
    if (is(0xFE000000, 0xF2000000)) {
        instruction.extensions = NEON;
    } else if (is(0xFF100000, 0xF4000000)) {
        instruction.extensions = NEON;
        set_direction(instruction, has_bit(e, 21));
        const unsigned alignment = neon_alignment(e);
        instruction.base_alignment = (alignment & (alignment - 1)) == 0 ? alignment : 1;
    } else if (is(0x0C000E00, 0x0C000A00) && !is(0x03000000, 0x03000000) && e >> 28 != 0xF) {
        const bool lane = is(0x0F000F10, 0x0E000B10) && (e & 0x00C00060) != 0;
        instruction.extensions = lane ? NEON : VFP;
        if (is(0x0E000000, 0x0C000000) && !is(0x0FE00000, 0x0C400000)) {
            set_direction(instruction, has_bit(e, 20));
            instruction.word_aligned = true;
        }
    }
}

void classify_pair(Instruction& instruction, unsigned first, unsigned base, unsigned index) {
    instruction.word_aligned = true;
    if (instruction.loads && (first == base || first == index)) {
        instruction.overwrites = first;
    }
}

void classify_arm_transfer(Instruction& instruction, uint32_t e) {
    const auto is = matcher_of(e);
    const bool extra = is(0x0E000090, 0x00000090) && field(e, 6, 5) != 0;
    if (e >> 28 == 0xF) {
        return;
    }
    if (is(0x0E000000, 0x08000000)) {
        set_direction(instruction, has_bit(e, 20));
        instruction.word_aligned = true;
    } else if (extra && is(0x00100040, 0x00000040)) {
        set_direction(instruction, !has_bit(e, 5));
        classify_pair(instruction, field(e, 15, 12), field(e, 19, 16),
                      has_bit(e, 22) ? PC : field(e, 3, 0));
    } else if (extra || is(0x0E000000, 0x04000000) || is(0x0E000010, 0x06000000)) {
        set_direction(instruction, has_bit(e, 20));
        instruction.unprivileged = is(0x01200000, 0x00200000);
    }
}

void classify_narrow_transfer(Instruction& instruction, uint32_t e) {
    const unsigned top = e >> 8;
    if (top >= 0x48 && top < 0x60) {
        set_direction(instruction, top < 0x50 || top >= 0x56);
    } else if (top >= 0x60 && top < 0xA0) {
        set_direction(instruction, has_bit(e, 11));
    } else if (top >> 4 == 0xC || (top & 0xF6) == 0xB4) {
        set_direction(instruction, has_bit(e, 11));
        instruction.word_aligned = true;
    }
}

void classify_wide_transfer(Instruction& instruction, uint32_t e) {
    const auto is = matcher_of(e);
    if (is(0xFE000000, 0xF8000000)) {
        set_direction(instruction, has_bit(e, 20));
        instruction.unprivileged = is(0x00800F00, 0x00000E00) && field(e, 19, 16) != PC;
    } else if (is(0xFE000000, 0xE8000000)) {
        set_direction(instruction, has_bit(e, 20));
        instruction.word_aligned = !is(0xFFF000E0, 0xE8D00000); // TBB and TBH
        if (instruction.word_aligned && has_bit(e, 22)) {
            classify_pair(instruction, field(e, 15, 12), field(e, 19, 16), PC);
        }
    }
}

} // namespace

void classify(Instruction& instruction, uint32_t encoding, bool thumb) {
    const bool narrow = instruction.size == 2;
    if (thumb) {
        instruction.word = narrow ? narrow_as_arm(encoding) : wide_as_arm(encoding, instruction);
        const bool in_block = field(instruction.it_state, 3, 0) != 0;
        instruction.condition =
            in_block ? std::min(field(instruction.it_state, 7, 4), kAlways) : kAlways;
        instruction.folded = narrow && encoding >> 8 == 0xBF && field(encoding, 3, 0) != 0;
    } else {
        instruction.word = encoding;
        instruction.condition = std::min(encoding >> 28, kAlways);
        instruction.second =
            (field(encoding, has_bit(encoding, 20) ? 15 : 3, has_bit(encoding, 20) ? 12 : 0) + 1) %
            16;
    }
    for (const Known& known : instruction.word >> 28 == 0xF ? kUnconditional : kConditional) {
        if (known.pattern.matches(instruction.word)) {
            instruction.op = known.op;
            break;
        }
    }
    if (instruction.op == Op::Bkpt) {
        instruction.condition = kAlways;
    }
    if (instruction.op != Op::Plain) {
        const Op op = instruction.op;
        const bool multiple = op == Op::UserMultiple;
        instruction.loads = op == Op::LoadExclusive || op == Op::Swap || op == Op::Rfe ||
                            (multiple && has_bit(encoding, 20));
        instruction.stores = op == Op::StoreExclusive || op == Op::Swap || op == Op::Srs ||
                             (multiple && !instruction.loads);
        instruction.word_aligned = multiple || op == Op::Rfe || op == Op::Srs;
        return;
    }
    classify_extensions(instruction);
    if (instruction.extensions != 0) {
        return;
    }
    if (!thumb) {
        classify_arm_transfer(instruction, encoding);
    } else if (narrow) {
        classify_narrow_transfer(instruction, encoding);
    } else {
        classify_wide_transfer(instruction, encoding);
    }
}

} // namespace twoworlds::a9
