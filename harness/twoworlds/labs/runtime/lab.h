/* What a lab's bare-metal programs can use. It is included for them. */
#pragma once

#ifdef __ASSEMBLER__
/* clang-format off */
    .syntax unified
    .macro function name
    .global \name
    .type \name, %function
\name:
    .endm
    .macro end_function name
    .size \name, . - \name
    .ltorg
    .endm
/* clang-format on */
#else

#include <stdbool.h>

#if __ARM_ARCH_PROFILE == 'M'
#include <arm_cmse.h>

#include "musca_a.h"

#define ISRAM1_MPC ((struct mpc*)0x50084000)
#define ISRAM2_MPC ((struct mpc*)0x50085000)

enum sau_kind { NON_SECURE = 1, NON_SECURE_CALLABLE = 3 };

/* Region 0 is the Non-secure program's. Both numbers are multiples of 32. */
void sau_region(unsigned number, uint32_t start, uint32_t bytes, enum sau_kind kind);
/* Takes region 1. */
void open_gateways(void);
#else
#include "zynq/gic.h"
#endif

void secure_main(void);
void non_secure_main(void);

/* Gives the Non-secure program its own memory, and jumps to it. */
_Noreturn void start_non_secure(void);

void print(const char* text);
/* A line "NAME 0xVALUE". */
void show(const char* name, uint32_t value);
/* Ends the run. So does returning from either main, and any fault, with status 1. */
_Noreturn void finish(bool failed);
#endif
