/* The virtual serial line. Its backend is the console's driver. */
#include "nizza_console.h"
#include "vmm.h"

static uint32_t read(uint32_t address, uint32_t* value) {
    return address == NIZZA_SERIAL_DATA ? give(value, console_read()) : NIZZA_UNKNOWN;
}

static uint32_t write(uint32_t address, uint32_t value) {
    if (address != NIZZA_SERIAL_DATA) {
        return NIZZA_UNKNOWN;
    }
    const uint8_t byte = (uint8_t)value;
    console_write(&byte, 1);
    return NIZZA_OK;
}

const struct device serial = {read, write};
