/* Brings up the processor. With no hypervisor it also does what only Secure code can. */
#include "caches.h"
#include "mmu.h"
#include "runtime.h"

#define FIRST_DEVICE 0xE0000000U
#define HIGH_OCM 0xFFF00000U

void irq_start(void);

static reg32 table[SECTION_COUNT] __attribute__((section(".noinit"), aligned(16384)));

static void map_flat(void) {
    for (uint32_t n = 0; n < SECTION_COUNT; n++) {
        const uint32_t address = n * SECTION_BYTES;
        const uint32_t kind = address < DDR_BYTES       ? SECTION_CACHED
                              : address == HIGH_OCM     ? SECTION_UNCACHED
                              : address >= FIRST_DEVICE ? SECTION_DEVICE
                                                        : 0;
        table[n] = kind ? address | kind | SECTION_USER_WRITE : 0;
    }
}

void map_section(uint32_t address, uint32_t descriptor) {
    reg32* const entry = &table[address / SECTION_BYTES];
    *entry = descriptor;
    flush_range(L2, (uint32_t)entry, (uint32_t)entry, sizeof *entry);
    write_tlbimva(address & ~(PAGE_BYTES - 1));
    dsb();
    isb();
}

static _Noreturn void sleep_forever(void) {
    for (;;) {
        wait_for_interrupt();
    }
}

void unhandled_exception(uint32_t cpsr, uint32_t link) {
    report("unhandled exception in mode", cpsr & CPSR_MODE);
    report("with link register", link);
    sleep_forever();
}

void start(void) {
    instruction_cache_start();
#if IS_NATIVE
    caches_start();
#endif
    map_flat();
    mmu_start(table);
    memset(bss_start, 0, (uintptr_t)bss_end - (uintptr_t)bss_start);
    start_cycle_counter();
    irq_start();
    console_start();
    main();
    sleep_forever();
}
