/* How each stage of a trusted boot ends when a check fails. */
#pragma once

#include <stdint.h>

#define BOOT_UART_DATA (*(volatile uint32_t*)0x7FF80000UL)
#define BOOT_UART_FLAGS (*(volatile uint32_t*)0x7FF80018UL)
#define BOOT_UART_BUSY (1U << 3)

static inline void drain(void) {
    while (BOOT_UART_FLAGS & BOOT_UART_BUSY) {
    }
}

/* On the boot console, which nobody else has yet. */
static inline void say(const char* text) {
    for (drain(); *text; drain()) {
        BOOT_UART_DATA = (uint8_t)*text++;
    }
}

/* Tells a debugger, by semihosting's SYS_EXIT with a run-time error. Without a debugger the
 * instruction is undefined, and each stage stops at that too. */
static inline _Noreturn void stop_boot(const char* what) {
    static const uint64_t failure[] = {0x20023, 1};
    say("trusted boot: ");
    say(what);
    say(" is refused\n");
    for (;;) {
        __asm__ volatile("msr daifset, #15; mov x0, #0x18; mov x1, %0; hlt #0xF000"
                         :
                         : "r"(failure)
                         : "x0", "x1", "memory");
    }
}
