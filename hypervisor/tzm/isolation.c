/* Memory and devices are Non-secure on the bus if any guest owns them. Which guest can reach them
 * is decided by the SAU, and whose interrupts are whose by NVIC_ITNS. */
#include "tzm.h"

#define SAU_ENABLE BIT(0)
#define SAU_CALLABLE BIT(1)
#define GATEWAY_BYTES 32

void gateway(void);

/* Each list ends with a null entry. */
static struct mpc* const mpcs[] = MPCS;
static const struct non_secure_memory memories[] = NON_SECURE_MEMORIES;
static const struct non_secure_ports ports[] = NON_SECURE_PORTS;

static void open_blocks(struct mpc* mpc, struct range range) {
    const unsigned shift = mpc->blk_cfg + 5;
    for (uint32_t block = range.base >> shift; block < (range.base + range.size) >> shift;
         block++) {
        mpc->blk_idx = block / 32;
        mpc->blk_lut |= BIT(block % 32);
    }
}

void partition_board(void) {
    for (struct mpc* const* mpc = mpcs; *mpc; mpc++) {
        (*mpc)->ctrl = MPC_BUS_ERROR;
        for (const struct non_secure_memory* memory = memories; memory->mpc; memory++) {
            if (memory->mpc == *mpc) {
                open_blocks(*mpc, memory->range);
            }
        }
        (*mpc)->ctrl = MPC_BUS_ERROR | MPC_LOCK;
    }
    for (const struct non_secure_ports* port = ports; port->ppc; port++) {
        *port->ppc = port->ports;
    }
    SECRESPCFG = 1;
    NSCCFG = (uint32_t)gateway < 0x30000000 ? BIT(0) : BIT(1);
}

static void set_sau_region(unsigned number, struct range range, uint32_t flags) {
    SAU->rnr = number;
    SAU->rbar = range.base;
    SAU->rlar = range.size ? ((range.base + range.size - 1) & ~31U) | flags : 0;
}

void protect_core(void) {
    set_sau_region(0, (struct range){(uint32_t)gateway & ~1U, GATEWAY_BYTES},
                   SAU_ENABLE | SAU_CALLABLE);
    SAU->ctrl = SAU_ENABLE;
    SCB->aircr = AIRCR_KEY | AIRCR_PRIS | AIRCR_SYSRESETREQS;
    SCB->scr = SCR_SLEEPDEEPS;
    SCB->ccr |= CCR_STKOFHFNMIGN;
    SET_SPECIAL(primask_ns, 1);
}

void open_to(const struct partition* partition) {
    for (unsigned n = 0; n < GUEST_SAU_REGIONS; n++) {
        set_sau_region(1 + n, partition->regions[n], SAU_ENABLE);
    }
    for (unsigned word = 0; word < IRQ_WORDS; word++) {
        NVIC->itns[word] = partition->irqs[word];
    }
    synchronize();
}

/* Its interrupts stay pending, but cannot fire. */
void close_to(const struct partition* partition) {
    for (unsigned word = 0; word < IRQ_WORDS; word++) {
        NVIC->icer[word] = partition->irqs[word];
        NVIC->itns[word] = 0;
    }
}
