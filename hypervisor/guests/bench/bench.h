/* The images of `twoworlds bench`. Each does a fixed amount of work, prints a checksum and exits.
 * They start no timer, so that the work is the same however fast a simulator's clock runs. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* The link defines this symbol's address, so images of any length have the same code. */
extern const char rounds_symbol[] __attribute__((weak));
#define ROUNDS ((uint32_t)(uintptr_t)rounds_symbol)

/* For data too big for the Musca-A's iSRAM. It is not zeroed. */
#define BULK __attribute__((section(".bulk"), aligned(64)))

int main(void);

void fold(uint32_t value); /* into the checksum */
_Noreturn void finish(void);

/* The same sequence at every start. */
uint32_t random_word(void);
