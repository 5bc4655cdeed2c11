// What the boot loader starts. It calls CPU1 out of the BootROM's wait loop to end the run.
#include "stage.h"

#define CPU1_ENTRY WORD(0xFFFFFFF0u)

void finish(void) {
    uint32_t affinity;
    __asm__("mrc p15, 0, %0, c0, c0, 5" : "=r"(affinity));
    print(affinity & 1 ? "cpu1\n" : "cpu0\n");
    stop();
}

ENTRY(start_cpu1, 0xE000, finish)

void begin(void) {
    __asm__ volatile("sev"); // too early, so CPU1 must go back to waiting
    print("payload\n");
    CPU1_ENTRY = (uint32_t)start_cpu1;
    __asm__ volatile("dsb\n sev" ::: "memory");
    for (;;) {
        __asm__ volatile("wfi");
    }
}

ENTRY(start, 0xF000, begin)
