#include <stddef.h>

#include "guest.h"

void print(const char* text) {
    while (*text) {
        *(volatile uint32_t*)VM_UART = *text++;
    }
}

void print_number(uint64_t number) {
    if (number >= 10) {
        print_number(number / 10);
    }
    print((char[]){'0' + number % 10, 0});
}

/* The compiler calls these two. */
void* memset(void* to, int value, size_t size) {
    for (size_t n = 0; n < size; n++) {
        ((uint8_t*)to)[n] = value;
    }
    return to;
}

void* memcpy(void* to, const void* from, size_t size) {
    for (size_t n = 0; n < size; n++) {
        ((uint8_t*)to)[n] = ((const uint8_t*)from)[n];
    }
    return to;
}
