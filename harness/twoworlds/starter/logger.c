/* A busy neighbour with no operating system: it fills records and seals each with a checksum. */
#include <stdint.h>

#define RECORD_BYTES 256

volatile uint32_t records;
static volatile uint8_t record[RECORD_BYTES];
static volatile uint32_t seal;

static uint32_t checksum(void) {
    uint32_t low = 0, high = 0;
    for (uint32_t n = 0; n < RECORD_BYTES; n++) {
        low = (low + record[n]) % 255;
        high = (high + low) % 255;
    }
    return high << 8 | low;
}

int main(void) {
    for (;; records++) {
        for (uint32_t n = 0; n < RECORD_BYTES; n++) {
            record[n] = (uint8_t)(seal + n);
        }
        seal = checksum();
    }
}
