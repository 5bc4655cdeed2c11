// Seeded numbers for firmware that may wreck the machine, and a watchdog that then resets it.
#pragma once

#include "cases.h"

KEPT volatile uint32_t seed, rounds;

static inline uint64_t random_word(void) {
    uint64_t mixed = ++seed * 0x9E3779B97F4A7C15;
    mixed = (mixed ^ mixed >> 32) * 0xD6E8FEB86659FD93;
    return mixed ^ mixed >> 32;
}

#define ANY_OF(array) (array)[random_word() % COUNT(array)]

static inline void begin_round(void) {
    enum { LOAD = 0x1C0F0000, CONTROL = LOAD + 8, RESETS = 3 };
    ++rounds;
    REG(LOAD) = 600;
    REG(CONTROL) = RESETS;
}
