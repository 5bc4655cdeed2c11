/* The level-1 data cache, and the PL310 behind it. */
#pragma once

#include "zynq.h"

#ifdef __cplusplus
extern "C" {
#endif

#define CACHE_LINE_BYTES 32U
#define L2_ALL_WAYS 0xFFU

struct pl310 {
    reg32 reserved0[64];
    reg32 control, auxiliary, tag_latency, data_latency, reserved1[392];
    reg32 sync, reserved2[15];
    reg32 invalidate_line, reserved3[2], invalidate_ways, reserved4[12];
    reg32 clean_line, reserved5[2], clean_ways, reserved6[12];
    reg32 flush_line, reserved7[2], flush_ways, reserved8[64];
    struct {
        reg32 data, instruction;
    } lockdown[8];
};

#define L2 ((struct pl310*)(MPCORE_BASE + 0x2000U))

/* For Secure code, once, before the MMU is on: empties both levels, and enables the SCU and L2. */
void caches_start(void);

/* To flush is to clean and invalidate. From the Secure world these reach both worlds' lines. */
void l1_flush(void);
void l2_flush_ways(uint32_t ways);

/* Flushes a range from level 1 alone, or from both. `l2` finds the lines of the world in which
 * it is mapped. */
void l1_flush_range(uint32_t address, uint32_t length);
void flush_range(struct pl310* l2, uint32_t address, uint32_t physical, uint32_t length);

/* No master will allocate a line in any other way. Hits are not affected. */
void l2_allocate_in(uint32_t ways);

/* The PL310 takes no command while it works through its ways. */
void l2_wait(void);

#ifdef __cplusplus
}
#endif
