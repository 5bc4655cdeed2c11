/* What guests may ask of the hypervisor. docs/hypervisor.md describes each call. */
#pragma once

/* The S-VM's SVC numbers. All others go to its own handler. */
#define TZM_SVC_YIELD 0xF0
#define TZM_SVC_CALL 0xF1

/* Calls take their number in r0 and up to three arguments, and return a result or an error. */
#define TZM_SEND 0    /* to, bytes, length */
#define TZM_RECEIVE 1 /* from, buffer, capacity: the length */
#define TZM_STATUS 2  /* partition: 0 while it runs, else the exception that halted it */
#define TZM_YIELD 3   /* a Non-secure guest ends its slice */

#define TZM_INVALID (-1)     /* no such call or partition, or a bad length */
#define TZM_DENIED (-2)      /* not the caller's memory, or not its peer */
#define TZM_WOULD_BLOCK (-3) /* the mailbox is full, or empty */

#define TZM_MESSAGE_BYTES 64
