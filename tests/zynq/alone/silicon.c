// What this Cortex-A9 says of itself, and where it differs from QEMU's.
#include "mmu.h"
#include "rights.h"
#include "zynq.h"

CASE(identity, "413fc090 80000000 f8f00000 83338003 0 402 9200003 701fe019 201fe019 41093000") {
    const uint32_t registers[] = {MIDR, MPIDR, CBAR, CTR, TCMTR, TLBTR, CLIDR, CCSIDR};
    EACH(encoding, registers) { note(execute(MRC | *encoding, 0)); }
    SET(CSSELR, 1);
    note(GET(CCSIDR));
    note(GET(PMCR));
}

CASE(features, "1231 11 10444 0 100103 20000000 1230000 102111 "
               "101111 13112111 21232041 11112131 11142 0 0 0 41033094 10110222 1111111") {
    for (uint32_t n = 0; n < 16; ++n) {
        note(execute(MRC | CP15(0, 0, 1 + n / 8, n % 8), 0));
    }
    SET(CPACR, CPACR_FPU);
    note(READ("vmrs %0, fpsid"));
    note(READ("vmrs %0, mvfr0"));
    note(READ("vmrs %0, mvfr1"));
}

CASE(controls_after_reset, "8c50078 0 0 0 8c50078") {
    note(GET(SCTLR));
    note(GET(ACTLR));
    note(GET(SCR));
    note(GET(NSACR));
    non_secure();
    note(GET(SCTLR));
}

CASE(registers_of_the_a9, "VCR=rw/--/--/-- ACTLR=rw/r-/--/-- POWER_CONTROL=rw/r-/--/-- "
                          "ACTLR=rw/rw/--/-- 40 41") {
    REGISTER(VCR);
    REGISTER(ACTLR);
    REGISTER(POWER_CONTROL);
    SET(NSACR, BIT(18));
    REGISTER(ACTLR);
    non_secure();
    SET(ACTLR, ACTLR_SMP | ACTLR_FW);
    note(GET(ACTLR));
    secure();
    RAISE(ACTLR, ACTLR_FW);
    note(GET(ACTLR));
}

static void note_masks(void) { note(CPSR & (PSR_A | PSR_I | PSR_F)); }

ARM(return_with, "cps #0x13; msr spsr_fsxc, r0; adr r1, 1f; movs pc, r1; 1:")

CASE(software_cannot_mask_fiq, "180 180 180 8000000") {
    DO("cpsie f; cpsid f");
    note_masks();
    WRITE("msr cpsr_c, %0", PSR_I | PSR_F | SYS);
    note_masks();
    return_with(PSR_A | PSR_I | PSR_F | SYS, 0);
    note_masks();
    LOWER(SCTLR, SCTLR_NMFI);
    note(GET(SCTLR) & SCTLR_NMFI);
}

CASE(even_fw_does_not_let_a_guest_mask_fiq, "180") {
    SET(SCR, SCR_FW);
    non_secure();
    DO("cpsie f; cpsid f");
    note_masks();
}

static void note_handlers_masks(struct Frame* frame) {
    note(frame->cpsr & (PSR_A | PSR_I | PSR_F));
    quiet = true;
    note_and_go_on(frame);
}

ARM(load_multiple, "ldm r0, {r1}")

CASE(without_aw_a_non_secure_abort_leaves_a_clear, "80 180") {
    handlers[DATA_ABORT] = note_handlers_masks;
    DO("cpsie af");
    for (uint32_t scr = 0; scr <= SCR_AW; scr += SCR_AW) {
        SET(SCR, scr);
        non_secure();
        load_multiple(SCRATCH + 1, 0);
        secure();
    }
}

static void pend_fiq_for_monitor(void) {
    gic_on(ENABLE_S | FIQ_EN);
    enable_interrupt(40, true, 0);
    pend(40);
    SET(SCR, SCR_FIQ);
}

CASE(f_masks_the_monitors_fiq_too, "40") {
    pend_fiq_for_monitor();
    non_secure();
    note(GET(ISR));
}

CASE(the_vcr_overrides_a_guests_mask, "secure monitor_fiq(28)") {
    pend_fiq_for_monitor();
    SET(VCR, BIT(6));
    say("secure");
    non_secure();
    spin(10);
}

CASE(cp15sdisable, "SCTLR=r-/rw/--/-- TTBR0=r-/rw/--/-- TTBCR=r-/rw/--/-- DACR=r-/rw/--/-- "
                   "PRRR=r-/rw/--/-- NMRR=r-/rw/--/-- VBAR=r-/rw/--/-- MVBAR=r-/--/--/-- "
                   "TTBR1=rw/rw/--/-- SCR=rw/--/--/-- 1") {
    APU_CTRL = 1;
    SYNC();
    REGISTER(SCTLR);
    REGISTER(TTBR0);
    REGISTER(TTBCR);
    REGISTER(DACR);
    REGISTER(PRRR);
    REGISTER(NMRR);
    REGISTER(VBAR);
    REGISTER(MVBAR);
    REGISTER(TTBR1);
    REGISTER(SCR);
    APU_CTRL = 0;
    note(APU_CTRL);
}

CASE(cp15sdisable_is_for_one_core_and_one_bank, "DACR=rw/rw/--/-- 5") {
    APU_CTRL = 2;
    REGISTER(DACR);
    APU_CTRL = 1;
    non_secure();
    in_monitor(execute, MCR | DACR, 5);
    note(GET(DACR));
}

ARM(return_by_adds, "cps #0x13; msr spsr_fsxc, r0; adr r1, 1f; mov r2, #0; adds pc, r2, r1\n"
                    "1: mrs r0, cpsr")

CASE(any_arithmetic_can_return_from_an_exception, "980a00df") {
    note(return_by_adds(0x980A00DF, 0));
}

enum { VADD_F32 = 0xEE300A00, VADD_D16 = 0xEE700BA0, VADD_I32 = 0xF2200800 };

static void try_fpu(void) {
    const uint32_t instructions[] = {VADD_F32, VADD_D16, VADD_I32};
    quiet = true;
    say("");
    for (unsigned n = 0; n < COUNT(instructions); ++n) {
        const uint32_t before = exceptions;
        execute(instructions[n], 0);
        append(exceptions != before ? "-" : &"v\0d\0n"[2 * n]);
    }
}

CASE(cpacr_can_disable_neon_and_the_upper_registers, "vd- v-n") {
    fpu_on();
    for (unsigned n = 31; n >= 30; --n) {
        SET(CPACR, CPACR_FPU | BIT(n));
        try_fpu();
    }
}

CASE(nsacr_can_do_so_for_the_other_world, "0 vdn c0f00000 v--") {
    fpu_on();
    non_secure();
    note(GET(CPACR) & CPACR_FPU);
    secure();
    SET(NSACR, NSACR_FPU | BIT(14) | BIT(15));
    try_fpu();
    non_secure();
    note(GET(CPACR));
    try_fpu();
}

CASE(short_vectors_trap, "--n") {
    fpu_on();
    WRITE("vmsr fpscr, %0", BIT(16));
    try_fpu();
}

enum { SWP = 0xE1002091, STREX = 0xE1801F92, VLD4_AT_256 = 0xF420007F };

CASE(swp_is_off_after_reset, "undefined") { execute(SWP, SCRATCH); }

CASE(more_alignment_faults, "data(1,ram+1000010) data(801,ram+1000002) data(1,ram+1000001)") {
    fpu_on();
    mmu_on();
    execute(VLD4_AT_256, SCRATCH + 16);
    execute(VLD4_AT_256, SCRATCH + 32);
    execute(STREX, SCRATCH + 2);
    RAISE(SCTLR, SCTLR_A);
    user();
    load(SCRATCH + 1, 0);
}

CASE(unaligned_accesses_need_normal_memory, "data(1,ram+1000001) data(801,80000002)") {
    load(SCRATCH + 1, 0);
    mmu_on();
    map(WINDOW, SCRATCH, OPEN | DEVICE);
    store(WINDOW + 2, 0);
}

CASE(maintenance_by_address_is_translated, "5 80000000 1") {
    mmu_on();
    quiet = true;
    SET(DCCIMVAC, WINDOW);
    note(GET(DFSR) & 0x40F);
    note(GET(DFAR));
    note(exceptions);
}

CASE(non_secure_code_cannot_retarget_a_secure_interrupt, "0 1") {
    enable_interrupt(40, true, 0);
    non_secure();
    note(ICDIPTR(40));
    ICDIPTR(40) = 2;
    secure();
    note(ICDIPTR(40));
}

CASE(an_sgi_must_match_its_group, "0 0 0 2") {
    enable_interrupt(1, true, 0);
    enable_interrupt(2, false, 0x80);
    ICDSGIR = SGI_TO_SELF | SGI_NS | 1;
    note(ICDISPR(0));
    ICDSGIR = SGI_TO_SELF | 2;
    note(ICDISPR(0));
    non_secure();
    ICDSGIR = SGI_TO_SELF | 1;
    secure();
    note(ICDISPR(0));
    ICDSGIR = SGI_TO_SELF | 1;
    note(ICDISPR(0));
}
