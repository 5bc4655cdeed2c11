// The default handler, and the calls that change world and mode.
#include "cases.h"

enum { SERVICE = 0x5E471CE5, IMPRECISE = 0x406, DEBUG_EVENT = 2, STATUS = 0x40F };

Handler volatile handlers[8];
volatile uint32_t exceptions;
volatile bool quiet;

void return_to_caller(void);

// Has the handler of an SVC or SMC run a routine.
#define SERVE(instruction, routine, first, second)                                                 \
    ({                                                                                             \
        register uint32_t r0 __asm__("r0") = first;                                                \
        register uint32_t r1 __asm__("r1") = second;                                               \
        register Routine* r2 __asm__("r2") = routine;                                              \
        register uint32_t r3 __asm__("r3") = SERVICE;                                              \
        __asm__ volatile(instruction : "+r"(r0), "+r"(r3) : "r"(r1), "r"(r2) : "memory");          \
        r0;                                                                                        \
    })

uint32_t in_monitor(Routine* routine, uint32_t first, uint32_t second) {
    return SERVE("smc 0", routine, first, second);
}

static uint32_t change_scr(uint32_t raised, uint32_t lowered) {
    const uint32_t old = GET(SCR);
    SET(SCR, (old & ~lowered) | raised);
    return old;
}

void secure(void) { in_monitor(change_scr, 0, SCR_NS); }
void non_secure(void) { in_monitor(change_scr, SCR_NS, 0); }
void user(void) { DO("cps #0x10"); }
void privileged(void) { SERVE("svc 0", 0, 0, 0); }

void dispatch(struct Frame* frame) {
    if (frame->exception != CALL || frame->r[3] != SERVICE) {
        const Handler handler = handlers[frame->exception];
        (handler ? handler : note_and_go_on)(frame);
        return;
    }
    frame->r[3] = 0;
    if (frame->r[2]) {
        frame->r[0] = ((Routine*)frame->r[2])(frame->r[0], frame->r[1]);
    } else {
        frame->spsr |= SYS;
    }
}

struct Fault {
    uint32_t status, address;
};

static struct Fault fault_of(const struct Frame* frame) {
    const bool monitor = frame->vectors == MONITOR_VECTORS;
    const uint32_t scr = monitor ? change_scr(0, SCR_NS) : 0;
    const bool data = frame->exception == DATA_ABORT;
    const struct Fault fault = {data ? GET(DFSR) : GET(IFSR), data ? GET(DFAR) : GET(IFAR)};
    if (monitor) {
        SET(SCR, scr);
    }
    return fault;
}

static void skip_instruction(struct Frame* frame, uint32_t address) {
    const bool narrow = (frame->spsr & PSR_T) && *(const uint16_t*)address < 0xE800;
    frame->lr = address + (narrow ? 2 : 4);
    uint32_t it = (frame->spsr >> 8 & 0xFC) | (frame->spsr >> 25 & 3);
    it = it & 7 ? (it & 0xE0) | (it << 1 & 0x1F) : 0;
    frame->spsr = (frame->spsr & ~PSR_IT) | (it & 0xFC) << 8 | (it & 3) << 25;
}

void go_on(struct Frame* frame) {
    switch (frame->exception) {
    case UNDEFINED:
        skip_instruction(frame, frame->lr - (frame->spsr & PSR_T ? 2 : 4));
        break;
    case PREFETCH_ABORT:
        if ((fault_of(frame).status & STATUS) == DEBUG_EVENT) {
            skip_instruction(frame, frame->lr - 4);
        } else {
            frame->lr = (uint32_t)return_to_caller;
            frame->spsr &= ~(PSR_T | PSR_IT);
        }
        break;
    case DATA_ABORT:
        if ((fault_of(frame).status & STATUS) == IMPRECISE) {
            frame->lr -= 8;
        } else {
            skip_instruction(frame, frame->lr - 8);
        }
        break;
    case INTERRUPT:
    case FAST_INTERRUPT:
        frame->lr -= 4;
        break;
    default:
        break;
    }
}

void name_exception(const struct Frame* frame) {
    static const char* const tables[] = {"", "ns_", "monitor_"};
    static const char* const names[] = {"reset", "undefined", "call", "prefetch",
                                        "data",  "unused",    "irq",  "fiq"};
    say(tables[frame->vectors]);
    append(names[frame->exception]);
}

// Architecturally unknown parts are left out.
static void append_fault(struct Fault fault) {
    const uint32_t status = fault.status & STATUS;
    append("(");
    append_number(status == IMPRECISE ? fault.status & 0x140F : fault.status);
    if (status != IMPRECISE && status != DEBUG_EVENT) {
        append(",");
        append_address(fault.address);
    }
    append(")");
}

void note_and_go_on(struct Frame* frame) {
    ++exceptions;
    const bool interrupt = frame->exception >= INTERRUPT;
    const uint32_t id = interrupt ? ICCIAR : 0;
    if (!quiet) {
        name_exception(frame);
        if (interrupt) {
            append("(");
            append_number(id);
            append(")");
        } else if (frame->exception >= PREFETCH_ABORT) {
            append_fault(fault_of(frame));
        }
    }
    if (id == TIMER_ID) {
        TIMER_EVENT = 1;
    }
    if (interrupt) {
        ICCEOIR = id;
    }
    go_on(frame);
}
