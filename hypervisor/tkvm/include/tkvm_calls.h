/* The Secure monitor calls of the Normal world, in the SMC Calling Convention's range for a
 * Trusted OS. Arguments go in x1-x3 and the result comes back in x0.
 *
 * w7 says who calls. It is zero for the Normal world's own kernel, which may also act for a client
 * by giving that client's number. KVM overwrites it when it forwards a guest's call. */
#pragma once

#define TKVM_CALL(number) (0xF2000000U + (number))
#define TKVM_IS_CALL(function) (((function) & ~0xFFU) == TKVM_CALL(0))

/* Runs the Secure world until it gives the processor back. */
#define TKVM_YIELD TKVM_CALL(0)
/* (client, address, size) Gives a client its window: the Normal memory, in one piece, that holds
 * its messages and all that it shares. Only the kernel may. */
#define TKVM_ATTACH TKVM_CALL(1)
/* (client) Closes the client's sessions and takes its window away. Only the kernel may. */
#define TKVM_DETACH TKVM_CALL(2)
/* (offset) Queues the message at that offset of the caller's window. TKVM_INTERRUPT follows. */
#define TKVM_SUBMIT TKVM_CALL(3)
/* Returns a bit for each client that has had an answer since the last time. Only the kernel may. */
#define TKVM_COLLECT TKVM_CALL(4)
/* (client, low, high) Says who an attached client is, once, in 16 bytes that are not all zero and
 * that mean the same after a reboot, such as a VM's name. Its keys are kept under them, so a client
 * without an identity has none. Only the kernel may. */
#define TKVM_IDENTIFY TKVM_CALL(5)

#define TKVM_OK 0
#define TKVM_UNKNOWN_CALL (-1)
#define TKVM_INVALID (-2)
#define TKVM_DENIED (-3)
#define TKVM_BUSY (-4)

#define TKVM_KERNEL 0
#define TKVM_CLIENTS 8 /* with the kernel */

/* An edge-triggered interrupt of the Normal world, which no device of the board uses. */
#define TKVM_INTERRUPT 223
