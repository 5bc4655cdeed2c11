// A case's line. It grows in memory, so that any level can add to it.
#include "cases.h"

KEPT char line[0x10000];
KEPT static volatile uint32_t length;

__attribute__((noreturn)) static void print_and_stop(void) {
    enum { SYS_WRITE0 = 4, SYS_EXIT = 0x18, APPLICATION_EXIT = 0x20026 };
    static const uint64_t success[] = {APPLICATION_EXIT, 0};
    line[length] = '\n';
    line[length + 1] = 0;
    RUN("hlt 0xF000", SYS_WRITE0, line);
    for (;;) {
        RUN("hlt 0xF000", SYS_EXIT, success);
    }
}

void finish(void) {
    go(EL3);
    print_and_stop();
}

void append(const char* text) {
    uint32_t end = length;
    while (*text && end < sizeof line - 2) {
        line[end++] = *text++;
    }
    length = end;
    if (*text) {
        finish(); // most likely in an endless run of exceptions
    }
}

void append_number(uint64_t value) {
    char digits[17];
    char* first = &digits[16];
    *first = 0;
    do {
        *--first = "0123456789abcdef"[value % 16];
        value /= 16;
    } while (value != 0);
    append(first);
}

void say(const char* word) {
    append(" ");
    append(word);
}

void note(uint64_t value) {
    append(" ");
    append_number(value);
}

void say_place(uint64_t place) {
    static const char* const names[] = {
        "S_EL0:", "NS_EL0:", "S_EL1:", "NS_EL1:", "", "EL2:", "EL3:", "EL3:"};
    say(names[(place >> 1 & 6) | (place & 1)]);
}

void note_access(uint64_t address) {
    static Routine* const accesses[] = {load, store, jump};
    static const char* const letters[] = {"r", "w", "x"};
    quiet = true;
    append(" ");
    for (unsigned n = 0; n < COUNT(accesses); ++n) {
        const uint32_t before = exceptions;
        accesses[n](accesses[n] == jump ? address : address + 0x800, 0);
        append(exceptions == before ? letters[n] : "-");
    }
    quiet = false;
}
