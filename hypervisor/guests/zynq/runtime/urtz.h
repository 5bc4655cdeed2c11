/* The hypercalls as C functions, for guests and tasks. hypercalls.h explains them. A guest's
 * pointers must be physical addresses, as they are with this runtime's flat translation table. */
#pragma once

#include <stddef.h>
#include <string.h>

#include "hypercalls.h"
#include "system.h"

#if IS_TASK
#define URTZ_TRAP "svc #0"
#else
#define URTZ_TRAP "smc #0"
#endif

/* `envelope` may be NULL. It gets r1 to r3. */
static inline int32_t urtz_call(int32_t capability, uint32_t operation, uint32_t a, uint32_t b,
                                uint32_t c, uint32_t d, uint32_t e,
                                struct urtz_envelope* envelope) {
    register int32_t r0 __asm__("r0") = capability;
    register uint32_t r1 __asm__("r1") = operation;
    register uint32_t r2 __asm__("r2") = a;
    register uint32_t r3 __asm__("r3") = b;
    register uint32_t r4 __asm__("r4") = c;
    register uint32_t r5 __asm__("r5") = d;
    register uint32_t r6 __asm__("r6") = e;
    __asm__ volatile(URTZ_TRAP
                     : "+r"(r0), "+r"(r1), "+r"(r2), "+r"(r3)
                     : "r"(r4), "r"(r5), "r"(r6)
                     : "memory");
    if (envelope) {
        *envelope = (struct urtz_envelope){(int32_t)r1, (int32_t)r2, r3};
    }
    return r0;
}

static inline int32_t urtz_invoke(int32_t capability, uint32_t operation, uint32_t a, uint32_t b) {
    return urtz_call(capability, operation, a, b, 0, 0, 0, NULL);
}

static inline int32_t urtz_lookup(const char* name) {
    return urtz_invoke(URTZ_SELF, URTZ_LOOKUP, (uint32_t)name, strlen(name));
}

static inline int32_t urtz_grant(int32_t capability, uint32_t rights, int32_t port) {
    return urtz_invoke(capability, URTZ_GRANT, rights, (uint32_t)port);
}

static inline int32_t urtz_revoke(int32_t capability, int32_t grant_id) {
    return urtz_invoke(capability, URTZ_REVOKE, (uint32_t)grant_id, 0);
}

static inline int32_t urtz_create_pages(const void* first, uint32_t count) {
    return urtz_invoke(URTZ_ADDRESS_SPACE, URTZ_CREATE_PAGES, (uint32_t)first, count);
}

static inline int32_t urtz_create_slice(void) {
    return urtz_invoke(URTZ_ADDRESS_SPACE, URTZ_CREATE_SLICE, 0, 0);
}

/* Returns NULL if it is refused. */
static inline void* urtz_map(int32_t capability) {
    struct urtz_envelope results;
    const int32_t error = urtz_call(capability, URTZ_MAP, 0, 0, 0, 0, 0, &results);
    return error ? NULL : (void*)results.capability;
}

static inline int32_t urtz_send(int32_t port, const void* bytes, uint32_t length) {
    return urtz_invoke(port, URTZ_SEND, (uint32_t)bytes, length);
}

static inline int32_t urtz_receive(int32_t port, void* buffer, uint32_t capacity,
                                   struct urtz_envelope* envelope) {
    return urtz_call(port, URTZ_RECEIVE, (uint32_t)buffer, capacity, 0, 0, 0, envelope);
}

static inline int32_t urtz_receive_blocking(int32_t port, void* buffer, uint32_t capacity,
                                            struct urtz_envelope* envelope) {
    return urtz_call(port, URTZ_RECEIVE_BLOCKING, (uint32_t)buffer, capacity, 0, 0, 0, envelope);
}

/* URTZ_EMPTY means that the message was sent, and that no answer is there yet. */
static inline int32_t urtz_send_receive(int32_t port, const void* bytes, uint32_t length,
                                        int32_t reply_port, void* buffer, uint32_t capacity,
                                        struct urtz_envelope* envelope) {
    return urtz_call(port, URTZ_SEND_RECEIVE, (uint32_t)bytes, length, (uint32_t)reply_port,
                     (uint32_t)buffer, capacity, envelope);
}

static inline int32_t urtz_send_receive_donate(int32_t port, const void* bytes, uint32_t length,
                                               int32_t reply_port, void* buffer, uint32_t capacity,
                                               struct urtz_envelope* envelope) {
    return urtz_call(port, URTZ_SEND_RECEIVE_DONATE, (uint32_t)bytes, length, (uint32_t)reply_port,
                     (uint32_t)buffer, capacity, envelope);
}

static inline int32_t urtz_receive_donate(int32_t port, void* buffer, uint32_t capacity,
                                          int32_t servers_port, struct urtz_envelope* envelope) {
    return urtz_call(port, URTZ_RECEIVE_DONATE, (uint32_t)buffer, capacity, (uint32_t)servers_port,
                     0, 0, envelope);
}

static inline int32_t urtz_watch(int32_t port, uint32_t watched) {
    return urtz_invoke(port, URTZ_WATCH, watched, 0);
}

static inline int32_t urtz_set_priority(int32_t interrupt, uint32_t level) {
    return urtz_invoke(interrupt, URTZ_SET_PRIORITY, level, 0);
}

static inline int32_t urtz_set_port(int32_t interrupt, int32_t port) {
    return urtz_invoke(interrupt, URTZ_SET_PORT, (uint32_t)port, 0);
}

static inline int32_t urtz_set_critical(int32_t interrupt, uint32_t critical) {
    return urtz_invoke(interrupt, URTZ_SET_CRITICAL, critical, 0);
}

static inline int32_t urtz_exit(void) { return urtz_invoke(URTZ_SELF, URTZ_EXIT, 0, 0); }
static inline int32_t urtz_drop(int32_t any) { return urtz_invoke(any, URTZ_DROP, 0, 0); }
static inline int32_t urtz_unmap(int32_t object) { return urtz_invoke(object, URTZ_UNMAP, 0, 0); }
static inline int32_t urtz_lock(int32_t lock) { return urtz_invoke(lock, URTZ_LOCK, 0, 0); }
static inline int32_t urtz_try_lock(int32_t lock) { return urtz_invoke(lock, URTZ_TRY_LOCK, 0, 0); }
static inline int32_t urtz_unlock(int32_t lock) { return urtz_invoke(lock, URTZ_UNLOCK, 0, 0); }
static inline int32_t urtz_enable(int32_t irq) { return urtz_invoke(irq, URTZ_ENABLE, 0, 0); }
static inline int32_t urtz_disable(int32_t irq) { return urtz_invoke(irq, URTZ_DISABLE, 0, 0); }
static inline int32_t urtz_complete(int32_t irq) { return urtz_invoke(irq, URTZ_COMPLETE, 0, 0); }
