// Runs whatever the test has put in memory, on both cores and in both worlds. After each fault it
// starts again elsewhere, with registers that point at memory, devices and system registers.
#include "cases.h"

enum { GARBAGE_BYTES = 0x2000, SECURE_GARBAGE = 0x10080000, NS_GARBAGE = 0x00100000 };

KEPT volatile uint32_t starts;

__attribute__((used)) static const uint32_t targets[] = {
    0xE000E010, 0xE000E100, 0xE000ED00, 0xE000ED90, 0xE000EF00, 0xE002ED00, 0xE0001000,
    0x50000000, 0x50010000, 0x50080000, 0x50085000, 0x5010A080, 0x50102000, 0x10080000,
    0x00100000, 0x3001FFF0, 0x20018000, 0xFFFFFFF0, 0xFEFFFFFF, 0};

// Builds a Basic frame and returns through it, into Thread mode.
__attribute__((used)) static uint32_t aim(void) {
    const uint32_t start = ++starts;
    const bool secure = start % 3 != 0;
    const uint32_t sp = (secure ? PROCESS_STACK : NS_PROCESS_STACK) - 0x200 - 0x400 * CPU_IDENTITY;
    for (uint32_t n = 0; n < 6; ++n) {
        REG(sp + 4 * n) = targets[(start / (n + 1) + n) % (sizeof targets / 4)];
    }
    REG(sp + 24) = (secure ? SECURE_GARBAGE : NS_GARBAGE) + start * 202 % GARBAGE_BYTES;
    REG(sp + 28) = BIT(24) | (start % 8 == 0 ? start * 0x9E3779B9 & 0xFE00FC00 : 0);
    SET(psp, sp);
    SET(psp_ns, sp);
    SET(control_ns, SPSEL);
    SET(control, start % 512 != 511 ? NPRIV : 0); // with privilege, it soon wrecks this program
    SET(psplim, 0);
    SET(basepri, 0);
    SET(primask, 0);
    SET(primask_ns, 0);
    SET(faultmask_ns, 0);
    SHCSR &= 0x880; // only SVCall and SysTick may stay active, and faults escalate
    NS(SHCSR) = 0;
    SYST_CVR = 0;
    return secure ? 0xFFFFFFFD : 0xFFFFFFBD;
}

SECURE_ASM(restart, "ldr r0, =0x5001F000; ldr r0, [r0]; ldr r1, =0x30004000\n"
                    "add r1, r1, r0, lsl #13; mov sp, r1; bl aim\n"
                    "ldr r1, =targets; ldm r1, {r4-r11}; bx r0")

static void begin(void) {
    sau_region(2, NS_GARBAGE, GARBAGE_BYTES, false);
    sau_region(3, 0x20018000, 0x8000, false);
    mpu_region(true, 0, SECURE_GARBAGE, GARBAGE_BYTES, ANYONE);
    mpu_region(true, 1, MAIN_STACK, PROCESS_STACK - MAIN_STACK, ANYONE);
    mpu_region(true, 2, SCRATCH, 0x10000, ANYONE);
    CPACR = NS(CPACR) = 0xF00000;
    NSACR = 0xC00;
    FPCCR = 0; // frames stay Basic
    SHCSR = NS(SHCSR) = 0;
    SYST_RVR = 5000; // for garbage that loops or sleeps
    SYST_CSR = 7;
    DO("udf 0");
}

CASE(random_code, "") {
    for (unsigned n = NMI; n < EXCEPTIONS; ++n) {
        vectors[n] = restart;
        ns_vectors[n] = 0;
    }
    REG(0x50130018) = NS_GARBAGE / 0x40000; // the eSRAM's MPC
    REG(0x5013001C) = ~0U;
    start_cpu1(begin);
    begin();
}
