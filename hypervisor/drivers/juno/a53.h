/* The Cortex-A53's system registers and instructions, for C. */
#pragma once

#include "juno.h"

#define CACHE_LINE_BYTES 64U

#define READ_SYSREG(name)                                                                          \
    ({                                                                                             \
        uint64_t value_;                                                                           \
        __asm__ volatile("mrs %0, " #name : "=r"(value_));                                         \
        value_;                                                                                    \
    })
#define WRITE_SYSREG(name, value)                                                                  \
    __asm__ volatile("msr " #name ", %0" ::"r"((uint64_t)(value)) : "memory")

static inline void isb(void) { __asm__ volatile("isb" ::: "memory"); }
static inline void dsb(void) { __asm__ volatile("dsb sy" ::: "memory"); }
static inline void wait_for_interrupt(void) { __asm__ volatile("wfi" ::: "memory"); }

/* The system counter, which both worlds share. */
static inline uint64_t counter(void) {
    isb();
    return READ_SYSREG(cntpct_el0);
}

static inline uint64_t counts_in(uint64_t nanoseconds) {
    return nanoseconds * READ_SYSREG(cntfrq_el0) / 1000000000U;
}

/* Writes a range back to memory, and drops it from the data caches. */
static inline void flush_data(uintptr_t start, size_t size) {
    for (uintptr_t line = start - start % CACHE_LINE_BYTES; line < start + size;
         line += CACHE_LINE_BYTES) {
        __asm__ volatile("dc civac, %0" ::"r"(line) : "memory");
    }
    dsb();
}

/* Before the caches go on. A stage that read this image, to check it, has prefetched beyond its
 * end, and those lines would hide what has been written there since. */
static inline void drop_stale_lines(void) {
    extern char bss_start[], bss_end[];
    flush_data((uintptr_t)bss_start, (uintptr_t)bss_end - (uintptr_t)bss_start);
}

/* Before running code that has just been written. */
static inline void publish_code(uintptr_t start, size_t size) {
    flush_data(start, size);
    __asm__ volatile("ic iallu" ::: "memory");
    dsb();
    isb();
}

/* The registers that a Secure monitor call takes and gives back: x0 to x3, and w7. */
struct call {
    uint64_t function, arguments[3];
    uint32_t client;
};

static inline struct call smc_exchange(struct call call) {
    register uint64_t x0 __asm__("x0"), x1 __asm__("x1"), x2 __asm__("x2"), x3 __asm__("x3");
    register uint64_t x7 __asm__("x7");
    x0 = call.function;
    x1 = call.arguments[0];
    x2 = call.arguments[1];
    x3 = call.arguments[2];
    x7 = call.client;
    __asm__ volatile("smc #0" : "+r"(x0), "+r"(x1), "+r"(x2), "+r"(x3), "+r"(x7)::"memory");
    return (struct call){x0, {x1, x2, x3}, (uint32_t)x7};
}

static inline int64_t smc(uint32_t function, uint64_t first, uint64_t second, uint64_t third) {
    return (int64_t)smc_exchange((struct call){function, {first, second, third}, 0}).function;
}
