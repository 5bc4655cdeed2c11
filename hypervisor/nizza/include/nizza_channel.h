/* The Secure memory that a VMM shares with its network's driver. Each queue has one writer and one
 * reader. A side notifies the other when it has added frames, or made room in a full queue. */
#pragma once

#include "guest.h"
#include "nizza_abi.h"

#define QUEUE_FRAMES 32U

struct frame {
    volatile uint32_t length;
    _Alignas(32) uint8_t bytes[NIZZA_FRAME_LONGEST];
};

struct frame_queue {
    volatile uint32_t added, removed;
    volatile bool writer_waits;
    struct frame frames[QUEUE_FRAMES];
};

struct channel {
    struct frame_queue outgoing, incoming;
};

/* A locally administered address, 02:4E:69:7A:7A:61. */
#define MAC_LOW 0x7A694E02U
#define MAC_HIGH 0x617AU

/* Both sides run on one core, so only the compiler could reorder their accesses. */
static inline void keep_order(void) { __asm__ volatile("" ::: "memory"); }

/* The frame to fill, or NULL. The flag is set first, because the reader can preempt at any time. */
static inline struct frame* queue_room(struct frame_queue* queue) {
    queue->writer_waits = true;
    if (queue->added - queue->removed >= QUEUE_FRAMES) {
        return NULL;
    }
    queue->writer_waits = false;
    keep_order();
    return &queue->frames[queue->added % QUEUE_FRAMES];
}

static inline void queue_add(struct frame_queue* queue) {
    keep_order();
    queue->added++;
}

/* The oldest frame, or NULL. */
static inline const struct frame* queue_front(const struct frame_queue* queue) {
    const bool empty = queue->added == queue->removed;
    keep_order();
    return empty ? NULL : &queue->frames[queue->removed % QUEUE_FRAMES];
}

/* Returns whether the writer needs a notice. */
static inline bool queue_remove(struct frame_queue* queue) {
    keep_order();
    queue->removed++;
    return queue->writer_waits;
}

/* Neither side trusts the other's lengths. */
static inline uint32_t length_of(const struct frame* frame) {
    const uint32_t length = frame->length;
    return length < NIZZA_FRAME_LONGEST ? length : NIZZA_FRAME_LONGEST;
}
