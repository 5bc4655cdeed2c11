/* A puppet in the Secure world. */
#include "puppet.h"

COMMAND(invoke) {
    struct nizza_message message = {{GIVEN(2), GIVEN(3), GIVEN(4), GIVEN(5)}};
    RESULT(0) = (uint32_t)nizza_invoke(GIVEN(0), GIVEN(1), &message);
    for (uint32_t n = 0; n < NIZZA_WORDS; n++) {
        RESULT(1 + n) = message.words[n];
    }
}

/* Sleeps for so many ticks, and says how many have passed. */
COMMAND(sleep) {
    struct nizza_message message;
    const uint32_t began = nizza_now();
    nizza_set_alarm(began + GIVEN(0));
    RESULT(0) = (uint32_t)nizza_receive(&message);
    RESULT(1) = nizza_now() - began;
}

COMMAND(use_the_vfp) { __asm__ volatile(".inst 0xEE100A10" ::: "r0"); /* vmov r0, s0 */ }
COMMAND(call_the_monitor) { __asm__ volatile("smc #0"); }

int main(void) { serve(); }
