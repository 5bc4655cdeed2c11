// Tries a whole list of system registers and instructions, and notes runs of them that fare alike:
// sctlr_el1..mair_el1=ok/trap2 says that reads work and that writes are trapped to EL2.
#pragma once

#include "cases.h"

struct Probe {
    char name[27];
    bool is_register; // and so is tried in both directions
    uint32_t instruction;
};

#define PROBE_MACROS                                                                               \
    ".macro probe name, is_register, instruction:vararg\n"                                         \
    "1: .ascii \"\\name\"; .space 27 - (. - 1b); .byte \\is_register; \\instruction; .endm\n"      \
    ".macro registers names:vararg; .irp r, \\names; probe \\r, 1, mrs x0, \\r; .endr; .endm\n"    \
    ".macro write_only r; probe \\r, 1, msr \\r, x0; .endm\n"                                      \
    ".macro with_x0 kind, names:vararg\n"                                                          \
    ".irp o, \\names; probe \\kind\\()_\\o, 0, \\kind \\o, x0; .endr; .endm\n"                     \
    ".macro plain kind, names:vararg\n"                                                            \
    ".irp o, \\names; probe \\kind\\()_\\o, 0, \\kind \\o; .endr; .endm\n"

// A file may have one list.
#define PROBES(name, text)                                                                         \
    extern const struct Probe name[];                                                              \
    __asm__(PROBE_MACROS ".pushsection .text.probes; .balign 4; .global " #name "\n" #name         \
                         ":\n" text "\n.space 32; .popsection");

extern const struct Probe common_probes[]; // those that QEMU treats as the architecture says

// Both run in EL3, with the MMU off.
void note_rights(const struct Probe* probes, uint64_t place);
void note_changes(const struct Probe* probes, uint64_t place, void (*toggle)(uint64_t),
                  uint64_t bits);

#define TOGGLE(r)                                                                                  \
    static inline void toggle_##r(uint64_t bits) { SET(r, GET(r) ^ bits); }

// Notes what changes at each place while some bits of a register are inverted.
#define NOTE_TRAPS(probes, r, bits, ...)                                                           \
    FOR(place, __VA_ARGS__) { note_changes(probes, place, toggle_##r, bits); }

TOGGLE(scr_el3)
TOGGLE(cptr_el3)
TOGGLE(mdcr_el3)
TOGGLE(hcr_el2)
TOGGLE(cptr_el2)
TOGGLE(mdcr_el2)
TOGGLE(cnthctl_el2)
TOGGLE(sctlr_el1)
TOGGLE(cpacr_el1)
TOGGLE(mdscr_el1)
TOGGLE(cntkctl_el1)
TOGGLE(pmuserenr_el0)

static inline void open_to_el0(void) {
    RAISE(sctlr_el1, SCTLR_UMA | SCTLR_DZE | SCTLR_UCT | SCTLR_UCI);
    SET(cntkctl_el1, 0x303);
    SET(pmuserenr_el0, 1);
}
