#include "caches.h"
#include "fsbl.h"
#include "mmu.h"

_Noreturn void jump_uncached(uint32_t entry);

/* Only the OCM is cached. That speeds up the arithmetic, and devcfg sees DDR as the core does. */
static void start_mmu(void) {
    static _Alignas(4 * SECTION_COUNT) uint32_t table[SECTION_COUNT];
    for (uint32_t section = 0; section < SECTION_COUNT; section++) {
        const uint32_t address = section * SECTION_BYTES;
        uint32_t kind = SECTION_DEVICE;
        if (section == 0U) {
            kind = SECTION_CACHED;
        } else if (address < STAGING_BASE + FLASH_BYTES || address - FLASH_BASE < FLASH_BYTES) {
            kind = SECTION_UNCACHED | SECTION_NO_EXECUTE;
        }
        table[section] = address | kind | SECTION_PRIVILEGED;
    }
    caches_start();
    mmu_start(table);
}

_Noreturn static void hand_over(uint32_t entry) {
    l1_flush();
    L2->control = 0; /* it holds nothing */
    SLCR_LOCK = SLCR_LOCK_KEY;
    jump_uncached(entry);
}

_Noreturn void boot(void) {
    instruction_cache_start();
    SLCR_UNLOCK = SLCR_KEY;
    start_clocks();
    start_console();
    start_ddr();
    start_mmu();
    hand_over(load_system_image());
}

_Noreturn void on_exception(void) { lock_down("CPU0", "an exception was taken"); }
