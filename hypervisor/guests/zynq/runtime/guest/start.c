/* Brings up the processor. With no hypervisor it also does what only Secure code can. */
#include "caches.h"
#include "mmu.h"
#include "runtime.h"

#define FIRST_DEVICE 0xE0000000U
#define HIGH_OCM 0xFFF00000U

void irq_start(void);

/* A variable, so that a program has the same addresses with and without the hypervisor. Moving
 * its code can change its speed by more than the hypervisor does. */
static volatile bool is_native __attribute__((section(".data"))) = IS_NATIVE;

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

#if defined USES_OCM || defined USES_BANK
/* Not memcpy, which may itself be among what is to be copied. */
static void fill(const char* start, const char* end, const char* image) {
    for (uint32_t n = 0; n < (uintptr_t)end - (uintptr_t)start; n += sizeof(reg32)) {
        REGISTER((uintptr_t)start + n) = REGISTER((uintptr_t)image + n);
    }
    dsb();
}
#endif

#ifdef USES_OCM
extern char ocm_start[], ocm_end[];
extern const char ocm_image[];

static reg32 ocm_pages[PAGE_COUNT] __attribute__((section(".noinit"), aligned(1024)));

/* Its own pages are cached. The slices that it may share with others are not. */
static void map_ocm(void) {
    for (uint32_t n = 0; n < PAGE_COUNT; n++) {
        const uint32_t address = HIGH_OCM + n * PAGE_BYTES;
        const bool own = address >= (uintptr_t)ocm_start && address < (uintptr_t)ocm_end;
        ocm_pages[n] = address | (own ? PAGE_CACHED : PAGE_UNCACHED) | PAGE_USER_WRITE;
    }
    table[HIGH_OCM / SECTION_BYTES] = (uint32_t)ocm_pages | PAGE_TABLE;
}

static void fill_ocm(void) { fill(ocm_start, ocm_end, ocm_image); }
#else
static void map_ocm(void) {}
static void fill_ocm(void) {}
#endif

#ifdef USES_BANK
extern char bank_start[], bank_end[];
extern const char bank_image[];

static void map_bank(void) {
    for (uint32_t address = (uintptr_t)bank_start & ~(SECTION_BYTES - 1);
         address < (uintptr_t)bank_end; address += SECTION_BYTES) {
        table[address / SECTION_BYTES] = address | SECTION_CACHED | SECTION_USER_WRITE;
    }
}

static void fill_bank(void) { fill(bank_start, bank_end, bank_image); }
#else
static void map_bank(void) {}
static void fill_bank(void) {}
#endif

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
    fill_ocm();
    fill_bank();
    instruction_cache_start();
    if (is_native) {
        caches_start();
    }
    map_flat();
    map_ocm();
    map_bank();
    mmu_start(table);
    memset(bss_start, 0, (uintptr_t)bss_end - (uintptr_t)bss_start);
    start_cycle_counter();
    irq_start();
    console_start();
    main();
    sleep_forever();
}
