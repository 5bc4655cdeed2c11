#include <string.h>

#include "tzm.h"

extern char bss_start[], bss_end[];

const struct partition partitions[PARTITION_COUNT] = PARTITIONS;
static struct core cores[CORE_COUNT];

static const handler* s_vm_vectors(unsigned core) {
    for (unsigned id = 0; id < PARTITION_COUNT; id++) {
        if (partitions[id].secure && partitions[id].core == core && partitions[id].start) {
            return (const handler*)partitions[id].regions[0].base;
        }
    }
    return NULL;
}

static void unexpected(void) {
    for (;;) {
    }
}

__attribute__((unused)) static void take_irq(struct core* core, unsigned irq, handler handle) {
    core->active[FIRST_IRQ + irq] = handle;
    enable_irq(irq, HYPERVISOR_PRIORITY);
}

static void build_vector_tables(struct core* core, const handler* s_vm) {
    for (unsigned number = 0; number < VECTOR_COUNT; number++) {
        core->active[number] = s_vm ? s_vm[number] : unexpected;
        core->passive[number] = number <= SECURE_FAULT ? guest_fault_entry : passive_entry;
    }
    core->s_vm_svc = core->active[SVCALL];
    core->active[SVCALL] = svc_entry;
    /* It cannot be masked, so it cannot wait for a world switch. */
    core->passive[NMI] = core->active[NMI];
    SCB->vtor = (uint32_t)core->active;
}

__attribute__((noreturn)) static void idle(const struct core* core) {
    for (;;) {
        if (core->guest) {
            __asm__ volatile("svc %0" : : "i"(TZM_SVC_YIELD) : "memory");
        } else {
            wait_for_interrupt();
        }
    }
}

void boot(unsigned number) {
    struct core* core = &cores[number];
    const handler* s_vm = s_vm_vectors(number);
    if (number == 0) {
        memset(bss_start, 0, (uintptr_t)bss_end - (uintptr_t)bss_start);
        partition_board();
    }
    core->number = number;
    protect_core();
    build_vector_tables(core, s_vm);
    create_guests(core);
#ifdef DOORBELL_IRQ
    take_irq(core, DOORBELL_IRQ, doorbell_handler);
#endif
#ifdef SLICE_IRQ
    if (number == 0) {
        take_irq(core, SLICE_IRQ, slice_handler);
    }
#endif
    synchronize();
    if (number == 0 && START_CPU1) {
        CPUWAIT = 0;
    }
    if (s_vm) {
        enter_s_vm(s_vm);
    }
    idle(core);
}
