#include "mmu.h"

KEPT volatile uint32_t table[4096] __attribute__((aligned(0x4000)));
volatile uint32_t page_table[256] __attribute__((aligned(0x400)));

static void identity(uint32_t address, uint32_t attributes) {
    table[address / MB] = (address & -MB) | SECTION | OPEN | attributes;
}

static void fill_table(void) {
    static bool filled;
    if (filled) {
        return;
    }
    filled = true;
    for (unsigned n = 0; n < COUNT(table); ++n) {
        table[n] = 0;
    }
    identity(RAM, WRITE_BACK);
    identity(RAM + MB, UNCACHED | SHARED);
    for (unsigned n = 0; n < 16; ++n) {
        identity(SCRATCH + n * MB, UNCACHED | SHARED);
    }
    const uint32_t devices[] = {private_region, 0xE0000000, 0xE0200000, 0xF8000000, 0xFFF00000};
    EACH(device, devices) { identity(*device, STRONGLY_ORDERED | XN); }
}

void flush_tlb(void) {
    DO("dsb");
    SET(TLBIALL, 0);
    SET(BPIALL, 0);
    SYNC();
}

void map(uint32_t address, uint32_t physical, uint32_t attributes) {
    fill_table();
    table[address / MB] = physical | SECTION | attributes;
    flush_tlb();
}

// What small and large pages have in the same place: C, B, AP, S and nG.
static uint32_t page_bits(uint32_t attributes) {
    return (attributes & 0xC) | (attributes >> 6 & 0xE30);
}

static void link_page_table(uint32_t address, uint32_t attributes) {
    fill_table();
    table[address / MB] =
        (uint32_t)page_table | 1 | (attributes & DOMAIN(15)) | (attributes & NS ? 8 : 0);
    flush_tlb();
}

void map_page(uint32_t address, uint32_t physical, uint32_t attributes) {
    page_table[address >> 12 & 0xFF] = physical | 2 | page_bits(attributes) |
                                       (attributes & TEX(7)) >> 6 | (attributes & XN ? 1 : 0);
    link_page_table(address, attributes);
}

void map_large_page(uint32_t address, uint32_t physical, uint32_t attributes) {
    for (unsigned n = 0; n < 16; ++n) {
        page_table[(address >> 12 & 0xF0) + n] = physical | 1 | page_bits(attributes) |
                                                 (attributes & TEX(7)) |
                                                 (attributes & XN ? BIT(15) : 0);
    }
    link_page_table(address, attributes);
}

void mmu_on(void) {
    fill_table();
    SET(TTBCR, 0);
    SET(TTBR0, table);
    SET(DACR, 1);
    flush_tlb();
    RAISE(SCTLR, SCTLR_M);
}

void caches_on(void) {
    mmu_on();
    SET(ICIALLU, 0);
    RAISE(SCTLR, SCTLR_C | SCTLR_I | SCTLR_Z);
}

void join_coherence(uint32_t actlr) {
    SCU_CONTROL |= 1;
    SET(ACTLR, actlr);
    caches_on();
}

void flush_l1(void) { EACH_SET_AND_WAY(DCCISW); }

void sync_code(uint32_t written, uint32_t executed) {
    SET(DCCMVAU, written);
    DO("dsb");
    SET(ICIMVAU, executed);
    SET(BPIALL, 0);
    SYNC();
}
