// Runs whatever the test has put at SCRATCH, from random places, at each level below EL3.
// Any exception starts the next round, and the Secure timer's FIQ ends loops.
#include "gic.h"
#include "mmu.h"
#include "random.h"

enum { GARBAGE = 0x10000 };

__asm__(".pushsection .text.tables; .balign 0x800\n"
        "to_el3: .rept 16; smc 0; .balign 0x80; .endr\n"
        "to_next_round: .rept 16; mov x18, #0; ldr x0, =0x81800000; mov sp, x0; b next_round\n"
        ".ltorg; .balign 0x80; .endr; .popsection");
extern const char to_el3[], to_next_round[];

ROUTINE(enter, "msr elr_el3, x1; .irp tens, , 1, 2; .irpc n, 0123456789; .if \\tens\\n\n"
               "ldr x\\tens\\n, [x0, #8 * \\tens\\n]; .endif; .endr; .endr\n"
               "ldr x30, [x0, #240]; msr sp_el0, x30; ldr x0, [x0]; eret")

static uint64_t any_value(void) {
    const uint64_t word = random_word(), offset = word % GARBAGE;
    const uint64_t values[] = {word, word % 64, WINDOW + offset, WINDOW + 2 * MB + offset,
                               WINDOW + 2 * MB + offset / 16 * 16};
    return ANY_OF(values);
}

void next_round(void) {
    static const uint8_t places[] = {S_EL0, NS_EL0, S_EL1, NS_EL1, EL2};
    static uint64_t registers[31];
    begin_round();
    const uint64_t place = ANY_OF(places);
    SET(cntps_tval_el1, 500);
    SET(scr_el3, SCR_USUAL | SCR_FIQ | SCR_EA | (place & SCR_NS));
    SET(spsr_el3, (place & ~SCR_NS) | (random_word() & 0xF00003C0));
    ANY_OF(registers) = any_value();
    enter((uint64_t)registers, WINDOW + random_word() % GARBAGE / 4 * 4);
}

CASE(random_code, "") {
    mmu_on();
    stage2_on();
    map_in(&stage1, 2, RAM + 2 * MB, (RAM + 2 * MB) | OPEN | CACHED | XN);
    map_in(&stage1, 2, WINDOW, SCRATCH | OPEN | CACHED | READ_ONLY);
    map_in(&stage1, 2, WINDOW + 2 * MB, SCRATCH | OPEN | CACHED);
    flush_tlbs();
    gic_on();
    enable_interrupt(SECURE_TIMER_ID, GROUP0, 0);
    SET(cntps_ctl_el1, TIMER_ON);
    SET(vbar_el1, to_el3);
    SET(vbar_el2, to_el3);
    SET(vbar_el3, to_next_round);
    DO("smc 0");
}
