/* The start-up of either world. The Non-secure program has all of iSRAM1. */
#include "lab.h"

#define NON_SECURE_START 0x20008000
#define NON_SECURE_BYTES 0x8000
#define GATEWAY_BYTES 0x100
#define ENABLE_BUS_AND_SECURE_FAULTS (BIT(17) | BIT(19))

extern char stack_top[], gateways_start[];
void run_main(void);
void fault_handler(void);

void reset(void) {
#if SECURE
    SCB->shcsr = ENABLE_BUS_AND_SECURE_FAULTS;
    ISRAM1_MPC->ctrl = MPC_BUS_ERROR;
    ISRAM2_MPC->ctrl = MPC_BUS_ERROR;
#endif
    run_main();
}

__attribute__((section(".vectors"), used)) static void* const vectors[FIRST_IRQ] = {
    stack_top, reset, [NMI... SYSTICK_EXCEPTION] = fault_handler};

#if SECURE
void sau_region(unsigned number, uint32_t start, uint32_t bytes, enum sau_kind kind) {
    SAU->rnr = number;
    SAU->rbar = start;
    SAU->rlar = ((start + bytes - 1) & ~31U) | kind;
    SAU->ctrl = 1;
    synchronize();
}

void open_gateways(void) {
    NSCCFG = BIT(0); /* or the IDAU would overrule the SAU */
    sau_region(1, (uint32_t)gateways_start, GATEWAY_BYTES, NON_SECURE_CALLABLE);
}

void start_non_secure(void) {
    typedef void __attribute__((cmse_nonsecure_call)) entry(void);
    ISRAM1_MPC->blk_lut = 0xF;
    sau_region(0, NON_SECURE_START, NON_SECURE_BYTES, NON_SECURE);
    SCB_NS->vtor = NON_SECURE_START;
    SET_SPECIAL(msp_ns, REGISTER(NON_SECURE_START));
    ((entry*)REGISTER(NON_SECURE_START + 4))();
    finish(false);
}
#endif
