#include <string.h>

#include "guest.h"

#define BAUD_RATE 115200

extern char data_image[], data_start[], data_end[], bss_start[], bss_end[];
extern char task_stacks_start[], task_stacks_end[];

int main(void);

#ifdef CONSOLE_BASE
#define CONSOLE ((struct uart*)CONSOLE_BASE)

static void start_console(void) {
    const uint32_t divisor = (4ULL * SYSTEM_HZ + BAUD_RATE / 2) / BAUD_RATE; /* in 64ths */
    CONSOLE->ibrd = divisor / 64;
    CONSOLE->fbrd = divisor % 64;
    CONSOLE->lcr_h = 0x70; /* 8N1, with FIFOs */
    CONSOLE->cr = 0x301;
}

void print(const char* text) {
    for (; *text; text++) {
        while (CONSOLE->fr & BIT(5)) {
        }
        CONSOLE->dr = (uint8_t)*text;
    }
}
#else
static void start_console(void) {}

void print(const char* text) { (void)text; }
#endif

void print_number(uint32_t number) {
    char digits[11] = "";
    char* first = &digits[10];
    do {
        *--first = (char)('0' + number % 10);
        number /= 10;
    } while (number);
    print(first);
}

void report(const char* name, uint32_t value) {
    print(name);
    print(" ");
    print_number(value);
    print("\n");
}

void unhandled_exception(void) {
    uint32_t number;
    GET_SPECIAL(ipsr, number);
    report("unhandled exception", number);
    for (;;) {
        wait_for_interrupt();
    }
}

void reset(void) {
    memcpy(data_start, data_image, (uintptr_t)data_end - (uintptr_t)data_start);
    memset(bss_start, 0, (uintptr_t)bss_end - (uintptr_t)bss_start);
#ifdef STACK_APART
    memset(task_stacks_start, 0, (uintptr_t)task_stacks_end - (uintptr_t)task_stacks_start);
#endif
    start_console();
    main();
    for (;;) {
#if YIELDS_TO_GUESTS
        guest_idle();
#else
        wait_for_interrupt();
#endif
    }
}
