// From reset to a case.
#include "gic.h"
#include "juno.h"

extern const struct Case cases[];
extern uint64_t bss_start[], bss_end[];
extern const char vectors_el1[], vectors_el2[], vectors_el3[];

KEPT volatile uint32_t case_number, boots;
bool on_juno;
uint64_t nowhere;
Code volatile core_function[4];

ROUTINE(load, "mov x1, x0; mov x0, #0xBAD; ldr x0, [x1]")
ROUTINE(store, "str x1, [x0]")
ROUTINE(jump, "br x0")

// The compiler calls it for long lists.
ROUTINE(memcpy, "1: subs x2, x2, #1; ldrb w3, [x1, x2]; strb w3, [x0, x2]; b.ne 1b")

void spin(uint64_t turns) { RUN("1: subs x0, x0, #1; b.hi 1b", turns, 0); }

// Nothing is trapped but what EL0 may not do by default.
static void prepare_core(void) {
    SET(vbar_el3, vectors_el3);
    SET(vbar_el2, vectors_el2);
    SET(vbar_el1, vectors_el1);
    SET(sctlr_el3, SCTLR_USUAL);
    SET(sctlr_el2, SCTLR_USUAL);
    SET(sctlr_el1, SCTLR_EL1_USUAL);
    SET(scr_el3, SCR_USUAL);
    SET(hcr_el2, HCR_RW);
    SET(cptr_el3, 0);
    SET(cptr_el2, 0x33FF);
    SET(cpacr_el1, CPACR_FP);
    SET(mdcr_el3, 0);
    SET(mdcr_el2, GET(pmcr_el0) >> 11 & 31);
    SET(cnthctl_el2, 3);
    SET(cntkctl_el1, 0);
    SET(cntvoff_el2, 0);
    SET(vttbr_el2, 0);
    RAISE(cpuectlr_el1, SMPEN);
}

static void prepare_board(void) {
    on_juno = GET(mpidr_el1) & 0x100;
    if (on_juno) {
        gic = (struct Gic){0x2C010000, 0x2C02F000, 0x2C04F000, 0x2C06F000};
        nowhere = 0x50000000;
        CNTCR = 1;
    } else {
        gic = (struct Gic){0x08000000, 0x08010000, 0x08030000, 0x08040000};
        nowhere = 0xD0000000;
    }
}

void start(unsigned core) {
    prepare_core();
    if (core != 0) {
        core_function[core]();
        for (;;) {
            DO("wfi");
        }
    }
    for (volatile uint64_t* word = bss_start; word != bss_end; ++word) {
        *word = 0;
    }
    prepare_board();
    if (on_juno) {
        open_dram();
    }
    if (++boots == 1) {
        append(cases[case_number].name);
        append(":");
    }
    cases[case_number].run();
    finish();
}
