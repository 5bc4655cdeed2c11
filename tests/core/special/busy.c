// Seeded work of every kind whose timing the core repeats or must not, on both cores and for ever.
#include "cases.h"

enum { MHU0_IRQ = 6, WORDS = 64, CPU1_BANK = 0x30018000, ESRAM_DATA = 0x10100000 };
enum { PATCHED = 0x10180000, TOO_MUCH_FOR_THE_CACHE = 1024 };

#define ICCTRL REG(0x50010004)
#define MHU0(core, offset) REG(0x50003000 + 0x10 * (core) + (offset))

KEPT volatile uint32_t seed;
KEPT volatile uint32_t cache_settings;
KEPT volatile uint32_t calm; // a mask: the more bits, the more seldom a core does anything odd

struct Worker {
    uint32_t core, random, sum, interrupts, words[WORDS];
};

static struct Worker first_worker;
static volatile uint32_t shared_counter;
static const uint32_t table[TOO_MUCH_FOR_THE_CACHE] = {3, 1, 4, 1, 5, 9, 2, 6};

static struct Worker* worker_of(unsigned core) {
    return core == 0 ? &first_worker : (struct Worker*)CPU1_BANK;
}

static uint32_t draw(struct Worker* worker) {
    worker->random = worker->random * 1664525 + 1013904223;
    return worker->random >> 12;
}

static void note_time(void) {
    struct Worker* worker = worker_of(GET(msp) > CPU1_BANK);
    worker->interrupts = worker->interrupts * 3 + DWT_CYCCNT + worker->sum;
}

static void take_message(void) {
    MHU0(CPU_IDENTITY, 8) = 15;
    note_time();
}

__attribute__((noinline)) static uint32_t stir(volatile uint32_t* words, uint32_t value) {
    for (unsigned n = 0; n < 6; ++n) {
        value = value * 5 + words[(value >> 4) % WORDS];
        words[n] = value;
    }
    return value;
}

// Conditions and quotients that change the time, and a transfer of several registers.
SECURE_ASM(compute, "push {r4-r6, lr}; ldm r0, {r2-r5}; lsls r6, r1, #30;"
                    "itee cs; ldrcs r2, [r0, #16]; addcc r2, r2, r3, lsl #3; strcc r2, [r0, #4];"
                    "lsr r3, r4, r1; it mi; udivmi r2, r2, r3; sdiv r5, r5, r1; add r2, r5;"
                    "ldr r4, =0x12345678; eor r0, r2, r4; pop {r4-r6, pc}")
SECURE_ASM(use_fpu, ".fpu fpv5-sp-d16\n vmov s0, r0; vcvt.f32.u32 s0, s0; vsqrt.f32 s1, s0;"
                    "vadd.f32 s2, s2, s1; vcmp.f32 s2, s0; vmrs APSR_nzcv, fpscr;"
                    "vmov r0, s2; it gt; addgt r0, #1; bx lr")

static uint32_t do_routine(struct Worker* worker, uint32_t value) {
    switch (value % 5) {
    case 0:
        return stir(worker->words, value);
    case 1:
        return call(compute, (uint32_t)worker->words, value % 29);
    case 2:
        return table[value % 16] + table[value % 7];
    case 3:
        return worker->core == 1 ? call(use_fpu, value, 0) : GET(control);
    default:
        DO("cpsid i");
        value = stir(worker->words, value);
        DO("cpsie i; isb");
        return value;
    }
}

static uint32_t do_something_odd(struct Worker* worker, uint32_t value) {
    const uint32_t own_code = PATCHED + 64 * worker->core;
    switch (value % 9) {
    case 0:
        return stir(worker_of(1 - worker->core)->words, value);
    case 1:
        return stir((uint32_t*)ESRAM_DATA, value);
    case 2:
        return stir((uint32_t*)((uint32_t)worker->words + 1), value);
    case 3:
        return __atomic_add_fetch(&shared_counter, 1, __ATOMIC_SEQ_CST);
    case 4:
        return MHU0(1 - worker->core, 4) = 1;
    case 5:
        return table[value % TOO_MUCH_FOR_THE_CACHE] + REG(0x10200000);
    case 6:
        REG(own_code) = 0x47702000 | (value % 64 == 0); // movs r0, #0 or 1; bx lr
        return call((Code)(own_code + 1), 0, 0);
    case 7:
        for (const uint32_t seen = worker->interrupts;
             *(volatile uint32_t*)&worker->interrupts == seen;) {
        }
        return 0;
    default:
        return shared_counter + DWT_CYCCNT;
    }
}

__attribute__((used)) static void work(void) {
    struct Worker* worker = worker_of(CPU_IDENTITY);
    worker->core = CPU_IDENTITY;
    worker->random = seed + 77 * worker->core;
    ICCTRL = cache_settings >> 8 * worker->core;
    CPACR = 0xF00000;
    DEMCR = BIT(24);
    DWT_CTRL = 1;
    secure_irq(MHU0_IRQ, 0, take_message);
    vectors[SYSTICK] = note_time;
    SYST_RVR = 3001 + seed % 1000;
    SYST_CSR = 7;
    for (const uint32_t mask = calm;;) {
        const bool odd = (draw(worker) & mask) == 0;
        worker->sum += (odd ? do_something_odd : do_routine)(worker, draw(worker));
    }
}

SECURE_ASM(work_on_own_bank, "ldr r0, =0x3001C000; mov sp, r0; b work")

CASE(one_core, "") { work(); }

CASE(two_cores, "") {
    start_cpu1(work_on_own_bank);
    work();
}
