#include "probes.h"

PROBES(
    common_probes,
    // For EL0, some only with leave
    "registers nzcv, fpcr, fpsr; probe fadd, 0, fadd d0, d0, d0\n"
    "probe simd_load, 0, ldr q0, [x0]; probe aese, 0, aese v0.16b, v0.16b\n"
    "registers tpidr_el0, tpidrro_el0, dczid_el0, ctr_el0, daif\n"
    "registers cntfrq_el0, cntpct_el0, cntvct_el0, cntp_ctl_el0, cntp_cval_el0, cntp_tval_el0\n"
    "registers cntv_ctl_el0, cntv_cval_el0, cntv_tval_el0\n"
    "registers pmcr_el0, pmcntenset_el0, pmcntenclr_el0, pmovsclr_el0, pmovsset_el0\n"
    "registers pmccfiltr_el0, pmxevtyper_el0, pmevtyper0_el0, pmevtyper5_el0, pmselr_el0\n"
    "registers pmxevcntr_el0, pmevcntr0_el0, pmevcntr5_el0, pmccntr_el0, pmceid0_el0\n"
    "registers pmceid1_el0; write_only pmswinc_el0; registers pmuserenr_el0, mdccsr_el0\n"
    "with_x0 ic, ivau; with_x0 dc, cvau, cvac, civac\n"
    // For EL1
    "with_x0 dc, ivac, isw, csw, cisw; plain ic, iallu, ialluis\n"
    "plain tlbi, vmalle1, vmalle1is\n"
    "with_x0 tlbi, vae1, vae1is, aside1, aside1is, vaae1, vaae1is, vale1, vale1is, vaale1\n"
    "with_x0 tlbi, vaale1is; with_x0 at, s1e1r, s1e1w, s1e0r, s1e0w\n"
    "registers sctlr_el1, ttbr0_el1, ttbr1_el1, tcr_el1, esr_el1, far_el1, afsr0_el1\n"
    "registers afsr1_el1, mair_el1, amair_el1, contextidr_el1, actlr_el1, cpacr_el1, par_el1\n"
    "registers vbar_el1, tpidr_el1, elr_el1, spsr_el1, spsel, cntkctl_el1, pmintenset_el1\n"
    "registers pmintenclr_el1, mdscr_el1, mdccint_el1, dbgbvr0_el1, dbgbcr0_el1, dbgbvr5_el1\n"
    "registers dbgwvr0_el1, dbgwcr3_el1, osdlr_el1; write_only oslar_el1\n"
    "registers oslsr_el1, mdrar_el1, csselr_el1, ccsidr_el1, clidr_el1, currentel, isr_el1\n"
    "registers midr_el1, mpidr_el1, revidr_el1, aidr_el1, id_pfr0_el1, id_pfr1_el1\n"
    "registers id_dfr0_el1, id_afr0_el1, id_mmfr0_el1, id_mmfr3_el1, id_isar0_el1\n"
    "registers id_isar5_el1, mvfr0_el1, mvfr2_el1, id_aa64pfr0_el1, id_aa64pfr1_el1\n"
    "registers id_aa64dfr0_el1, id_aa64afr0_el1, id_aa64isar0_el1, id_aa64isar1_el1\n"
    "registers id_aa64mmfr0_el1, id_aa64mmfr1_el1, s3_0_c0_c7_2, s3_0_c0_c4_4\n"
    // For EL2
    "registers sctlr_el2, actlr_el2, hcr_el2, mdcr_el2, cptr_el2, hstr_el2, hacr_el2\n"
    "registers ttbr0_el2, tcr_el2, vttbr_el2, vtcr_el2, mair_el2, amair_el2, vbar_el2\n"
    "registers esr_el2, far_el2, hpfar_el2, afsr0_el2, afsr1_el2, elr_el2, spsr_el2, sp_el1\n"
    "registers tpidr_el2, vpidr_el2, vmpidr_el2, cnthctl_el2, cntvoff_el2, cnthp_ctl_el2\n"
    "registers cnthp_cval_el2, cnthp_tval_el2, spsr_irq, spsr_abt, spsr_und, spsr_fiq\n"
    "registers dacr32_el2, ifsr32_el2\n"
    "plain tlbi, alle1, alle1is, alle2, alle2is, vmalls12e1, vmalls12e1is\n"
    "with_x0 tlbi, vae2, vae2is, vale2, vale2is, ipas2e1, ipas2e1is, ipas2le1, ipas2le1is\n"
    "with_x0 at, s12e1r, s12e1w, s12e0r, s12e0w\n"
    // For EL3
    "registers sctlr_el3, actlr_el3, scr_el3, mdcr_el3, cptr_el3, ttbr0_el3, tcr_el3, mair_el3\n"
    "registers amair_el3, vbar_el3, esr_el3, far_el3, afsr0_el3, afsr1_el3, elr_el3, spsr_el3\n"
    "registers sp_el2, tpidr_el3, sder32_el3; plain tlbi, alle3, alle3is\n"
    "with_x0 tlbi, vae3, vae3is, vale3, vale3is; with_x0 at, s1e3r, s1e3w; registers rvbar_el3\n"
    // For nobody: SP_EL0 is in use, and the others came after Armv8.0 or exceed this core's count.
    "registers sp_el0, rvbar_el1, rvbar_el2, dbgbvr6_el1, dbgwvr4_el1, s3_0_c4_c2_3\n"
    "registers s3_4_c2_c0_1, s3_5_c1_c0_0, s3_0_c1_c2_0, s3_0_c12_c12_5, s3_3_c2_c4_0\n")

enum { MOST = 300, READS = BIT(21), STUBS = SCRATCH, OPERAND = SCRATCH + MB };

struct Stub {
    uint32_t instruction, ret;
};
static volatile struct Stub (*const stubs)[2] = (void*)STUBS;

// Of a probe's read and write: 0, or the level and the syndrome of the exception.
typedef struct {
    uint64_t of[2];
} Outcome;
static volatile uint64_t outcome;

static uint64_t syndrome_for(uint32_t instruction) {
    const uint32_t op0 = instruction >> 19 & 3, op1 = instruction >> 16 & 7;
    const uint32_t n = instruction >> 12 & 15, m = instruction >> 8 & 15,
                   op2 = instruction >> 5 & 7;
    return EC_SYSTEM << 26 | BIT(25) | op0 << 20 | op2 << 17 | op1 << 14 | n << 10 |
           (instruction & 31) << 5 | m << 1 | (instruction >> 21 & 1);
}

static void record(struct Frame* frame) {
    if (frame->elr < STUBS) {
        frame->x[0] = GET(esr_el1); // HCR_EL2.TRVM has trapped EL1's own handler
    } else {
        const uint64_t syndrome = syndrome_of(frame);
        const bool as_encoded = syndrome == syndrome_for(REG(frame->elr));
        outcome = (uint64_t)frame->level << 32 | (as_encoded ? EC_SYSTEM : syndrome);
    }
    frame->elr += 4;
}

static unsigned make_stubs(const struct Probe* probes) {
    static unsigned count;
    for (; probes[count].name[0]; ++count) {
        const struct Probe* probe = &probes[count];
        for (unsigned write = 0; write < 2; ++write) {
            const uint32_t access = (probe->instruction & ~READS) | (write ? 0 : READS);
            stubs[count][write].instruction = probe->is_register ? access : probe->instruction;
            stubs[count][write].ret = RET;
        }
    }
    DO("dsb sy; ic iallu; dsb sy; isb");
    return count;
}

// A register is written with what EL3 has read from it; an instruction is given an address.
static unsigned survey(const struct Probe* probes, uint64_t place, Outcome* outcomes) {
    static uint64_t values[MOST];
    const unsigned count = make_stubs(probes);
    handler = record;
    go(EL3 | (place & SCR_NS));
    for (unsigned n = 0; n < count; ++n) {
        values[n] = probes[n].is_register ? ((Routine*)&stubs[n][0])(0, 0) : OPERAND;
    }
    go(place);
    for (unsigned n = 0; n < count; ++n) {
        for (unsigned write = 0; write < (probes[n].is_register ? 2 : 1); ++write) {
            outcome = 0;
            ((Routine*)&stubs[n][write])(values[n], 0);
            outcomes[n].of[write] = outcomes[n].of[1] = outcome;
        }
    }
    go(EL3);
    handler = 0;
    return count;
}

static void append_outcome(uint64_t result) {
    enum { UNDEFINED = BIT(25), NO_FP = 0x1FE00000 };
    const uint32_t syndrome = result;
    if (result == 0) {
        append("ok");
        return;
    }
    if (syndrome == UNDEFINED || syndrome == EC_SYSTEM || syndrome == NO_FP) {
        append(syndrome == UNDEFINED ? "undefined" : syndrome == NO_FP ? "fp" : "trap");
    } else {
        append_number(syndrome);
        append("@");
    }
    append_number(result >> 32);
}

static bool alike(Outcome a, Outcome b) { return a.of[0] == b.of[0] && a.of[1] == b.of[1]; }

// Leaves out those that fare as `before`, if that is given.
static void note_runs(const struct Probe* probes, unsigned count, const Outcome* now,
                      const Outcome* before) {
    for (unsigned first = 0, last; first < count; first = last + 1) {
        last = first;
        if (before && alike(now[first], before[first])) {
            continue;
        }
        while (last + 1 < count && alike(now[last + 1], now[first]) &&
               !(before && alike(now[last + 1], before[last + 1]))) {
            ++last;
        }
        say(probes[first].name);
        if (last != first) {
            append("..");
            append(probes[last].name);
        }
        append("=");
        append_outcome(now[first].of[0]);
        if (now[first].of[1] != now[first].of[0]) {
            append("/");
            append_outcome(now[first].of[1]);
        }
    }
}

KEPT static Outcome usual[MOST], changed[MOST];

void note_rights(const struct Probe* probes, uint64_t place) {
    say_place(place);
    note_runs(probes, survey(probes, place, usual), usual, 0);
}

void note_changes(const struct Probe* probes, uint64_t place, void (*toggle)(uint64_t),
                  uint64_t bits) {
    say_place(place);
    const unsigned count = survey(probes, place, usual);
    toggle(bits);
    survey(probes, place, changed);
    toggle(bits);
    note_runs(probes, count, changed, usual);
}
