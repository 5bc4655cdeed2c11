/* Logs the order in which threads of several priorities run, and are then served. */
#include "guest.h"

volatile uint32_t started[3], served[3], refusals[2], restarted, preempted_at, spins;

static uint32_t count;

static void client(uint32_t priority) {
    started[count++] = priority;
    nizza_send(ID_THREADS, (struct nizza_message){{priority}});
    nizza_exit();
}

static void low(void) { client(21); }
static void middle(void) { client(22); }
static void high(void) { client(23); }

static void spin(void) {
    while (!preempted_at) {
        spins++;
    }
    nizza_exit();
}

int main(void) {
    static uint64_t stacks[3][64];
    struct nizza_message message;
    refusals[0] = (uint32_t)nizza_start(low, &stacks[0][64], PRIORITY + 1);
    nizza_start(middle, &stacks[0][64], 22);
    nizza_start(low, &stacks[1][64], 21);
    nizza_start(high, &stacks[2][64], 23);
    refusals[1] = (uint32_t)nizza_start(low, &stacks[0][64], 0);
    for (uint32_t n = 0; n < 3; n++) {
        nizza_receive(&message);
        served[n] = message.words[0];
    }
    nizza_set_alarm(nizza_now() + TICK_HZ / 10000);
    nizza_receive(&message);

    restarted = (uint32_t)nizza_start(spin, &stacks[0][64], 21);
    const uint32_t due = nizza_now() + TICK_HZ / 10000;
    nizza_set_alarm(due);
    nizza_receive(&message);
    preempted_at = nizza_now() - due;
    return 0;
}
