/* Address spaces. Each task has a translation table and an ASID. No table changes after the boot.
 */
#include <string.h>

#include "caches.h"
#include "kernel.h"
#include "mmu.h"

#define MAX_TASKS 16U
#define MAX_PAGE_TABLES 256U /* the tasks have under 64 MiB, and devices are in 3 megabytes */
#define CACHED_WALKS (BIT(6) | BIT(3)) /* of TTBR0: write-back in both levels */
#define KERNEL_ASID 0U
#define KERNEL_REGISTERS (SECTION_STRONGLY_ORDERED | SECTION_NO_EXECUTE | SECTION_PRIVILEGED)
#define PAGE_DEVICE (PAGE_STRONGLY_ORDERED | BIT(2) | PAGE_NO_EXECUTE)
#define IO_SECURITY 0xE0200000U
#define MAIN_SECURITY 0xF8900000U

#define TABLES(alignment) __attribute__((section(".noinit"), aligned(alignment)))

static uint32_t kernel_table[SECTION_COUNT] TABLES(16384);
static uint32_t task_tables[MAX_TASKS][SECTION_COUNT] TABLES(16384);
static uint32_t page_tables[MAX_PAGE_TABLES][PAGE_COUNT] TABLES(1024);
static uint32_t page_tables_used;

static const struct task* entered;

static void map_sections(uint32_t* table, uint32_t address, uint32_t size, uint32_t attributes) {
    for (const uint32_t end = address + size; address != end; address += SECTION_BYTES) {
        table[address / SECTION_BYTES] = address | attributes;
    }
}

static void map_pages(uint32_t* table, uint32_t address, uint32_t size, uint32_t attributes) {
    for (const uint32_t end = address + size; address != end; address += PAGE_BYTES) {
        uint32_t* const entry = &table[address / SECTION_BYTES];
        if (!*entry) {
            uint32_t* const fresh = page_tables[page_tables_used++];
            *entry = (uint32_t)memset(fresh, 0, sizeof *page_tables) | PAGE_TABLE;
        }
        ((uint32_t*)(*entry & ~PAGE_TABLE))[address / PAGE_BYTES % PAGE_COUNT] =
            address | attributes;
    }
}

static void map_kernel(uint32_t* table) {
    memset(table, 0, sizeof kernel_table);
    map_sections(table, config.kernel, config.kernel_end - config.kernel,
                 SECTION_CACHED | SECTION_PRIVILEGED);
    map_sections(table, IO_SECURITY, SECTION_BYTES, KERNEL_REGISTERS);
    map_sections(table, MAIN_SECURITY, SECTION_BYTES, KERNEL_REGISTERS);
    map_sections(table, MPCORE_BASE, SECTION_BYTES, KERNEL_REGISTERS);
    table[NON_SECURE_MPCORE_BASE / SECTION_BYTES] =
        MPCORE_BASE | KERNEL_REGISTERS | SECTION_NON_SECURE;
    /* The SLCR shares its megabyte with timers that tasks can have. */
    map_pages(table, (uint32_t)&TZ_DDR_RAM & ~(PAGE_BYTES - 1), PAGE_BYTES,
              PAGE_STRONGLY_ORDERED | PAGE_NO_EXECUTE | PAGE_PRIVILEGED);
}

static void map(uint32_t* table, const struct mapping* mapping) {
    static const uint32_t pages[] = {
        [MAP_MEMORY] = PAGE_CACHED,
        [MAP_UNCACHED] = PAGE_UNCACHED | PAGE_NO_EXECUTE,
        [MAP_DEVICE] = PAGE_DEVICE,
    };
    if (mapping->kind == MAP_GUEST) {
        /* As Non-secure, so that the VMM and the guest share cache lines. */
        map_sections(table, mapping->address, mapping->size,
                     SECTION_CACHED | SECTION_NON_SECURE | SECTION_NO_EXECUTE | SECTION_USER_WRITE |
                         SECTION_NOT_GLOBAL);
    } else {
        map_pages(table, mapping->address, mapping->size,
                  pages[mapping->kind] | PAGE_USER_WRITE | PAGE_NOT_GLOBAL);
    }
}

void spaces_start(void) {
    map_kernel(kernel_table);
    mmu_start(kernel_table);
    for (uint32_t n = 0; n < config.task_count; n++) {
        map_kernel(task_tables[n]);
        for (uint32_t m = 0; m < config.tasks[n].mapping_count; m++) {
            map(task_tables[n], &config.tasks[n].mappings[m]);
        }
    }
    l1_flush();
}

/* The table and the ASID cannot change at once. The kernel's table has only global entries, so it
 * is safe with any ASID. */
void enter_space(const struct task* task) {
    if (task == entered) {
        return;
    }
    entered = task;
    write_ttbr0((uint32_t)kernel_table | CACHED_WALKS);
    isb();
    write_contextidr(task ? number_of(task) + 1 : KERNEL_ASID);
    isb();
    if (task) {
        write_ttbr0((uint32_t)task_tables[number_of(task)] | CACHED_WALKS);
        isb();
    }
}
