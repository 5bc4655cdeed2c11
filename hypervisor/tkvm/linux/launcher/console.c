/* A guest's UART. It sends at once, so only receiving interrupts. */
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/time.h>
#include <unistd.h>

#include "launcher.h"

enum { DATA = 0x00, FLAGS = 0x18, MASK = 0x38, RAW_STATUS = 0x3C, MASKED_STATUS = 0x40 };
#define NOTHING_RECEIVED (1U << 4)
#define NOTHING_TO_SEND (1U << 7)
#define RECEIVE_INTERRUPT (1U << 4)
#define POLL_MICROSECONDS 20000

static const char* prefix;
static bool line_begun, has_terminal, raised;
static uint32_t mask;
static uint8_t input[256];
static ssize_t received, taken;

static void leave_guest(int signal) { (void)signal; }

/* Only a VM in a terminal's foreground has input. No other is disturbed by the timer. */
void console_start(const char* name) {
    prefix = name;
    setvbuf(stdout, NULL, _IOLBF, 0);
    has_terminal = tcgetpgrp(STDIN_FILENO) == getpgrp();
    if (has_terminal) {
        const struct sigaction action = {.sa_handler = leave_guest, .sa_flags = SA_RESTART};
        const struct itimerval timer = {{0, POLL_MICROSECONDS}, {0, POLL_MICROSECONDS}};
        sigaction(SIGALRM, &action, NULL);
        setitimer(ITIMER_REAL, &timer, NULL);
    }
}

static uint32_t status(void) { return taken < received ? RECEIVE_INTERRUPT : 0; }

static void update(const struct vm* vm) {
    if (raised != !!(status() & mask)) {
        raised = !raised;
        vm_set_line(vm, VM_UART_SPI, raised);
    }
}

void console_poll(const struct vm* vm) {
    fflush(stdout);
    struct pollfd terminal = {.fd = STDIN_FILENO, .events = POLLIN};
    if (has_terminal && !status() && poll(&terminal, 1, 0) > 0) {
        taken = 0;
        received = read(STDIN_FILENO, input, sizeof input);
        line_begun = false; /* the terminal has echoed a whole line */
        update(vm);
    }
}

uint32_t console_read(const struct vm* vm, uint32_t offset) {
    switch (offset) {
    case DATA: {
        const uint32_t character = status() ? input[taken++] : 0;
        update(vm);
        return character;
    }
    case FLAGS:
        return NOTHING_TO_SEND | (status() ? 0 : NOTHING_RECEIVED);
    case MASK:
        return mask;
    case RAW_STATUS:
        return status();
    case MASKED_STATUS:
        return status() & mask;
    default:
        return 0;
    }
}

void console_write(const struct vm* vm, uint32_t offset, uint32_t value) {
    const uint8_t character = value;
    if (offset == MASK) {
        mask = value;
        update(vm);
    } else if (offset == DATA && character != '\r') {
        if (!line_begun) {
            printf("%s: ", prefix);
        }
        putchar(character);
        line_begun = character != '\n';
    }
}
