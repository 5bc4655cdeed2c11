/* What a program can use under Nizza, besides guest.h, which includes this. */
#pragma once

#include <stddef.h>
#include <string.h>

#include "system.h"

#if IS_TASK
#include "nizza_calls.h"

#define TICK_HZ (CORE_HZ / 2)

struct nizza_message {
    uint32_t words[NIZZA_WORDS];
};

static inline int32_t nizza_invoke(enum nizza_operation operation, uint32_t thread,
                                   struct nizza_message* message) {
    const uint32_t a = message->words[0], b = message->words[1];
    const uint32_t c = message->words[2], d = message->words[3];
    register uint32_t r0 __asm__("r0") = operation;
    register uint32_t r1 __asm__("r1") = thread;
    register uint32_t r2 __asm__("r2") = a;
    register uint32_t r3 __asm__("r3") = b;
    register uint32_t r4 __asm__("r4") = c;
    register uint32_t r5 __asm__("r5") = d;
    __asm__ volatile("svc #0"
                     : "+r"(r0), "+r"(r2), "+r"(r3), "+r"(r4), "+r"(r5)
                     : "r"(r1)
                     : "memory");
    *message = (struct nizza_message){{r2, r3, r4, r5}};
    return (int32_t)r0;
}

#define NIZZA_MESSAGE(...) (&(struct nizza_message){{__VA_ARGS__}})

static inline int32_t nizza_send(uint32_t thread, struct nizza_message message) {
    return nizza_invoke(NIZZA_SEND, thread, &message);
}

static inline int32_t nizza_call(uint32_t thread, struct nizza_message* message) {
    return nizza_invoke(NIZZA_CALL, thread, message);
}

static inline int32_t nizza_reply(uint32_t thread, struct nizza_message message) {
    return nizza_invoke(NIZZA_REPLY, thread, &message);
}

static inline int32_t nizza_receive(struct nizza_message* message) {
    *message = (struct nizza_message){{0}};
    return nizza_invoke(NIZZA_RECEIVE, 0, message);
}

static inline int32_t nizza_notify(uint32_t thread) {
    return nizza_invoke(NIZZA_NOTIFY, thread, NIZZA_MESSAGE(0));
}

/* An interrupt starts disabled, so this comes before the first one too. */
static inline int32_t nizza_complete(uint32_t interrupt) {
    return nizza_invoke(NIZZA_COMPLETE, 0, NIZZA_MESSAGE(interrupt));
}

static inline void nizza_set_alarm(uint32_t time) {
    nizza_invoke(NIZZA_ALARM, 0, NIZZA_MESSAGE(true, time));
}

static inline void nizza_cancel_alarm(void) { nizza_invoke(NIZZA_ALARM, 0, NIZZA_MESSAGE(false)); }

static inline uint32_t nizza_now(void) {
    struct nizza_message message = {{0}};
    nizza_invoke(NIZZA_NOW, 0, &message);
    return message.words[0];
}

/* The function must not return, but call nizza_exit. The priority is at most the task's. */
static inline int32_t nizza_start(void (*function)(void), void* stack_end, uint32_t priority) {
    return nizza_invoke(NIZZA_START, 0,
                        NIZZA_MESSAGE((uint32_t)function, (uint32_t)stack_end, priority));
}

static inline _Noreturn void nizza_exit(void) {
    nizza_invoke(NIZZA_EXIT, 0, NIZZA_MESSAGE(0));
    __builtin_trap();
}
#else
#include "nizza_abi.h"

#define TICK_IRQ NIZZA_TIMER_IRQ

struct nizza_answer {
    uint32_t status, value;
};

static inline struct nizza_answer nizza_request(uint32_t call, uint32_t address, uint32_t value) {
    register uint32_t r0 __asm__("r0") = call;
    register uint32_t r1 __asm__("r1") = address;
    register uint32_t r2 __asm__("r2") = value;
    __asm__ volatile("smc #0" : "+r"(r0), "+r"(r1) : "r"(r2) : "memory");
    return (struct nizza_answer){r0, r1};
}

static inline uint32_t nizza_read(uint32_t address) {
    return nizza_request(NIZZA_READ, address, 0).value;
}

/* Returns the status. */
static inline uint32_t nizza_write(uint32_t address, uint32_t value) {
    return nizza_request(NIZZA_WRITE, address, value).status;
}

/* Unlike wait_for_interrupt, it lets less urgent threads and the other VM run. */
static inline void nizza_idle(void) { nizza_request(NIZZA_IDLE, 0, 0); }
#endif
