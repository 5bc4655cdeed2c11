/* What a hostile partition does, for a puppet to jump to. See urtz_tricks.py. */
#include "caches.h"
#include "guest.h"
#include "mmu.h"

volatile uint32_t given[2], outcome;

/* Nothing refers to a trick, so it goes where the linker keeps everything. */
#define TRICK(name) __attribute__((section(".vectors"))) void name(void)

/* Reads enough to push everything else out of level 1. */
TRICK(thrash) {
    for (uint32_t offset = 0; offset < SECTION_BYTES / 4; offset += CACHE_LINE_BYTES) {
        (void)REGISTER(MEMORY_BASE + SECTION_BYTES / 2 + offset);
    }
}

TRICK(keep_the_caches_dirty) {
    for (;;) {
        for (uint32_t offset = 0; offset < SECTION_BYTES / 2; offset += CACHE_LINE_BYTES) {
            REGISTER(MEMORY_BASE + SECTION_BYTES + offset) = offset;
        }
    }
}

TRICK(load_exclusive) { __asm__ volatile("ldrex r0, [%0]" ::"r"(given[0]) : "r0"); }

TRICK(store_exclusive) {
    uint32_t failed;
    __asm__ volatile("strex %0, %1, [%1]" : "=&r"(failed) : "r"(given[0]) : "memory");
    outcome = !failed;
}

/* The two, within one turn. */
TRICK(exclusive_pair) {
    load_exclusive();
    store_exclusive();
}

#if !IS_TASK
COPROCESSOR(p14, dscr, 0, 0, 2, 2)
COPROCESSOR(p14, bvr0, 0, 0, 0, 4)
COPROCESSOR(p14, bcr0, 0, 0, 0, 5)
COPROCESSOR(p14, wvr0, 0, 0, 0, 6)
COPROCESSOR(p14, wcr0, 0, 0, 0, 7)
CP15(pmintenset, 0, 9, 14, 1)

#define MONITOR_DEBUG_MODE BIT(15)

TRICK(remap) { map_section(given[0], given[1]); }

TRICK(call) { outcome = ((uint32_t (*)(void))given[0])(); }

/* As many lines as the L2 has ways, all in one of its sets. */
TRICK(fill_a_set) {
    for (uint32_t way = 0; way < 8; way++) {
        REGISTER(given[0] + way * 0x10000) = given[1];
    }
}

TRICK(discard) { L2->invalidate_line = given[0]; }

/* With no barrier, so that the abort is still on its way. */
TRICK(store_and_block) {
    REGISTER(given[0]) = 0;
    urtz_receive_blocking(given[1], NULL, 0, NULL);
}

TRICK(mask_everything) {
    GICC->priority_mask = 0;
    GICC->control = 0;
    GICD->control = 0;
    __asm__ volatile("cpsid aif\n setend be\n cps #0x11\n 1: wfi\n b 1b");
}

/* Work by way goes on in the background, so each turn ends in the middle of some. */
TRICK(keep_the_l2_busy) {
    for (;;) {
        l2_wait();
        REGISTER(given[0]) = L2_ALL_WAYS;
        outcome++;
    }
}

TRICK(set_breakpoint) {
    write_bvr0(given[0]);
    write_bcr0(given[1]);
    write_dscr(MONITOR_DEBUG_MODE);
}

TRICK(set_watchpoint) {
    write_wvr0(given[0]);
    write_wcr0(given[1]);
    write_dscr(MONITOR_DEBUG_MODE);
}

TRICK(overflow_the_cycle_counter) {
    write_pmintenset(~0U);
    write_pmccntr(-16U);
}

TRICK(stop_the_counters) { write_pmcr(0); }

/* The outcome is what the guest has in them now. Then they get `given[0]`. */
TRICK(swap_control_registers) {
    uint32_t found = 0;
#define SWAP(name) found |= read_##name(), write_##name(given[0])
    SWAP(ttbr1), SWAP(dfsr), SWAP(ifsr), SWAP(dfar), SWAP(ifar), SWAP(par), SWAP(csselr);
    SWAP(contextidr), SWAP(tpidruro), SWAP(teehbr);
    uint32_t fpscr;
    __asm__ volatile("vmrs %0, fpscr\n vmsr fpscr, %1" : "=&r"(fpscr) : "r"(given[0]));
    outcome = found | fpscr;
}
#endif
