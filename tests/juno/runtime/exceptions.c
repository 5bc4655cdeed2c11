// The default handler.
#include "gic.h"

Handler volatile handler;
volatile uint32_t exceptions;
volatile bool quiet;

#define OF_LEVEL(frame, name)                                                                      \
    ((frame)->level == 1   ? GET(name##_el1)                                                       \
     : (frame)->level == 2 ? GET(name##_el2)                                                       \
                           : GET(name##_el3))

void dispatch(struct Frame* frame) { (handler ? handler : note_and_go_on)(frame); }

uint64_t syndrome_of(const struct Frame* frame) { return OF_LEVEL(frame, esr); }

void go_on(struct Frame* frame) {
    if (kind_of(frame) != SYNCHRONOUS) {
        return;
    }
    const unsigned class = syndrome_of(frame) >> 26;
    frame->spsr &= ~PSR_IL;
    if (class >= EC_FETCH_BELOW && class <= EC_PC_ALIGNMENT) {
        frame->elr = frame->x[30];
    } else if (class != EC_SVC && class != EC_HVC && (class != EC_SMC || frame->level != 3)) {
        frame->elr += 4;
    }
}

// Addresses are noted only where the architecture defines them.
static void append_addresses(const struct Frame* frame, uint64_t syndrome) {
    enum { S1PTW = BIT(7), PERMISSION = 0xC, EXTERNAL = 0x10 };
    const unsigned class = syndrome >> 26, status = syndrome & 0x3F;
    if (class < EC_FETCH_BELOW || class > EC_DATA) {
        return;
    }
    append(",");
    append_number(OF_LEVEL(frame, far));
    const bool from_guest = class == EC_FETCH_BELOW || class == EC_DATA_BELOW;
    if (frame->level == 2 && from_guest && (GET(hcr_el2) & (HCR_VM | HCR_DC)) &&
        status < (syndrome & S1PTW ? EXTERNAL : PERMISSION)) {
        append(",");
        append_number(GET(hpfar_el2));
    }
}

static uint32_t serve_interrupt(const struct Frame* frame) {
    const uint64_t interface = frame->level == 1 && acknowledging ? acknowledging : gic.cpu;
    const uint32_t id = REG(interface + IAR);
    if (id == TIMER_ID) {
        SET(cntp_ctl_el0, 0);
    } else if (id == VIRTUAL_TIMER_ID) {
        SET(cntv_ctl_el0, 0);
    } else if (id == HYP_TIMER_ID) {
        SET(cnthp_ctl_el2, 0);
    } else if (id == SECURE_TIMER_ID) {
        SET(cntps_ctl_el1, 0);
    }
    REG(interface + EOIR) = id;
    return id;
}

void note_and_go_on(struct Frame* frame) {
    static const char* const names[] = {"el", "irq", "fiq", "serror"};
    ++exceptions;
    const enum Kind kind = kind_of(frame);
    uint64_t cause = kind == IRQ || kind == FIQ ? serve_interrupt(frame) : syndrome_of(frame);
    if (!on_juno && cause >> 26 == EC_DATA) {
        cause &= ~0x1FFC000; // QEMU describes EL2's own accesses as if they were a guest's
    }
    if (!quiet) {
        say(names[kind]);
        append_number(frame->level);
        append("(");
        append_number(cause);
        if (kind == SYNCHRONOUS) {
            append_addresses(frame, cause);
        }
        append(")");
    }
    go_on(frame);
}
