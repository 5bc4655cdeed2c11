/* Answers each request that has a reply capability with as many bytes, and says when it came. */
#include "common.h"

int main(void) {
    static struct message request, answer;
    for (;;) {
        struct urtz_envelope envelope;
        const int32_t length =
            urtz_receive_blocking(CAP_REQUESTS, &request, sizeof request, &envelope);
        answer.arrived_at = cycles();
        if (envelope.capability != URTZ_NONE) {
            urtz_send(envelope.capability, &answer, (uint32_t)length);
        }
    }
}
