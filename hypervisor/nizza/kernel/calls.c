/* Checks each system call against the caller's rights. */
#include "kernel.h"
#include "private_clock.h"

/* The thread that r1 names, if its task is among `tasks`. Otherwise the call fails. */
static struct thread* addressee(struct thread* caller, uint32_t tasks) {
    const uint32_t id = caller->context.r[1];
    if (id >= config.thread_count || id == id_of(caller)) {
        wake(caller, NIZZA_BAD_ARGUMENT);
    } else if (threads[id].task && !(tasks & BIT(number_of(threads[id].task)))) {
        wake(caller, NIZZA_FORBIDDEN);
    } else if (threads[id].state == UNUSED) {
        wake(caller, NIZZA_GONE);
    } else {
        return &threads[id];
    }
    return NULL;
}

static void send_as(struct thread* caller, enum thread_state state) {
    struct thread* const receiver = addressee(caller, caller->task->callees);
    if (receiver) {
        send(caller, receiver, state);
    }
}

static void reply_to(struct thread* caller) {
    struct thread* const receiver = addressee(caller, caller->task->peers);
    if (receiver) {
        reply(caller, receiver);
    }
}

static void notify(struct thread* caller) {
    struct thread* const receiver = addressee(caller, caller->task->peers);
    if (receiver) {
        receiver->notices |= BIT(number_of(caller->task));
        offer_events(receiver);
        wake(caller, 0);
    }
}

static int32_t start(const struct task* task, uint32_t pc, uint32_t stack, uint32_t priority) {
    if (priority > task->priority) {
        return NIZZA_FORBIDDEN;
    }
    for (uint32_t n = 0; n < task->spare_threads; n++) {
        struct thread* const thread = &threads[task->first_spare_thread + n];
        if (thread->state == UNUSED) {
            start_thread(thread, task, pc, priority);
            thread->context.r[13] = stack;
            return (int32_t)id_of(thread);
        }
    }
    return NIZZA_NO_ROOM;
}

void system_call(struct thread* caller) {
    uint32_t* const words = words_of(caller);
    switch (caller->context.r[0]) {
    case NIZZA_SEND:
        send_as(caller, SENDING);
        break;
    case NIZZA_CALL:
        if (caller->context.r[1] == NIZZA_VM) {
            call_vm(caller);
        } else {
            send_as(caller, CALLING);
        }
        break;
    case NIZZA_REPLY:
        reply_to(caller);
        break;
    case NIZZA_RECEIVE:
        if (!take_message(caller)) {
            set_state(caller, RECEIVING);
        }
        break;
    case NIZZA_NOTIFY:
        notify(caller);
        break;
    case NIZZA_COMPLETE:
        wake(caller, complete_interrupt(caller, words[0]) ? 0 : NIZZA_FORBIDDEN);
        break;
    case NIZZA_ALARM:
        set_alarm(caller, words[0] != 0, words[1]);
        wake(caller, 0);
        break;
    case NIZZA_NOW:
        words[0] = private_clock_now();
        wake(caller, 0);
        break;
    case NIZZA_START:
        wake(caller, start(caller->task, words[0], words[1], words[2]));
        break;
    case NIZZA_EXIT:
        end_thread(caller);
        break;
    default:
        wake(caller, NIZZA_BAD_ARGUMENT);
    }
}
