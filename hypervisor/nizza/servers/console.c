/* Drives the console's UART for all tasks and VMs. It never polls, so a client that prints without
 * end takes no time from those below it: it waits for its reply. */
#include "nizza_console.h"

#define UART ((struct uart*)CONSOLE_BASE)
#define BUFFER_BYTES 4096U

struct buffer {
    uint32_t added, removed;
    uint8_t bytes[BUFFER_BYTES];
};

static struct buffer output, input;

/* Each thread's last write, and a bit for each that waits for room. */
static struct nizza_message writes[NIZZA_MAX_THREADS];
static uint32_t waiting;

static uint32_t room_in(const struct buffer* buffer) {
    return BUFFER_BYTES - (buffer->added - buffer->removed);
}

static void add(struct buffer* buffer, uint8_t byte) {
    if (room_in(buffer)) {
        buffer->bytes[buffer->added++ % BUFFER_BYTES] = byte;
    }
}

static uint32_t take(struct buffer* buffer) {
    return buffer->added == buffer->removed ? NIZZA_SERIAL_EMPTY
                                            : buffer->bytes[buffer->removed++ % BUFFER_BYTES];
}

static void transmit(void) {
    while (output.added != output.removed && !(UART->status & UART_TRANSMIT_FULL)) {
        UART->fifo = take(&output);
    }
}

/* Those that wait take turns. */
static void accept_writes(void) {
    static uint32_t thread;
    while (waiting && room_in(&output) >= CONSOLE_BYTES) {
        const uint32_t later = waiting & ~1U << thread;
        thread = (uint32_t)__builtin_ctz(later ? later : waiting);
        waiting &= ~BIT(thread);
        const uint8_t* const text = (const uint8_t*)&writes[thread].words[1];
        for (uint32_t n = 0; n < writes[thread].words[0] && n < CONSOLE_BYTES; n++) {
            add(&output, text[n]);
        }
        nizza_reply(thread, (struct nizza_message){{0}});
    }
}

static void on_interrupt(void) {
    UART->interrupt_status = ~0U;
    const uint32_t before = input.added;
    while (!(UART->status & UART_RECEIVE_EMPTY)) {
        add(&input, (uint8_t)UART->fifo);
    }
    if (input.added != before) {
        nizza_notify(READER);
    }
    nizza_complete(CONSOLE_IRQ);
}

int main(void) {
    uart_start(UART, UART_HZ);
    UART->receive_trigger = 1;
    UART->interrupt_enable = UART_RECEIVE_TRIGGER | UART_TRANSMIT_EMPTY;
    on_interrupt();
    for (;;) {
        struct nizza_message message;
        const uint32_t sender = (uint32_t)nizza_receive(&message);
        if (sender == NIZZA_FROM_INTERRUPT) {
            on_interrupt();
        } else if (sender >= NIZZA_MAX_THREADS) {
            continue;
        } else if (message.words[0] == CONSOLE_READ) {
            const uint32_t byte = sender == READER ? take(&input) : NIZZA_SERIAL_EMPTY;
            nizza_reply(sender, (struct nizza_message){{byte}});
        } else {
            writes[sender] = message;
            waiting |= BIT(sender);
        }
        accept_writes();
        transmit();
    }
}
