/* Each takes some millions of instructions, as the automotive programs do. */
#include "kernels.h"

#include <stdlib.h>

#define PACKETS 600
#define PACKET_BYTES 1500
#define SORTS 40
#define NUMBERS 1000
#define PRODUCTS 40
#define SIDE 24

#define FOR_EACH_CELL(row, column)                                                                 \
    for (int row = 0; row < SIDE; row++)                                                           \
        for (int column = 0; column < SIDE; column++)

uint32_t crc32(const void* bytes, size_t length) {
    static uint32_t table[256];
    if (table[1] == 0) {
        for (uint32_t byte = 0; byte < 256; byte++) {
            uint32_t remainder = byte;
            for (int bit = 0; bit < 8; bit++) {
                remainder = remainder >> 1 ^ (remainder & 1 ? 0xEDB88320 : 0);
            }
            table[byte] = remainder;
        }
    }
    uint32_t crc = ~0U;
    for (size_t n = 0; n < length; n++) {
        crc = crc >> 8 ^ table[(crc ^ ((const uint8_t*)bytes)[n]) & 0xFF];
    }
    return ~crc;
}

void check_packets(void) {
    static uint8_t packet[PACKET_BYTES];
    for (int n = 0; n < PACKETS; n++) {
        packet[random_word() % PACKET_BYTES] = (uint8_t)n;
        fold(crc32(packet, sizeof packet));
    }
}

static int ascending(const void* a, const void* b) {
    const uint32_t first = *(const uint32_t*)a, second = *(const uint32_t*)b;
    return (first > second) - (first < second);
}

void sort_numbers(void) {
    static uint32_t numbers[NUMBERS];
    for (int sort = 0; sort < SORTS; sort++) {
        for (int n = 0; n < NUMBERS; n++) {
            numbers[n] = random_word();
        }
        qsort(numbers, NUMBERS, sizeof *numbers, ascending);
        fold(numbers[NUMBERS / 2]);
    }
}

/* In integers, and then by a vector of floats: the Zynq has an FPU, and the Musca-A's CPU0 calls
 * the compiler's library. */
void multiply_matrices(void) {
    static int32_t left[SIDE][SIDE], right[SIDE][SIDE], product[SIDE][SIDE];
    for (int n = 0; n < PRODUCTS; n++) {
        FOR_EACH_CELL(row, column) {
            left[row][column] = (int8_t)random_word();
            right[row][column] = (int8_t)random_word();
        }
        FOR_EACH_CELL(row, column) {
            int32_t sum = 0;
            for (int k = 0; k < SIDE; k++) {
                sum += left[row][k] * right[k][column];
            }
            product[row][column] = sum;
        }
        float weighted[SIDE] = {0};
        FOR_EACH_CELL(row, column) {
            weighted[row] += (float)product[row][column] / (float)(column + 1);
        }
        fold(crc32(weighted, sizeof weighted));
    }
}
