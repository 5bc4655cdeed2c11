/* Seven ways to count the set bits of a word, each called through a pointer. */
#include "common.h"

#define CALLS (LARGE ? 1125000 : 75000)
#define STRIDE 13

static uint8_t bits_in[256];

static uint32_t by_clearing(uint32_t word) {
    uint32_t count = 0;
    for (; word != 0; word &= word - 1) {
        count++;
    }
    return count;
}

static uint32_t add_fields(uint32_t word, unsigned width, uint32_t mask) {
    return (word & mask) + (word >> width & mask);
}

static uint32_t by_fields(uint32_t word) {
    word = add_fields(word, 1, 0x55555555);
    word = add_fields(word, 2, 0x33333333);
    word = add_fields(word, 4, 0x0F0F0F0F);
    word = add_fields(word, 8, 0x00FF00FF);
    return add_fields(word, 16, 0x0000FFFF);
}

static uint32_t by_recursion(uint32_t word) {
    return bits_in[word % 16] + (word < 16 ? 0 : by_recursion(word / 16));
}

static uint32_t by_nibbles(uint32_t word) {
    uint32_t count = 0;
    for (unsigned shift = 0; shift < 32; shift += 4) {
        count += bits_in[word >> shift & 15];
    }
    return count;
}

static uint32_t in_four_bytes(const uint8_t* bytes) {
    return bits_in[bytes[0]] + bits_in[bytes[1]] + bits_in[bytes[2]] + bits_in[bytes[3]];
}

static uint32_t by_union(uint32_t word) {
    const union {
        uint32_t word;
        uint8_t bytes[4];
    } both = {word};
    return in_four_bytes(both.bytes);
}

static uint32_t by_pointer(uint32_t word) { return in_four_bytes((const uint8_t*)&word); }

static uint32_t by_shifting(uint32_t word) {
    uint32_t count = 0;
    for (unsigned step = 0; step < 32 && word != 0; step++) {
        count += word & 1;
        word >>= 1;
    }
    return count;
}

/* Not constant, or the compiler would call them directly. */
uint32_t (*methods[])(uint32_t) = {by_clearing, by_fields,  by_recursion, by_nibbles,
                                   by_union,    by_pointer, by_shifting};

void make_input(void) {
    for (size_t byte = 1; byte < COUNT_OF(bits_in); byte++) {
        bits_in[byte] = (uint8_t)(bits_in[byte / 2] + byte % 2);
    }
    for (size_t n = 0; n < COUNT_OF(methods); n++) {
        const uint32_t first = random_below(1U << 31);
        file_write(&input, &first, sizeof first);
    }
}

void run_program(void) {
    for (size_t n = 0; n < COUNT_OF(methods); n++) {
        uint32_t first;
        file_read(&input, &first, sizeof first);
        unsigned long total = 0;
        for (uint32_t call = 0; call < CALLS; call++) {
            total += methods[n](first + call * STRIDE);
        }
        file_print(&output, "%lu\n", total);
    }
}
