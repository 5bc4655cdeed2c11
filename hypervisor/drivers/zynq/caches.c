#include "caches.h"

#include <stddef.h>

_Static_assert(offsetof(struct pl310, sync) == 0x730, "");
_Static_assert(offsetof(struct pl310, lockdown) == 0x900, "");

#define L2_PREFETCH (BIT(28) | BIT(29))
#define L2_EARLY_RESPONSE BIT(30)

static inline void for_each_l1_line(void (*operation)(uint32_t)) {
    write_csselr(0);
    isb();
    const uint32_t geometry = read_ccsidr();
    const uint32_t last_way = geometry >> 3 & 0x3FF;
    const uint32_t last_set = geometry >> 13 & 0x7FFF;
    const uint32_t way_shift = (uint32_t)__builtin_clz(last_way | 1);
    for (uint32_t way = 0; way <= last_way; way++) {
        for (uint32_t set = 0; set <= last_set; set++) {
            operation(way << way_shift | set * CACHE_LINE_BYTES);
        }
    }
    dsb();
}

void caches_start(void) {
    for_each_l1_line(write_dcisw);
    SCU_CONTROL |= BIT(0);
    write_actlr(read_actlr() | ACTLR_SMP); /* or Shared memory would not be cached */

    SLCR_UNLOCK = SLCR_KEY;
    SLCR_L2_RAM = 0x00020202; /* UG585 asks for this value, and for these latencies */
    L2->control = 0;
    L2->tag_latency = 0x111;
    L2->data_latency = 0x121;
    L2->auxiliary |= L2_PREFETCH | L2_EARLY_RESPONSE;
    L2->invalidate_ways = L2_ALL_WAYS;
    l2_wait();
    L2->control = 1;
}

void l1_flush(void) { for_each_l1_line(write_dccisw); }

void l2_flush_ways(uint32_t ways) {
    L2->flush_ways = ways;
    while (L2->flush_ways & ways) {
    }
    L2->sync = 0;
    dsb();
}

void l1_flush_range(uint32_t address, uint32_t length) {
    const uint32_t skew = address % CACHE_LINE_BYTES;
    for (uint32_t offset = 0; offset < skew + length; offset += CACHE_LINE_BYTES) {
        write_dccimvac(address - skew + offset);
    }
    dsb();
}

void flush_range(struct pl310* l2, uint32_t address, uint32_t physical, uint32_t length) {
    l1_flush_range(address, length);
    const uint32_t skew = physical % CACHE_LINE_BYTES;
    for (uint32_t offset = 0; offset < skew + length; offset += CACHE_LINE_BYTES) {
        l2->flush_line = physical - skew + offset;
    }
    l2->sync = 0;
    dsb();
}

void l2_allocate_in(uint32_t ways) {
    for (size_t master = 0; master < sizeof L2->lockdown / sizeof *L2->lockdown; master++) {
        L2->lockdown[master].data = L2_ALL_WAYS & ~ways;
        L2->lockdown[master].instruction = L2_ALL_WAYS & ~ways;
    }
    dsb();
}

void l2_wait(void) {
    while (L2->invalidate_ways | L2->clean_ways | L2->flush_ways) {
    }
}
