/* What a hostile or broken guest might do. */
#include "puppet.h"

volatile uint32_t gateway_depth;

CALLABLE void mask_interrupts(void) {
    __asm__ volatile("cpsid i");
    spin();
}

CALLABLE void mask_faults(void) {
    __asm__ volatile("cpsid f");
    spin();
}

CALLABLE void raise_base_priority(void) {
    SET_SPECIAL(basepri, 0x10);
    spin();
}

CALLABLE void stay_in_handler(void) { in_handler(spin); }

static void interrupt_again(void) { STIR = SOFTWARE_IRQ; }

CALLABLE void storm(void) { in_handler(interrupt_again); }

CALLABLE void sleep_for_good(void) {
    SCB->scr = ~0U;
    __asm__ volatile("cpsid i");
    for (;;) {
        wait_for_interrupt();
    }
}

NAKED void undefined_instruction(void) { __asm__("udf 0"); }

CALLABLE void fault_with_faults_masked(void) {
    __asm__ volatile("cpsid f");
    undefined_instruction();
}

static void fault_on_next_tick(void) {
    SCB->shpr[2] = 0x40U << 24;
    NVIC->ipr[SOFTWARE_IRQ] = 0x80;
    on_tick = undefined_instruction;
    start_tick(500);
    spin();
}

CALLABLE void fault_in_handler(void) { in_handler(undefined_instruction); }

CALLABLE void fault_in_nested_handlers(void) { in_handler(fault_on_next_tick); }

/* The next exception has to stack its frame there. */
NAKED void move_stack(uint32_t top) { __asm__("mov sp, r0; b ."); }

CALLABLE void move_stack_and_call(uint32_t top) {
    __asm__ volatile("mov sp, %0; svc 0" : : "r"(top));
}

CALLABLE void move_vectors(uint32_t table) {
    SCB->vtor = table;
    __asm__ volatile("dsb; isb; svc 0");
}

NAKED void jump(uint32_t target) { __asm__("bx r0"); }

static uint32_t forgery;

static void return_forged(void) { jump(forgery); }

CALLABLE void jump_from_handler(uint32_t target) {
    forgery = target;
    in_handler(return_forged);
}

/* The gateway ends with a branch to the caller's LR, in Secure state. */
NAKED void return_from_gateway_to(uint32_t target, uint32_t gateway) {
    __asm__("mov lr, r0; movs r0, #99; bx r1");
}

static void return_forged_through_gateway(void) {
    return_from_gateway_to(forgery, TZM_GATEWAY | 1);
}

CALLABLE void return_from_gateway_in_handler_to(uint32_t target) {
    forgery = target;
    in_handler(return_forged_through_gateway);
}

CALLABLE void haunt_gateway(void) {
    for (;;) {
        ((function)(TZM_GATEWAY | 1))(TZM_STATUS, 0, 0, 0);
    }
}

/* Each tick that lands in the gateway leaves a frame on its stack, and is never returned from. */
static void abandon_tick(void) {
    gateway_depth++;
    SCB->shcsr &= ~SYSTICK_ACTIVE;
    haunt_gateway();
}

CALLABLE void overflow_gateway(void) {
    on_tick = abandon_tick;
    start_tick(997);
    haunt_gateway();
}

volatile uint32_t handler_loops, thread_loops;

static void work(void) { busy(handler_loops); }

CALLABLE void interrupt_steadily(void) {
    for (;;) {
        in_handler(work);
        busy(thread_loops);
    }
}

volatile uint32_t yields, shortest_absence = ~0U;

/* Yields one cycle later each time, up to the end of its slice. */
CALLABLE void yield_around(uint32_t slice) {
    start_cycle_counter();
    for (yields = 0; yields < 400; yields++) {
        tzm_yield();
        const uint32_t start = DWT_CYCCNT;
        start_tick(slice - 400 + yields);
        wait_for_interrupt();
        SYSTICK->csr = 0;
        tzm_yield();
        const uint32_t absence = DWT_CYCCNT - start - slice;
        shortest_absence = absence < shortest_absence ? absence : shortest_absence;
    }
}
