// Prints the instructions and cycles that Linux's perf counts in a loop of 2,000,000 instructions.
#include <linux/perf_event.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

// With a period, the counter overflows and interrupts that often.
static int open_counter(uint64_t event, uint64_t period) {
    struct perf_event_attr attributes = {.type = PERF_TYPE_HARDWARE,
                                         .size = sizeof attributes,
                                         .config = event,
                                         .sample_period = period};
    return syscall(SYS_perf_event_open, &attributes, 0, -1, -1, 0);
}

int main(void) {
    int instructions = open_counter(PERF_COUNT_HW_INSTRUCTIONS, 0);
    int cycles = open_counter(PERF_COUNT_HW_CPU_CYCLES, 250000);
    unsigned turns = 1000000;
    __asm__ volatile("1: subs %0, #1\n bne 1b" : "+r"(turns) : : "cc");

    unsigned long long counts[2];
    if (read(instructions, &counts[0], sizeof *counts) < 0 ||
        read(cycles, &counts[1], sizeof *counts) < 0) {
        perror("perf");
        return 1;
    }
    printf("%llu %llu\n", counts[0], counts[1]);
    return 0;
}
