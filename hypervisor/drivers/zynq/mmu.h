/* Short translation descriptors, without TEX remapping, all in domain 0. */
#pragma once

#include "a9.h"

#define SECTION_BYTES 0x100000U
#define SECTION_COUNT 4096U
#define SECTION_STRONGLY_ORDERED 0x2U
#define SECTION_DEVICE (0x2U | BIT(2) | SECTION_NO_EXECUTE)
#define SECTION_UNCACHED (0x2U | BIT(12))
#define SECTION_CACHED (0x2U | BIT(12) | BIT(3) | BIT(2))       /* write-back, in both levels */
#define SECTION_CLEAN_IN_L2 (0x2U | BIT(14) | BIT(13) | BIT(2)) /* write-through there */
#define SECTION_NO_EXECUTE BIT(4)
#define SECTION_PRIVILEGED BIT(10)
#define SECTION_USER_READ BIT(11)
#define SECTION_USER_WRITE (BIT(11) | BIT(10))
#define SECTION_NOT_GLOBAL BIT(17)
#define SECTION_NON_SECURE BIT(19)

#define PAGE_TABLE 0x1U
#define PAGE_BYTES 0x1000U
#define PAGE_COUNT 256U
#define PAGE_STRONGLY_ORDERED 0x2U
#define PAGE_UNCACHED (0x2U | BIT(6))
#define PAGE_CACHED (0x2U | BIT(6) | BIT(3) | BIT(2))
#define PAGE_NO_EXECUTE BIT(0)
#define PAGE_PRIVILEGED BIT(4)
#define PAGE_USER_READ BIT(5)
#define PAGE_USER_WRITE (BIT(5) | BIT(4))
#define PAGE_READ_ONLY BIT(9)
#define PAGE_NOT_GLOBAL BIT(11)

/* These need no MMU, and make building its tables much quicker. */
static inline void instruction_cache_start(void) {
    write_iciallu(0);
    write_bpiall(0);
    write_sctlr(read_sctlr() | SCTLR_INSTRUCTION_CACHE | SCTLR_PREDICTION);
    isb();
}

/* Turns on the MMU and the data cache. Table walks are not cached. */
static inline void mmu_start(const volatile uint32_t* table) {
    write_ttbcr(0);
    write_ttbr0((uint32_t)table);
    write_dacr(1);
    write_contextidr(0);
    write_tlbiall(0);
    write_bpiall(0);
    dsb();
    isb();
    write_sctlr(read_sctlr() | SCTLR_MMU | SCTLR_DATA_CACHE);
    isb();
}
