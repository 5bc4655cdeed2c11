/* The interface between the hypervisor and its partitions.
 *
 * A guest calls with SMC and a task with SVC. r0 names a capability of the caller, r1 is the
 * operation, and r2 to r6 are its arguments. The result is in r0, and is negative for an error.
 * r1 to r3 may change, and no other register does. */
#pragma once

#include <stdint.h>

/* A capability allows operation n if bit n of its rights is set. */
enum urtz_operation {
    /* On most capabilities */
    URTZ_GRANT,  /* rights, port of the recipient -> grant id */
    URTZ_REVOKE, /* grant id, or URTZ_ALL_GRANTS */
    URTZ_DROP,   /* needs no right */
    /* On URTZ_SELF */
    URTZ_LOOKUP, /* name, length -> capability */
    URTZ_EXIT,
    /* On URTZ_ADDRESS_SPACE */
    URTZ_CREATE_PAGES, /* address, count -> capability */
    URTZ_CREATE_SLICE, /* -> capability */
    /* On pages, slices and devices */
    URTZ_MAP, /* -> the address, in r1 */
    URTZ_UNMAP,
    /* On ports. What receives returns the length, and a struct urtz_envelope in r1 to r3 */
    URTZ_SEND,                /* bytes, length */
    URTZ_RECEIVE,             /* buffer, capacity */
    URTZ_RECEIVE_BLOCKING,    /* buffer, capacity */
    URTZ_SEND_RECEIVE,        /* bytes, length, reply port, buffer, capacity */
    URTZ_SEND_RECEIVE_DONATE, /* bytes, length, reply port, buffer, capacity */
    URTZ_RECEIVE_DONATE,      /* buffer, capacity, a port of the partition to wait for */
    URTZ_WATCH,               /* whether a queued message raises an event */
    /* On URTZ_EVENT_GATE */
    URTZ_CONFIGURE, /* where to write a struct urtz_event, or 0 for no events; a task's handler */
    URTZ_FINISH,
    /* On locks */
    URTZ_LOCK,
    URTZ_TRY_LOCK,
    URTZ_UNLOCK,
    /* On a task's interrupts */
    URTZ_ENABLE,
    URTZ_DISABLE,
    URTZ_SET_PRIORITY, /* level, higher being more urgent -> the level that it got */
    URTZ_SET_PORT,     /* port */
    /* On any interrupt: a task's is unmasked again, and a guest leaves domain 0 */
    URTZ_COMPLETE,
    /* On a guest's interrupts */
    URTZ_SET_CRITICAL, /* whether it is */
    URTZ_OPERATION_COUNT,
    /* A right, and no operation: a mapping is writable */
    URTZ_WRITE = 30
};

#define URTZ_RIGHT(operation) (1U << (uint32_t)(operation))

/* The errors. */
#define URTZ_NO_CAPABILITY (-1)
#define URTZ_REVOKED (-2) /* said once; the slot is then free */
#define URTZ_DENIED (-3)
#define URTZ_BAD_ARGUMENT (-4)
#define URTZ_BAD_ADDRESS (-5)
#define URTZ_EMPTY (-6)
#define URTZ_FULL (-7)
#define URTZ_BUSY (-8)
#define URTZ_DEADLOCK (-9)
#define URTZ_STOPPED (-10)     /* the other partition has faulted or exited */
#define URTZ_INTERRUPTED (-11) /* by an event */

/* Every partition has these. */
enum urtz_fixed_capability { URTZ_SELF, URTZ_ADDRESS_SPACE, URTZ_EVENT_GATE, URTZ_FIRST_NAMED };

#define URTZ_NONE (-1)
#define URTZ_ALL_GRANTS 0U
/* Added to a reply port: the recipient may keep using its capability. */
#define URTZ_PERMANENT 0x10000U

#define URTZ_CAPABILITY_SLOTS 64U
#define URTZ_MAX_NAME_BYTES 48U
#define URTZ_MAX_MESSAGE_BYTES 512U
#define URTZ_QUEUED_PER_SENDER 8U /* at each port */
#define URTZ_PAGE_BYTES 0x100000U
#define URTZ_PAGE_OBJECTS 4U /* of each partition */
#define URTZ_PAGES_PER_OBJECT 8U
#define URTZ_SLICE_BYTES 0x1000U

enum urtz_message_kind {
    URTZ_DATA_MESSAGE,     /* its capability, if it has one, goes when it is used */
    URTZ_GRANT_MESSAGE,    /* its capability stays until it is dropped */
    URTZ_INTERRUPT_MESSAGE /* its id, in a word */
};

struct urtz_envelope {
    int32_t capability; /* granted with the message, or URTZ_NONE */
    int32_t sender;     /* URTZ_NONE unless the port is privileged */
    uint32_t kind;
};

struct urtz_event {
    uint32_t port; /* the capability that watches it */
    uint32_t queued;
};

/* Lines that no device uses. Each guest has its own copy of them. */
#define URTZ_SOFTWARE_IRQ 90U
#define URTZ_EVENT_IRQ 91U

/* With tickless timekeeping, the hypervisor counts the periods of the tick timer that a guest
 * missed in the word at this offset of the guest's memory. */
#define URTZ_MISSED_TICKS_OFFSET 0x20U
