// Monitor mode and the SCR.
#include "cases.h"

static void note_control(void) { note(CPSR & PSR_CONTROL); }

BOTH(scr_of_monitor, "mrc p15, 0, r0, c1, c1, 0")

CASE(smc_keeps_the_ns_bit, "0 1") {
    note(in_monitor(scr_of_monitor_arm, 0, 0));
    non_secure();
    note(in_monitor(scr_of_monitor_thumb, 0, 0));
}

ARM(nested, "push {r4, lr}; smc 0; mrc p15, 0, r0, c1, c1, 0; pop {r4, lr}")
ARM(fault_in_monitor, "push {r4, lr}; udf 0; mrc p15, 0, r0, c1, c1, 0; pop {r4, lr}")

CASE(an_exception_in_monitor_mode_clears_the_ns_bit, "undefined 0") {
    non_secure();
    note(in_monitor(fault_in_monitor, 0, 0));
}

CASE(smc_in_monitor_mode_clears_the_ns_bit, "monitor_call 0") {
    non_secure();
    note(in_monitor(nested, 0, 0));
}

BOTH(cps_to_monitor, "cps #0x16; mrs r0, cpsr; cps #0x1F; and r0, #0x1F")
BOTH(msr_to_monitor, "mov r0, #0xD6; msr cpsr_c, r0; mrs r0, cpsr; cps #0x1F; and r0, #0x1F")

CASE(secure_code_enters_monitor_mode_at_will, "16 16 16 16") {
    note(cps_to_monitor_arm(0, 0));
    note(cps_to_monitor_thumb(0, 0));
    note(msr_to_monitor_arm(0, 0));
    note(msr_to_monitor_thumb(0, 0));
}

// The architecture leaves the outcome open, but for this.
static void note_confinement(uint32_t mode) {
    note(mode != MON);
    note(GET(SCR));
}

CASE(non_secure_cps_cannot_enter_monitor_mode, "1 ns_undefined bad") {
    non_secure();
    note_confinement(cps_to_monitor_arm(0, 0));
}

CASE(non_secure_msr_cannot_enter_monitor_mode, "1 ns_undefined bad") {
    non_secure();
    note_confinement(msr_to_monitor_thumb(0, 0));
}

ARM(return_to_monitor, "cps #0x13; mov r0, #0x1D4; add r0, #2; msr spsr_fsxc, r0; adr r1, 1f\n"
                       "movs pc, r1; 1: mrs r0, cpsr; cps #0x1F; and r0, #0x1F")

CASE(a_non_secure_return_cannot_enter_monitor_mode, "1 ns_undefined bad") {
    non_secure();
    note_confinement(return_to_monitor(0, 0));
}

ARM(srs_to_monitor, "cps #0x13; mov lr, #0x77; srsia sp, #0x16; cps #0x1F")
ARM(top_of_stack, "cps #0x16; mov r1, sp; mov sp, r0; mov r0, r1; cps #0x1F")

CASE(non_secure_srs_cannot_reach_the_monitors_stack, "0") {
    top_of_stack(SCRATCH, 0);
    quiet = true;
    non_secure();
    srs_to_monitor(0, 0);
    note(REG(SCRATCH));
}

ARM(leave_by_cps, "cps #0x16; mov r0, #1; mcr p15, 0, r0, c1, c1, 0; isb; cps #0x1F")

CASE(leaving_monitor_mode_changes_the_world, "ns_undefined bad") {
    leave_by_cps(0, 0);
    note(GET(SCR));
}

static void try_to_unmask(uint32_t scr) {
    SET(SCR, scr);
    non_secure();
    DO("cpsie aif");
    note_control();
}

CASE(non_secure_code_cannot_unmask_a_or_f, "15f") { try_to_unmask(0); }
CASE(fw_lets_it_unmask_f, "11f") { try_to_unmask(SCR_FW); }
CASE(aw_lets_it_unmask_a, "5f") { try_to_unmask(SCR_AW); }

ARM(return_with, "cps #0x13; msr spsr_fsxc, r0; adr r1, 1f; movs pc, r1; 1:")

CASE(non_secure_code_cannot_mask_a_or_f, "9f 9f 9f") {
    DO("cpsie af");
    non_secure();
    DO("cpsid aif");
    note_control();
    WRITE("msr cpsr_xc, %0", 0x1DF);
    note_control();
    return_with(0x1DF, 0);
    note_control();
}

CASE(a_non_secure_return_cannot_unmask_a_or_f, "15f") {
    non_secure();
    return_with(SYS, 0);
    note_control();
}

static void interrupt(bool fast, uint32_t scr, bool in_non_secure) {
    gic_on(ENABLE_S | ENABLE_NS | FIQ_EN | ACK_CTL);
    enable_interrupt(40, fast, 0x80);
    SET(SCR, scr | SCR_FW);
    pend(40);
    if (in_non_secure) {
        non_secure();
    }
    say("masked");
    DO("cpsie if; isb");
    spin(20);
}

CASE(irq_stays_in_the_secure_world, "masked irq(28)") { interrupt(false, SCR_FIQ, false); }
CASE(irq_stays_in_the_non_secure_world, "masked ns_irq(28)") { interrupt(false, SCR_FIQ, true); }
CASE(secure_irq_goes_to_the_monitor, "masked monitor_irq(28)") { interrupt(false, SCR_IRQ, false); }
CASE(non_secure_irq_goes_to_the_monitor, "masked monitor_irq(28)") {
    interrupt(false, SCR_IRQ | SCR_AW, true);
}
CASE(fiq_stays_in_the_secure_world, "masked fiq(28)") { interrupt(true, SCR_IRQ, false); }
CASE(secure_fiq_goes_to_the_monitor, "masked monitor_fiq(28)") { interrupt(true, SCR_FIQ, false); }
CASE(non_secure_fiq_goes_to_the_monitor, "masked monitor_fiq(28)") {
    interrupt(true, SCR_FIQ, true);
}

static void name_and_finish(struct Frame* frame) {
    name_exception(frame);
    finish();
}

CASE(fiq_stays_in_the_non_secure_world, "masked ns_fiq") {
    handlers[FAST_INTERRUPT] = name_and_finish;
    interrupt(true, SCR_IRQ, true);
}

CASE(a_guest_cannot_keep_out_the_monitors_fiq, "monitor_fiq(1d) 9f") {
    gic_on(ENABLE_S | FIQ_EN);
    enable_interrupt(TIMER_ID, true, 0);
    SET(SCR, SCR_FIQ);
    DO("cpsie af");
    TIMER_LOAD = 20000;
    TIMER_CONTROL = TIMER_RUNS | TIMER_INTERRUPTS;
    non_secure();
    DO("cpsid aif");
    ICCPMR = 0;
    ICCICR = 0;
    ICDDCR = 0;
    ICDICER(TIMER_ID) = ~0U;
    while (exceptions == 0) {
    }
    note_control();
}

CASE(the_isr_shows_masked_interrupts, "0 80 0 40") {
    gic_on(ENABLE_S | ENABLE_NS | FIQ_EN | ACK_CTL);
    for (unsigned fast = 0; fast < 2; ++fast) {
        note(GET(ISR));
        enable_interrupt(40, fast, 0x80);
        pend(40);
        note(GET(ISR));
        ICCEOIR = ICCIAR;
        spin(20);
    }
}
