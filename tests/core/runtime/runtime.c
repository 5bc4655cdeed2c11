#include "cases.h"

enum { APPLICATION_EXIT = 0x20026, ALL_FAULTS = 0xF0000 };

extern const struct Case cases[];
extern const char gateways[], cpu1_boot[];
__attribute__((weak)) extern const char cpu_of_cases[]; // its address, set when linking
void unexpected(void);
void ns_unexpected(void);

__attribute__((aligned(256))) Code vectors[EXCEPTIONS];
__attribute__((aligned(256))) SHARED Code ns_vectors[EXCEPTIONS];
SHARED volatile uint32_t notes[2048], note_count;

KEPT volatile uint32_t case_number, boots;

static volatile Code cpu1_function;

NON_SECURE_ASM(load, "ldr r0, [r0]; bx lr")
NON_SECURE_ASM(store, "str r1, [r0]; dsb; isb; bx lr")
NON_SECURE_ASM(jump, "bx r0")

uint32_t ns_read(uint32_t address) { return call_ns(load, address, 0); }
void ns_write(uint32_t address, uint32_t value) { call_ns(store, address, value); }
void ns_jump(uint32_t address) { call_ns(jump, address, 0); }

void secure_irq(unsigned irq, unsigned priority, Code handler) {
    vectors[IRQ0 + irq] = handler;
    IPR(irq) = priority;
    ISER = BIT(irq);
}

void non_secure_irq(unsigned irq, unsigned priority, Code handler) {
    ns_vectors[IRQ0 + irq] = handler;
    ITNS |= BIT(irq);
    IPR(irq) = priority;
    ISER = BIT(irq);
}

void sau_region(unsigned number, uint32_t base, uint32_t size, bool callable) {
    SAU_RNR = number;
    SAU_RBAR = base;
    SAU_RLAR = (base + size - 32) | (callable ? 2 : 0) | ENABLE;
    SYNC();
}

// Also enables that MPU, with the default map behind the regions for privileged code.
void mpu_region(bool secure, unsigned number, uint32_t base, uint32_t size, unsigned rights) {
    volatile uint32_t* ctrl = secure ? &MPU_CTRL : &NS(MPU_CTRL);
    *(secure ? &MPU_MAIR0 : &NS(MPU_MAIR0)) = 0x44; // Normal memory
    ctrl[1] = number;
    ctrl[2] = base | rights;
    ctrl[3] = (base + size - 32) | ENABLE;
    ctrl[0] = ENABLE | PRIVDEFENA;
    SYNC();
}

void give_away_bank(unsigned bank) {
    for (uint32_t index = 0; index <= MPC(bank, BLK_MAX); ++index) {
        MPC(bank, BLK_IDX) = index;
        MPC(bank, BLK_LUT) = ~0U;
    }
}

void start_cpu1(Code function) {
    cpu1_function = function;
    INITSVTOR1 = (uint32_t)cpu1_boot;
    CPUWAIT = 0;
}

__attribute__((noreturn)) static void rest(void) {
    for (;;) {
        DO("wfi");
    }
}

__attribute__((noreturn)) static void leave(void) {
    semihost(SYS_WRITE0, "\n");
    semihost(SYS_EXIT, (const void*)APPLICATION_EXIT);
    rest();
}

void finish(void) {
    DO("cpsid i");
    print_line(cases[case_number].name);
    leave();
}

void end_by_exception(uint32_t token, bool secure, uint32_t msp) {
    DO("cpsid i");
    print_line(cases[case_number].name);
    print_exception(token, secure, msp);
    leave();
}

static void prepare_core(void) {
    sau_region(0, NS_CODE, 0x8000, false);
    sau_region(1, (uint32_t)gateways, 1024, true);
    SAU_CTRL = ENABLE;
    VTOR = (uint32_t)vectors;
    NS(VTOR) = (uint32_t)ns_vectors;
    SHCSR = ALL_FAULTS;
    NS(SHCSR) = ALL_FAULTS;
    SET(psp, PROCESS_STACK);
    SET(msp_ns, NS_MAIN_STACK);
    SET(psp_ns, NS_PROCESS_STACK);
}

static void run_case(void) {
    cases[case_number].run();
    finish();
}

void cpu0_main(void) {
    ++boots;
    NSCCFG = 1;
    give_away_bank(1);
    prepare_core();
    for (unsigned n = 0; n < EXCEPTIONS; ++n) {
        vectors[n] = unexpected;
        ns_vectors[n] = ns_unexpected;
    }
    if (cpu_of_cases) {
        start_cpu1(run_case);
        rest();
    }
    run_case();
}

void cpu1_main(void) {
    prepare_core();
    cpu1_function();
    rest();
}
