/* The Juno's GIC-400. */
#pragma once

#include "juno.h"

#define GIC_IDS 224U
#define GICD_BASE 0x2C010000UL
#define GICC_BASE 0x2C02F000UL

#include "../gic_registers.h"

/* Enables an interrupt, and sends it to this core if it is a shared one. */
static inline void gic_route(uint32_t id, uint8_t priority) {
    GICD->priority[id] = priority;
    if (id >= GIC_FIRST_SHARED_ID) {
        GICD->targets[id] = GICD->targets[0]; /* which reads as the reader's own bit */
    }
    gic_enable(id);
}
