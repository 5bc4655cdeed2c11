#include "gic.h"

struct Gic gic;
volatile uint64_t acknowledging;

void gic_on(void) {
    GICD_CTLR = GROUP0 | GROUP1;
    GICC(PMR) = 0xFF;
    GICC(CTLR) = GROUP0 | GROUP1 | ACK_CTL | FIQ_EN;
}

void enable_interrupt(unsigned id, unsigned group, unsigned priority) {
    GICD_IGROUPR(id) = (GICD_IGROUPR(id) & ~BIT_OF(id)) | (group == GROUP1 ? BIT_OF(id) : 0);
    GICD_IPRIORITYR(id) = priority;
    GICD_ITARGETSR(id) = BIT(this_core());
    GICD_ISENABLER(id) = BIT_OF(id);
}

void pend(unsigned id) {
    GICD_ISPENDR(id) = BIT_OF(id);
    SYNC();
}
