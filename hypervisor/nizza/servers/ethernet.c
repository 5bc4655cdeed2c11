/* Drives gem0 for one VM, through the channel to its VMM. The controller is then a Secure master,
 * and sees only this task's buffers. */
#include "gem.h"
#include "nizza_channel.h"

struct dma_memory {
    struct gem_rings rings;
    struct gem_buffers buffers;
};

#define DMA ((struct dma_memory*)DMA_BASE)
#define CHANNEL ((struct channel*)CHANNEL_BASE)

static struct gem gem = {
    .registers = (struct gem_registers*)GEM0_BASE,
    .rings = &DMA->rings,
    .buffers = &DMA->buffers,
    .physical_rings = DMA_BASE,
    .physical_buffers = DMA_BASE + offsetof(struct dma_memory, buffers),
};

/* These two return whether the VMM needs a notice. */
static bool send_frames(void) {
    static bool waits_for_room;
    bool awaited = false;
    for (const struct frame* frame; (frame = queue_front(&CHANNEL->outgoing));) {
        uint8_t* const buffer = gem_send_buffer(&gem);
        if (!buffer && waits_for_room) {
            return awaited;
        }
        if (!buffer) { /* and look again, for the frame that has left meanwhile */
            gem.registers->interrupt_enable = GEM_SENT;
            waits_for_room = true;
            continue;
        }
        const uint32_t length = length_of(frame);
        memcpy(buffer, frame->bytes, length);
        gem_send(&gem, length);
        awaited |= queue_remove(&CHANNEL->outgoing);
    }
    if (waits_for_room) {
        gem.registers->interrupt_disable = GEM_SENT;
        waits_for_room = false;
    }
    return awaited;
}

static bool receive_frames(void) {
    bool any = false;
    uint32_t length = 0;
    const uint8_t* bytes = NULL;
    struct frame* frame = NULL;
    while ((bytes = gem_receive(&gem, &length)) && (frame = queue_room(&CHANNEL->incoming))) {
        if (length <= NIZZA_FRAME_LONGEST) {
            memcpy(frame->bytes, bytes, length);
            frame->length = length;
            queue_add(&CHANNEL->incoming);
            any = true;
        }
        gem_release(&gem);
    }
    return any;
}

static void wait_for_link(void) {
    const uint32_t station[] = {MAC_LOW, MAC_HIGH};
    while (!gem_start(&gem, (const uint8_t*)station)) {
        struct nizza_message message;
        nizza_set_alarm(nizza_now() + TICK_HZ / 100);
        while (nizza_receive(&message) != NIZZA_FROM_ALARM) {
        }
    }
}

int main(void) {
    wait_for_link();
    gem.registers->interrupt_enable = GEM_RECEIVED;
    nizza_complete(GEM0_IRQ);
    for (;;) {
        const bool awaited = send_frames();
        if (receive_frames() || awaited) {
            nizza_notify(CLIENT);
        }
        struct nizza_message message;
        if (nizza_receive(&message) == NIZZA_FROM_INTERRUPT) {
            gem_acknowledge(&gem);
            nizza_complete(GEM0_IRQ);
        }
    }
}
