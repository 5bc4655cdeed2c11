// Starts a case, and gives it ways to use the cores and the GIC.
#include "cases.h"
#include "zynq.h"

extern const struct Case cases[];
extern uint32_t bss_start[], bss_end[];

KEPT volatile uint32_t case_number, boots;
uint32_t private_region;
Code volatile cpu1_function;

static bool on_zynq(void) { return private_region == ZYNQ_PRIVATE_REGION; }

__attribute__((noreturn)) static void run_cpu1(void) {
    while (!cpu1_function) {
        DO("wfe");
    }
    cpu1_function();
    for (;;) {
        DO("wfi");
    }
}

__attribute__((noreturn)) void start(uint32_t cpu) {
    if (cpu != 0) {
        run_cpu1();
    }
    for (uint32_t address = (uint32_t)bss_start; address < (uint32_t)bss_end; address += 4) {
        REG(address) = 0;
    }
    private_region = GET(CBAR);
    if (on_zynq()) {
        SLCR_UNLOCK = UNLOCK_KEY;
        TZ_DDR_RAM = SEGMENT(RAM);
    }
    if (++boots == 1) {
        append(cases[case_number].name);
        append(":");
    }
    cases[case_number].run();
    finish();
}

void start_cpu1(Code function) {
    cpu1_function = function;
    if (on_zynq()) {
        CPU1_ENTRY = (uint32_t)cpu1_reset;
    }
    DO("dsb; sev");
}

uint32_t execute(uint32_t arm_instruction, uint32_t r0) {
    static volatile uint32_t code[2];
    code[0] = arm_instruction;
    code[1] = 0xE12FFF1E; // bx lr
    SYNC();               // enough, since the image's variables are never cached
    return ((Routine*)code)(r0, 0);
}

void spin(uint32_t turns) {
    __asm__ volatile("1: subs %0, #1; bhi 1b" : "+r"(turns) : : "cc", "memory");
}

void wait_for(const volatile uint32_t* word, uint32_t at_least) {
    while (*word < at_least) {
        DO("yield");
    }
}

void fpu_on(void) {
    SET(CPACR, CPACR_FPU);
    WRITE("vmsr fpexc, %0", FPEXC_EN);
}

void gic_on(uint32_t cpu_control) {
    ICDDCR = ENABLE_S | ENABLE_NS;
    ICCPMR = 0xF8;
    ICCICR = cpu_control;
}

void enable_interrupt(unsigned id, bool is_secure, unsigned priority) {
    ICDISR(id) = (ICDISR(id) & ~BIT(id % 32)) | (is_secure ? 0 : BIT(id % 32));
    ICDIPR(id) = priority;
    ICDIPTR(id) = 1;
    ICDISER(id) = BIT(id % 32);
}

void pend(unsigned id) {
    ICDISPR(id) = BIT(id % 32);
    SYNC();
    spin(20);
}
