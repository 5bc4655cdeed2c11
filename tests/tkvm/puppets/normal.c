#include "puppet.h"

/* The registers of EL1, which a program in EL2 can fill with anything. */
// clang-format off
#define EL1_REGISTERS(DO)                                                                        \
    DO(spsr_el1) DO(elr_el1) DO(sp_el1) DO(esr_el1) DO(far_el1) DO(par_el1) DO(vbar_el1)         \
    DO(ttbr0_el1) DO(ttbr1_el1) DO(mair_el1) DO(tcr_el1) DO(cpacr_el1) DO(csselr_el1)            \
    DO(sctlr_el1) DO(contextidr_el1) DO(tpidr_el1) DO(tpidrro_el0)
// clang-format on
#define CLASS_SERROR 0x2FU
#define A_SPARE_IRQ 200U

volatile uint32_t faults, ticks;
volatile uint64_t other_core, other_cores_result;

void on_exception(struct frame* frame) {
    faults++;
    frame->pc += EXCEPTION_CLASS(frame) == CLASS_SERROR ? 0 : 4;
}

/* Returns how many of EL1's registers have changed. */
COMMAND(hold_registers) {
    uint64_t changed = 0;
#define FILL(name)                                                                                 \
    WRITE_SYSREG(name, 0x5A5A5A5A5A5A5A5A);                                                        \
    const uint64_t name = READ_SYSREG(name);
#define COMPARE(name) changed += READ_SYSREG(name) != name;
    EL1_REGISTERS(FILL)
    hold(&held);
    EL1_REGISTERS(COMPARE)
    return changed;
}

COMMAND(write_back) {
    flush_data(GIVEN(0), 4);
    return 0;
}

COMMAND(stop_secure_timer) {
    WRITE_SYSREG(cntps_ctl_el1, 0);
    return 0;
}

COMMAND(time_yield) {
    const uint64_t before = cycles();
    smc(TKVM_YIELD, 0, 0, 0);
    return cycles() - before;
}

static void count(void) { ticks++; }

COMMAND(start_tick) {
    tick_start(IRQ_DEFAULT_PRIORITY, count);
    irq_unmask();
    return 0;
}

static void call_from_here(void) {
    other_cores_result = (uint64_t)smc(TKVM_YIELD, 0, 0, 0);
    other_core = READ_SYSREG(mpidr_el1);
}

COMMAND(start_core) { return (uint64_t)core_start((uint32_t)GIVEN(0), call_from_here); }

/* The rest are hostile. */

COMMAND(mask_everything) {
    __asm__ volatile("msr daifset, #15");
    for (uint32_t id = 0; id < GIC_IDS; id++) {
        gic_set_non_secure(id, true);
        GICD->priority[id] = 0xFF;
        gic_disable(id);
    }
    GICC->priority_mask = 0;
    GICC->control = 0;
    GICD->control = 0;
    return 0;
}

COMMAND(leave_an_irq_pending) {
    irq_mask();
    gic_route(A_SPARE_IRQ, 0);
    gic_set_pending(A_SPARE_IRQ);
    return 0;
}

COMMAND(never_end_an_irq) {
    leave_an_irq_pending();
    while (GICC->acknowledge != A_SPARE_IRQ) {
    }
    return 0;
}

COMMAND(end_the_secure_tick) {
    for (;;) {
        gic_clear_pending(SECURE_TIMER_IRQ);
        GICC->end_of_interrupt = SECURE_TIMER_IRQ;
        (void)GICC->acknowledge;
    }
}

COMMAND(call_for_ever) {
    for (;;) {
        call();
    }
}

int main(void) {
    __asm__ volatile("msr daifclr, #4"); /* a store's abort is an SError */
    for (;;) {
        poll();
    }
}
