/* BL33 for Linux: copies its parts from the boot flash to DRAM, and starts it in EL2. */
#include "guest.h"
#include "translation.h"

#define HCR_AARCH64 BIT(31)

static const struct {
    uintptr_t from, to, size;
} parts[] = LINUX_PARTS;

int main(void) {
    for (size_t n = 0; n < sizeof parts / sizeof *parts; n++) {
        memcpy((void*)parts[n].to, (const void*)parts[n].from, parts[n].size);
        publish_code(parts[n].to, parts[n].size);
    }
    WRITE_SYSREG(hcr_el2, HCR_AARCH64);
    WRITE_SYSREG(cntvoff_el2, 0);
    WRITE_SYSREG(pmcr_el0, 0);
    const uint64_t control = READ_SYSREG(sctlr_el2) & ~(uint64_t)(SCTLR_MMU | SCTLR_CACHES);
    __asm__ volatile("msr sctlr_el2, %0; isb;"
                     "mov x0, %1; mov x1, #0; mov x2, #0; mov x3, #0; br %2" ::"r"(control),
                     "r"((uint64_t)LINUX_DEVICE_TREE), "r"((uint64_t)LINUX_ENTRY)
                     : "x0", "x1", "x2", "x3", "memory");
    __builtin_unreachable();
}
