// An image is a list of cases. A run starts one, in Secure Thread mode with all faults
// enabled, which prints one line: what it noted, then the exception that ended it, if one did.
#pragma once

#include <stdbool.h>

#include "../../case_list.h"
#include "registers.h"

#define NON_SECURE __attribute__((section(".non_secure"), noinline, used))
#define SHARED __attribute__((section(".shared")))
#define EITHER_WORLD __attribute__((always_inline)) static inline

#define ASM_IN(place, name, text)                                                                  \
    __attribute__((section(place), naked, used)) static void name(void) {                          \
        __asm__(text "\n.ltorg");                                                                  \
    }
#define SECURE_ASM(name, text) ASM_IN(".text", name, text)
#define NON_SECURE_ASM(name, text) ASM_IN(".non_secure", name, text)
#define GATEWAY_ASM(name, text) ASM_IN(".gateways", name, text)

enum {
    NS_CODE = 0x20008000, // all of iSRAM1 is Non-secure
    NS_SCRATCH = 0x2000F800,
    NS_MAIN_STACK = 0x2000E000,
    NS_PROCESS_STACK = 0x2000F000,
    MAIN_STACK = 0x30004000,
    PROCESS_STACK = 0x30005000,
    SCRATCH = 0x30010000, // iSRAM2
    SCRATCH_NS_ALIAS = 0x20010000,
    UNMAPPED = 0x70000000,
    EXCEPTIONS = 64,
};

enum { SYS_WRITE0 = 4, SYS_EXIT = 0x18 };

extern Code vectors[EXCEPTIONS], ns_vectors[EXCEPTIONS];
extern volatile uint32_t notes[], note_count;
extern volatile uint32_t boots;

EITHER_WORLD void note(uint32_t value) {
    const uint32_t index = note_count;
    note_count = index + 1;
    notes[index] = value;
}

EITHER_WORLD void pend(unsigned irq) {
    ISPR = BIT(irq);
    SYNC();
}

uint32_t call(Code function, uint32_t r0, uint32_t r1);
uint32_t call_ns(Code function, uint32_t r0, uint32_t r1);
uint32_t ns_read(uint32_t address);
void ns_write(uint32_t address, uint32_t value);
void ns_jump(uint32_t address);

void secure_irq(unsigned irq, unsigned priority, Code handler);
void non_secure_irq(unsigned irq, unsigned priority, Code handler);
void sau_region(unsigned number, uint32_t base, uint32_t size, bool callable);
void mpu_region(bool secure, unsigned number, uint32_t base, uint32_t size, unsigned rights);
void give_away_bank(unsigned bank);
void start_cpu1(Code function);
__attribute__((noreturn)) void finish(void);

uint32_t semihost(uint32_t operation, const volatile void* argument);
void print_line(const char* name);
void print_exception(uint32_t token, bool secure, uint32_t msp);
