/* A task that shares its UART: it writes what it is sent at the port `console`, then answers. */
#include "guest.h"

int main(void) {
    static char text[URTZ_MAX_MESSAGE_BYTES];
    const int32_t port = urtz_lookup("console");
    for (;;) {
        struct urtz_envelope envelope;
        const int32_t length = urtz_receive_blocking(port, text, sizeof text, &envelope);
        if (length < 0) {
            return 1;
        }
        for (int32_t n = 0; n < length; n++) {
            uart_put((struct uart*)CONSOLE_BASE, text[n]);
        }
        if (envelope.kind == URTZ_DATA_MESSAGE) {
            urtz_send(envelope.capability, NULL, 0);
        } else {
            urtz_drop(envelope.capability); /* or a client could fill the capability space */
        }
    }
}
