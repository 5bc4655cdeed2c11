/* Whose turn it is among a core's Non-secure guests. All of this runs in the S-VM's context, where
 * no guest can be running. */
#include "tzm.h"

#define RETURN_TO_GUEST 0xFFFFFFB9    /* from a Secure handler to Non-secure Thread mode, on MSP */
#define STACK_SEAL 0xFEF5EDA5FEF5EDA5 /* neither a return address nor an integrity signature */
#define PENDING_FAULTS (BIT(12) | BIT(13) | BIT(14) | BIT(20) | BIT(21))
#define ACTIVE_FAULTS_AND_SVC (BIT(0) | BIT(1) | BIT(3) | BIT(4) | BIT(7))
#define FPU_ACCESS (BIT(10) | BIT(11))
#define SHCSR_PENDSV_ACTIVE BIT(10)
#define SHCSR_SYSTICK_ACTIVE BIT(11)
/* A slice that ends inside a guest's interrupt handler is extended, by one step more each time so
 * that no rhythm of the guest's can match it. All the extensions together make a slice. */
#define EXTENSIONS 32
#define EXTENSION_STEP (SLICE_CYCLES / (EXTENSIONS * (EXTENSIONS + 1) / 2))

struct guest guests[PARTITION_COUNT];

static bool runnable(const struct guest* guest, unsigned core) {
    return guest->partition && guest->partition->core == core && !guest->halted_by;
}

static struct guest* guest_after(const struct core* core, const struct guest* guest) {
    for (unsigned step = 1; step <= PARTITION_COUNT; step++) {
        struct guest* next = &guests[((unsigned)(guest - guests) + step) % PARTITION_COUNT];
        if (runnable(next, core->number)) {
            return next;
        }
    }
    return NULL;
}

static void give_turn(struct core* core, struct guest* guest) {
    core->guest = guest;
    core->overrun = 0;
    if (guest) {
        open_to(guest->partition);
        restore_guest(&guest->state);
    }
#ifdef SLICE_TIMER
    if (core->number == 0) {
        SLICE_TIMER->reload = SLICE_CYCLES - 1;
    }
#endif
}

/* Makes it look as if the guest had been interrupted at its reset handler. */
static void create(struct guest* guest, const struct partition* partition) {
    const struct range data = partition->regions[1];
    const uint32_t* vectors = (const uint32_t*)partition->regions[0].base;
    const unsigned top = sizeof guest->gateway_stack / sizeof guest->gateway_stack[0] - 1;
    guest->partition = partition;
    open_to(partition);
    const uint32_t frame = vectors[0] - sizeof(struct frame);
    if (frame % 8 != 0 || frame - data.base > data.size - sizeof(struct frame)) {
        guest->halted_by = HARD_FAULT;
    } else {
        *(struct frame*)frame =
            (struct frame){.lr = ~0U, .pc = vectors[1] & ~1U, .xpsr = XPSR_THUMB};
    }
    close_to(partition);
    guest->gateway_stack[top] = STACK_SEAL;
    guest->context.msp_s = (uint32_t)&guest->gateway_stack[top];
    guest->context.msplim_s = (uint32_t)guest->gateway_stack;
    guest->context.exc_return = RETURN_TO_GUEST;
    guest->state.msp = frame;
    guest->state.vtor = (uint32_t)vectors;
}

void create_guests(struct core* core) {
    unsigned tenants = 0;
    for (unsigned id = 0; id < PARTITION_COUNT; id++) {
        const struct partition* partition = &partitions[id];
        if (partition->core == core->number && partition->start) {
            tenants++;
            if (!partition->secure) {
                create(&guests[id], partition);
            }
        }
    }
    /* The FPU's registers are not switched, so a guest gets it only on a core of its own. */
    NSACR = tenants == 1 ? FPU_ACCESS : 0;
    give_turn(core, guest_after(core, &guests[PARTITION_COUNT - 1]));
}

/* A guest can make a fault out of a Secure interrupt that preempts another's world switch, by
 * leaving no room for its frame. The first is then active, but its handler has not begun. */
static void repeat_secure_interrupts(struct core* core) {
    const uint32_t shcsr = SCB->shcsr;
    SCB->shcsr = shcsr & ~(SHCSR_SYSTICK_ACTIVE | SHCSR_PENDSV_ACTIVE);
    SCB->icsr = (shcsr & SHCSR_SYSTICK_ACTIVE ? ICSR_PENDSTSET : 0) |
                (shcsr & SHCSR_PENDSV_ACTIVE ? ICSR_PENDSVSET : 0);
    for (unsigned word = 0; word < IRQ_WORDS; word++) {
        const uint32_t secure = NVIC->iabr[word] & ~NVIC->itns[word];
        NVIC->ispr[word] = secure;
        core->abandoned_irqs[word] |= secure;
    }
}

void halt_guest(uint32_t cause) {
    static const struct guest_state blank;
    struct core* core = this_core();
    struct guest* guest = core->guest;
    guest->halted_by = cause;
    for (unsigned word = 0; word < IRQ_WORDS; word++) {
        core->abandoned_irqs[word] = NVIC->iabr[word] & guest->partition->irqs[word];
    }
    if (cause <= SECURE_FAULT) {
        repeat_secure_interrupts(core);
    }
    close_to(guest->partition);
    restore_guest(&blank);
    /* These faults were the guest's; the S-VM must not see them. */
    SCB->shcsr &= ~PENDING_FAULTS;
    if (cause == HARD_FAULT) { /* which an NMI can cause in the middle of a switch */
        SCB->shcsr &= ~ACTIVE_FAULTS_AND_SVC;
    }
    SCB->cfsr = ~0U;
    SCB->hfsr = ~0U;
    SAU->sfsr = ~0U;
    give_turn(core, guest_after(core, guest));
}

/* The exception number of a handler that halting a guest has left active, or 0. The caller is about
 * to return from it. */
uint32_t next_abandoned_irq(void) {
    uint32_t* irqs = this_core()->abandoned_irqs;
    for (unsigned word = 0; word < IRQ_WORDS; word++) {
        if (irqs[word]) {
            const unsigned line = (unsigned)__builtin_ctz(irqs[word]);
            irqs[word] &= ~BIT(line);
            return FIRST_IRQ + 32 * word + line;
        }
    }
    return 0;
}

#ifdef SLICE_TIMER
static bool in_interrupt_handler(const struct partition* partition) {
    uint32_t active = 0;
    for (unsigned word = 0; word < IRQ_WORDS; word++) {
        active |= NVIC->iabr[word] & partition->irqs[word];
    }
    return active != 0;
}

/* An active interrupt cannot be saved, so a guest finishes its handlers first. Returns the cause
 * for which to halt it if that takes a whole further slice, else 0. */
uint32_t rotate_guests(void) {
    struct core* core = this_core();
    struct guest* guest = core->guest;
    SLICE_TIMER->intstatus = 1;
    /* A slice can run out just as its guest yields. That must not end the next one too. */
    synchronize();
    NVIC->icpr[SLICE_IRQ / 32] = BIT(SLICE_IRQ % 32);
    struct guest* next = guest ? guest_after(core, guest) : NULL;
    if (next == guest) {
        return 0;
    }
    if (in_interrupt_handler(guest->partition)) {
        SLICE_TIMER->reload = ++core->overrun * EXTENSION_STEP;
        return core->overrun > EXTENSIONS ? FIRST_IRQ + SLICE_IRQ : 0;
    }
    save_guest(guest);
    close_to(guest->partition);
    give_turn(core, next);
    return 0;
}
#endif
