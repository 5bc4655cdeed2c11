/* What every guest can use, in either world, with or without the hypervisor. "system.h" is
 * generated from the system file: it has the addresses and interrupts of the guest's devices. */
#pragma once

#include "hypercalls.h"
#include "musca_a.h"
#include "system.h"

#define IRQ_HANDLER_NAMED(number) void irq##number##_handler(void)
#define IRQ_HANDLER(number) IRQ_HANDLER_NAMED(number)

/* These print nothing in a guest that does not own the console. */
void print(const char* text);
void print_number(uint32_t number);
/* A line "NAME VALUE". */
void report(const char* name, uint32_t value);

/* What to do with spare time: the S-VM gives it to the guests that share its core. */
static inline void guest_idle(void) {
#if YIELDS_TO_GUESTS
    __asm__ volatile("svc %0" : : "i"(TZM_SVC_YIELD) : "memory");
#endif
}

#ifdef TZM_GATEWAY
static inline int32_t tzm_call(uint32_t number, uint32_t a, uint32_t b, uint32_t c) {
#if PARTITION_IS_SECURE
    register uint32_t r0 __asm__("r0") = number;
    register uint32_t r1 __asm__("r1") = a;
    register uint32_t r2 __asm__("r2") = b;
    register uint32_t r3 __asm__("r3") = c;
    __asm__ volatile("svc %4" : "+r"(r0) : "r"(r1), "r"(r2), "r"(r3), "i"(TZM_SVC_CALL) : "memory");
    return (int32_t)r0;
#else
    typedef int32_t (*gateway)(uint32_t, uint32_t, uint32_t, uint32_t);
    /* A guest has one Secure stack, so its tasks must not be switched inside the gateway. */
    uint32_t mask;
    GET_SPECIAL(primask, mask);
    __asm__ volatile("cpsid i" ::: "memory");
    const int32_t result = ((gateway)(TZM_GATEWAY | 1))(number, a, b, c);
    SET_SPECIAL(primask, mask);
    return result;
#endif
}

static inline int32_t tzm_send(uint32_t to, const void* bytes, uint32_t length) {
    return tzm_call(TZM_SEND, to, (uint32_t)bytes, length);
}

static inline int32_t tzm_receive(uint32_t from, void* buffer, uint32_t capacity) {
    return tzm_call(TZM_RECEIVE, from, (uint32_t)buffer, capacity);
}

static inline int32_t tzm_status(uint32_t partition) {
    return tzm_call(TZM_STATUS, partition, 0, 0);
}

static inline int32_t tzm_yield(void) { return tzm_call(TZM_YIELD, 0, 0, 0); }
#endif
