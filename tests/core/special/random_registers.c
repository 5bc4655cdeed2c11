// Reads and writes seeded values at seeded offsets of the core's and the board's registers.
#include "cases.h"

KEPT volatile uint32_t seed, accesses;

static const uint32_t blocks[] = {
    0xE000E000, 0xE000E100, 0xE000E380, 0xE002ED00, 0xE002EE00, 0xE000EF00, 0xE0001000, 0x50000000,
    0x50002000, 0x50003000, 0x50010000, 0x50010100, 0x50021000, 0x5002E000, 0x5002F000, 0x50080000,
    0x50085000, 0x50102000, 0x5010A000, 0x5010B000, 0x5010C000, 0x50110000, 0x50120000, 0x40081000};

static uint32_t next(void) { return seed = seed * 1664525 + 1013904223; }

CASE(random_registers, "") {
    CCR |= BFHFNMIGN;
    DO("cpsid f");
    for (;; ++accesses) {
        const uint32_t choice = next() >> 8;
        const uint32_t offset = (choice >> 8) % (choice & 1 ? 0x40 : 0x100);
        const uint32_t address = blocks[(choice >> 3) % (sizeof blocks / 4)] + offset;
        const uint32_t value = next() >> (choice >> 19);
        if (choice & 2) {
            REG(address & ~3U) = value;
        } else if (choice & 4) {
            *(volatile uint8_t*)address = value;
        } else {
            (void)REG(address & ~3U);
        }
    }
}
