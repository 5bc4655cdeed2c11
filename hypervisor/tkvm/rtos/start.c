#include "kernel.h"
#include "tkvm_calls.h"

int main(void);

__attribute__((weak)) void tee_start(void) {}
__attribute__((weak)) void tee_tick(void) {}

__attribute__((weak)) int64_t tee_call(const struct call* call) {
    (void)call;
    return TKVM_UNKNOWN_CALL;
}

void rtos_halt(const char* why) {
    portDISABLE_INTERRUPTS();
    GICC->priority_mask = 0; /* so that nothing pre-empts or wakes it */
    print("error: ");
    print(why);
    print("\n");
    for (;;) {
        wait_for_interrupt();
    }
}

static void answer_call(void) {
    const struct call call = smc_exchange((struct call){.function = MONITOR_TAKE_CALL});
    if (call.function) {
        smc(MONITOR_ANSWER, (uint64_t)tee_call(&call), 0, 0);
    }
}

/* Every core starts there, in EL3, and the Normal world can program the boot flash. */
static void lock_bl1_until_reset(void) {
    static const uint32_t locking = 0x00600060, lock_down = 0x002F002F, read_array = 0x00FF00FF;
    reg32* const block = (reg32*)BL1_BASE;
    *block = locking;
    *block = lock_down;
    *block = read_array;
}

void start(void) {
    drop_stale_lines();
    start_mmu();
    lock_bl1_until_reset();
    smc(MONITOR_START, MONITOR_OPTIONS, (uintptr_t)acknowledged_fiq_entry, 0);
    irq_attach(MONITOR_CALL_SGI, IRQ_DEFAULT_PRIORITY, answer_call);
    tee_start();
    main();
    vTaskStartScheduler(); /* for a program that has not */
    rtos_halt("FreeRTOS has no memory for its idle task");
}
