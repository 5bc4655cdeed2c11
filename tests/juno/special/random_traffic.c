// Random reads and writes of system registers and of devices, from both worlds.
#include "juno.h"
#include "mmu.h"
#include "probes.h"
#include "random.h"

static uint64_t any_value(void) {
    const uint64_t word = random_word();
    const uint64_t values[] = {word, word, 0, ~0UL, word % 16, BIT(word % 64), SCRATCH + word % MB};
    return ANY_OF(values);
}

static void next_round(void) {
    static const uint8_t places[] = {EL3, EL3_FOR_NS, EL3, S_EL1, EL2, NS_EL1, NS_EL0};
    handler = go_on;
    go(EL3);
    begin_round();
    go(ANY_OF(places));
}

// Mostly one that exists, or a neighbour of that.
static uint32_t any_system_instruction(void) {
    enum { SYSTEM = 0xD5000000, FIELDS = 0x3FFFE0, READS = BIT(21) };
    static unsigned count;
    while (common_probes[count].name[0]) {
        ++count;
    }
    const uint64_t word = random_word();
    const uint32_t known = common_probes[word % count].instruction & ~READS;
    const uint32_t choices[] = {known,
                                known,
                                known,
                                known | READS,
                                known ^ BIT(5 + (word >> 32) % 17),
                                SYSTEM | (word & FIELDS)};
    return ANY_OF(choices);
}

CASE(system_registers, "") {
    if (boots % 2 == 0) {
        mmu_on();
        stage2_on();
        map_in(&stage1, 2, SCRATCH, (SCRATCH + 2 * MB) | OPEN | UNCACHED | READ_ONLY);
        flush_tlbs();
    }
    REG(SCRATCH + 2 * MB + 4) = RET;
    for (;;) {
        go(EL3);
        REG(SCRATCH + 2 * MB) = any_system_instruction();
        DO("dsb sy; ic iallu; dsb sy; isb");
        next_round();
        ((Routine*)(boots % 2 ? SCRATCH + 2 * MB : SCRATCH))(any_value(), 0);
    }
}

CASE(devices, "") {
    static const uint32_t blocks[][2] = {
        {0x04000D80, 0x80},       {0x08000000, 0x4000000}, {0x0C000000, 0x400000},
        {0x1C010000, 0x100},      {0x1C020000, 0x20},      {0x1C090000, 0x80},
        {0x1C110000, 0x40},       {0x1C170000, 0x20},      {0x2A430000, 0x40},
        {0x2A490000, 0x20},       {0x2A4A0000, 0x40},      {0x2A4A0120, 0x100},
        {0x2A810000, 0x80},       {0x2A820000, 0x40},      {0x2B1F0000, 0x400},
        {0x2C010000, 0x1000},     {0x2C02F000, 0x40},      {0x2C02F000, 0x2000},
        {0x2C04F000, 0x200},      {0x2C06F000, 0x40},      {0x7FD00000, 0x40},
        {0x7FE60000, 0x40},       {0x7FE70000, 0x10},      {0x7FF70000, 0x80},
        {0x00000000, 0x80000000},
    };
    for (;;) {
        next_round();
        const uint32_t* block = ANY_OF(blocks);
        const uint64_t address = block[0] + (random_word() & (block[1] - 1));
        switch (random_word() % 8) {
        case 0:
            REG8(address) = any_value();
            break;
        case 1:
            RUN("ldr q0, [x0]; str q0, [x0]; strh w1, [x0]", address & ~15UL, any_value());
            break;
        case 2:
            store(address & ~7UL, load(address & ~7UL, 0) + any_value());
            break;
        case 3:
            RUN("1: ldxr w2, [x0]; stxr w3, w1, [x0]", address & ~3UL, any_value());
            break;
        default:
            REG(address & ~3UL) = any_value();
        }
    }
}
