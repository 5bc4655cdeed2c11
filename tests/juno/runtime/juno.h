// What only the Juno has.
#pragma once

#include "cases.h"

#define TRUSTED_SRAM 0x04000000UL
#define SECURE_FLASH 0x0C000000UL
#define NON_SECURE_SRAM 0x2E000000UL
#define CNTCR REG(0x2A430000)
#define SECURE_DOORBELL REG(0x2B1F0308)

#define TZC(offset) REG(0x2A4A0000 + (offset))
#define TZC_ACTION TZC(0x004)
#define TZC_GATE_KEEPER TZC(0x008)
#define TZC_INT_STATUS TZC(0x010)
#define TZC_INT_CLEAR TZC(0x014)
#define TZC_REGION(n, offset) TZC(0x100 + 0x20 * (n) + (offset))

// clang-format off
enum { TZC_BASE = 0, TZC_TOP = 8, TZC_ATTRIBUTES = 0x10, TZC_ID_ACCESS = 0x14 };
enum { ALL_FILTERS = 15, SECURE_READS = BIT(30), SECURE_WRITES = BIT(31),
       SECURE_ACCESS = SECURE_READS | SECURE_WRITES };
enum { NS_READS = 0xFFFF, NS_WRITES = 0xFFFF0000, NS_ACCESS = NS_READS | NS_WRITES };
enum { TZC_ERROR = 1, TZC_INTERRUPT = 2, TZC_ID = 80 };
enum { POWER_OFF, POWER_ON, POWER_SLEEP };
// clang-format on

// Region 0 is open to all.
static inline void guard(unsigned region, uint64_t base, uint64_t size, uint32_t secure,
                         uint32_t non_secure) {
    TZC_REGION(region, TZC_BASE) = base;
    TZC_REGION(region, TZC_TOP) = base + size - 1;
    TZC_REGION(region, TZC_ID_ACCESS) = non_secure;
    TZC_REGION(region, TZC_ATTRIBUTES) = secure | ALL_FILTERS;
    SYNC();
}

// Asks the SCP for a core's power state, and gives the answer.
static inline uint32_t set_power(unsigned core, uint32_t state) {
    enum { STATUS = 1, FLAGS = 4, LENGTH, HEADER, PAYLOAD, SET_STATE = 0x11 << 10 | 4 };
    volatile uint32_t* mailbox = &REG(TRUSTED_SRAM + 0xDC0);
    const uint32_t words[] = {0, 16, SET_STATE, 1, core + 2, state};
    for (unsigned n = 0; n < COUNT(words); ++n) {
        mailbox[FLAGS + n] = words[n];
    }
    mailbox[STATUS] = 0;
    SYNC();
    SECURE_DOORBELL = 1;
    while (mailbox[STATUS] == 0) {
    }
    return mailbox[PAYLOAD];
}

static inline void start_core(unsigned core, Code function) {
    core_function[core] = function;
    set_power(core, POWER_ON);
}

static inline void open_dram(void) {
    TZC_REGION(0, TZC_ATTRIBUTES) = SECURE_ACCESS;
    TZC_REGION(0, TZC_ID_ACCESS) = NS_ACCESS;
    TZC_ACTION = TZC_ERROR;
    TZC_GATE_KEEPER = ALL_FILTERS;
}
