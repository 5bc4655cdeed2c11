#include "guest.h"

void tick_start(uint8_t priority, void (*handler)(void)) {
    (void)priority;
    (void)handler;
}

uint32_t tick_acknowledge(void) { return 0; }
