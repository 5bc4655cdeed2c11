// Accesses that QEMU cannot make, or on which it locks up.
#include "cases.h"

CASE(bus_errors_can_be_ignored, "1") {
    CCR |= BFHFNMIGN;
    DO("cpsid f");
    REG(UNMAPPED) = 1;
    note(1);
}

static void note_r0(void) {
    note(REG(GET(psp)));
    finish();
}

// Zeros are MOVS r0, r0. They run into a region that is not executable, and r0 is still 5.
CASE(hidden_code_reads_as_zeros, "5") {
    REG(SCRATCH) = 0x47702009; // movs r0, #9; bx lr
    give_away_bank(2);
    mpu_region(true, 0, SCRATCH + 64, 32, XN);
    vectors[MEM_MANAGE] = note_r0;
    DO("movs r0, #2; msr control, r0; isb; movs r0, #5; ldr r1, =0x30010001; bx r1; .ltorg");
}

CASE(code_runs_from_a_register, "3 4") {
    mpu_region(true, 0, 0x50000000, 32, 0);
    for (uint32_t value = 3; value <= 4; ++value) {
        TIMER0_RELOAD = 0x47702000 | value; // movs r0, #value; bx lr
        note(call((Code)((uint32_t)&TIMER0_RELOAD + 1), 0, 0));
    }
}
