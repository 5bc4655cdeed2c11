#include "runtime.h"

#if defined ON_NIZZA
void console_start(void) {} /* `print` is in Nizza's part of the runtime */
#elif defined CONSOLE_PORT
void console_start(void) {}

/* The driver runs on this partition's time until it has taken the text. */
void print(const char* text) {
    for (size_t left = strlen(text); left > 0;) {
        const size_t length = left < URTZ_MAX_MESSAGE_BYTES ? left : URTZ_MAX_MESSAGE_BYTES;
        urtz_send_receive_donate(CONSOLE_PORT, text, length, CAP_PRINTED, NULL, 0, NULL);
        text += length;
        left -= length;
    }
}
#elif defined CONSOLE_BASE
void console_start(void) { uart_start((struct uart*)CONSOLE_BASE, UART_HZ); }

void print(const char* text) {
    for (; *text; text++) {
        uart_put((struct uart*)CONSOLE_BASE, *text);
    }
}
#else
void console_start(void) {}

void print(const char* text) { (void)text; }
#endif

/* Writes backwards from `end`, and returns the first digit. */
static char* format_number(char* end, uint32_t number) {
    do {
        *--end = (char)('0' + number % 10);
        number /= 10;
    } while (number);
    return end;
}

void print_number(uint32_t number) {
    char digits[11] = "";
    print(format_number(&digits[10], number));
}

/* In one piece, so that lines from partitions that share a driver do not mix. */
void report(const char* name, uint32_t value) {
    char line[80];
    char* first = &line[sizeof line - 2];
    memcpy(first, "\n", 2);
    first = format_number(first, value);
    *--first = ' ';
    const size_t length = strlen(name);
    if (length <= (size_t)(first - line)) {
        first = memcpy(first - length, name, length);
    } else {
        print(name);
    }
    print(first);
}
