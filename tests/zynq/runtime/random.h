// Seeded numbers for firmware that may wreck the machine, and a watchdog that then resets it.
#pragma once

#include "cases.h"

KEPT volatile uint32_t seed, rounds;

static inline uint32_t random_word(void) {
    const uint32_t state = seed * 1664525 + 1013904223;
    seed = state;
    const uint32_t mixed = (state ^ state >> 16) * 0x45D9F3B;
    return mixed ^ mixed >> 16;
}

#define ANY_OF(array) (array)[(random_word() >> 16) * COUNT(array) >> 16]

static inline void begin_round(void) {
    ++rounds;
    WATCHDOG_LOAD = 30000;
    WATCHDOG_CONTROL = 9;
}
