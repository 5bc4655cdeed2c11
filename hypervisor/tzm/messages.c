/* Hypercalls. Each ordered pair of partitions has a mailbox for one message. It has one writer and
 * one reader, so it needs no lock: neither another core nor a preempted guest can hold anyone up.
 */
#include <arm_cmse.h>
#include <string.h>

#include "tzm.h"

struct mailbox {
    volatile uint32_t length; /* 0 when empty */
    uint8_t bytes[TZM_MESSAGE_BYTES];
};

static struct mailbox mailboxes[PARTITION_COUNT][PARTITION_COUNT]; /* to, from */

static void order_memory(void) { __asm__ volatile("dmb" ::: "memory"); }

static bool caller_may(unsigned caller, uint32_t address, uint32_t length, bool write) {
    if (address + length < address) {
        return false;
    }
    for (uint32_t granule = address / 32; granule <= (address + length - 1) / 32; granule++) {
        void* pointer = (void*)(granule * 32);
        const bool secure = partitions[caller].secure;
        const cmse_address_info_t info = secure ? cmse_TT(pointer) : cmse_TTA(pointer);
        const bool allowed = write ? info.flags.readwrite_ok : info.flags.read_ok;
        /* The system control space passes for Non-secure, but would show us its Secure side. */
        const bool its_own = secure || (!info.flags.secure && info.flags.sau_region_valid);
        if (!allowed || !its_own) {
            return false;
        }
    }
    return true;
}

static void announce(const struct partition* receiver) {
    if (receiver->message_irq >= 0) {
        STIR = (uint32_t)receiver->message_irq;
    }
}

#ifdef DOORBELL
void doorbell_handler(void) {
    const unsigned core = this_core()->number;
    DOORBELL->core[core].clear = 1;
    for (unsigned to = 0; to < PARTITION_COUNT; to++) {
        for (unsigned from = 0; from < PARTITION_COUNT; from++) {
            if (partitions[to].core == core && partitions[from].core != core &&
                mailboxes[to][from].length) {
                announce(&partitions[to]);
            }
        }
    }
}
#endif

static int32_t send(unsigned from, uint32_t to, uint32_t address, uint32_t length) {
    if (to >= PARTITION_COUNT || length == 0 || length > TZM_MESSAGE_BYTES) {
        return TZM_INVALID;
    }
    if (!(partitions[from].sends_to & BIT(to)) || !caller_may(from, address, length, false)) {
        return TZM_DENIED;
    }
    struct mailbox* mailbox = &mailboxes[to][from];
    if (mailbox->length) {
        return TZM_WOULD_BLOCK;
    }
    memcpy(mailbox->bytes, (const void*)address, length);
    order_memory();
    mailbox->length = length;
    order_memory();
#ifdef DOORBELL
    if (partitions[to].core != partitions[from].core) {
        DOORBELL->core[partitions[to].core].set = 1;
        return 0;
    }
#endif
    announce(&partitions[to]);
    return 0;
}

static int32_t receive(unsigned to, uint32_t from, uint32_t address, uint32_t capacity) {
    if (from >= PARTITION_COUNT) {
        return TZM_INVALID;
    }
    if (!(partitions[from].sends_to & BIT(to))) {
        return TZM_DENIED;
    }
    struct mailbox* mailbox = &mailboxes[to][from];
    const uint32_t length = mailbox->length;
    if (length == 0) {
        return TZM_WOULD_BLOCK;
    }
    if (length > capacity) {
        return TZM_INVALID;
    }
    if (!caller_may(to, address, length, true)) {
        return TZM_DENIED;
    }
    order_memory();
    memcpy((void*)address, mailbox->bytes, length);
    order_memory();
    mailbox->length = 0;
    return (int32_t)length;
}

static int32_t end_slice(unsigned caller) {
    if (partitions[caller].secure) {
        return TZM_INVALID;
    }
#ifdef SLICE_IRQ
    if (partitions[caller].core == 0) {
        STIR = SLICE_IRQ;
        synchronize();
    }
#endif
    return 0;
}

static int32_t hypercall(unsigned caller, uint32_t number, uint32_t a, uint32_t b, uint32_t c) {
    switch (number) {
    case TZM_SEND:
        return send(caller, a, b, c);
    case TZM_RECEIVE:
        return receive(caller, a, b, c);
    case TZM_STATUS:
        return a < PARTITION_COUNT ? (int32_t)guests[a].halted_by : TZM_INVALID;
    case TZM_YIELD:
        return end_slice(caller);
    default:
        return TZM_INVALID;
    }
}

int32_t guest_hypercall(uint32_t number, uint32_t a, uint32_t b, uint32_t c) {
    return hypercall((unsigned)(this_core()->guest - guests), number, a, b, c);
}

void s_vm_hypercall(struct frame* frame) {
    frame->r0 = (uint32_t)hypercall(S_VM, frame->r0, frame->r1, frame->r2, frame->r3);
}
