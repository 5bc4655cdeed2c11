/* Fixed priorities, turns among equals, and the threads' alarms. There is no periodic tick.
 *
 * A thread keeps its place in the queue while it waits for a server. Otherwise each character that
 * a guest printed would hand the normal world to the other VM. */
#include "kernel.h"
#include "private_clock.h"

struct thread* queue;

static struct thread* in_turn; /* runs, and has an equal behind it */
static uint32_t turn_ends;
static bool timer_stale;

static void enqueue(struct thread* thread) {
    struct thread** link = &queue;
    while (*link && (*link)->priority >= thread->priority) {
        link = &(*link)->next;
    }
    thread->next = *link;
    thread->slice_left = config.slice;
    *link = thread;
}

static void dequeue(struct thread* thread) {
    struct thread** link = &queue;
    while (*link != thread) {
        link = &(*link)->next;
    }
    *link = thread->next;
    if (thread == in_turn) {
        in_turn = NULL;
        timer_stale = true;
    }
}

void set_state(struct thread* thread, enum thread_state state) {
    if (thread->state < READY && state >= READY) {
        enqueue(thread);
    } else if (thread->state >= READY && state < READY) {
        dequeue(thread);
    }
    thread->state = state;
}

static uint32_t ticks_until(uint32_t time, uint32_t now) {
    return (int32_t)(time - now) > 0 ? time - now : 0;
}

static void set_timer(void) {
    const uint32_t now = private_clock_now();
    uint32_t soonest = in_turn ? ticks_until(turn_ends, now) : UINT32_MAX;
    for (uint32_t id = 0; id < config.thread_count; id++) {
        if (threads[id].alarm_set && ticks_until(threads[id].alarm, now) < soonest) {
            soonest = ticks_until(threads[id].alarm, now);
        }
    }
    if (soonest == UINT32_MAX) {
        PRIVATE_TIMER->control = 0;
    } else {
        private_clock_set_alarm(soonest ? soonest : 1);
    }
    timer_stale = false;
}

static void pass_turn(struct thread* to) {
    const uint32_t now = private_clock_now();
    if (in_turn) {
        in_turn->slice_left = ticks_until(turn_ends, now);
    }
    if (to) {
        turn_ends = now + to->slice_left;
    }
    in_turn = to;
    timer_stale = true;
}

struct thread* schedule(void) {
    struct thread* chosen = queue;
    while (chosen && chosen->state > IN_VM) {
        chosen = chosen->next;
    }
    const bool has_equal = chosen && chosen->next && chosen->next->priority == chosen->priority;
    if (in_turn != (has_equal ? chosen : NULL)) {
        pass_turn(has_equal ? chosen : NULL);
    }
    if (timer_stale) {
        set_timer();
    }
    return chosen;
}

void set_alarm(struct thread* thread, bool set, uint32_t time) {
    thread->alarm = time;
    thread->alarm_set = set;
    thread->alarm_rang = false;
    timer_stale = true;
}

void on_timer(void) {
    PRIVATE_TIMER->event = 1;
    const uint32_t now = private_clock_now();
    if (in_turn && !ticks_until(turn_ends, now)) {
        struct thread* const spent = in_turn;
        dequeue(spent);
        enqueue(spent);
    }
    for (uint32_t id = 0; id < config.thread_count; id++) {
        struct thread* const thread = &threads[id];
        if (thread->alarm_set && !ticks_until(thread->alarm, now)) {
            thread->alarm_set = false;
            thread->alarm_rang = true;
            offer_events(thread);
        }
    }
    timer_stale = true;
}
