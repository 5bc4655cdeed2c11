/* What a guest sees of Nizza. It needs no other header, so Linux can include it as well.
 *
 * A guest starts in Non-secure Supervisor mode on CPU0, with its MMU and caches off and IRQs
 * masked. As Linux expects, r0 is 0, r1 is all ones and r2 is the address of the device tree, if
 * there is one. Addresses are physical, and the guest's memory is where its system file says.
 *
 * The Secure world has set the clocks, and enabled the SCU, the L2 and ACTLR.SMP. The guest has
 * the VFP, the performance counters, the L2's maintenance registers, and the devices that it was
 * given. It must leave alone the SLCR, the GIC, the SCU, the private timers, CPU1, and the L2's
 * configuration and lockdown. An access that the bus refuses is a fault of the whole VM. */
#pragma once

/* Monitor calls: `smc #0` with the call in r0. A status comes back in r0 and a value in r1, and
 * all other registers are kept. The numbers are a trusted OS's in Arm's calling convention. */
#define NIZZA_READ 0xB2000000U  /* r1: a register's address */
#define NIZZA_WRITE 0xB2000001U /* r1: a register's address, r2: the value */
#define NIZZA_IDLE 0xB2000002U  /* for WFI: returns once an unmasked interrupt is pending */

#define NIZZA_OK 0U
#define NIZZA_UNKNOWN 0xFFFFFFFFU /* no such call, device or register */
#define NIZZA_INVALID 0xFFFFFFFEU /* a bad value, or a buffer outside the guest's memory */

/* A register's address is its device's number times 256, plus an offset. */
#define NIZZA_DEVICE_SHIFT 8U

/* Device 0, the VM itself. The counts wrap. */
#define NIZZA_VM_VERSION 0x000U         /* read: NIZZA_VERSION */
#define NIZZA_VM_CALL_EXITS 0x004U      /* read: exits for monitor calls */
#define NIZZA_VM_INTERRUPT_EXITS 0x008U /* read: exits for interrupts of the hardware */
#define NIZZA_VM_INJECTED 0x00CU        /* read: virtual interrupts claimed */
#define NIZZA_VM_INJECTED_TIMER 0x010U  /* read: those of them that were the timer's */
#define NIZZA_VM_STOP 0x014U            /* write: the VM never runs again */
#define NIZZA_VERSION 1U

/* Device 1, the interrupt controller. The core's IRQ is asserted while any unmasked interrupt is
 * pending, so one claim for each exception is enough. All start masked. A virtual device's
 * interrupt is an edge, and needs no completion. An assigned device's has its number in the GIC,
 * such as 54 for gem0, and does not come again until it is completed. */
#define NIZZA_IRQ_CLAIM 0x100U    /* read: the lowest such number, which stops being pending */
#define NIZZA_IRQ_MASK 0x104U     /* write: a number */
#define NIZZA_IRQ_UNMASK 0x108U   /* write: a number */
#define NIZZA_IRQ_COMPLETE 0x10CU /* write: a number */
#define NIZZA_IRQ_COUNT 96U
#define NIZZA_IRQ_NONE 1023U
#define NIZZA_TIMER_IRQ 0U
#define NIZZA_SERIAL_IRQ 1U
#define NIZZA_BLOCK_IRQ 2U
#define NIZZA_NETWORK_IRQ 3U

/* Device 2, the timer. It ticks at half the core's clock. Times are those of the call's exit.
 * A delay is from NIZZA_TIMER_SHORTEST to NIZZA_TIMER_LONGEST ticks, or 0 to stop. */
#define NIZZA_TIMER_HZ 0x200U       /* read */
#define NIZZA_TIMER_NOW 0x204U      /* read: ticks, which wrap */
#define NIZZA_TIMER_PERIODIC 0x208U /* write: a delay */
#define NIZZA_TIMER_ONCE 0x20CU     /* write: a delay */
#define NIZZA_TIMER_LATENESS 0x210U /* read: ticks since the last expiry was due */
#define NIZZA_TIMER_SHORTEST 10000U
#define NIZZA_TIMER_LONGEST 0x7FFFFFFFU

/* Device 3, the serial line. It interrupts when input arrives. */
#define NIZZA_SERIAL_DATA 0x300U /* write: a byte; read: a byte, or NIZZA_SERIAL_EMPTY */
#define NIZZA_SERIAL_EMPTY 0x100U

/* Rings. A ring, its buffers and a frame buffer lie in the guest's memory, which it must map as
 * ordinary write-back memory: then no cache maintenance is needed. A ring is aligned to 4 bytes.
 * The guest fills slot `offered % NIZZA_RING_SLOTS` and adds one to `offered`. The VMM works
 * through the slots in order, sets each one's status, and adds one to `finished`. Writing a ring's
 * address to its register makes the VMM start again from a count of 0. Address 0 removes it. */
#define NIZZA_RING_SLOTS 64U

#ifndef __ASSEMBLER__
struct nizza_slot {
    unsigned int address, length; /* of the buffer; receiving sets `length` to the frame's */
    unsigned int sector;          /* of a block request, plus NIZZA_BLOCK_WRITE */
    unsigned int status;
};

struct nizza_ring {
    unsigned int offered, finished;
    struct nizza_slot slots[NIZZA_RING_SLOTS];
};
#endif

/* Device 4, a disk in Secure memory. A request's length is a multiple of the sector's. */
#define NIZZA_BLOCK_SECTORS 0x400U /* read: 0 if the VM has no disk */
#define NIZZA_BLOCK_RING 0x404U    /* write: an address */
#define NIZZA_BLOCK_NOTIFY 0x408U  /* write: finishes all slots at once, and interrupts */
#define NIZZA_BLOCK_WRITE 0x80000000U
#define NIZZA_SECTOR_BYTES 512U

/* Device 5, Ethernet through a Secure driver. Frames have no checksum at their end. It interrupts
 * when it has filled receive slots, or has finished send slots that a notification left over
 * because the driver was full. Frames wait in the driver while no receive slot is offered. */
#define NIZZA_NETWORK_PRESENT 0x500U      /* read: 1 or 0 */
#define NIZZA_NETWORK_MAC_LOW 0x504U      /* read: the first four bytes, the first one lowest */
#define NIZZA_NETWORK_MAC_HIGH 0x508U     /* read: the last two */
#define NIZZA_NETWORK_SEND_RING 0x50CU    /* write: an address */
#define NIZZA_NETWORK_RECEIVE_RING 0x510U /* write: an address */
#define NIZZA_NETWORK_NOTIFY 0x514U       /* write: there are new slots, in either ring */
#define NIZZA_FRAME_SHORTEST 14U
#define NIZZA_FRAME_LONGEST 1514U /* and the least length of a receive buffer */

/* Device 6, a screen in Secure memory, with RGB565 pixels and no gap between rows. */
#define NIZZA_SCREEN_WIDTH 0x600U  /* read: 0 if the VM has no screen */
#define NIZZA_SCREEN_HEIGHT 0x604U /* read */
#define NIZZA_SCREEN_BUFFER 0x608U /* write: the address of the guest's frame buffer */
#define NIZZA_SCREEN_UPDATE 0x60CU /* write: the first row to show, plus 65536 times how many */
#define NIZZA_PIXEL_BYTES 2U
