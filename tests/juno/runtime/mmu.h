// Translation tables. The usual ones serve all levels, worlds and cores, and map the devices, the
// image and 16 MB at SCRATCH to themselves. Of those only the code may be cached, so that notes are
// always coherent. Only EL3 may call what changes registers.
#pragma once

#include "cases.h"

#define WINDOW 0x40000000UL // a gigabyte that is free for a case's own mappings
#define PAGE 0x1000UL

// clang-format off
enum { SMALL = 12, LARGE = 16 }; // granules
enum { DEVICE = 0, UNCACHED = 1 << 2 | 3 << 8, CACHED = 2 << 2 | 3 << 8,
       WRITE_THROUGH = 3 << 2 | 3 << 8, POSTED_DEVICE = 4 << 2, MAIR = 0x04BBFF4400 };
enum { NS = BIT(5), USER = BIT(6), READ_ONLY = BIT(7), AF = BIT(10), NOT_GLOBAL = BIT(11),
       CONTIGUOUS = BIT(52), PXN = BIT(53), XN = BIT(54), OPEN = AF | USER };
enum { PXN_TABLE = BIT(59), XN_TABLE = BIT(60), NO_USER_TABLE = BIT(61),
       READ_ONLY_TABLE = BIT(62), NS_TABLE = BIT(63) };
enum { S2_DEVICE = 1 << 2, S2_UNCACHED = 5 << 2 | 3 << 8, S2_CACHED = 15 << 2 | 3 << 8,
       S2_READ = BIT(6), S2_WRITE = BIT(7), S2_OPEN = AF | S2_READ | S2_WRITE };
enum { TCR_EPD0 = BIT(7), TCR_CACHED_WALKS = 0x3500, TCR_TBI = BIT(20), TCR_A1 = BIT(22),
       TCR_EPD1 = BIT(23), TCR_AS = BIT(36), TCR_TBI0 = BIT(37), TCR_TBI1 = BIT(38) };
// clang-format on

struct Tables {
    volatile uint64_t* root;
    unsigned granule, bits, first_level;
};

extern struct Tables stage1, stage2;

struct Tables empty_tables(unsigned granule, unsigned bits, unsigned first_level);
struct Tables stage1_tables(unsigned granule, unsigned bits); // with the usual mappings
struct Tables stage2_tables(unsigned granule, unsigned bits, unsigned first_level);

// These make the tables that lead there, and leave the TLBs alone.
volatile uint64_t* entry(const struct Tables* tables, uint64_t address, unsigned level);
void map_in(const struct Tables* tables, unsigned level, uint64_t address, uint64_t descriptor);
static inline void map(uint64_t address, uint64_t page) { map_in(&stage1, 3, address, page); }
static inline void map2(uint64_t address, uint64_t page) { map_in(&stage2, 3, address, page); }

void translate_with(struct Tables tables); // as `stage1`, at all levels, with the caches on
void mmu_on(void);                         // with `stage1`: 4 KB and 39 bits unless it exists
void upper_half(struct Tables tables);     // TTBR1_EL1
void confine_with(struct Tables tables);   // as `stage2`
void stage2_on(void);
void flush_tlbs(void);

void maintain_sets(unsigned level, bool invalidate); // cleans the L1 data cache or the L2

uint64_t frame(unsigned n); // 64 KB of SCRATCH that start with a RET, and hold n at offset 8
