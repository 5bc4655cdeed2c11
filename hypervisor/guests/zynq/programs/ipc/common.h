/* What the programs that time IPC share. They keep cycles in arrays, for a debugger to read. */
#pragma once

#include "caches.h"
#include "guest.h"

#ifndef ROUNDS
#define ROUNDS 4
#endif

#define SIZES 5
#define SIZE_STEP 64

struct __attribute__((aligned(CACHE_LINE_BYTES))) message {
    uint32_t arrived_at;
    uint8_t rest[SIZES * SIZE_STEP - sizeof(uint32_t)];
};

static inline uint32_t length_of(uint32_t size) { return (size + 1) * SIZE_STEP; }

/* Reports an error unless a hypercall gave this result. */
void expect(int32_t result, int32_t expected);
/* Calls `measure` for each round of each size, and then reports "rounds". */
int for_each_size(void (*measure)(uint32_t size, uint32_t round));
