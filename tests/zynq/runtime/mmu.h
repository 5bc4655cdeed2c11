// One translation table for both worlds and cores. It maps the image, 16 MB at SCRATCH and the
// devices to themselves. Of those only the code may be cached, so that notes are always coherent.
#pragma once

#include "cases.h"

#define WINDOW 0x80000000U // free for a case's own mappings

// Attributes as in a section descriptor; map_page() moves them.
#define AP(rights) (((rights) & 3U) << 10 | ((rights) & 4U) << 13)
#define TEX(bits) ((bits) << 12)
#define DOMAIN(n) ((n) << 5)
enum {
    SECTION = 2,
    XN = BIT(4),
    SHARED = BIT(16),
    NOT_GLOBAL = BIT(17),
    SUPERSECTION = BIT(18),
    NS = BIT(19),
    OPEN = AP(3),
    STRONGLY_ORDERED = 0,
    DEVICE = 4,
    UNCACHED = TEX(1),
    WRITE_THROUGH = 8,
    WRITE_BACK = TEX(1) | 12,
    INNER_ONLY = TEX(4) | 4,
    OUTER_ONLY = TEX(5),
};

extern volatile uint32_t table[4096], page_table[256];

// These invalidate the TLB of the caller's world and core.
void map(uint32_t address, uint32_t physical, uint32_t attributes);
void map_page(uint32_t address, uint32_t physical, uint32_t attributes);
void map_large_page(uint32_t address, uint32_t physical, uint32_t attributes);
void flush_tlb(void);

void mmu_on(void);    // for the caller's world and core
void caches_on(void); // the same, with L1 and branch prediction
void join_coherence(uint32_t actlr);
void flush_l1(void);
void sync_code(uint32_t written, uint32_t executed);

#define EACH_SET_AND_WAY(operation)                                                                \
    do {                                                                                           \
        for (uint32_t slot = 0; slot < 1024; ++slot) {                                             \
            SET(operation, slot << 30 | slot / 4 << 5);                                            \
        }                                                                                          \
        SYNC();                                                                                    \
    } while (0)
