// Both worlds, in threads and in handlers, take seeded steps that change priorities, masks and
// pending bits. The notes are the order of all entries and exits, with each EXC_RETURN.
#include "cases.h"

enum { FIRST_IRQ = 16, IRQS = 8, MOST_NOTES = 1500 }; // no device drives these lines

SHARED static volatile uint32_t state;
SHARED static volatile bool secure_faultmask; // only one world sets its own: see docs/qemu.md

EITHER_WORLD uint32_t random_below(uint32_t limit) {
    const uint32_t next = state * 1664525 + 1013904223;
    state = next;
    return (next >> 12) % limit;
}

// QEMU keeps eight bits of priority, so use only those that both have.
EITHER_WORLD uint32_t random_priority(void) { return random_below(16) << 4; }

EITHER_WORLD void step(bool secure) {
    const uint32_t irq = FIRST_IRQ + random_below(IRQS);
    const bool rarely = random_below(4) == 0;
    switch (note_count < MOST_NOTES ? random_below(16) : 15) {
    case 0:
        SET(primask, rarely);
        break;
    case 1:
        SET(basepri, rarely ? random_priority() : 0);
        break;
    case 2:
        SET(faultmask, rarely && secure == secure_faultmask);
        break;
    case 3:
        IPR(irq) = random_priority();
        break;
    case 4:
        SHPR(rarely ? PENDSV : SYSTICK) = random_priority();
        break;
    case 5:
        ICSR = rarely ? PENDSVSET : PENDSTSET;
        break;
    case 6:
        *(rarely ? &ICER : &ISER) = BIT(irq);
        break;
    case 7:
        AIRCR = VECTKEY | (AIRCR & (PRIS | BFHFNMINS)) | random_below(8) << 8;
        break;
    case 8:
        note(ISPR | IABR >> 8);
        break;
    case 9:
        note(ICSR & ~RETTOBASE);
        break;
    case 10:
        ISPR = random_below(BIT(IRQS)) << FIRST_IRQ & ~IABR & (rarely ? ~0U : 0);
        break;
    case 11:
    case 12:
    case 13:
        ISPR = BIT(irq);
        break;
    default:
        break;
    }
    SYNC();
}

EITHER_WORLD void handle(bool secure, uint32_t token) {
    note(GET(ipsr) << 8 | (token & 0xFF));
    for (uint32_t steps = random_below(5); steps != 0; --steps) {
        step(secure);
    }
    note(GET(ipsr));
}

static void handler(void) { handle(true, (uint32_t)__builtin_return_address(0)); }
NON_SECURE static void ns_handler(void) { handle(false, (uint32_t)__builtin_return_address(0)); }
NON_SECURE static void ns_step(void) { step(false); }

KEPT volatile uint32_t seed;

CASE(random_exceptions, "") {
    state = seed * 2654435761U;
    secure_faultmask = seed & 8;
    AIRCR = VECTKEY | (seed & 1 ? PRIS : 0) | (seed & 2 ? BFHFNMINS : 0);
    for (unsigned n = PENDSV; n < EXCEPTIONS; ++n) {
        vectors[n] = handler;
        ns_vectors[n] = ns_handler;
    }
    ITNS = random_below(BIT(IRQS)) << FIRST_IRQ;
    ISER = (BIT(IRQS) - 1) << FIRST_IRQ;
    SET(control_ns, seed & 4 ? SPSEL : 0);
    while (note_count < MOST_NOTES) {
        step(true);
        call_ns(ns_step, 0, 0);
    }
}
