/* A guest or task that does what the test writes in its mailbox. See urtz_rig.py. */
#include "guest.h"
#include "mmu.h"

enum command {
    CALL,
    LOAD,
    STORE,
    JUMP,
    UNDEFINED,
    USE_VFP,
    HANDLE_EVENTS,
    ECHO,
    /* For guests */
    ATTACH,
    RETURN,
    START_TICK,
    MARK_REGISTERS,
    COUNT_MARKS,
    UNCACHE
};

volatile struct {
    uint32_t waiting, command, arguments[7], results[4];
} mailbox;

volatile uint32_t polls, ticks, interrupts, depth, events, event_port;
volatile uint32_t initialised = 1; /* then 2, only if the image is fresh */
uint32_t buffer[256] __attribute__((aligned(32)));

static void serve(void);

static void on_event(const struct urtz_event* event) {
    event_port = event->port;
    events++;
}

/* Sends numbers to its own port, and returns how many came back, each exactly once. */
static uint32_t echo(int32_t port, uint32_t count) {
    uint32_t good = 0;
    for (uint32_t n = 0; n < count; n++) {
        uint32_t back = ~n;
        good += urtz_send(port, &n, sizeof n) == 0 &&
                urtz_receive(port, &back, sizeof back, NULL) == sizeof back && back == n &&
                urtz_receive(port, NULL, 0, NULL) == URTZ_EMPTY;
    }
    return good;
}

#if !IS_TASK
static void on_tick(void) { ticks += tick_acknowledge(); }

/* It stays in the handler, open to more urgent interrupts, until it is told to return. */
static void on_interrupt(void) {
    interrupts++;
    depth++;
    irq_unmask();
    serve();
    depth--;
}

/* A mark in each VFP register, in banked registers of three modes, and in CP15. */
#define MARKS 74
#define BANKED(operation)                                                                          \
    "cps #0x11\n" operation " r0!, {r8-r12}\n cps #0x17\n" operation " r0!, {lr}\n"                \
    "cps #0x1B\n" operation " r0!, {lr}\n cps #0x13\n"

static void mark_registers(uint32_t seed) {
    for (uint32_t n = 0; n < MARKS; n++) {
        buffer[n] = seed + n;
    }
    register uint32_t* from __asm__("r0") = buffer;
    __asm__ volatile("vldm r0!, {d0-d15}\n vldm r0!, {d16-d31}\n" BANKED("ldm")
                     : "+r"(from)::"memory");
    write_tpidrurw(from[0]);
    write_tpidrprw(from[1]);
    write_dfar(from[2]);
}

static uint32_t count_marks(uint32_t seed) {
    register uint32_t* to __asm__("r0") = buffer;
    __asm__ volatile("vstm r0!, {d0-d15}\n vstm r0!, {d16-d31}\n" BANKED("stm")
                     : "+r"(to)::"memory");
    to[0] = read_tpidrurw();
    to[1] = read_tpidrprw();
    to[2] = read_dfar();
    uint32_t count = 0;
    for (uint32_t n = 0; n < MARKS; n++) {
        count += buffer[n] == seed + n;
    }
    return count;
}

static void uncache_second_megabyte(void) {
    map_section(MEMORY_BASE + SECTION_BYTES,
                (MEMORY_BASE + SECTION_BYTES) | SECTION_UNCACHED | SECTION_USER_WRITE);
}
#endif

static uint32_t obey(uint32_t command, const volatile uint32_t* a) {
    switch (command) {
    case CALL: {
        struct urtz_envelope envelope;
        const int32_t result = urtz_call(a[0], a[1], a[2], a[3], a[4], a[5], a[6], &envelope);
        mailbox.results[1] = envelope.capability;
        mailbox.results[2] = envelope.sender;
        mailbox.results[3] = envelope.kind;
        return result;
    }
    case LOAD:
        return REGISTER(a[0]);
    case STORE:
        REGISTER(a[0]) = a[1];
        dsb();
        break;
    case JUMP:
        ((void (*)(void))a[0])();
        break;
    case UNDEFINED:
        __builtin_trap();
    case USE_VFP:
        __asm__ volatile(".inst 0xEEB00B40"); /* vmov.f64 d0, d0 */
        break;
    case HANDLE_EVENTS:
        return handle_events(on_event);
    case ECHO:
        return echo(a[0], a[1]);
#if !IS_TASK
    case ATTACH:
        irq_attach(a[0], a[1], on_interrupt);
        break;
    case START_TICK:
        tick_start(IRQ_DEFAULT_PRIORITY, on_tick);
        break;
    case MARK_REGISTERS:
        mark_registers(a[0]);
        break;
    case COUNT_MARKS:
        return count_marks(a[0]);
    case UNCACHE:
        uncache_second_megabyte();
        break;
#endif
    }
    return 0;
}

static void serve(void) {
    for (;; polls++) {
        /* An interrupt that the command raises is taken after its answer. */
        if (mailbox.waiting) {
            const uint32_t command = mailbox.command;
#if !IS_TASK
            irq_mask();
#endif
            mailbox.results[0] = obey(command, mailbox.arguments);
            mailbox.waiting = 0;
            if (command == RETURN) {
                return;
            }
#if !IS_TASK
            irq_unmask();
#endif
        }
    }
}

int main(void) {
    initialised++;
    serve();
    return 0;
}
