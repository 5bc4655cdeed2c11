// A first-stage boot loader. It identifies the flash, moves every other partition through devcfg,
// which decrypts those that need it, and starts the last. It checks no signature.
#include "stage.h"

#define FLASH 0xFC000000u
#define QSPI(offset) WORD(0xE000D000u + (offset))
#define DEVCFG(offset) WORD(0xF8007000u + (offset))

enum { CONFIG = 0x00, STATUS = 0x04, TXD0 = 0x1C, RXD = 0x20, LINEAR_CONFIG = 0xA0 };
enum { MANUAL_SELECT = 1 << 14, DESELECT = 1 << 10, RX_READY = 1 << 4 };
enum { READ_ID = 0x9F, S25FL128S = 0x182001 };

enum { CTRL = 0x00, INT_STS = 0x0C, DMA_COMMAND = 0x18, MULTIBOOT = 0x2C, MCTRL = 0x80 };
enum { QUARTER_RATE = 1 << 25, LOOPBACK = 1 << 4, LAST_COMMAND = 1 };
enum { FPGA_DONE = 1 << 2, DMA_DONE = 1 << 13, DMA_ERRORS = 0x00F4C840 };

enum { PARTITION_TABLE = 0x9C, FOR_FPGA = 0x20 };

struct partition {
    uint32_t stored_words, plain_words, total_words, load, entry, offset_words, attributes;
    uint32_t rest[9];
};

static uint32_t flash_identity(void) {
    const uint32_t config = QSPI(CONFIG), linear = QSPI(LINEAR_CONFIG);
    QSPI(LINEAR_CONFIG) = 0;
    QSPI(CONFIG) = config | MANUAL_SELECT;
    QSPI(TXD0) = READ_ID;
    while (!(QSPI(STATUS) & RX_READY)) {
    }
    QSPI(CONFIG) = config | DESELECT;
    QSPI(CONFIG) = config;
    QSPI(LINEAR_CONFIG) = linear;
    return QSPI(RXD) >> 8;
}

static void check(const struct partition* partition) {
    uint32_t sum = 0;
    for (unsigned at = 0; at < sizeof *partition; at += 4) {
        sum += WORD((uint32_t)partition + at);
    }
    if (sum != ~0u) {
        fail("fsbl: damaged partition header\n");
    }
}

static void move(uint32_t image, const struct partition* partition) {
    const int encrypted = partition->stored_words != partition->plain_words;
    const int for_fpga = partition->attributes & FOR_FPGA;
    DEVCFG(INT_STS) = ~0u;
    DEVCFG(CTRL) = (DEVCFG(CTRL) & ~QUARTER_RATE) | (encrypted ? QUARTER_RATE : 0);
    DEVCFG(MCTRL) = (DEVCFG(MCTRL) & ~LOOPBACK) | (encrypted || for_fpga ? 0 : LOOPBACK);
    DEVCFG(DMA_COMMAND) = (image + 4 * partition->offset_words) | LAST_COMMAND;
    DEVCFG(DMA_COMMAND + 4) = for_fpga ? ~0u : partition->load | LAST_COMMAND;
    DEVCFG(DMA_COMMAND + 8) = partition->stored_words;
    DEVCFG(DMA_COMMAND + 12) = partition->plain_words;
    while (!(DEVCFG(INT_STS) & DMA_DONE)) {
        if (DEVCFG(INT_STS) & DMA_ERRORS) {
            fail("fsbl: the transfer failed\n");
        }
    }
    if (for_fpga && (DEVCFG(INT_STS) & FPGA_DONE)) {
        print("fpga\n");
    }
}

void load(void) {
    print("fsbl\n");
    if (flash_identity() != S25FL128S) {
        fail("fsbl: unknown flash\n");
    }
    const uint32_t image = FLASH + DEVCFG(MULTIBOOT) * 0x8000;
    const struct partition* partition = (void*)(image + WORD(image + PARTITION_TABLE));
    while (partition[1].stored_words != 0) {
        check(++partition);
        move(image, partition);
    }
    ((void (*)(void))partition->entry)();
}

ENTRY(start, 0xF000, load)
