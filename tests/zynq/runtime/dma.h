// Has channel 0 of the PL330 copy one word.
#pragma once

#include "cases.h"

#define DMA_SECURE_VIEW 0xF8003000U
#define DMA_NON_SECURE_VIEW 0xF8004000U

enum {
    NS_CHANNEL = 2,
    NS_READS = BIT(9),
    NS_WRITES = BIT(23),
    ALL_NS = NS_CHANNEL | NS_READS | NS_WRITES,
    WITH_EVENT = BIT(31), // event 0, at the end
};
enum { DMA_MANAGER_FAULT = 0x38, DMA_CHANNEL_FAULT = 0x40, DMA_INTEN = 0x20, DMA_INTCLR = 0x2C };

static inline volatile uint8_t* dma_move(volatile uint8_t* code, unsigned target, uint32_t value) {
    *code++ = 0xBC;
    *code++ = target;
    for (unsigned byte = 0; byte < 4; ++byte) {
        *code++ = value >> 8 * byte;
    }
    return code;
}

// Gives the channel's fault type.
static inline uint32_t dma_copy(uint32_t view, uint32_t to, uint32_t from, uint32_t options) {
    enum { SAR, CCR, DAR, WORDS = 0x14005, LOAD = 4, STORE = 8, BARRIER = 0x13, SIGNAL = 0x34 };
    enum { STATUS = 0x100, BUSY = 0xD00, COMMAND = 0xD04, INSTRUCTION = 0xD08, FAULTING = 15 };
    static volatile uint8_t program[32];
    volatile uint8_t* code = dma_move(dma_move(program, SAR, from), DAR, to);
    code = dma_move(code, CCR, WORDS | (options & (NS_READS | NS_WRITES)));
    *code++ = LOAD;
    *code++ = STORE;
    *code++ = BARRIER;
    *code = options & WITH_EVENT ? SIGNAL : 0;
    DO("dsb");
    REG(view + INSTRUCTION) = (0xA0 | (options & NS_CHANNEL)) << 16;
    REG(view + INSTRUCTION + 4) = (uint32_t)program;
    REG(view + COMMAND) = 0;
    while (REG(view + BUSY) != 0 || REG(view + STATUS) % 16 % FAULTING != 0) {
    }
    return REG(view + DMA_CHANNEL_FAULT);
}
