// A case's line. It grows in memory, so that any mode can add to it.
#include "cases.h"
#include "semihosting.h"

KEPT char line[0x10000];
KEPT static volatile uint32_t length;

void append(const char* text) {
    uint32_t end = length;
    while (*text && end < sizeof line - 1) {
        line[end++] = *text++;
    }
    length = end;
}

void append_number(uint32_t value) {
    char digits[9];
    char* first = &digits[8];
    *first = 0;
    do {
        *--first = "0123456789abcdef"[value % 16];
        value /= 16;
    } while (value != 0);
    append(first);
}

void append_address(uint32_t address) {
    if (address - RAM < 64 * MB) {
        append("ram+");
        address -= RAM;
    }
    append_number(address);
}

void say(const char* word) {
    append(" ");
    append(word);
}

void note(uint32_t value) {
    append(" ");
    append_number(value);
}

void note_address(uint32_t address) {
    append(" ");
    append_address(address);
}

void finish(void) {
    if ((CPSR & MODE) == USR) {
        privileged();
    }
    DO("cpsid i");
    append("\n");
    line[length] = 0;
    print(line);
    stop();
}
