/* Times messages to the server with the cycle counter. Each starts a turn of the client's, so the
 * server has had a turn too, and is blocked again. */
#include "common.h"

uint32_t send[SIZES][ROUNDS], one_way[SIZES][ROUNDS], two_way[SIZES][ROUNDS];

static struct message request, answer;

/* This partition has no interrupts, so only the end of its budget wakes it. */
static void wait_for_next_turn(void) { wait_for_interrupt(); }

static void measure(uint32_t size, uint32_t round) {
    const uint32_t length = length_of(size);
    wait_for_next_turn();
    uint32_t start = cycles();
    int32_t result = urtz_send(CAP_REQUESTS, &request, length);
    send[size][round] = cycles() - start;
    expect(result, 0);

    wait_for_next_turn();
    start = cycles();
    result = urtz_send_receive_donate(CAP_REQUESTS, &request, length, CAP_ANSWERS, &answer,
                                      sizeof answer, NULL);
    two_way[size][round] = cycles() - start;
    one_way[size][round] = answer.arrived_at - start;
    expect(result, (int32_t)length);
}

int main(void) { return for_each_size(measure); }
