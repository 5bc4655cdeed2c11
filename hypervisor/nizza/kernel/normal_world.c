/* Which VM the normal world belongs to.
 *
 * Cache lines and TLB entries are tagged by world and not by VM, so all of one VM's must go before
 * another comes in, and while its memory is still Non-secure. That can take half a millisecond. It
 * is done in steps, between which interrupts are taken and more urgent threads run.
 *
 * The chip checks cache write-backs and DMA like any other access. So the resident VM's memory and
 * devices stay open while Secure threads run. */
#include "caches.h"
#include "gem.h"
#include "kernel.h"

/* The VM's IRQ line is the only Non-secure interrupt. It is one of the FPGA's, which is empty. */
#define VIRTUAL_IRQ 91U
#define VIRTUAL_IRQ_PRIORITY 0xA0U
#define ALL_MASTERS 3U
#define GEM_CLOCKS ((reg32*)0xF8000140U)

static const struct vm_config* resident;
static enum { FLUSH_L1, START_L2, FINISH_L2 } stage;
static uint32_t l1_set;

void normal_world_start(void) {
    write_nsacr(NSACR_VFP);
    /* A guest could otherwise set breakpoints on the Secure world. */
    DEVCFG_CONTROL &= ~DEVCFG_INVASIVE_DEBUG;
    TZ_OCM_RAM0 = 0;
    TZ_OCM_RAM1 = 0;
    TZ_DDR_RAM = 0;
    TZ_GEM = ALL_MASTERS & ~config.secure_ethernet;
    TZ_SDIO = ALL_MASTERS;
    TZ_USB = ALL_MASTERS;
    for (uint32_t n = 0; n < 2; n++) { /* no driver can reach the SLCR */
        if (config.megabits[n]) {
            GEM_CLOCKS[n] = gem_clock_control(config.megabits[n]);
        }
    }
}

void set_virtual_irq(bool asserted) {
    if (asserted) {
        gic_set_pending(VIRTUAL_IRQ);
    } else {
        gic_clear_pending(VIRTUAL_IRQ);
    }
}

/* Undoes whatever the last guest did to the Non-secure side of the GIC. */
static void connect_virtual_irq(void) {
    gic_set_non_secure(VIRTUAL_IRQ, true);
    if (gic_bit(GICD->active, VIRTUAL_IRQ)) {
        AS_NON_SECURE(GICC)->end_of_interrupt = VIRTUAL_IRQ;
    }
    GICD->priority[VIRTUAL_IRQ] = VIRTUAL_IRQ_PRIORITY;
    GICD->targets[VIRTUAL_IRQ] = 1;
    gic_set_edge_triggered(VIRTUAL_IRQ, true);
    gic_enable(VIRTUAL_IRQ);
    GICC->priority_mask = GIC_OPEN_MASK;
    GICC->non_secure_binary_point = 0;
    GICC->control = GIC_ENABLE | GIC_ENABLE_NON_SECURE | GICC_SECURE_AS_FIQ;
    GICD->control = GIC_ENABLE | GIC_ENABLE_NON_SECURE;
}

static void set_gates(const struct vm_config* vm, bool open) {
    for (uint32_t n = 0; n < vm->gate_count; n++) {
        const struct gate* const gate = &vm->gates[n];
        const uint32_t others = REGISTER(gate->address) & ~gate->bits;
        REGISTER(gate->address) = open ? others | gate->bits : others;
    }
    TZ_DDR_RAM = open ? vm->segments : 0;
    dsb();
}

/* Returns whether any set is left. */
static bool flush_next_l1_set(void) {
    write_csselr(0);
    isb();
    const uint32_t geometry = read_ccsidr();
    const uint32_t last_way = geometry >> 3 & 0x3FF;
    const uint32_t last_set = geometry >> 13 & 0x7FFF;
    for (uint32_t way = 0; way <= last_way; way++) {
        write_dccisw(way << __builtin_clz(last_way | 1) | l1_set * CACHE_LINE_BYTES);
    }
    dsb();
    return l1_set++ < last_set;
}

static bool l2_is_busy(void) { return L2->invalidate_ways | L2->clean_ways | L2->flush_ways; }

/* Returns whether the caches are free of Non-secure data. */
static bool flush_some(void) {
    switch (stage) {
    case FLUSH_L1:
        if (!flush_next_l1_set()) {
            stage = START_L2;
        }
        return false;
    case START_L2:
        if (!l2_is_busy()) {                             /* with work that the guest has started */
            AS_NON_SECURE(L2)->flush_ways = L2_ALL_WAYS; /* leaves the Secure lines */
            stage = FINISH_L2;
        }
        return false;
    default:
        if (l2_is_busy()) {
            return false;
        }
        L2->sync = 0;
        take_pending_abort(); /* a guest can leave a line that cannot be written back */
        return true;
    }
}

/* Does one step towards that, and returns whether it is so. If the resident VM is wanted again in
 * the middle, it stays. */
bool make_resident(const struct vm_config* vm) {
    if (resident != vm) {
        enter_space(NULL); /* a VMM's mappings could bring lines back */
        if (resident) {
            if (!flush_some()) {
                return false;
            }
            set_gates(resident, false);
        }
        forget_non_secure_code_and_translations();
        connect_virtual_irq();
        set_gates(vm, true);
        resident = vm;
    }
    stage = FLUSH_L1;
    l1_set = 0;
    return true;
}
