// Results that random sequences rarely or never reach.
#include "cases.h"

CASE(instruction_set_features, "1101110 2212000 20232232 1111131 1310132") {
    for (uint32_t address = 0xE000ED60; address <= 0xE000ED70; address += 4) {
        note(REG(address));
    }
}

static void note_smlad(uint32_t sum) {
    SET(apsr_nzcvq, 0);
    __asm__ volatile("smlad %0, %1, %1, %0" : "+r"(sum) : "r"(0x80008000));
    note(sum);
    note(GET(apsr) >> 27 & 1);
}

CASE(only_the_total_of_smlad_overflows, "7fffffff 0 80000000 1") {
    note_smlad(-1);
    note_smlad(0);
}

SECURE_ASM(misalign_sp, "mov r1, sp; adds r0, r1, #3; mov sp, r0; mov r0, sp; mov sp, r1; bx lr")
CASE(sp_has_no_low_bits, "0") { note(call(misalign_sp, 0, 0) & 3); }

// FPSCR asks for rounding towards zero, which would give 4effffff.
SECURE_ASM(convert, "mov r2, #3 << 22; vmsr fpscr, r2; vmov s0, r0; vcvt.f32.u32 s0, s0, #1\n"
                    "vmov r0, s0; bx lr")

CASE(fixed_point_rounds_to_nearest, "4f000000") {
    CPACR = 0xF00000;
    SYNC();
    note(call(convert, ~0U, 0));
}
