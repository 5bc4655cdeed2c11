/* The VMM: one unprivileged task for each VM, which gives it the devices of nizza_abi.h.
 * Whatever comes from the guest is copied once, and then checked. */
#pragma once

#include "guest.h"
#include "nizza_abi.h"

/* A register's handlers return a status. */
struct device {
    uint32_t (*read)(uint32_t address, uint32_t* value);
    uint32_t (*write)(uint32_t address, uint32_t value);
};

#define DEVICE_COUNT 7U

extern const struct device interrupt_controller, timer, serial, block, network, screen;
extern struct nizza_vm_state vm_state;

extern struct vm_counts {
    uint32_t call_exits, injected, injected_timer, refused;
} vm_counts;

/* For a `read`. */
static inline uint32_t give(uint32_t* value, uint32_t given) {
    *value = given;
    return NIZZA_OK;
}

static inline bool in_guest(uint32_t address, uint32_t length) {
    return length <= GUEST_BYTES && address - GUEST_BASE <= GUEST_BYTES - length;
}

/* interrupt_controller.c */
void raise_irq(uint32_t id);
bool irq_asserted(void);

/* Events of the backends. */
void on_alarm(void);
void on_network_notice(void);

/* ring.c */
struct ring {
    volatile struct nizza_ring* shared;
    uint32_t finished; /* the guest can overwrite its copy */
};

uint32_t ring_place(struct ring* ring, uint32_t address);
/* How many slots are on offer. None, if the guest's count is impossible. */
uint32_t ring_offered(const struct ring* ring);
struct nizza_slot ring_front(const struct ring* ring);
void ring_finish(struct ring* ring, uint32_t status, uint32_t length);

/* faults.c. Returns whether the guest can go on. */
bool on_fault(const struct nizza_message* exit);

/* measure.c */
void measure_arrival(uint32_t now, bool is_request);
void measure_handled(uint32_t now);
void measure_lateness(uint32_t ticks);
