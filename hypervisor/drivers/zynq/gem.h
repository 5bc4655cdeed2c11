/* The Ethernet controller. No call waits for a frame, and none copies one. The descriptors must be
 * in uncached memory. If the buffers are cached, flush each before gem_send(), and before reading
 * what gem_receive() gives. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define GEM0_BASE 0xE000B000U
#define GEM0_IRQ 54U

#define GEM_SLOTS 64U /* each way */
#define GEM_BUFFER_BYTES 1536U

struct gem_registers {
    volatile uint32_t control, configuration, status, reserved0, dma, transmit_status;
    volatile uint32_t receive_queue, transmit_queue, receive_status;
    volatile uint32_t interrupt_status, interrupt_enable, interrupt_disable, interrupt_mask;
    volatile uint32_t phy, reserved1[20], station[2];
};

struct gem_rings {
    struct gem_descriptor {
        volatile uint32_t address, status;
    } receive[GEM_SLOTS], transmit[GEM_SLOTS];
};

struct __attribute__((aligned(32))) gem_buffers {
    uint8_t receive[GEM_SLOTS][GEM_BUFFER_BYTES], transmit[GEM_SLOTS][GEM_BUFFER_BYTES];
};

/* Fill in the first five before gem_start(). */
struct gem {
    struct gem_registers* registers;
    struct gem_rings* rings;
    struct gem_buffers* buffers;
    uint32_t physical_rings, physical_buffers;
    uint32_t next_received, next_sent;
};

/* For `interrupt_enable`, and from gem_acknowledge(). */
#define GEM_RECEIVED (1U << 1)
#define GEM_SENT (1U << 7)
#define GEM_BUS_ERROR (1U << 11)

#define GEM_RECEIVE_AND_TRANSMIT 0xCU
#define GEM_MANAGE_PHY (1U << 4)
#define GEM_TRANSMIT_NOW (1U << 9)
#define GEM_PHY_IDLE (1U << 2)
/* Full duplex, no check sequence in memory, and a management clock of CPU_1x / 96. */
#define GEM_CONFIGURATION (1U << 1 | 1U << 17 | 5U << 18)
/* Bursts of 16 words, whole packet buffers, and frames that find no buffer are dropped. */
#define GEM_DMA (0x710U | GEM_BUFFER_BYTES / 64U << 16 | 1U << 24)

#define GEM_RECEIVE_USED 1U /* these two are in a descriptor's address */
#define GEM_RECEIVE_WRAP 2U
#define GEM_RECEIVE_LENGTH 0x1FFFU
#define GEM_TRANSMIT_USED (1U << 31)
#define GEM_TRANSMIT_WRAP (1U << 30)
#define GEM_TRANSMIT_LAST (1U << 15)

static inline void gem_barrier(void) { __asm__ volatile("dsb" ::: "memory"); }

static inline uint32_t gem_read_phy(struct gem_registers* registers, uint32_t index) {
    registers->phy = 0x60020000U | index << 18;
    while ((registers->status & GEM_PHY_IDLE) == 0U) {
    }
    return registers->phy & 0xFFFFU;
}

/* What the PHY has negotiated, in Mbit/s, or 0 without a link. */
static inline uint32_t gem_link(struct gem_registers* registers) {
    const uint32_t status = 1, up = 0x24, partner = 5, hundred = 0x100;
    const uint32_t gigabit_partner = 10, gigabit = 0x800;
    (void)gem_read_phy(registers, status); /* the first read may tell of an old loss */
    if ((gem_read_phy(registers, status) & up) != up) {
        return 0;
    }
    if ((gem_read_phy(registers, gigabit_partner) & gigabit) != 0U) {
        return 1000;
    }
    return (gem_read_phy(registers, partner) & hundred) != 0U ? 100 : 10;
}

/* For the SLCR's GEMn_CLK_CTRL, with the I/O PLL at 1 GHz. */
static inline uint32_t gem_clock_control(uint32_t megabits) {
    const uint32_t below_gigabit = megabits == 100U ? 5U : 50U;
    return (megabits == 1000U ? 1U : below_gigabit) << 20 | 8U << 8 | 1U;
}

static inline uint32_t gem_transmit_wrap(uint32_t slot) {
    return slot == GEM_SLOTS - 1U ? GEM_TRANSMIT_WRAP : 0U;
}

static inline void gem_empty_rings(struct gem* gem) {
    for (uint32_t slot = 0; slot < GEM_SLOTS; ++slot) {
        const uint32_t buffer = gem->physical_buffers + slot * GEM_BUFFER_BYTES;
        gem->rings->receive[slot].address =
            buffer | (slot == GEM_SLOTS - 1U ? GEM_RECEIVE_WRAP : 0U);
        gem->rings->transmit[slot].address = buffer + offsetof(struct gem_buffers, transmit);
        gem->rings->transmit[slot].status = GEM_TRANSMIT_USED;
    }
    gem->next_received = 0;
    gem->next_sent = 0;
    gem_barrier();
}

/* Takes broadcasts and frames for `station`, with all interrupts off. Returns the link's speed,
 * which the transmit clock must suit, or 0 if there is no link yet. */
static inline uint32_t gem_start(struct gem* gem, const uint8_t station[6]) {
    struct gem_registers* const registers = gem->registers;
    registers->control = GEM_MANAGE_PHY;
    registers->interrupt_disable = ~0U;
    registers->interrupt_status = ~0U;
    registers->configuration = GEM_CONFIGURATION;
    const uint32_t megabits = gem_link(registers);
    gem_empty_rings(gem);
    registers->configuration =
        GEM_CONFIGURATION | (megabits == 1000U ? 1U << 10 : 0U) | (megabits == 100U ? 1U : 0U);
    registers->dma = GEM_DMA;
    registers->receive_queue = gem->physical_rings;
    registers->transmit_queue = gem->physical_rings + offsetof(struct gem_rings, transmit);
    registers->station[0] =
        station[0] | station[1] << 8 | station[2] << 16 | (uint32_t)station[3] << 24;
    registers->station[1] = station[4] | station[5] << 8;
    registers->control = GEM_MANAGE_PHY | GEM_RECEIVE_AND_TRANSMIT;
    return megabits;
}

/* Where to build the next frame, or NULL while the ring is full. One slot always stays used, so
 * that the controller stops there. */
static inline uint8_t* gem_send_buffer(const struct gem* gem) {
    const uint32_t after = (gem->next_sent + 1U) % GEM_SLOTS;
    const bool room = (gem->rings->transmit[after].status & GEM_TRANSMIT_USED) != 0U;
    return room ? gem->buffers->transmit[gem->next_sent] : NULL;
}

/* Sends that buffer. `length` is at most 1514. */
static inline void gem_send(struct gem* gem, uint32_t length) {
    const uint32_t slot = gem->next_sent;
    gem_barrier();
    gem->rings->transmit[slot].status = length | GEM_TRANSMIT_LAST | gem_transmit_wrap(slot);
    gem_barrier();
    gem->registers->control = GEM_MANAGE_PHY | GEM_RECEIVE_AND_TRANSMIT | GEM_TRANSMIT_NOW;
    gem->next_sent = (slot + 1U) % GEM_SLOTS;
}

/* The oldest frame that has arrived, or NULL. It stays until gem_release(). */
static inline const uint8_t* gem_receive(const struct gem* gem, uint32_t* length) {
    const struct gem_descriptor* descriptor = &gem->rings->receive[gem->next_received];
    if ((descriptor->address & GEM_RECEIVE_USED) == 0U) {
        return NULL;
    }
    gem_barrier();
    *length = descriptor->status & GEM_RECEIVE_LENGTH;
    return gem->buffers->receive[gem->next_received];
}

static inline void gem_release(struct gem* gem) {
    gem_barrier();
    gem->rings->receive[gem->next_received].address &= ~GEM_RECEIVE_USED;
    gem->next_received = (gem->next_received + 1U) % GEM_SLOTS;
}

/* Lowers the interrupt, and returns its causes. Call it before emptying the ring. */
static inline uint32_t gem_acknowledge(const struct gem* gem) {
    const uint32_t causes = gem->registers->interrupt_status;
    gem->registers->interrupt_status = causes;
    return causes;
}
