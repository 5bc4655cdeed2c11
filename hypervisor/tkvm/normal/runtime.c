#include "guest.h"
#include "translation.h"

#define HCR_ROUTE_TO_EL2 0x80000038UL /* all three asynchronous exceptions */
#define FILTER_COUNT_EL2 BIT(27)
#define PMCR_ENABLE_64_BITS 0x41U
#define CYCLE_COUNTER BIT(31)
#define TIMER_ENABLE 1U

int main(void);
/* In entries.S. */
void start_mmu(void);
void secondary_reset(void);

uint64_t* translation_root;
static void (*handlers[GIC_IDS])(void);
static void (*on_tick)(void);

static _Noreturn void rest(void) {
    for (;;) {
        wait_for_interrupt();
    }
}

__attribute__((weak)) void on_exception(struct frame* frame) {
    report_fault(frame);
    rest();
}

void on_irq(void) {
    const uint32_t acknowledged = GICC->acknowledge, id = acknowledged & GIC_ID_MASK;
    if (id < GIC_IDS) {
        if (handlers[id]) {
            handlers[id]();
        }
        GICC->end_of_interrupt = acknowledged;
    }
}

void irq_attach(uint32_t id, uint8_t priority, void (*handler)(void)) {
    handlers[id] = handler;
    gic_route(id, priority);
}

void tick_handler(void) {
    WRITE_SYSREG(cnthp_cval_el2, READ_SYSREG(cnthp_cval_el2) + counts_in(TICK_NANOSECONDS));
    isb();
    on_tick();
}

void tick_start(uint8_t priority, void (*handler)(void)) {
    on_tick = handler;
    irq_attach(HYPERVISOR_TIMER_IRQ, priority, tick_handler);
    WRITE_SYSREG(cnthp_cval_el2, counter() + counts_in(TICK_NANOSECONDS));
    WRITE_SYSREG(cnthp_ctl_el2, TIMER_ENABLE);
}

int64_t core_start(uint32_t core, void (*body)(void)) {
    return smc(PSCI_CPU_ON, FIRST_MPIDR + core, (uintptr_t)secondary_reset, (uintptr_t)body);
}

static void start_core(void) {
    WRITE_SYSREG(hcr_el2, HCR_ROUTE_TO_EL2);
    WRITE_SYSREG(pmccfiltr_el0, FILTER_COUNT_EL2);
    WRITE_SYSREG(pmcntenset_el0, CYCLE_COUNTER);
    WRITE_SYSREG(pmcr_el0, PMCR_ENABLE_64_BITS);
    GICC->priority_mask = GIC_OPEN_MASK;
    GICC->control = GIC_ENABLE;
}

void start_secondary(void (*body)(void)) {
    start_core();
    body();
    smc(PSCI_CPU_OFF, 0, 0, 0);
    rest();
}

/* EL2 has the first bit as one, and no second bit for execution. */
static void map_flat(uintptr_t start, uintptr_t end, uint64_t how) {
    table_map(translation_root, start, start, end - start,
              (how | MAP_USER) & ~MAP_NO_KERNEL_EXECUTE);
}

void start(void) {
    translation_root = table_create();
    map_flat(TRUSTED_SRAM_BASE, BOOT_FLASH_BASE, MAP_DEVICE);
    map_flat(BOOT_FLASH_BASE, SECURE_FLASH_BASE, MAP_MEMORY | MAP_READ_ONLY);
    map_flat(SECURE_FLASH_BASE, DRAM_BASE, MAP_DEVICE);
    map_flat(DRAM_BASE, DRAM_END, MAP_MEMORY);
    drop_stale_lines();
    start_mmu();
    start_core();
    GICD->control = GIC_ENABLE;
    main();
    rest();
}
