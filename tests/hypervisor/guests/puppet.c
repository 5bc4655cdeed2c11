#include "puppet.h"

#include "layout.h"

volatile struct {
    function call; /* cleared when it has returned */
    uint32_t arguments[4];
    uint32_t result;
} order;

volatile uint32_t rounds, ticks, worst_latency, interrupts, announcements, own_svcs;
volatile uint32_t timer0_interrupts, timer1_interrupts, handled_in_wrong_world;
volatile uint32_t preempted_switches, handlers_left_active;
volatile uint32_t preempted_at; /* a bit for each of: handler, thread; the same in the gateway */
__attribute__((aligned(32))) volatile uint8_t buffer[128];
void (*volatile on_tick)(void), (*volatile on_interrupt)(void), (*volatile when_idle)(void);

CALLABLE uint32_t peek(const reg32* address) { return *address; }

CALLABLE void poke(reg32* address, uint32_t value) { *address = value; }

CALLABLE int32_t hypercall(uint32_t number, uint32_t a, uint32_t b, uint32_t c) {
    return tzm_call(number, a, b, c);
}

CALLABLE void listen(unsigned irq, uint8_t priority) { enable_irq(irq, priority); }

CALLABLE void start_tick(uint32_t cycles) {
    SYSTICK->rvr = cycles - 1;
    SYSTICK->cvr = 0;
    SYSTICK->csr = SYSTICK_ENABLE | SYSTICK_INTERRUPT | SYSTICK_CORE_CLOCK;
}

CALLABLE void in_handler(void (*action)(void)) {
    on_interrupt = action;
    STIR = SOFTWARE_IRQ;
    synchronize();
}

CALLABLE void busy(uint32_t loops) {
    for (volatile uint32_t n = 0; n < loops; n++) {
    }
}

CALLABLE void spin(void) {
    for (;;) {
        rounds++;
    }
}

CALLABLE void drop_privilege(void) { SET_SPECIAL(control, 1); }

CALLABLE void own_svc(void) { __asm__ volatile("svc 7" ::: "memory"); }

CALLABLE void give_way(void) { guest_idle(); }

CALLABLE void keep_yielding(void) {
    for (;;) {
        rounds++;
        tzm_yield();
    }
}

/* Looks into the hypervisor, to show which of its paths a test has really taken. */
static void observe_switch(void) {
#if PARTITION_IS_SECURE
    const uint32_t core = SCB->vtor;
    const uint32_t* context = *(uint32_t**)(core + CORE_GUEST);
    if (core & CORE_PASSIVE) {
        handled_in_wrong_world++;
    } else if (context) {
        const uint32_t* gateway_stack = (uint32_t*)context[1];
        const uint32_t exc_return = context[11];
        const uint32_t entry = ((uint32_t*)(core + CORE_PASSIVE))[SYSTICK_EXCEPTION];
        preempted_at |= BIT((exc_return >> 3 & 1) | (exc_return >> 5 & 2));
        preempted_switches += gateway_stack[-2] == (entry & ~1U); /* the PC of a popped frame */
    }
#endif
}

void SysTick_Handler(void) {
    const uint32_t latency = SYSTICK->rvr - SYSTICK->cvr;
    worst_latency = latency > worst_latency ? latency : worst_latency;
    ticks++;
    observe_switch();
    if (on_tick) {
        on_tick();
    }
}

void SVC_Handler(void) { own_svcs++; }

IRQ_HANDLER(SOFTWARE_IRQ) {
    interrupts++;
    if (on_interrupt) {
        on_interrupt();
    }
}

#ifdef TIMER0_IRQ
IRQ_HANDLER(TIMER0_IRQ) {
    ((struct timer*)TIMER0_BASE)->intstatus = 1;
    timer0_interrupts++;
    observe_switch();
}
#endif

#ifdef TIMER1_IRQ
IRQ_HANDLER(TIMER1_IRQ) {
    ((struct timer*)TIMER1_BASE)->intstatus = 1;
    timer1_interrupts++;
    observe_switch();
}
#endif

IRQ_HANDLER(MESSAGE_IRQ) { announcements++; }

int main(void) {
    buffer[0] = 0;
    enable_irq(SOFTWARE_IRQ, PARTITION_IS_SECURE ? 0x40 : 0);
    enable_irq(MESSAGE_IRQ, 0x40);
    if (PARTITION_IS_SECURE) {
        SCB->shpr[2] = 0x60U << 24;
        start_tick(TICK_CYCLES);
    }
    for (;;) {
        rounds++;
        if (PARTITION_IS_SECURE) {
            handlers_left_active += NVIC->iabr[0] || SCB->shcsr & SYSTICK_ACTIVE;
        }
        if (order.call) {
            const volatile uint32_t* with = order.arguments;
            order.result = order.call(with[0], with[1], with[2], with[3]);
            order.call = 0;
        }
        if (when_idle) {
            when_idle();
        } else {
            guest_idle();
        }
    }
}

volatile uint32_t nmis;

/* Serves the Secure watchdog, and needs some stack for it. */
void NMI_Handler(void) {
    volatile uint32_t scratch[32];
    scratch[0] = nmis + 1;
    REGISTER(0x5008100C) = 1;
    nmis = scratch[0];
}
