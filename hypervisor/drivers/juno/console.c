#include "console.h"

#include "juno.h"
#include "system.h"

#define UART_DATA (*(reg32*)CONSOLE_BASE)
#define UART_FLAGS (*(reg32*)(CONSOLE_BASE + 0x18))
#define TRANSMIT_FULL BIT(5)

static void put(char character) {
    while (UART_FLAGS & TRANSMIT_FULL) {
    }
    UART_DATA = (uint8_t)character;
}

void print(const char* text) {
    while (*text) {
        put(*text++);
    }
}

static void print_digits(uint64_t number, uint32_t base) {
    if (number >= base) {
        print_digits(number / base, base);
    }
    put("0123456789abcdef"[number % base]);
}

void print_number(uint64_t number) { print_digits(number, 10); }

void print_hex(uint64_t number) {
    print("0x");
    print_digits(number, 16);
}

void report(const char* name, uint64_t value) {
    print(name);
    put(' ');
    print_number(value);
    put('\n');
}

void report_fault(const struct frame* frame) {
    print("error: an exception at ");
    print_hex(frame->pc);
    print(", with ESR ");
    print_hex(frame->syndrome);
    print(" and FAR ");
    print_hex(frame->fault_address);
    put('\n');
}
