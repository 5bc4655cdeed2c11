/* A hypervisor for TrustZone-M, after Pinto et al., "Virtualization on TrustZone-enabled
 * Microcontrollers? Voila!" (RTAS 2019). It shares the Secure world with the S-VM, and runs
 * Non-secure guests when that yields. A core without an S-VM has an idle loop in its place, so the
 * AMP slave is the same code as the single-core hypervisor. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "hypercalls.h"
#include "layout.h"
#include "musca_a.h"
#include "system.h"

#define IRQ_WORDS 3
#define GUEST_SAU_REGIONS 7 /* region 0 is the gateway */
/* It beats everything Non-secure, which AIRCR.PRIS puts from 0x80. An S-VM switches tasks at this
 * priority or a lower one, or it would do so in the middle of our handlers. */
#define HYPERVISOR_PRIORITY 0x60

struct range {
    uint32_t base, size;
};

/* From the system file. */
struct partition {
    uint8_t core;
    bool secure;
    bool start;
    int8_t message_irq; /* negative for none */
    uint32_t sends_to;  /* a bit for each partition */
    uint32_t irqs[IRQ_WORDS];
    struct range regions[GUEST_SAU_REGIONS]; /* code, what holds the stack, then the rest */
};

struct non_secure_memory {
    struct mpc* mpc;
    struct range range; /* within that memory */
};

struct non_secure_ports {
    reg32* ppc;
    uint32_t ports;
};

/* With the frame that the hardware stacks, this is a VM's control block. The order is that of one
 * STM of r2-r12 and LR. */
struct context {
    uint32_t special; /* the S-VM's CONTROL_S, or a guest's PRIMASK_NS */
    uint32_t msp_s;
    uint32_t r4_r11[8];
    uint32_t msplim_s;
    uint32_t exc_return;
};

/* The banked state, which moves only when guests take turns. */
struct guest_state {
    uint32_t msp, psp, msplim, psplim, control, basepri, faultmask;
    uint32_t vtor, prigroup, scr, ccr, shpr[3], shcsr, pending, mmfar;
    uint32_t systick_csr, systick_rvr, systick_cvr;
    uint32_t mpu_ctrl, mpu_rnr, mpu_mair[2], mpu_regions[MPU_REGIONS][2];
    uint32_t enabled_irqs[IRQ_WORDS];
};

struct guest {
    struct context context; /* first, for the world switch */
    const struct partition* partition;
    volatile uint32_t halted_by;
    struct guest_state state;
    uint64_t nmi_reserve[32]; /* below the limit, which only NMI and HardFault ignore */
    uint64_t gateway_stack[64];
};

typedef void (*handler)(void);

/* VTOR_S always points into this, which is how a core finds its own. */
struct core {
    handler active[VECTOR_COUNT]; /* while the S-VM runs */
    struct context s_vm;
    struct guest* guest; /* the one whose turn it is, or none */
    handler s_vm_svc;
    uint32_t number;
    uint32_t overrun;
    handler passive[VECTOR_COUNT]; /* while a guest runs */
    uint32_t abandoned_irqs[IRQ_WORDS];
} __attribute__((aligned(CORE_BYTES)));

_Static_assert(offsetof(struct core, s_vm) == CORE_S_VM, "see layout.h");
_Static_assert(offsetof(struct core, guest) == CORE_GUEST, "see layout.h");
_Static_assert(offsetof(struct core, s_vm_svc) == CORE_S_VM_SVC, "see layout.h");
_Static_assert(offsetof(struct core, number) == CORE_NUMBER, "see layout.h");
_Static_assert(offsetof(struct core, passive) == CORE_PASSIVE, "see layout.h");
_Static_assert(sizeof(struct core) == CORE_BYTES, "see layout.h");

extern const struct partition partitions[PARTITION_COUNT];
extern struct guest guests[PARTITION_COUNT]; /* the S-VM's is unused */

static inline struct core* this_core(void) { return (struct core*)(SCB->vtor & ~(CORE_BYTES - 1)); }

/* isolation.c */
void partition_board(void);
void protect_core(void);
void open_to(const struct partition* partition);
void close_to(const struct partition* partition);

/* guests.c */
void create_guests(struct core* core);
void halt_guest(uint32_t cause);
uint32_t next_abandoned_irq(void);
uint32_t rotate_guests(void);

/* guest_state.c */
void save_guest(struct guest* guest);
void restore_guest(const struct guest_state* state);

/* messages.c */
int32_t guest_hypercall(uint32_t number, uint32_t a, uint32_t b, uint32_t c);
void s_vm_hypercall(struct frame* frame);
void doorbell_handler(void);

/* switch.S */
void svc_entry(void);
void passive_entry(void);
void guest_fault_entry(void);
void slice_handler(void);
__attribute__((noreturn)) void enter_s_vm(const handler* vectors);
