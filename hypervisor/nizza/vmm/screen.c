/* The virtual frame buffer. The chip has no display, so what is shown is an array in the VMM. */
#include "vmm.h"

#define ROW_BYTES (SCREEN_WIDTH * NIZZA_PIXEL_BYTES)

uint8_t pixels[SCREEN_HEIGHT * ROW_BYTES] __attribute__((aligned(32)));
static const uint8_t* buffer;

static uint32_t update(uint32_t first, uint32_t rows) {
    if (!buffer || first + rows > SCREEN_HEIGHT) {
        return NIZZA_INVALID;
    }
    memcpy(pixels + first * ROW_BYTES, buffer + first * ROW_BYTES, rows * ROW_BYTES);
    return NIZZA_OK;
}

static uint32_t read(uint32_t address, uint32_t* value) {
    switch (address) {
    case NIZZA_SCREEN_WIDTH:
        return give(value, SCREEN_WIDTH);
    case NIZZA_SCREEN_HEIGHT:
        return give(value, SCREEN_HEIGHT);
    default:
        return NIZZA_UNKNOWN;
    }
}

static uint32_t write(uint32_t address, uint32_t value) {
    switch (address) {
    case NIZZA_SCREEN_BUFFER:
        if (!in_guest(value, sizeof pixels)) {
            return NIZZA_INVALID;
        }
        buffer = (const uint8_t*)value;
        return NIZZA_OK;
    case NIZZA_SCREEN_UPDATE:
        return update(value & 0xFFFFU, value >> 16);
    default:
        return NIZZA_UNKNOWN;
    }
}

const struct device screen = {read, write};
