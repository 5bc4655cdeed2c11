/* The machine that the launcher gives a guest. Its one processor starts at the image's first byte,
 * in EL1, with x0 pointing to the image's last page, where Linux's image has its device tree. */
#pragma once

#define VM_GIC_DISTRIBUTOR 0x08000000
#define VM_GIC_INTERFACE 0x08010000
#define VM_UART 0x09000000      /* the SBSA's part of a PL011 */
#define VM_TEE_RESET 0x09010000 /* a write closes the guest's sessions and wipes its window */
#define VM_TEE_WINDOW 0x40000000
#define VM_MEMORY 0x80000000

#define TKVM_WINDOW_BYTES 0x100000 /* the host's programs have as much */

/* Shared interrupts, of which the first has the ID 32. */
#define VM_UART_SPI 0
#define VM_TEE_SPI 1 /* an edge for each answer */

/* KVM returns from an SMC or HVC with this function at once. */
#define VM_CALL_NOTHING 0
