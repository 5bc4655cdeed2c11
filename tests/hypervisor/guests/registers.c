/* Fills every shared register with a pattern, and checks it after the other VM has had the core. */
#include "puppet.h"

#define SECRET 0x5EC2E700U /* the S-VM's pattern, apart from its lowest byte */
#define PATTERN (PARTITION_IS_SECURE ? SECRET : 0x600D0000U)
#define FLAGS 0xF8000000U
#define ALL 0x3FFFU
#define CALLEE_SAVED 0x0FF0U

struct registers {
    uint32_t r[14]; /* r0-r12, and APSR */
};

volatile uint32_t checks, corruptions, secrets_seen, inspections;

NAKED static void hold(const struct registers* before, struct registers* after,
                       void (*action)(void)) {
    __asm__("push {r1, r2, r3-r11, lr}\n"
            "mov lr, r2\n"
            "ldr r1, [r0, #52]\n"
            "msr APSR_nzcvq, r1\n"
            "ldm r0, {r0-r12}\n"
            "blx lr\n"
            "ldr lr, [sp]\n"
            "stm lr, {r0-r12}\n"
            "mrs r0, APSR\n"
            "str r0, [lr, #52]\n"
            "pop {r1, r2, r3-r11, pc}");
}

static void check(void (*action)(void), uint32_t kept, struct registers* after) {
    struct registers before;
    for (unsigned n = 0; n < 13; n++) {
        before.r[n] = PATTERN | ((checks * 16 + n) & 0xFF);
    }
    before.r[13] = checks << 27 & FLAGS;
    hold(&before, after, action);
    for (unsigned n = 0; n < 14; n++) {
        corruptions += (kept & BIT(n)) && after->r[n] != before.r[n];
    }
    checks++;
}

#if PARTITION_IS_SECURE
NAKED static void pause(void) { __asm__("svc 0xF0; bx lr"); }
#else
NAKED static void pause(void) { __asm__(".rept 200; nop; .endr; bx lr"); }
#endif

CALLABLE void check_registers(void) {
    struct registers after;
    check(pause, ALL, &after);
}

#if PARTITION_IS_SECURE
volatile uint32_t irq_to_pend;

/* The guest's handler is then chained straight to the world switch. */
CALLABLE void pend_and_check_registers(void) {
    STIR = irq_to_pend;
    check_registers();
}
#else
CALLABLE void check_registers_in_handler(void) { in_handler(check_registers); }

/* The pattern is no call's number. All that the gateway may leave behind is the return address. */
CALLABLE void check_registers_in_gateway(void) {
    struct registers after;
    check((void (*)(void))(TZM_GATEWAY | 1), CALLEE_SAVED, &after);
    const uint32_t link = after.r[1];
    corruptions += after.r[0] != (uint32_t)TZM_INVALID || link - (uint32_t)hold > 32 ||
                   after.r[2] != link || after.r[3] != link || after.r[12] != link ||
                   after.r[13] != (link & FLAGS);
}

CALLABLE void check_registers_in_gateway_in_handler(void) {
    in_handler(check_registers_in_gateway);
}

CALLABLE void set_float_register(uint32_t value) {
    CPACR = 0xFU << 20;
    synchronize();
    __asm__ volatile(".fpu fpv5-sp-d16; vmov s0, %0" : : "r"(value));
}

NAKED uint32_t float_register(void) { __asm__(".fpu fpv5-sp-d16; vmov r0, s0; bx lr"); }

/* Those that are 0 after reset, mixed so that a change to any one shows. */
CALLABLE uint32_t special_registers(void) {
    uint32_t psp, msplim, psplim, basepri, primask, faultmask, control;
    GET_SPECIAL(psp, psp);
    GET_SPECIAL(msplim, msplim);
    GET_SPECIAL(psplim, psplim);
    GET_SPECIAL(basepri, basepri);
    GET_SPECIAL(primask, primask);
    GET_SPECIAL(faultmask, faultmask);
    GET_SPECIAL(control, control);
    return (psp != 0) + msplim + psplim + basepri + primask + faultmask + control;
}

CALLABLE void hold_special_registers(void) {
    SET_SPECIAL(msplim, 0x100);
    SET_SPECIAL(psplim, 0x200);
    SET_SPECIAL(basepri, 0x30);
    __asm__ volatile("cpsid if; mov r0, sp; msr psp, r0; movs r0, #2; msr control, r0; isb"
                     :
                     :
                     : "r0", "cc");
    for (;; rounds++) {
        corruptions += special_registers() != 1 + 0x100 + 0x200 + 0x30 + 1 + 1 + 2;
    }
}

CALLABLE void inspect(const struct registers* found) {
    for (unsigned n = 0; n < 13; n++) {
        secrets_seen += (found->r[n] & ~0xFFU) == SECRET;
    }
    secrets_seen += (found->r[13] & FLAGS) != 0;
    inspections++;
}

/* A handler that looks at what it finds in the registers. */
NAKED void spy(void) {
    __asm__("push {r0, lr}; mrs lr, APSR; push {r0-r12, lr}; mov r0, sp; bl inspect\n"
            "add sp, #56; pop {r0, pc}");
}
#endif
