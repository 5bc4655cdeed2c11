/* The virtual disk, in the VMM's own memory. */
#include "vmm.h"

uint8_t disk[DISK_BYTES] __attribute__((aligned(32)));
static const uint32_t sectors = DISK_BYTES / NIZZA_SECTOR_BYTES;
static struct ring requests;

static uint32_t transfer(struct nizza_slot slot) {
    const uint32_t first = slot.sector & ~NIZZA_BLOCK_WRITE;
    if (slot.length % NIZZA_SECTOR_BYTES || !in_guest(slot.address, slot.length) ||
        first > sectors || slot.length / NIZZA_SECTOR_BYTES > sectors - first) {
        return NIZZA_INVALID;
    }
    uint8_t* const stored = disk + first * NIZZA_SECTOR_BYTES;
    if (slot.sector & NIZZA_BLOCK_WRITE) {
        memcpy(stored, (const void*)slot.address, slot.length);
    } else {
        memcpy((void*)slot.address, stored, slot.length);
    }
    return NIZZA_OK;
}

static uint32_t read(uint32_t address, uint32_t* value) {
    return address == NIZZA_BLOCK_SECTORS ? give(value, sectors) : NIZZA_UNKNOWN;
}

static uint32_t write(uint32_t address, uint32_t value) {
    if (address == NIZZA_BLOCK_RING) {
        return ring_place(&requests, value);
    }
    if (address != NIZZA_BLOCK_NOTIFY) {
        return NIZZA_UNKNOWN;
    }
    for (uint32_t left = ring_offered(&requests); left > 0; left--) {
        const struct nizza_slot slot = ring_front(&requests);
        ring_finish(&requests, transfer(slot), slot.length);
        raise_irq(NIZZA_BLOCK_IRQ);
    }
    return NIZZA_OK;
}

const struct device block = {read, write};
