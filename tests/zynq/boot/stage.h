// What the two stages of the boot test share. Each runs with the MMU off and has no variables.
#pragma once

#include "semihosting.h"

#define WORD(address) (*(volatile uint32_t*)(address))

// Defines `name` to give a core a stack in the high OCM and call `function`.
#define ENTRY(name, stack, function)                                                               \
    __attribute__((naked, section(".text." #name))) void name(void) {                              \
        __asm__("movw sp, #" #stack "\n movt sp, #0xFFFF\n b " #function);                         \
    }

__attribute__((noreturn)) static inline void fail(const char* reason) {
    print(reason);
    for (;;) {
        semihost(SYS_EXIT, 0);
    }
}
