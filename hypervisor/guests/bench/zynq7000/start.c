/* One core, with its MMU and caches on. QEMU's Cortex-A9 board has the GIC at another address,
 * which the MMU hides, and none of the Zynq's own registers. */
#include "start.h"

#include "bench.h"
#include "caches.h"
#include "mmu.h"

#define RAM_BYTES (32 * SECTION_BYTES)

CP15(cbar, 4, 15, 0, 0)

extern char code[];

void irq_start(void);

static reg32 table[SECTION_COUNT] __attribute__((section(".bulk"), aligned(16384)));

void start_mmu_and_caches(void) {
    instruction_cache_start();
    mmu_start(table);
}

void start(void) {
    const uint32_t ram = (uint32_t)code;
    if (read_cbar() == MPCORE_BASE) {
        caches_start();
        SLCR_UNLOCK = SLCR_KEY;
        TZ_DDR_RAM = BIT(ram / DDR_SEGMENT_BYTES);
    }
    for (uint32_t address = ram; address < ram + RAM_BYTES; address += SECTION_BYTES) {
        table[address / SECTION_BYTES] = address | SECTION_CACHED | SECTION_USER_WRITE;
    }
    table[MPCORE_BASE / SECTION_BYTES] = read_cbar() | SECTION_DEVICE | SECTION_USER_WRITE;
    start_mmu_and_caches();
    irq_start();
    main();
    finish();
}
