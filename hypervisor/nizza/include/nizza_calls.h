/* What a Secure task sees of the kernel. nizza.h has these calls as C functions.
 *
 * A call is `svc #0` with the operation in r0, a thread in r1 and a message in r2 to r5. It returns
 * an error, or else the sender, in r0, and a message in r2 to r5. The first thread of a task has
 * the task's number. */
#pragma once

#include "world.h"

enum nizza_operation {
    NIZZA_SEND,     /* waits until the thread has taken the message */
    NIZZA_CALL,     /* and then for its reply */
    NIZZA_REPLY,    /* to a thread that waits for this one's */
    NIZZA_RECEIVE,  /* from anyone: interrupts first, then the alarm, notices, and threads */
    NIZZA_NOTIFY,   /* never waits */
    NIZZA_COMPLETE, /* word 0: an interrupt, which comes once more, to this thread */
    NIZZA_ALARM,    /* word 0: whether to set it; word 1: when, less than 2^31 ticks from now */
    NIZZA_NOW,      /* returns the ticks in word 0 */
    NIZZA_START,    /* words: a function, its stack, a priority; returns the new thread */
    NIZZA_EXIT,     /* ends this thread */
};

#define NIZZA_WORDS 4U
#define NIZZA_MAX_THREADS 32U

/* Senders that are not threads. */
enum {
    /* A call to it, with the address of a VM state in word 0, enters the normal world. The answer
     * is an exit, or any other message that arrives first. */
    NIZZA_VM = NIZZA_MAX_THREADS,
    NIZZA_FROM_INTERRUPT, /* word 0: its number */
    NIZZA_FROM_ALARM,
    NIZZA_FROM_NOTICE, /* word 0: a bit for each task that has sent one */
};

enum {
    NIZZA_BAD_ARGUMENT = -1,
    NIZZA_FORBIDDEN = -2,
    NIZZA_GONE = -3, /* the thread has ended, or has never run */
    NIZZA_NO_ROOM = -4,
};

/* Word 0 of an exit. A precise abort has its status in word 1, and its address in word 2. */
enum nizza_exit {
    NIZZA_EXIT_CALL,
    NIZZA_EXIT_PREFETCH_ABORT,
    NIZZA_EXIT_DATA_ABORT,
    NIZZA_EXIT_IMPRECISE_ABORT,
};

struct nizza_context {
    uint32_t r[15], pc, cpsr;
};

/* It lies in the VMM's memory. The kernel loads it at each entry and fills it at each exit. */
struct nizza_vm_state {
    uint32_t interrupt_exits; /* first, where a debugger finds it */
    uint32_t exited_at;
    struct nizza_context context;
    struct mode_registers modes;
    struct cp15_registers cp15;
    struct vfp_registers vfp;
    uint32_t irq; /* whether the guest's IRQ line is asserted */
    /* Cycle counts, with `measure`. The last two are of the first entry since they were cleared. */
    uint32_t trapped, saved, loading, loaded;
};
