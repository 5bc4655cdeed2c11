/* The virtual network device. It copies frames between the guest's rings and the channel to a
 * Secure driver, which thus never sees an address that the guest chose. */
#include "nizza_channel.h"
#include "vmm.h"

static struct channel* const channel = (struct channel*)CHANNEL_BASE;
static struct ring sending, receiving;
static bool driver_has_work;

/* These two return whether they have finished any slot. */
static bool send_frames(void) {
    const uint32_t before = sending.finished;
    struct frame* frame = NULL;
    for (uint32_t left = ring_offered(&sending); left && (frame = queue_room(&channel->outgoing));
         left--) {
        const struct nizza_slot slot = ring_front(&sending);
        const bool valid = slot.length >= NIZZA_FRAME_SHORTEST &&
                           slot.length <= NIZZA_FRAME_LONGEST &&
                           in_guest(slot.address, slot.length);
        if (valid) {
            memcpy(frame->bytes, (const void*)slot.address, slot.length);
            frame->length = slot.length;
            queue_add(&channel->outgoing);
            driver_has_work = true;
        }
        ring_finish(&sending, valid ? NIZZA_OK : NIZZA_INVALID, slot.length);
    }
    return sending.finished != before;
}

static bool receive_frames(void) {
    const uint32_t before = receiving.finished;
    const struct frame* frame = NULL;
    for (uint32_t left = ring_offered(&receiving);
         left && (frame = queue_front(&channel->incoming)); left--) {
        const struct nizza_slot slot = ring_front(&receiving);
        if (slot.length < NIZZA_FRAME_LONGEST || !in_guest(slot.address, slot.length)) {
            ring_finish(&receiving, NIZZA_INVALID, 0);
            continue;
        }
        const uint32_t length = length_of(frame);
        memcpy((void*)slot.address, frame->bytes, length);
        ring_finish(&receiving, NIZZA_OK, length);
        driver_has_work |= queue_remove(&channel->incoming);
    }
    return receiving.finished != before;
}

static void move_frames(bool on_request) {
    const bool sent = send_frames();
    if (receive_frames() || (sent && !on_request)) {
        raise_irq(NIZZA_NETWORK_IRQ);
    }
    if (driver_has_work) {
        driver_has_work = false;
        nizza_notify(NETWORK_DRIVER);
    }
}

void on_network_notice(void) { move_frames(false); }

static uint32_t read(uint32_t address, uint32_t* value) {
    switch (address) {
    case NIZZA_NETWORK_PRESENT:
        return give(value, channel != NULL);
    case NIZZA_NETWORK_MAC_LOW:
        return give(value, MAC_LOW);
    case NIZZA_NETWORK_MAC_HIGH:
        return give(value, MAC_HIGH);
    default:
        return NIZZA_UNKNOWN;
    }
}

static uint32_t write(uint32_t address, uint32_t value) {
    if (!channel) {
        return NIZZA_UNKNOWN;
    }
    switch (address) {
    case NIZZA_NETWORK_SEND_RING:
        return ring_place(&sending, value);
    case NIZZA_NETWORK_RECEIVE_RING:
        return ring_place(&receiving, value);
    case NIZZA_NETWORK_NOTIFY:
        move_frames(true);
        return NIZZA_OK;
    default:
        return NIZZA_UNKNOWN;
    }
}

const struct device network = {read, write};
