/* Each round crosses between the worlds six times: a call of Non-secure code, its call of a Secure
 * gateway, a Non-secure interrupt of Secure code, and the three returns. */
#include "bench.h"
#include "guest.h"

#define NON_SECURE __attribute__((section(".non_secure"), noinline))
#define BANK 0x20018000U /* iSRAM3: code, then a page each for the vectors and a counter */
#define BANK_BYTES 0x8000U
#define BANK_MPC ((struct mpc*)0x50086000)
#define NS_VECTORS ((void (*volatile*)(void))(BANK + 0x1000))
#define INTERRUPTS REGISTER(BANK + 0x2000)

typedef uint32_t __attribute__((cmse_nonsecure_call)) non_secure_function(uint32_t);

extern const char gateways[]; /* the linker's veneer of `service` */

__attribute__((cmse_nonsecure_entry)) uint32_t service(uint32_t request) {
    fold(request);
    return request * 5 + 1;
}

NON_SECURE static uint32_t client(uint32_t value) {
    uint32_t (*const gateway)(uint32_t) = (uint32_t (*)(uint32_t))((uint32_t)gateways | 1);
    return gateway(value + INTERRUPTS) ^ value;
}

NON_SECURE static void on_interrupt(void) { INTERRUPTS++; }

static void attribute(uint32_t region, uint32_t base, uint32_t bytes, uint32_t callable) {
    SAU->rnr = region;
    SAU->rbar = base;
    SAU->rlar = (base + bytes - 32) | callable << 1 | 1;
}

static void make_non_secure_world(void) {
    for (uint32_t index = 0; index <= BANK_MPC->blk_max; index++) {
        BANK_MPC->blk_idx = index;
        BANK_MPC->blk_lut = ~0U;
    }
    NSCCFG = 1;
    attribute(0, BANK, BANK_BYTES, 0);
    attribute(1, (uint32_t)gateways, 1024, 1);
    SAU->ctrl = 1;
    synchronize();
    SET_SPECIAL(msp_ns, BANK + BANK_BYTES);
    SCB_NS->vtor = (uint32_t)NS_VECTORS;
    NS_VECTORS[FIRST_IRQ + SOFTWARE_IRQ] = on_interrupt;
    NVIC->itns[0] = BIT(SOFTWARE_IRQ);
    enable_irq(SOFTWARE_IRQ, 0x80);
}

int main(void) {
    make_non_secure_world();
    non_secure_function* const call = (non_secure_function*)((uint32_t)client & ~1U);
    uint32_t value = 1;
    for (uint32_t round = 0; round < ROUNDS; round++) {
        value = call(value);
        NVIC->ispr[0] = BIT(SOFTWARE_IRQ);
        synchronize();
    }
    fold(INTERRUPTS);
    return 0;
}
