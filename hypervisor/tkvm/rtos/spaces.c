/* The kernel's address space, and those of Secure EL0. A space is the root of its tables. */
#include "kernel.h"

#define GIB (1UL << 30)
#define KERNEL_ENTRIES (USER_BASE / GIB)
#define TCR_NO_TTBR1 (1UL << 23 | 2UL << 30)

extern char image_start[], constants_end[], stack_top[];

static uint64_t* kernel;

static uint64_t ttbr0_of(const uint64_t* root) {
    return (uintptr_t)root | (uint64_t)table_number(root) << 48;
}

uint64_t kernel_ttbr0(void) { return ttbr0_of(kernel); }

static void map_flat(uintptr_t start, uintptr_t end, uint64_t how) {
    table_map(kernel, start, start, end - start, how);
}

/* Address 0 is left out, to catch null pointers. */
void start_mmu(void) {
    const uint64_t data = MAP_MEMORY | MAP_NO_EXECUTE;
    kernel = table_create();
    map_flat(TRUSTED_SRAM_BASE, DRAM_BASE, MAP_DEVICE);
    map_flat(DRAM_BASE, SECURE_DRAM_BASE, data | MAP_NON_SECURE);
    map_flat((uintptr_t)image_start, (uintptr_t)constants_end,
             MAP_MEMORY | MAP_READ_ONLY | MAP_NO_USER_EXECUTE);
    map_flat((uintptr_t)constants_end, (uintptr_t)stack_top, data);
    WRITE_SYSREG(mair_el1, MAIR_ATTRIBUTES);
    WRITE_SYSREG(tcr_el1, TCR_TABLES | TCR_NO_TTBR1);
    WRITE_SYSREG(ttbr0_el1, kernel_ttbr0());
    __asm__ volatile("dsb sy; tlbi vmalle1; ic iallu; dsb sy; isb" ::: "memory");
    const uint64_t caches = (MONITOR_OPTIONS & OPTION_CACHES) ? SCTLR_CACHES : 0;
    WRITE_SYSREG(sctlr_el1, READ_SYSREG(sctlr_el1) | SCTLR_MMU | caches);
    isb();
}

static void forget(const uint64_t* root) {
    const uint64_t asid = (uint64_t)table_number(root) << 48;
    __asm__ volatile("dsb ishst; tlbi aside1, %0; dsb ish; isb" ::"r"(asid) : "memory");
}

static bool is_of_user(uintptr_t address, size_t size) {
    return address >= USER_BASE && address <= USER_END && size <= USER_END - address;
}

struct space* space_create(void) {
    uint64_t* root = table_create();
    if (root) {
        memcpy(root, kernel, KERNEL_ENTRIES * sizeof *root);
        dsb();
    }
    return (struct space*)root;
}

void space_destroy(struct space* space) {
    uint64_t* root = memset(space, 0, KERNEL_ENTRIES * sizeof *root);
    table_destroy(root);
    forget(root);
}

bool space_map(struct space* space, uintptr_t address, uintptr_t physical, size_t size,
               uint64_t how) {
    how |= MAP_USER | MAP_NOT_GLOBAL | MAP_NO_KERNEL_EXECUTE;
    const bool mapped =
        is_of_user(address, size) && table_map((uint64_t*)space, address, physical, size, how);
    dsb();
    return mapped;
}

void space_unmap(struct space* space, uintptr_t address, size_t size) {
    configASSERT(is_of_user(address, size));
    table_unmap((uint64_t*)space, address, size);
    forget((uint64_t*)space);
}

void space_run(const struct space* space, struct frame* registers) {
    registers->ttbr0 = ttbr0_of((const uint64_t*)space);
    registers->pstate = (registers->pstate & PSTATE_FLAGS) | PSTATE_USER;
    enter_user(registers);
}
