/* The console belongs to the system, so a boot that succeeds prints nothing. */
#include "fsbl.h"

#define CONSOLE ((struct uart*)CONSOLE_BASE)
#define UART_TRANSMIT_ACTIVE BIT(11)

static volatile bool usable;

void start_console(void) {
    uart_start(CONSOLE, UART_HZ);
    usable = true;
}

static void print(const char* text) {
    while (*text != '\0') {
        uart_put(CONSOLE, *text++);
    }
}

void last_words(const char* subject, const char* complaint) {
    if (!usable) {
        return;
    }
    usable = false; /* in case the UART is what faults */
    print("fsbl: ");
    print(subject);
    print(": ");
    print(complaint);
    print("\n");
    while ((CONSOLE->status & (UART_TRANSMIT_EMPTY | UART_TRANSMIT_ACTIVE)) !=
           UART_TRANSMIT_EMPTY) {
    }
}
