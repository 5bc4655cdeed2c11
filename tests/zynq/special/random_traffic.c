// Random reads and writes of coprocessor registers and of devices, from both worlds.
#include "mmu.h"
#include "random.h"
#include "zynq.h"

static uint32_t any_value(void) {
    const uint32_t word = random_word();
    const uint32_t values[] = {word, word, 0, ~0U, word % 16, BIT(word % 32), SCRATCH + word % MB};
    return ANY_OF(values);
}

static void next_round(void) {
    quiet = true;
    secure();
    begin_round();
    if (random_word() % 4 == 0) {
        non_secure();
    }
}

CASE(coprocessors, "") {
    static const uint8_t groups[] = {0, 1, 2, 3, 5, 6, 7, 7, 7, 8, 9, 9, 10, 11, 12, 13, 15, 15};
    if (boots % 2 == 0) {
        l2_on();
        join_coherence(ACTLR_SMP | ACTLR_FW);
    }
    for (;;) {
        next_round();
        const uint32_t word = random_word();
        // Most registers have small numbers.
        const uint32_t fields = word & (word >> 30 ? word >> 29 & 1 ? 0x21 : 0xEF : 0xE000EF);
        const uint32_t encoding = word >> 8 & 7 ? CP15(0, ANY_OF(groups), 0, 0) : CP14(0, 0, 0, 0);
        execute((word & BIT(12) ? MRC : MCR) | encoding | fields, any_value());
    }
}

CASE(devices, "") {
    static const uint32_t blocks[][2] = {
        {0xE0000000, 0x80},       {0xE0001000, 0x80},   {0xE000A000, 0x400},
        {0xE000D000, 0x100},      {0xE0200000, 0x20},   {0xF8000000, 0x400},
        {0xF8000000, 0x1000},     {0xF8001000, 0x100},  {0xF8002000, 0x100},
        {0xF8003D00, 0x10},       {0xF8003000, 0x2000}, {0xF8005000, 0x10},
        {0xF8006000, 0x100},      {0xF8007000, 0x100},  {0xF800C000, 0x2000},
        {0xF8900000, 0x40},       {0xF8F00000, 0x80},   {0xF8F00100, 0x20},
        {0xF8F00200, 0x20},       {0xF8F00600, 0x40},   {0xF8F01000, 0x1000},
        {0xF8F02000, 0x1000},     {0xF8F02700, 0x100},  {0xFC000000, 0x2000000},
        {0xC0000000, 0x40000000},
    };
    for (;;) {
        next_round();
        const uint32_t* block = ANY_OF(blocks);
        const uint32_t address = block[0] + (random_word() & (block[1] - 1));
        switch (random_word() % 8) {
        case 0:
            REG8(address) = any_value();
            break;
        case 1:
            *(volatile uint16_t*)(address & ~1U) = REG8(address);
            break;
        case 2:
            *(volatile uint64_t*)(address & ~7U) += any_value();
            break;
        case 3:
            load(address & ~3U, 0);
            break;
        default:
            store(address & ~3U, any_value());
        }
    }
}
