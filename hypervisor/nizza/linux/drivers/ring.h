// SPDX-License-Identifier: GPL-2.0-only
// Rings shared with the VMM. It runs on this core, so only the compiler can reorder what it sees.
#pragma once

#include <linux/compiler.h>

#include "calls.h"

static inline struct nizza_slot* ring_slot(struct nizza_ring* ring, u32 count) {
    return &ring->slots[count % NIZZA_RING_SLOTS];
}

static inline void ring_offer(struct nizza_ring* ring, u32 address, u32 length, u32 sector) {
    *ring_slot(ring, ring->offered) = (struct nizza_slot){address, length, sector};
    barrier();
    WRITE_ONCE(ring->offered, ring->offered + 1);
}

static inline u32 ring_finished(const struct nizza_ring* ring) {
    u32 finished = READ_ONCE(ring->finished);
    barrier();
    return finished;
}
