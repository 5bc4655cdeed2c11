/* The VMM's side of a ring in the guest's memory. */
#include "vmm.h"

uint32_t ring_place(struct ring* ring, uint32_t address) {
    if (address && (address % sizeof(uint32_t) || !in_guest(address, sizeof *ring->shared))) {
        return NIZZA_INVALID;
    }
    *ring = (struct ring){(struct nizza_ring*)address, 0};
    return NIZZA_OK;
}

uint32_t ring_offered(const struct ring* ring) {
    const uint32_t count = ring->shared ? ring->shared->offered - ring->finished : 0;
    return count <= NIZZA_RING_SLOTS ? count : 0;
}

struct nizza_slot ring_front(const struct ring* ring) {
    return ring->shared->slots[ring->finished % NIZZA_RING_SLOTS];
}

void ring_finish(struct ring* ring, uint32_t status, uint32_t length) {
    volatile struct nizza_slot* const slot =
        &ring->shared->slots[ring->finished % NIZZA_RING_SLOTS];
    slot->length = length;
    slot->status = status;
    ring->shared->finished = ++ring->finished;
    vm_counts.refused += status != NIZZA_OK;
}
