/* Each round goes through the monitor to the Non-secure world and back. Both have their MMU on. */
#include "bench.h"
#include "start.h"
#include "world.h"

#define CPSR_ALL_MASKED 0x1C0U
#define STACK_WORDS 256

CP15(mvbar, 0, 12, 0, 1)

struct world {
    struct mode_registers modes;
    uint32_t r1_to_r12[12], pc, cpsr;
};

extern const char monitor_vectors[];

static struct world secure, non_secure;
struct world* waiting_world = &non_secure;

static uint32_t other_world(uint32_t message) {
    register uint32_t r0 __asm__("r0") = message;
    __asm__ volatile("smc #0" : "+r"(r0) : : "memory");
    return r0;
}

static _Noreturn void serve(uint32_t request) {
    start_mmu_and_caches();
    for (volatile uint32_t served = 0;; served++) {
        request = other_world(request * 5 + served);
    }
}

int main(void) {
    static uint32_t stack[STACK_WORDS] BULK;
    non_secure.modes.supervisor.sp = (uint32_t)&stack[STACK_WORDS];
    non_secure.pc = (uint32_t)serve;
    non_secure.cpsr = MODE_SUPERVISOR | CPSR_ALL_MASKED;
    write_mvbar((uint32_t)monitor_vectors);
    __asm__ volatile("cps %1; mov sp, %0; cps %2"
                     :
                     : "r"(&secure + 1), "i"(MODE_MONITOR), "i"(MODE_SUPERVISOR)
                     : "lr", "memory");
    for (uint32_t round = 0; round < ROUNDS; round++) {
        fold(other_world(round));
    }
    return 0;
}
