/* Times the hypercalls that do not block. It sends to a port of its own, where nobody waits. */
#include "common.h"

uint32_t send[SIZES][ROUNDS], receive[SIZES][ROUNDS], send_receive[SIZES][ROUNDS];

static struct message outgoing, incoming;

static void measure(uint32_t size, uint32_t round) {
    const uint32_t length = length_of(size);
    uint32_t start = cycles();
    int32_t result = urtz_send(CAP_QUEUE, &outgoing, length);
    send[size][round] = cycles() - start;
    expect(result, 0);

    start = cycles();
    result = urtz_receive(CAP_QUEUE, &incoming, sizeof incoming, NULL);
    receive[size][round] = cycles() - start;
    expect(result, (int32_t)length);

    start = cycles();
    result = urtz_send_receive(CAP_QUEUE, &outgoing, length, CAP_ANSWERS, &incoming,
                               sizeof incoming, NULL);
    send_receive[size][round] = cycles() - start;
    expect(result, URTZ_EMPTY);

    struct urtz_envelope envelope;
    expect(urtz_receive(CAP_QUEUE, &incoming, sizeof incoming, &envelope), (int32_t)length);
    expect(urtz_drop(envelope.capability), 0);
}

int main(void) { return for_each_size(measure); }
