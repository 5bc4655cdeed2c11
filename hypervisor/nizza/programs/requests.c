/* A guest that uses each of its virtual devices in turn, as an operating system's drivers would:
 * it takes a timer interrupt, prints a character, moves a page to or from the disk, sends a frame,
 * and shows a row. At the end it says how long the shortest request, there and back, takes. */
#include "guest.h"

#ifndef ROUNDS
#define ROUNDS 100U
#endif

#define PAGE 4096U
#define TRIES 100U

static volatile struct nizza_ring disk, sending;
static uint8_t page[PAGE] __attribute__((aligned(32)));
/* To an address that nobody has, with a type that is kept for experiments. */
static uint8_t frame[NIZZA_FRAME_LONGEST]
    __attribute__((aligned(32))) = {2, 0, 0, 0, 0, 0xFF, [12] = 0x88, 0xB5};
static volatile bool expired;

extern uint8_t end[]; /* of the program; the frame buffer lies there */

static void on_timer(void) { expired = true; }

static void expect(bool condition) {
    if (!condition) {
        print("error: a request has failed\n");
    }
}

static void submit(volatile struct nizza_ring* ring, uint32_t notify, struct nizza_slot slot) {
    volatile struct nizza_slot* const place = &ring->slots[ring->offered % NIZZA_RING_SLOTS];
    *place = slot;
    ring->offered++;
    nizza_write(notify, 0);
    expect(ring->finished == ring->offered && place->status == NIZZA_OK);
}

static void sleep_for_a_tick(void) {
    expired = false;
    nizza_write(NIZZA_TIMER_ONCE, TICK_CYCLES / 2);
    while (!expired) {
        nizza_idle();
        irq_unmask();
        irq_mask();
    }
}

int main(void) {
    const uint32_t pages = nizza_read(NIZZA_BLOCK_SECTORS) / (PAGE / NIZZA_SECTOR_BYTES);
    const uint32_t rows = nizza_read(NIZZA_SCREEN_HEIGHT);
    const bool has_network = nizza_read(NIZZA_NETWORK_PRESENT);
    irq_attach(NIZZA_TIMER_IRQ, IRQ_DEFAULT_PRIORITY, on_timer);
    nizza_write(NIZZA_BLOCK_RING, (uint32_t)&disk);
    nizza_write(NIZZA_NETWORK_SEND_RING, (uint32_t)&sending);
    nizza_write(NIZZA_SCREEN_BUFFER, (uint32_t)end);

    for (uint32_t round = 0; round != ROUNDS; round++) {
        sleep_for_a_tick();
        print(round % 50 == 49 || round + 1 == ROUNDS ? "\n" : ".");
        if (pages) {
            const uint32_t sector = round / 2 % pages * (PAGE / NIZZA_SECTOR_BYTES);
            submit(&disk, NIZZA_BLOCK_NOTIFY,
                   (struct nizza_slot){(uint32_t)page, PAGE,
                                       round % 2 ? sector : sector | NIZZA_BLOCK_WRITE, 0});
        }
        if (has_network) {
            submit(&sending, NIZZA_NETWORK_NOTIFY,
                   (struct nizza_slot){(uint32_t)frame, sizeof frame, 0, 0});
        }
        if (rows) {
            expect(nizza_write(NIZZA_SCREEN_UPDATE, 1U << 16 | round % rows) == NIZZA_OK);
        }
    }

    uint32_t shortest = UINT32_MAX;
    for (uint32_t n = 0; n < TRIES; n++) {
        const uint32_t before = cycles();
        nizza_read(NIZZA_VM_VERSION);
        const uint32_t spent = cycles() - before;
        shortest = spent < shortest ? spent : shortest;
    }
    report("round_trip", shortest);
    return 0;
}
