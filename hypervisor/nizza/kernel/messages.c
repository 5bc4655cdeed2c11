/* Messages are never buffered: they go from registers to registers when both threads are there.
 * Events, which are interrupts, alarms and notices, wait as bits. */
#include "kernel.h"

void wake(struct thread* thread, int32_t result) {
    thread->context.r[0] = (uint32_t)result;
    set_state(thread, READY);
}

static bool listens(const struct thread* thread) {
    return thread->state == RECEIVING || thread->state == IN_VM;
}

static bool deliver_event(struct thread* thread, int32_t sender, uint32_t word) {
    words_of(thread)[0] = word;
    wake(thread, sender);
    return true;
}

static bool take_event(struct thread* thread) {
    for (uint32_t word = 0; word < INTERRUPT_WORDS; word++) {
        const uint32_t bits = thread->interrupts[word];
        if (bits) {
            thread->interrupts[word] = bits & (bits - 1);
            return deliver_event(thread, NIZZA_FROM_INTERRUPT,
                                 32 * word + (uint32_t)__builtin_ctz(bits));
        }
    }
    if (thread->alarm_rang) {
        thread->alarm_rang = false;
        return deliver_event(thread, NIZZA_FROM_ALARM, thread->alarm);
    }
    const uint32_t notices = thread->notices;
    thread->notices = 0;
    return notices && deliver_event(thread, NIZZA_FROM_NOTICE, notices);
}

void offer_events(struct thread* thread) {
    if (listens(thread)) {
        take_event(thread);
    }
}

static void transfer(struct thread* sender, struct thread* receiver) {
    for (uint32_t n = 0; n < NIZZA_WORDS; n++) {
        words_of(receiver)[n] = words_of(sender)[n];
    }
    wake(receiver, (int32_t)id_of(sender));
}

static void rendezvous(struct thread* sender, struct thread* receiver) {
    transfer(sender, receiver);
    if (sender->state == CALLING) {
        set_state(sender, AWAITING_REPLY);
    } else {
        wake(sender, 0);
    }
}

/* The queue is in the order of priority, and so the senders are served in it. */
bool take_message(struct thread* thread) {
    if (take_event(thread)) {
        return true;
    }
    for (struct thread* sender = queue; sender; sender = sender->next) {
        if ((sender->state == SENDING || sender->state == CALLING) && sender->partner == thread) {
            rendezvous(sender, thread);
            return true;
        }
    }
    return false;
}

void send(struct thread* sender, struct thread* receiver, enum thread_state as) {
    sender->partner = receiver;
    set_state(sender, as);
    if (listens(receiver)) {
        rendezvous(sender, receiver);
    }
}

void reply(struct thread* sender, struct thread* receiver) {
    const bool awaited = receiver->state == AWAITING_REPLY && receiver->partner == sender;
    if (awaited) {
        transfer(sender, receiver);
    }
    wake(sender, awaited ? 0 : NIZZA_FORBIDDEN);
}
