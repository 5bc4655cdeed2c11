// The list registers, the guest's CPU interface, and the maintenance interrupt.
#include "gic.h"

enum {
    WANTS_EOI = BIT(19),
    PENDING = BIT(28),
    ACTIVE = BIT(29),
    IN_GROUP1 = BIT(30),
    HW = BIT(31)
};
enum { ENABLED = 1, UNDERFLOW = 2, ENTRY_MISSING = 4, NONE_PENDING = 8, GROUP0_ON = 16 };
#define PRIORITY(n) ((n) << 20)

static void start(void) {
    gic_on();
    RAISE(hcr_el2, HCR_IMO | HCR_FMO);
    acknowledging = gic.virtual_cpu;
    enable_interrupt(MAINTENANCE_ID, GROUP1, 0x80);
    enable_interrupt(VIRTUAL_TIMER_ID, GROUP1, 0x90);
    go(EL2);
    GICH(HCR) = ENABLED;
    GICV(PMR) = 0xF8;
    GICV(CTLR) = GROUP0 | GROUP1 | ACK_CTL;
}

static void run_guest(void) {
    go(NS_EL1 | PSR_I | PSR_F);
    spin(50);
    go(EL2);
}

static void note_maintenance(void) {
    note(GICH(MISR));
    note(GICD_ISPENDR(0) >> MAINTENANCE_ID & 1);
}

CASE(a_guest_takes_its_list_by_priority, "90000003 4 irq1(1f4) irq1(805) irq1(28) f 420001f4") {
    start();
    note(GICH(VTR));
    GICH_LR(0) = PENDING | PRIORITY(0x80) | 40;
    GICH_LR(1) = PENDING | PRIORITY(0x20) | IN_GROUP1 | 500;
    GICH_LR(3) = PENDING | PRIORITY(0x40) | 2 << 10 | 5;
    note(GICH(ELRSR));
    run_guest();
    note(GICH(ELRSR));
    note(GICH_LR(1));
}

CASE(the_states_of_a_list_register, "28 28 24800028 48 200 3ff 14800028 ff 0") {
    start();
    GICH_LR(2) = PENDING | PRIORITY(0x48) | 40;
    note(GICV(HPPIR));
    note(GICV(IAR));
    FOR(value, GICH_LR(2), GICV(RPR), GICH(APR), GICV(IAR)) { note(value); }
    GICH_LR(2) |= PENDING;
    GICV(EOIR) = 40;
    FOR(value, GICH_LR(2), GICV(RPR), GICH(APR)) { note(value); }
}

CASE(what_holds_a_virtual_interrupt_back, "priority group route nothing fiq1(28)") {
    start();
    GICH_LR(0) = PENDING | PRIORITY(0x80) | 40;
    GICH(HCR) = 0;
    run_guest();
    say("priority");
    GICH(HCR) = ENABLED;
    GICV(PMR) = 0x80;
    run_guest();
    say("group");
    GICV(PMR) = 0x88;
    GICV(CTLR) = GROUP1;
    run_guest();
    say("route");
    GICV(CTLR) = GROUP0 | FIQ_EN;
    LOWER(hcr_el2, HCR_FMO);
    run_guest();
    say("nothing");
    RAISE(hcr_el2, HCR_FMO);
    run_guest();
}

CASE(the_hypervisor_can_save_the_guests_settings, "f8940007 209 80 3 4") {
    start();
    GICV(BPR) = 4;
    GICV(ABPR) = 5;
    note(GICH(VMCR));
    GICH(VMCR) = 0x10UL << 27 | 3 << 21 | 4 << 18 | EOI_MODE | FIQ_EN | GROUP0;
    FOR(value, GICV(CTLR), GICV(PMR), GICV(BPR), GICV(ABPR)) { note(value); }
}

CASE(an_end_can_ask_for_maintenance, "1 1 2 d 0 0") {
    start();
    GICH_LR(1) = PENDING | WANTS_EOI | 40;
    GICV(EOIR) = GICV(IAR);
    note_maintenance();
    note(GICH(EISR));
    note(GICH(ELRSR));
    GICH_LR(1) = 0;
    note_maintenance();
}

CASE(other_reasons_for_maintenance, "a 1 2 1 0 0 10 1 28 4 1 8000005") {
    start();
    GICH(HCR) = ENABLED | UNDERFLOW | NONE_PENDING;
    note_maintenance();
    FOR(n, 0, 1) {
        GICH_LR(n) = PENDING | (40 + n);
        note_maintenance();
    }
    GICH(HCR) = ENABLED | GROUP0_ON;
    note_maintenance();
    GICH(HCR) = ENABLED | ENTRY_MISSING;
    note(GICV(IAR));
    GICH_LR(0) = 0;
    GICV(EOIR) = 40;
    note_maintenance();
    note(GICH(HCR));
}

CASE(a_guest_ends_a_physical_interrupt, "1b 8000000 irq1(1b) 0 f") {
    start();
    GICC(CTLR) = 1 | EOI_MODE;
    SET(cntv_cval_el0, 0);
    SET(cntv_ctl_el0, TIMER_ON);
    note(GICC(IAR));
    GICC(EOIR) = VIRTUAL_TIMER_ID;
    GICH_LR(0) = HW | PENDING | VIRTUAL_TIMER_ID << 10 | VIRTUAL_TIMER_ID;
    note(GICD_ISACTIVER(0));
    run_guest();
    note(GICD_ISACTIVER(0));
    note(GICH(ELRSR));
}

CASE(a_guest_can_deactivate_separately, "irq1(28) 20000028 28") {
    start();
    GICV(CTLR) = GROUP0 | EOI_MODE;
    GICH_LR(0) = PENDING | 40;
    run_guest();
    note(GICH_LR(0));
    GICV(DIR) = 40;
    note(GICH_LR(0));
}
