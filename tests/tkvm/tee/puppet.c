/* A Normal world that leaves the core to the Secure world between commands. */
#include "../puppets/puppet.h"

volatile uint32_t interrupts, faults;

void on_exception(struct frame* frame) {
    faults++;
    frame->pc += 4;
}

/* Unlocks a block of the boot flash, and clears a word of it. */
COMMAND(program_flash) {
    const uint64_t control = READ_SYSREG(sctlr_el2);
    /* The runtime maps the flash read-only. Nothing here touches memory while the MMU is off. */
    __asm__ volatile("msr sctlr_el2, %0; isb;"
                     "str %w3, [%2]; str %w4, [%2]; str %w5, [%2]; str wzr, [%2];"
                     "msr sctlr_el2, %1; isb" ::"r"(control & ~1UL),
                     "r"(control), "r"(GIVEN(0)), "r"(0x00600060), "r"(0x00D000D0), "r"(0x00400040)
                     : "memory");
    return 0;
}

static void count(void) { interrupts++; }

static void wake(void) {}

int main(void) {
    gic_set_edge_triggered(TKVM_INTERRUPT, true);
    irq_attach(TKVM_INTERRUPT, IRQ_DEFAULT_PRIORITY, count);
    tick_start(IRQ_DEFAULT_PRIORITY, wake);
    for (;;) {
        irq_unmask();
        poll();
        irq_mask();
        smc(TKVM_YIELD, 0, 0, 0);
        wait_for_interrupt();
    }
}
